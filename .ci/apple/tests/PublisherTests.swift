import Combine
import Foundation
import TestSupport
import Testing
import TidingsCombine

@Suite struct PublisherTests {
  /// A subscriber that asks for nothing until it is told to.
  private final class Probe: Subscriber {
    var subscription: (any Subscription)?
    var log: [String] = []
    var onInput: (Int) -> Subscribers.Demand = { _ in .none }

    init(_ publisher: AnyPublisher<Int, Never>) { publisher.subscribe(self) }

    func receive(subscription: any Subscription) { self.subscription = subscription }
    func receive(completion: Subscribers.Completion<Never>) { log.append("finished") }

    func receive(_ input: Int) -> Subscribers.Demand {
      defer { log.append("\(input)") }
      return onInput(input)
    }
  }

  let bell = Messenger<Int>()
  let level = Var(0)

  @Test func subscriberMissesWhatIsSentWithoutDemand() {
    let probe = Probe(bell.publisher())
    bell.send(1)
    probe.subscription?.request(.max(1))
    probe.onInput = { $0 == 2 ? .max(1) : .none }
    for message in 2...4 { bell.send(message) }
    probe.subscription?.request(.unlimited)
    bell.send(5)
    #expect(probe.log == ["2", "3", "5"])
  }

  @Test func cacheGivesTheNewestMessageWhenDemandComes() {
    let probe = Probe(level.new().publisher())
    probe.subscription?.request(.max(1))
    for value in 1...3 { level <- value }
    probe.subscription?.request(.max(2))
    for value in 4...5 { level <- value }
    #expect(probe.log == ["0", "3", "4"])
  }

  @Test func subscriberThatSetsTheVarOnItsFirstValueEndsUpCurrent() {
    var shown: [Int] = []
    let subscription = level.new().publisher().sink { [level] value in
      if value == 0 { level <- 1 }
      shown.append(value)
    }
    #expect(shown == [0, 1])
    subscription.cancel()
  }

  @Test func sameHoldsWhenDemandComesOneAtATime() {
    let probe = Probe(level.new().publisher())
    probe.onInput = { [level] value in
      if value < 2 { level <- value + 1 }
      return .max(1)
    }
    probe.subscription?.request(.max(1))
    #expect(probe.log == ["0", "1", "2"])
  }

  @Test(arguments: [false, true])
  func cancellingSendsNothingMore(fromInside: Bool) {
    let probe = Probe(bell.publisher())
    probe.subscription?.request(.unlimited)
    probe.onInput = { [unowned probe] _ in
      if fromInside { probe.subscription?.cancel() }
      return .none
    }
    bell.send(1)
    probe.subscription?.cancel()
    bell.send(2)
    #expect(probe.log == ["1"])
  }

  @Test func endingTheObservationFinishes() {
    let probe = Probe(bell.publisher())
    bell.stopBeingObserved()
    probe.subscription?.request(.unlimited)
    #expect(probe.log == ["finished"])
  }

  @Test func subscriptionKeepsItsSourceUntilItIsCancelled() {
    var source: Messenger<Int>? = Messenger()
    weak let weakSource = source
    let subscription = source?.publisher().sink { _ in }
    source = nil
    #expect(weakSource != nil)
    subscription?.cancel()
    #expect(weakSource == nil)
  }

  @Test func sourceThatSubscribesToItselfThroughWeakDies() {
    final class Clock: Messenger<Int> {
      var subscription: AnyCancellable?
    }
    var (clock, heard): (Clock?, [Int]) = (Clock(), [])
    weak let weakClock = clock
    let subscription = clock?.weak().publisher().sink { heard.append($0) }
    clock?.subscription = subscription
    clock?.send(1)
    clock = nil
    #expect(weakClock == nil && heard == [1])
  }

  @Test func demandFromAnotherThreadLosesAndDoublesNothing() {
    let probe = Probe(level.new().publisher())
    let (subscription, isDone) = (Confined(probe.subscription), Shared(false))
    Thread.detachNewThread {
      for _ in 0..<2000 { subscription.value?.request(.max(1)) }
      isDone.update { $0 = true }
    }
    repeat { level.value += 1 } while !isDone.value
    probe.subscription?.request(.unlimited)
    let values = probe.log.compactMap(Int.init)
    #expect(values == Set(values).sorted() && values.last == level.value)
  }
}
