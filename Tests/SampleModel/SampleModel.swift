import Foundation
import TestSupport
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
  package let reminder = Var<Reminder?>()
  package let isSelected = Var(false)

  package init(id: Int) { self.id = id }

  package convenience init(_ id: Int, _ title: String) {
    self.init(id: id)
    self.title <- title
  }

  package var varOptions: [VarOption] { [.transient(isSelected), .child(reminder) { Reminder() }] }

  /// Its own lists of cards.
  package var lists: [VarList<Card>] { [subtasks] + (reminder.value.map { [$0.steps] } ?? []) }

  /// The card and all that are inside it, parents first.
  package var tree: [Card] { [self] + lists.flatMap(\.value).flatMap(\.tree) }
}

package final class Reminder: VarContainer {
  package let hour = Var(9)
  package let steps = VarList<Card>()

  package init() {}
}

package class Shape: IdentifiedContainer {
  package let id: Int
  package let x = Var(0)

  package required init(id: Int) { self.id = id }
}

package final class Circle: Shape {
  package let radius = Var(1)
}

package final class Square: Shape {
  package let side = Var(1)
}

package final class Look: VarContainer {
  package let zoom = Var(1.0)
  package let place = Var(Place())
  package let notes = Var("")
  package let votes = Var(0)
  package let scores = Var([String: Int]())
  package let labels = Var(Set<String>())
  package let shapes = VarList<Shape>()

  package init() {}

  package var varOptions: [VarOption] {
    [
      .key(zoom, "a/b~c"), .text(notes), .counter(votes),
      .kinds(shapes, ["circle": Circle.self, "square": Square.self]),
    ]
  }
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
      [list] + list.value.flatMap(\.lists).flatMap(all)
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

extension VarContainer {
  /// The patches that `edit` gives rise to.
  package func patches(of edit: () throws -> Void) throws -> [PatchFeed.Patch] {
    let feed = try PatchFeed(self)
    let patches = Recorder(feed)
    try edit()
    return withExtendedLifetime(feed) { patches.messages }
  }

  package func apply(_ patches: [PatchFeed.Patch]) throws {
    for patch in patches { try apply(patch: patch.data) }
  }
}

extension PatchFeed.Patch {
  /// Each operation that is no test, as its name and its paths.
  package var changes: [String] {
    struct Operation: Decodable { let op: String, from: String?, path: String }
    return try! JSONDecoder().decode([Operation].self, from: data).filter { $0.op != "test" }
      .map { [$0.op, $0.from, $0.path].compactMap { $0 }.joined(separator: " ") }
  }

  package var text: String { String(decoding: data, as: UTF8.self) }
}
