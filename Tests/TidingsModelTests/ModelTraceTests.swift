import TestSupport
import Testing
import TidingsModel

@Suite(.enabled(if: Inspector.isEnabled)) struct ModelTraceTests {
  @Test func feedNamesMembersByTheirPresentPath() throws {
    let (board, ann, places) = (Board(), Person().named("Ann"), Places())
    let feed = try ChangeFeed(board).named("feed")
    board.name.named("heading")
    board.archive.append(board.cards.remove(at: 1))
    places.next("save")
    ann.observe(feed) { _ in }
    let trace = Inspector.trace {
      withBatch(as: ann) {
        board.archive[0].title <- "Sea"
        board.name <- "Trip"
      }
    }
    #expect(
      places(trace) == """
        archive[2].title: "" → "Sea", by Ann
        └─ feed: edit of archive[2].title, name, by Ann
           └─ @save ran
        heading: "" → "Trip", by Ann
        """)
  }
}
