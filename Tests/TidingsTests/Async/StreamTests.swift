import TestSupport
import Testing

/// S1.
@Suite struct StreamTests {
  private func all<Element>(_ stream: AsyncStream<Element>) async -> [Element] {
    await stream.reduce(into: []) { $0.append($1) }
  }

  @Test func everyStreamGetsEverythingUntilTheSourceDies() async {
    var source: Messenger<Int>? = Messenger()
    let streams = [
      source!.messages(), source!.messages(), source!.messages(buffering: .bufferingNewest(1)),
    ]
    for message in 1...3 { source?.send(message) }
    source = nil
    #expect(await all(streams[0]) == [1, 2, 3])
    #expect(await all(streams[1]) == [1, 2, 3])
    #expect(await all(streams[2]) == [3])
  }

  @Test func streamStartsWithTheLatestAndEndsWhenObservingStops() async {
    let level = Var(1)
    let stream = level.messages(includingLatest: true)
    level <- 2
    level.stopBeingObserved()
    #expect(await all(stream) == [Update(1, 1), Update(1, 2)])
  }

  @Test func streamMayCarryWhatIsMadeOfMessagesAndAuthors() async {
    let (cards, ann) = (VarList([Canary()]), Person("ann"))
    let later = cards.messages(as: { "\($0.insertions.count)\(name(of: $1))" })
    let whole = cards.messages(includingLatest: true) { "\($0.isReset)\(name(of: $1))" }
    cards.append(contentsOf: [Canary(), Canary()], as: ann)
    cards.stopBeingObserved()
    #expect(await all(later) == ["2ann"])
    #expect(await all(whole) == ["true-", "falseann"])
  }

  @Test func streamKeepsATransformAliveUntilItsConsumerIsCancelled() async {
    var level: Var<Int>? = Var(1)
    weak let weakLevel = level
    let stream = Derived { [level] in level!.value }.new().messages()
    level?.value = 2
    level = nil
    #expect(await stream.first { _ in true } == 2)
    #expect(weakLevel != nil)
    let consumer = Task { for await _ in stream {} }
    consumer.cancel()
    await consumer.value
    #expect(weakLevel == nil)
  }

  @Test func droppedStreamStopsObserving() {
    let level = Var(1)
    weak var transform: AnyObject?
    do {
      let new = level.new()
      transform = new
      _ = new.messages()
    }
    #expect(transform == nil)
  }
}
