import TestSupport
import Testing

@MainActor @Suite(.enabled(if: Inspector.isEnabled)) struct AsyncTraceTests {
  let ann = Person().named("Ann")
  let number = Var(0).named("number")
  let places = Places()

  @available(macOS 13, iOS 16, tvOS 16, watchOS 9, *)
  @Test func traceAndCauseLeadThroughARateLimitIntoATask() async {
    let (saved, clock) = (Var(0).named("saved"), ManualClock())
    var cause = ""
    places.next("save")
    let limited = ann.observe(number).debounce(for: .seconds(1), clock: clock)
    let handle = limited.task(.serial) { [places] update in
      await Task.yield()
      cause = places(Inspector.cause)
      saved <- update.new
    }
    let trace = await Inspector.trace {
      number <- 1
      number.set(2, as: ann)
      await handle.flush()
    }
    #expect(
      places(trace) == """
        number: 0 → 1
        └─ @save held by debounce
        number: 1 → 2, by Ann
        └─ @save held by debounce, merged with the one before
           └─ @save queued a task
              └─ @save ran, in its task
                 └─ saved: 0 → 2
        """)
    #expect(cause == "number: 1 → 2, by Ann\n└─ @save ran, in its task")
  }

  @available(macOS 13, iOS 16, tvOS 16, watchOS 9, *)
  @Test func rateLimitThatIsASourceSaysWhatItHoldsAndDrops() async {
    let first = number.throttle(for: .seconds(1), mode: .earliest, clock: ManualClock())
    places.next("view")
    let handle = ann.observe(first) { _ in }
    number <- 1
    #expect(
      places(Inspector.trace { for value in 2...3 { number <- value } }) == """
        number: 1 → 2
        └─ number.throttle held by throttle
        number: 2 → 3
        └─ number.throttle skipped by throttle, which holds an earlier message
        """)
    #expect(
      places(await Inspector.trace { await handle.flush() }) == """
        earlier, number: 1 → 2
        └─ number.throttle: 1 → 2, by number
           └─ @view ran
        """)
    extendLifetime(first)
  }

  @Test func taskPoliciesSayWhatTheyDrop() {
    places.next("latest")
    ann.observe(number).task(.latest) { _ in }
    places.next("busy")
    ann.observe(number).task(.ignoringWhileBusy) { _ in }
    number <- 1
    #expect(
      places(Inspector.trace { number <- 2 }) == """
        number: 1 → 2
        ├─ @latest queued a task, in place of one that had not begun
        └─ @busy skipped, since its task is busy
        """)
    ann.stopObserving()
  }

  @Test func unhandledErrorNamesItsLine() async {
    struct Failure: Error {}
    let texts = Shared<[String]>([])
    await Diagnostics.withHandler({ report in texts.update { $0.append(report.description) } }) {
      places.next("task")
      let handle = ann.observe(number).task(.serial) { _ in throw Failure() }
      number <- 1
      await handle.flush()
    }
    #expect(
      texts.value.map { places($0).hasSuffix("in @task after a message of number.") } == [true])
  }

  @Test func leaksAreFoundAcrossSuspensions() async {
    let leaks = await findLeaks {
      await Task.yield()
      places.next("lines")
      ann.observe(sequence: number.messages()) { _ in }
    }
    #expect(leaks.map(\.observer) == [nil, "Ann"] && places(leaks[1]).hasPrefix("@lines: "))
    ann.stopObserving()
  }
}
