import TestSupport
import TidingsModel

/// A board with cards 1 to 4, a history of it, and two authors.
class Desk {
  let board = Board()
  let (ann, bob) = (Person("Ann"), Person("Bob"))
  let history: UndoHistory
  let cards: [Int: Card]

  init() throws {
    board.cards.append(contentsOf: [Card(id: 3), Card(id: 4)])
    cards = Dictionary(uniqueKeysWithValues: board.cards.value.map { ($0.id, $0) })
    history = try UndoHistory(board)
  }

  subscript(id: Int) -> Card { cards[id]! }

  /// Such as "1 2(3) | 4", for the cards with their subtasks, and then the archive.
  var outline: String {
    func outline(_ list: VarList<Card>) -> String {
      list.value.map { "\($0.id)" + ($0.subtasks.isEmpty ? "" : "(\(outline($0.subtasks)))") }
        .joined(separator: " ")
    }
    return outline(board.cards) + (board.archive.isEmpty ? "" : " | " + outline(board.archive))
  }

  func remove(_ id: Int, from list: VarList<Card>? = nil, as author: AnyAuthor?) {
    (list ?? board.cards).removeAll(as: author) { $0.id == id }
  }

  func move(_ id: Int, from list: VarList<Card>? = nil, to target: VarList<Card>, as author: Person)
  {
    withBatch(as: author) {
      remove(id, from: list, as: nil)
      target.append(self[id])
    }
  }
}
