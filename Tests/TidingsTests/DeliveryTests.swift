import TestSupport
import Testing

/// D1 to D5, and D7.
@Suite struct DeliveryTests {
  let observer = Person()
  let messenger = Messenger<Int>()

  @Test func observersAreCalledAtOnceInTheOrderTheyBegan() {
    var calls: [Int] = []
    let people = (0..<50).map { _ in Person() }
    for (index, person) in people.enumerated() {
      person.observe(messenger) { _ in calls.append(index) }
    }
    #expect(calls.isEmpty)
    people[7].stopObserving()
    people[7].observe(messenger) { _ in calls.append(7) }
    messenger.send(0)
    #expect(calls == (0..<50).filter { $0 != 7 } + [7])
    withExtendedLifetime(people) {}
  }

  @Test func authorDefaultsToTheSourceAndNotItsMessenger() {
    final class Bell: MessageSource { let messenger = Messenger<Void>() }
    let bell = Bell()
    let rings = Recorder(bell)
    bell.send()
    bell.send(from: observer)
    #expect(rings.authors.map(ObjectIdentifier.init) == [.init(bell), .init(observer)])
  }

  @Test func sendDuringDeliveryWaitsItsTurn() {
    var log: [String] = []
    observer.observe(messenger) { [unowned messenger] in
      log.append("a\($0)")
      if $0 == 1 { for next in [2, 3] { messenger.send(next) } }
    }
    observer.observe(messenger) { log.append("b\($0)") }
    messenger.send(1)
    #expect(log == ["a1", "b1", "a2", "b2", "a3", "b3"])
  }

  @Test func nestedSendReturnsAfterItsOwnBacklog() {
    let inner = Messenger<Int>()
    let heard = Recorder(inner)
    var afterSend: [Int] = []
    observer.observe(inner) { [unowned inner] in if $0 == 1 { inner.send(2) } }
    observer.observe(messenger) { _ in
      inner.send(1)
      afterSend = heard.messages
    }
    messenger.send(0)
    #expect(afterSend == [1, 2])
  }

  @Test func longBacklogDrainsOnASmallStack() async {
    let inOrder = await onThread(stackSize: 512 << 10) {
      let (messenger, observer) = (Messenger<Int>(), Person())
      var expected = 0
      observer.observe(messenger) { [unowned messenger] in
        if $0 == expected { expected += 1 }
        if $0 < 200_000 { messenger.send($0 + 1) }
      }
      messenger.send(0)
      return expected
    }
    #expect(inOrder == 200_001)
  }

  @Test func newObservationMissesMessagesInFlightAndWaiting() {
    var late: [Int] = []
    observer.observe(messenger) { [unowned messenger, unowned observer] in
      guard $0 == 1 else { return }
      messenger.send(2)
      observer.observe(messenger) { late.append($0) }
      messenger.send(3)
    }
    messenger.send(1)
    #expect(late == [3])
  }

  @Test func newObserverOfATransformMissesWhatItsOriginSentBefore() {
    let doubled = messenger.map { $0 * 2 }
    var late: [Int] = []
    withBatch {
      messenger.send(1)
      observer.observe(doubled) { late.append($0) }
      messenger.send(2)
    }
    #expect(late == [4])
  }

  @Test func deadObserversSecondHandlerIsNotCalled() {
    var victim: Person? = Person()
    var calls = 0
    for _ in 0..<2 {
      victim?.observe(messenger) { _ in
        calls += 1
        victim = nil
      }
    }
    messenger.send(0)
    #expect(calls == 1)
  }

  @Test func dyingObserverHearsNothingFromItsOwnCaptures() {
    var victim: Person? = Person()
    let other = Messenger<Int>()
    var calls = 0
    victim?.observe(messenger) { [canary = Canary { other.send(0) }] _ in canary.touch() }
    victim?.observe(other) { _ in calls += 1 }
    victim = nil
    #expect(calls == 0)
  }

  @Test func stoppedObserverMissesTheBacklog() {
    var heard: [Int] = []
    observer.observe(messenger) { [unowned messenger] in
      heard.append($0)
      messenger.send($0 + 1)
      messenger.stopBeingObserved()
    }
    messenger.send(1)
    #expect(heard == [1])
  }

  @Test func deliveriesNestSixtyFourDeepAndThenWait() {
    let chain = (0..<200).map { _ in Messenger<Void>() }
    var (depth, deepest, reached) = (0, 0, 0)
    for (source, next) in zip(chain, chain.dropFirst()) {
      observer.observe(source) {
        depth += 1
        deepest = max(deepest, depth)
        reached += 1
        next.send()
        depth -= 1
      }
    }
    chain[0].send()
    #expect(deepest == 64)
    #expect(reached == 199)
  }

  @Test func chainOfVarsRunsAndDiesOnASmallStack() async {
    let (value, isFreed) = await onThread(stackSize: 512 << 10) {
      let observer = Person()
      var head: Var<Int>? = Var(0)
      weak var tail = head
      for _ in 1..<100_000 {
        let next = Var(0)
        observer.observe(tail!) { next <- $0.new }
        tail = next
      }
      head! <- 7
      let value = tail?.value
      head = nil
      return (value, tail == nil)
    }
    #expect(value == 7)
    #expect(isFreed)
  }

  private final class Mortal: Messenger<String> {
    deinit { send("bye") }
  }

  @Test func dyingSourceSendsAsItselfAndMatchesNoFilter() {
    var mortal: Mortal? = Mortal()
    var log: [String] = []
    observer.observe(mortal!) { log.append("\($0) \($1 is Mortal)") }
    observer.observe(mortal!).from(mortal) { log.append("from \($0)") }
    mortal = nil
    #expect(log == ["bye true"])
  }

  @Test func lastWordsInABatchArriveWithAPlaceholder() {
    var mortal: Mortal? = Mortal()
    var log: [String] = []
    let handle = observer.observe(mortal!) { log.append("\($0) \($1 is Mortal)") }
    withBatch {
      mortal = nil
      #expect(log.isEmpty)
    }
    #expect(log == ["bye false"])
    #expect(!handle.isActive)
  }

  @Test func dyingAuthorMayWaitInABacklog() {
    final class Member {
      let room: Messenger<Int>
      init(_ room: Messenger<Int>) { self.room = room }
      deinit { room.send(-1, from: self) }
    }
    var member: Member? = Member(messenger)
    var log: [String] = []
    observer.observe(messenger) {
      log.append("\($0) \($1 is Member)")
      member = nil
    }
    messenger.send(1, from: observer)
    #expect(log == ["1 false", "-1 false"])
    #expect(member == nil)
  }
}
