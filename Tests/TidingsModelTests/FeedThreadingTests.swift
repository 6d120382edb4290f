import TestSupport
import Testing
import TidingsModel

/// CI runs these under Thread Sanitizer.
@Suite struct FeedThreadingTests {
  @Test func feedMayDieOnAnotherThreadWhileTheModelIsEdited() async throws {
    let board = Board()
    for round in 0..<200 {
      let feed = Shared<AnyObject?>(try ChangeFeed(board))
      weak let weakFeed = feed.value
      async let dropped: Void = onThread { feed.update { $0 = nil } }
      for step in 0..<10 {
        board.count <- round * 10 + step
        board.cards[0] = Card(id: step + 10)
      }
      await dropped
      #expect(weakFeed == nil)
    }
  }

  @Test func modelsOfTwoThreadsKeepTheirAuthorsApart() async {
    @Sendable func run(_ name: String) -> Set<String> {
      let (board, author) = (Board(), Person(name))
      guard let heard = try? Transcript(of: board) else { return [] }
      author.observe(board.count) { board.name <- "\($0.new)" }
      for number in 1...500 { board.count.set(number, as: author) }
      return Set(heard.take())
    }
    async let (first, second) = (onThread { run("Ann") }, onThread { run("Bob") })
    #expect(await [first, second] == [["Ann edit: count name"], ["Bob edit: count name"]])
  }
}
