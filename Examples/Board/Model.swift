import TidingsSync

final class Card: IdentifiedContainer {
  let id: Int
  let title = Var("")
  let priority = Var(0)
  let isDone = Var(false)

  init(id: Int) { self.id = id }

  convenience init(id: Int, _ title: String, priority: Int) {
    self.init(id: id)
    self.title <- title
    self.priority <- priority
  }
}

final class Column: IdentifiedContainer {
  let id: String
  let cards = VarList<Card>()

  init(id: String) { self.id = id }
}

final class Board: VarContainer {
  let day = Var(0)
  let columns = VarList<Column>()

  var cards: [Card] { columns.value.flatMap(\.cards.value) }

  subscript(id: Int) -> Card { cards.last { $0.id == id }! }

  var unusedID: Int {
    let used = Set(cards.map(\.id))
    return (1...).first { !used.contains($0) }!
  }

  /// The column with this name, which is added if the board lacks it.
  func column(_ name: String) -> Column {
    if let column = columns.value.first(where: { $0.id == name }) { return column }
    let column = Column(id: name)
    columns.append(column)
    return column
  }

  func move(_ card: Card, to target: Column, as author: Person) {
    withBatch(as: author) {
      for column in columns.value { column.cards.removeAll { $0 === card } }
      target.cards.append(card)
    }
  }
}

final class Person: CustomStringConvertible {
  let description: String

  init(_ name: String) { description = name }
}
