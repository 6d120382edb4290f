import TestSupport
import Testing

/// S4 for `observe(sequence:)`.
@MainActor @Suite struct AsyncSequenceTests {
  let ann = Person("ann")
  let events = Events()

  struct Failure: Error {}

  /// A stream that stays open, and adds "terminated" when its consumer has gone.
  private func openStream() -> (AsyncStream<Int>, AsyncStream<Int>.Continuation) {
    let (stream, feed) = AsyncStream.makeStream(of: Int.self)
    feed.onTermination = { [events] _ in events.add("terminated") }
    return (stream, feed)
  }

  /// A handler that adds each element, and "released" when it dies.
  private func logging() -> (Int) -> Void {
    { [events, canary = Canary { self.events.add("released") }] in
      MainActor.preconditionIsolated()
      canary.touch()
      events.add("\($0)")
    }
  }

  @Test func elementsArriveInOrderAndTheObservationEndsWithThem() async {
    let (stream, feed) = AsyncStream.makeStream(of: Int.self)
    let handle = ann.observe(sequence: stream.map { $0 * 2 }, receive: logging())
    for element in 1...3 { feed.yield(element) }
    feed.finish()
    await events.wait(for: "released")
    #expect(events.all == ["2", "4", "6", "released"] && !handle.isActive)
  }

  @Test(arguments: [false, true])
  func errorEndsTheObservationAndIsReported(isCancellation: Bool) async {
    let (stream, feed) = AsyncThrowingStream.makeStream(of: Int.self)
    await events.withDiagnostics { ann.observe(sequence: stream, receive: logging()) }
    feed.yield(1)
    feed.finish(throwing: isCancellation ? CancellationError() : Failure())
    await events.wait(for: "released")
    #expect(events.all == ["1", "released"] + (isCancellation ? [] : ["unhandledError"]))
  }

  @Test(arguments: [false, true])
  func endlessSequenceIsCancelledWithItsObserver(afterAnElement: Bool) async {
    let ((stream, feed), observer) = (openStream(), Shared<Person?>(Person()))
    observer.value?.observe(sequence: stream) { events.add("\($0)") }
    if afterAnElement {
      feed.yield(1)
      await events.wait(for: "1")
    }
    await onThread { _ = observer.update { $0.take() } }
    await events.wait(for: "terminated")
    #expect(events.all.count == (afterAnElement ? 2 : 1))
  }

  /// It never suspends, never ends, ignores cancellation, and is not `Sendable`.
  final class Counter<Element>: AsyncSequence, AsyncIteratorProtocol {
    private let make: @Sendable (Int) -> Element
    private let events: Events
    private var count = 0

    init(_ events: Events, make: @escaping @Sendable (Int) -> Element) {
      (self.events, self.make) = (events, make)
    }

    deinit { events.add("counter died") }

    func makeAsyncIterator() -> Counter { self }

    func next() async -> Element? {
      count += 1
      return make(count)
    }
  }

  @Test func sequenceThatIgnoresCancellationIsLeftAlone() async {
    ann.observe(sequence: Counter(events) { $0 }) {
      events.add("\($0)")
      if $0 == 2 { ann.stopObserving() }
    }
    await events.wait(for: "counter died")
    #expect(events.all == ["1", "2", "counter died"])
  }

  @available(iOS 18, macOS 15, tvOS 18, watchOS 11, visionOS 2, *)
  @Test func onTheMainActorElementsNeedNotBeSendable() async {
    ann.observe(sequence: Counter(events) { (number: $0, canary: Canary()) }) {
      MainActor.preconditionIsolated()
      if $0.number == 600 { ann.stopObserving() }
      if $0.number >= 600 { events.add("\($0.number)") }
    }
    await events.wait(for: "counter died")
    #expect(events.all == ["600", "counter died"])
  }

  @Test func waitingKeepsNoActorAlive() async {
    let (stream, feed) = openStream()
    var account: AsyncActorTests.Account? = .init(events)
    await account?.run { [events] me in
      _ = me.observe(sequence: stream).receive(with: me) { me, element in
        me.log.append(element)
        events.add("\(me.log)")
      }
    }
    feed.yield(1)
    await events.wait(for: "[1]")
    account = nil
    await events.wait(for: "terminated")
    #expect(events.all == ["[1]", "died", "terminated"])
  }

  @available(iOS 16, macOS 13, tvOS 16, watchOS 9, *)
  @Test func lastElementPassesALimitAndATaskAfterTheSequenceHasEnded() async {
    let (stream, feed) = AsyncThrowingStream.makeStream(of: Int.self)
    var handle: ObservationHandle?
    await events.withDiagnostics {
      handle = ann.observe(sequence: stream).debounce(for: .seconds(1), clock: ManualClock())
        .task(.serial) { events.add("\($0)") }
    }
    for element in 1...2 { feed.yield(element) }
    feed.finish(throwing: Failure())
    await events.wait(for: "unhandledError")
    await handle?.flush()
    #expect(events.all == ["unhandledError", "2"] && handle?.isActive == false)
  }

  @Test func chainThatIsBegunTwiceIteratesOnce() async {
    let (stream, feed) = openStream()
    let chain = ann.observe(sequence: stream)
    let handles = ["a", "b"].map { name in chain.receive { events.add("\(name)\($0)") } }
    feed.yield(1)
    await events.wait(for: "b1")
    handles[0].cancel()
    feed.yield(2)
    await events.wait(for: "b2")
    handles[1].cancel()
    await events.wait(for: "terminated")
    #expect(events.all == ["a1", "b1", "b2", "terminated"])
    #expect(!chain.receive { _ in }.isActive)
  }
}
