import Foundation
@_exported import TidingsJSON

package struct Place: Codable, Equatable {
  package var city: String
  package var rooms: [Int]
  package var notes: [String: String]

  package init(city: String = "", rooms: [Int] = [], notes: [String: String] = [:]) {
    (self.city, self.rooms, self.notes) = (city, rooms, notes)
  }
}

package final class Card: IdentifiedContainer {
  package let id: Int
  package let title = Var("")
  package let due = Var<Int?>()
  package let tags = VarList<String>()
  package let subtasks = VarList<Card>()
  package let isSelected = Var(false)

  package init(id: Int) { self.id = id }

  package convenience init(_ id: Int, _ title: String) {
    self.init(id: id)
    self.title <- title
  }

  package var varOptions: [VarOption] { [.transient(isSelected)] }
}

package final class Look: VarContainer {
  package let zoom = Var(1.0)
  package let place = Var(Place())

  package var varOptions: [VarOption] { [.key(zoom, "a/b~c")] }
}

/// A model with one member of each kind.
package final class Board: VarContainer {
  package let name = Var("")
  package let look = Look()
  package let cards: VarList<Card>
  package let archive = VarList<Card>()

  package init(_ cards: Card...) { self.cards = VarList(cards) }

  /// Every list of cards, at any depth.
  package var lists: [VarList<Card>] {
    func all(from list: VarList<Card>) -> [VarList<Card>] {
      [list] + list.value.flatMap { all(from: $0.subtasks) }
    }
    return all(from: cards) + all(from: archive)
  }

  package var allCards: [Card] { lists.flatMap(\.value) }
}

extension VarContainer {
  package var json: String { get throws { String(decoding: try jsonData(), as: UTF8.self) } }

  @discardableResult
  package func restore(_ text: String) throws -> RestoreReport {
    try restore(fromJSON: Data(text.utf8))
  }

  /// Applies the operations, which are given without the brackets around them.
  package func patch(_ operations: String...) throws {
    try apply(patch: Data("[\(operations.joined(separator: ","))]".utf8))
  }
}

extension PatchFeed.Patch {
  package var text: String { String(decoding: data, as: UTF8.self) }
}
