import TestSupport
import Testing
import TidingsBridge
import TidingsModel

@Suite final class TreeTests: Desk {
  private var tree: ModelTree!

  override init() throws {
    try super.init()
    tree = try ModelTree(board)
    try tree.move(self[3], to: self[1].subtasks, at: 0)
  }

  @Test func containersAreFoundWhereverTheyAre() {
    #expect(tree.all(Card.self).value.map(\.id) == [1, 3, 2, 4] && tree.all(Look.self).count == 1)
    #expect(tree.element(Card.self, id: 3) === self[3] && tree.element(Card.self, id: 9) == nil)
    #expect(tree.parent(of: self[3]) === self[1] && tree.parent(of: board.look) === board)
    #expect(tree.parent(of: board) == nil && tree.parent(of: Card(id: 1)) == nil)
  }

  @Test func whatIsInsideARemovedElementIsGoneAtOnce() {
    withBatch {
      #expect(tree.remove(self[1]) && !tree.remove(self[3]) && !tree.remove(board.look))
      #expect(tree.element(Card.self, id: 3) == nil && tree.parent(of: self[3]) == nil)
      #expect(tree.all(Card.self).value.map(\.id) == [2, 4])
    }
  }

  @Test func moveIsOneChangeAndOneStepByItsAuthor() throws {
    let (changes, heard) = (Recorder(tree.all(Card.self)), try Transcript(of: board))
    try tree.move(self[1], to: self[4].subtasks, at: 0, as: ann)
    #expect(outline == "2 4(1(3))" && heard.take() == ["Ann edit: cards cards[4].subtasks"])
    #expect(
      changes.names == ["Ann"]
        && changes.messages.map { [$0.moves.count, $0.insertions.count] } == [[2, 0]])
    try tree.move(self[2], to: board.cards, at: 1, as: ann)
    #expect(outline == "4(1(3)) 2")
    for _ in 0..<2 { history.undo(by: ann) }
    #expect(outline == "1(3) 2 4")
  }

  @Test func impossibleMoveSaysWhyAndChangesNothing() {
    board.archive.append(Card(id: 2))
    let moves: [(Card, VarList<Card>, Int, String)] = [
      (self[1], self[1].subtasks, 0, "into itself"), (self[1], self[3].subtasks, 0, "into itself"),
      (self[2], board.archive, 0, "has the id 2"), (self[1], board.archive, 2, "from 0 to 1"),
      (self[1], board.cards, 3, "from 0 to 2"), (self[1], board.cards, -1, "from 0 to 2"),
      (self[1], VarList(), 0, "not in the model"),
      (Card(id: 9), board.cards, 0, "not in the model"),
    ]
    for (card, list, offset, cause) in moves {
      let error = #expect(throws: VarContainerError.self) {
        try self.tree.move(card, to: list, at: offset)
      }
      #expect(error?.reason.contains(cause) == true && outline == "1(3) 2 4 | 2", "\(cause)")
    }
  }

  @Test func moveCannotNestTooDeeply() throws {
    var last = self[2]
    for id in 10..<137 {
      last.subtasks.append(Card(id: id))
      last = last.subtasks[0]
    }
    let error = #expect(throws: VarContainerError.self) {
      try self.tree.move(self[2], to: self[4].subtasks, at: 0)
    }
    #expect(error?.reason.contains("128") == true)
    #expect(diagnostics { move(2, to: self[4].subtasks, as: ann) }.isEmpty)
    #expect(diagnostics { last.title <- "too deep" } == [.unsavable])
  }

  @Test func derivedsAndTrackersFollowWhatTheyAsked() throws {
    let (tree, card) = (tree!, self[3])
    let parent = Derived { (tree.parent(of: card) as? Card)?.id }
    let tracker = Tracker.manual { tree.element(Card.self, id: 7) != nil }
    let parents = Recorder(parent.new())
    #expect(!tracker.value)
    try tree.move(card, to: self[2].subtasks, at: 0, as: ann)
    card.subtasks.append(Card(id: 7))
    #expect(tracker.value)
    tree.remove(self[2], as: bob)
    #expect(!tracker.value && parents.messages == [2, nil] && parents.names == ["Ann", "Bob"])
  }

  @Test func listOutlivesItsTreeAndKeepsNoModelAlive() throws {
    var other: Board? = Board()
    weak let weakBoard = other
    let cards = try ModelTree(other!).all(Card.self)
    other?.archive.append(Card(id: 3))
    #expect(cards.count == 3)
    other = nil
    #expect(weakBoard == nil)
  }

  @Test func treeAgreesWithAPlainWalk() throws {
    for seed in 0..<randomProgramCount(or: 10) {
      let board = Board()
      let tree = try ModelTree(board)
      var (random, cards) = (SeededRandom(seed: seed), board.cards.value)
      func walk(_ list: VarList<Card>, in parent: AnyObject) -> [(card: Card, parent: AnyObject)] {
        list.value.flatMap { [($0, parent)] + walk($0.subtasks, in: $0) }
      }
      var present: [(card: Card, parent: AnyObject)] {
        walk(board.cards, in: board) + walk(board.archive, in: board)
      }
      let parents = Derived {
        (1...40).map {
          tree.element(Card.self, id: $0).flatMap(tree.parent).map(ObjectIdentifier.init)
        }
      }
      for _ in 0..<60 {
        withBatch {
          for _ in 0...random.below(3) {
            let card = cards[random.below(cards.count)]
            let lists = [board.cards, board.archive] + present.map(\.card.subtasks)
            let list = lists[random.below(lists.count)]
            switch random.below(6) {
            case 0: tree.remove(card)
            case 1: list.set(list.value.shuffled(using: &random))
            case 2 where cards.count < 40:
              cards.append(Card(id: cards.count + 1))
              list.append(cards[cards.count - 1])
            case 3
            where !(cards.map(\.subtasks) + lists).contains { $0.value.contains { $0 === card } }:
              list.append(card)
            default: try? tree.move(card, to: list, at: random.below(list.count + 1))
            }
          }
        }
        guard random.below(3) > 0 else { continue }
        let present = present
        try #require(tree.all(Card.self).value.map(\.id) == present.map(\.card.id), "seed \(seed)")
        let expected = (1...40).map { id in
          present.first { $0.card.id == id }.map { ObjectIdentifier($0.parent) }
        }
        try #require(parents.value == expected, "seed \(seed)")
      }
    }
  }
}
