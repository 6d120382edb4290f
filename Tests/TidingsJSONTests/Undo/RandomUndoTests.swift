import SampleModel
import TestSupport
import Testing

@Suite struct RandomUndoTests {
  @Test(arguments: [false, true])
  func oneAuthorUndoesAndRedoesThroughEveryStateWithTheSameObjects(sharesCards: Bool) throws {
    for seed in 0..<randomProgramCount(or: 8) {
      let board = Board(Card(-1, "a"), Card(-2, "b"), Card(-3, "c"))
      let (editor, ann) = (RandomEditor(of: board, seed: seed, shares: sharesCards), Person())
      // The editor never meets this card, so it always follows from the state.
      let (document, size) = (Document(board), Derived { board.allCards.count })
      let summary = document.summary
      ann.observe(size, includingLatest: true).new {
        summary.title <- "\($0) cards"
        summary.tags.removeAll()
        summary.due <- $0
        summary.tags.append(contentsOf: ["\($0 % 3)", "all"])
      }
      var recorded = 0
      let history = try UndoHistory(document) {
        recorded += 1
        return $0
      }
      func state() throws -> State { State(json: try document.json, cards: board.allCards) }
      var (states, position) = ([try state()], 0)
      func travel(to target: Int) throws {
        while position != target {
          let result = target < position ? history.undo(by: ann) : history.redo(by: ann)
          position += target < position ? -1 : 1
          try #require(result.skipped == [], "seed \(seed)")
          try #require(state() == states[position], "seed \(seed)")
        }
      }
      for _ in 0..<30 {
        let before = recorded
        history.beginGroup(by: ann)
        for _ in 0...editor.random.below(2) {
          withBatch(as: ann) { for _ in 0...editor.random.below(3) { editor.edit(as: nil) } }
        }
        history.endGroup(by: ann)
        guard recorded > before else { continue }
        states[(position + 1)...] = [try state()]
        position += 1
        let back = editor.random.below(min(position, 4) + 1)
        try travel(to: position - back)
        try travel(to: states.count - 1)
      }
      try travel(to: 0)
      #expect(!history.canUndo(by: ann), "seed \(seed)")
      try travel(to: states.count - 1)
      #expect(!history.canRedo(by: ann), "seed \(seed)")
      extendLifetime(size)
    }
  }

  private final class Document: VarContainer {
    let board: Board
    let summary = Card(id: 0)

    init(_ board: Board) { self.board = board }
  }

  private struct State: Equatable {
    let json: String
    let cards: [Card]

    static func == (lhs: State, rhs: State) -> Bool {
      lhs.json == rhs.json && lhs.cards.elementsEqual(rhs.cards, by: ===)
    }
  }

  @Test func threeAuthorsDoubleNothingAndKeepAReplicaAndATreeRight() throws {
    for seed in 0..<randomProgramCount(or: 8) {
      let editor = RandomEditor(of: Board(), seed: seed)
      let (board, replica, link) = (editor.board, Board(), Person())
      let (history, feed) = (try UndoHistory(board, limit: 6), try PatchFeed(board))
      link.observe(feed) { patch in
        #expect(throws: Never.self, "seed \(seed)") { try replica.apply(patch: patch.data) }
      }
      let tree = try ModelTree(board)
      var listed: [Card] = []
      link.observe(tree.all(Card.self)) { $0.apply(to: &listed) }
      var saved = try board.jsonData()
      func act() {
        let author = editor.authors[editor.random.below(3)]
        switch editor.random.below(12) {
        case 0...2: history.undo(by: author)
        case 3: history.redo(by: author)
        case 4: history.beginGroup(by: author)
        case 5, 6: history.endGroup(by: author)
        default: editor.act()
        }
      }
      link.observe(board.name) { _ in if editor.random.below(2) == 0 { act() } }
      let reports = try diagnostics {
        for _ in 0..<100 {
          if editor.random.below(8) == 0 { withBatch { for _ in 0..<3 { act() } } } else { act() }
          if editor.random.below(25) == 0 {
            try board.restore(fromJSON: exchange(&saved, with: board.jsonData()))
          }
          let inOrder = (board.cards.value + board.archive.value).flatMap(\.tree)
          try #require(identities(listed) == identities(inOrder), "seed \(seed)")
          let cards = board.allCards.map(ObjectIdentifier.init)
          try #require(Set(cards).count == cards.count, "seed \(seed)")
          let (copy, original) = (try replica.json, try board.json)
          try #require(copy == original, "seed \(seed)")
        }
      }
      #expect(reports.isEmpty, "seed \(seed)")
      link.stopObserving()
    }
  }
}
