// The compiler refuses a macro that may add an extension on a class that is local to a function.

import TidingsMacros

@MainActor func run() {
  @Trackable final class Counter {
    var count = 0
  }
  let (counter, observer) = (Counter(), Receiver())
  observer.observe(counter.$count) { print($0.new) }
  counter.count = 1
  observer.stopObserving()
}

run()
