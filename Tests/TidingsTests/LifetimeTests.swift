import TestSupport
import Testing

/// L1, L2, L4 and L5. `ThreadingTests` covers L3.
@Suite struct LifetimeTests {
  @Test(arguments: 0..<3)
  func capturesAreReleasedAtOnce(way: Int) {
    var (observer, source): (Person?, Messenger<Int>?) = (Person(), Messenger())
    var isReleased = false
    let handle = observer!.observe(source!) { [canary = Canary { isReleased = true }] _ in
      canary.touch()
    }
    #expect(!isReleased)
    switch way {
    case 0: observer = nil
    case 1: source = nil
    default: handle.cancel()
    }
    #expect(isReleased && !handle.isActive)
    withExtendedLifetime((observer, source)) {}
  }

  @Test(arguments: [false, true])
  func survivorKeepsNothingOfAnEndedObservation(sourceSurvives: Bool) {
    var (observer, source): (Person?, Messenger<Int>?) = (Person(), Messenger())
    weak let handle = observer!.observe(source!) { _ in }
    #expect(handle != nil)
    if sourceSurvives { observer = nil } else { source = nil }
    #expect(handle == nil)
    withExtendedLifetime((observer, source)) {}
  }

  @Test func handlerStoppedDuringDeliveryIsReleasedWhenThatEnds() {
    let (observer, other, source) = (Person(), Person(), Messenger<Int>())
    var log: [String] = []
    observer.observe(source) { [unowned observer, canary = Canary { log.append("released") }] _ in
      observer.stopObserving()
      canary.touch()
    }
    other.observe(source) { _ in log.append("second") }
    source.send(0)
    #expect(log == ["second", "released"])
  }

  @Test func handlerMayReleaseItsSource() {
    let observer = Person()
    var source: Var<Int>? = Var(0)
    var calls = 0
    for _ in 0..<2 {
      observer.observe(source!) { _ in
        calls += 1
        source = nil
      }
    }
    source?.value = 1
    #expect(calls == 2 && source == nil)
  }

  @Test func onlyAWaitingMessageHoldsItsAuthor() {
    let (observer, source) = (Person(), Var(0))
    let derived = Derived { source.value }
    var author: Person? = Person()
    weak let weakAuthor = author
    observer.observe(source).from(author) { _ in }
    observer.observe(derived) { _ in }
    withBatch {
      source.set(1, as: author)
      author = nil
      #expect(weakAuthor != nil)
    }
    #expect(weakAuthor == nil)
  }

  @Test func observingATemporaryIsReported() {
    let (observer, name) = (Person(), Var("a"))
    let expected = inDebugBuilds(.temporarySource)
    #expect(diagnostics { observer.observe(name.new()) { _ in } } == expected)
    #expect(diagnostics { observer.observe(name.new()) { _, _ in } } == expected)
    #expect(diagnostics { observer.observe(name.new()).map({ $0 }) { _ in } } == expected)
    #expect(
      diagnostics { observer.observe(name.new(), includingLatest: true) { _ in } } == expected)
    #expect(
      diagnostics { observer.observe(name.new(), includingLatest: true).receive { _ in } }
        == expected)
    let held = name.new()
    #expect(diagnostics { observer.observe(held) { _ in } }.isEmpty)
    #expect(diagnostics { observer.observe(held, includingLatest: true).receive { _ in } }.isEmpty)
  }

  /// The locks are not recursive, so this would deadlock if any of it ran under one.
  @Test func handlersAndDeinitsMayUseTheSameSourceAndReceiver() {
    let (observer, source) = (Person(), Messenger<Int>())
    var heard: [Int] = []
    let churn = { [unowned observer, unowned source] in
      observer.observe(source) { _ in }.cancel()
      observer.receiver.isPaused = false
    }
    let farewell = {
      churn()
      source.send(2)
    }
    observer.observe(source).filter { _ in
      churn()
      return true
    }.receive { heard.append($0) }
    observer.observe(source) { [canary = Canary(onDeath: farewell)] _ in canary.touch() }.cancel()
    #expect(heard == [2])
  }

  @Test func objectAtADeadOnesAddressInheritsNothing() {
    let (observer, source) = (Person(), Messenger<Int>())
    var calls = 0
    for _ in 0..<100 {
      let person = Person()
      #expect(!person.isObserving(source))
      source.send(0, from: person)
      person.observe(source) { _ in calls += 1 }
      observer.observe(source).from(person) { _ in calls += 1 }

      let temporary = Messenger<Int>()
      #expect(!observer.isObserving(temporary))
      temporary.send(0)
      observer.observe(temporary) { _ in calls += 1 }
    }
    #expect(calls == 0)
  }
}
