import SampleModel
import TestSupport
import Testing

/// S5 for the messages of feeds.
@MainActor @Suite struct AsyncPatchTests {
  let observer = Person()

  @available(iOS 16, macOS 13, tvOS 16, watchOS 9, *)
  @Test func replicaSurvivesADebounceAndASerialTask() async throws {
    for seed in 0..<randomProgramCount(or: 5) {
      let (board, replica) = (Board(), Board())
      let (feed, editor) = (try PatchFeed(board), RandomEditor(of: board, seed: seed))
      var count = 0
      let handle = observer.observe(feed).debounce(for: .seconds(1), clock: ManualClock())
        .task(.serial) {
          try replica.apply(patch: $0.data)
          count += 1
        }
      for _ in 0..<4 {
        for _ in 0..<20 { editor.act() }
        await handle.flush()
        #expect(try replica.json == board.json, "seed \(seed)")
      }
      #expect(count == 4)
      withExtendedLifetime(feed) {}
    }
  }

  @available(iOS 16, macOS 13, tvOS 16, watchOS 9, *)
  @Test func debouncedSetsMergeEvenIfTheModelAndItsFeedHaveGone() async throws {
    var (log, handle): ([String], ObservationHandle?)
    log = []
    do {
      let board = Board(Card(1, "a"))
      let feed = try ChangeFeed(board)
      handle = observer.observe(feed).debounce(for: .seconds(1), clock: ManualClock()) {
        log = $0.edits.map(\.path) + ["\(type(of: $1))"]
      }
      for title in ["b", "c", "d"] { board.cards[0].title.set(title, as: observer) }
      board.name <- "Plans"
    }
    await handle?.flush()
    #expect(log == ["cards[1].title", "name", "ChangeFeed"] && handle?.isActive == false)
  }
}
