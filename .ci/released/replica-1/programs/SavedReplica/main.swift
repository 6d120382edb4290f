// Opens a replica that was saved in format 1, merges the delta that it waits for, revives its conflicts, and
// prints each stage. Usage: SavedReplica [--write]. Only the code that first had the format may write.

import Foundation
import TidingsSync

struct Place: Codable, Equatable {
  var city: String
  var rooms: [Int]
}

final class Reminder: VarContainer { let hour = Var(9) }

final class Card: IdentifiedContainer {
  let id: String
  let title = Var("")
  let tags = VarList<String>()
  let subtasks = VarList<Card>()
  let reminder = Var<Reminder?>()

  init(id: String) { self.id = id }

  var varOptions: [VarOption] {
    [.key(title, "name", formerly: ["label"]), .child(reminder) { Reminder() }]
  }
}

class Shape: IdentifiedContainer {
  let id: Int

  required init(id: Int) { self.id = id }
}

final class Circle: Shape { let radius = Var(1.5) }

final class Look: VarContainer {
  let place = Var<Place?>()
  let due = Var<Date?>()
  let isOpen = Var(false)
}

final class Board: VarContainer {
  let name = Var("")
  let notes = Var("")
  let votes = Var(0)
  let labels = Var(Set<String>())
  let scores = Var([String: Int]())
  let look = Look()
  let cards = VarList<Card>()
  let shapes = VarList<Shape>()

  var varOptions: [VarOption] {
    [.text(notes), .counter(votes), .kinds(shapes, ["circle": Circle.self])]
  }

  subscript(id: String) -> Card { cards.value.first { $0.id == id }! }

  func nest(_ id: String, in other: String) {
    let card = self[id]
    withBatch {
      cards.removeAll { $0 === card }
      self[other].subtasks.append(card)
    }
  }
}

func device(_ name: String, _ board: Board, time: Double) throws -> Replica {
  try Replica(board, document: "trip", as: name, now: { Date(timeIntervalSince1970: time) })
}

func file(_ name: String) -> URL { URL(fileURLWithPath: name) }

func write() throws {
  let boards = [Board(), Board()]
  for (index, board) in boards.enumerated() {
    board.name <- "Trip \(index)"
    board.notes <- "Pack thé old bag 🙂"
    board.votes <- 10
    board.labels <- ["a", "b"]
    board.scores <- ["a": 1, "b": 2]
    board.cards <- ["a", "b", "c", "d", "e", "f", "g"].map(Card.init)
    board["a"].title <- "First"
    board["a"].tags <- ["x", "y", "z"]
  }
  let (one, other) = (boards[0], boards[1])
  let (ann, bob) = (try device("ann", one, time: 1.7e9), try device("bob", other, time: 1.8e9))
  one.cards.removeAll { $0.id == "g" }
  ann.emptyTrash()
  one.notes <- "Pack thé bag 🙂 now"
  other.notes <- "Please: Pack thé old bag 🙂"
  one.votes <- 13
  other.votes <- 9
  one.labels <- ["b", "c"]
  one.scores <- ["a": 3]
  other.scores <- ["a": 4, "b": 2, "c": -5]
  one.look.place <- Place(city: "Nice", rooms: [1, 2])
  one.look.due <- Date(timeIntervalSince1970: 1_750_000_000.25)
  other.look.isOpen <- true
  one.shapes <- [Circle(id: 1), Shape(id: 2)]
  one["a"].title <- "Sea"
  other["a"].title <- "Hills"
  one["a"].tags <- ["z", "x", "w"]
  other["a"].reminder <- Reminder()
  other.cards.move(from: 0, to: 1)
  one.cards.removeAll { $0.id == "c" || $0.id == "d" }
  other["c"].title <- "Edited"
  other.nest("e", in: "d")
  one.nest("f", in: "b")
  one.cards.append(Card(id: "c"))
  try ann.merge(bob.data())
  ann.dismiss(ann.conflicts.value.first { $0.path == "scores" }!)

  var deltas: [Data] = []
  let link = Receiver()
  link.observe(bob) { deltas.append($0.data) }
  for hour in [7, 8] { other["a"].reminder.value?.hour <- hour }
  other.votes <- 100
  try ann.merge(deltas[2])
  try ann.merge(deltas[0])
  try ann.data().write(to: file("state.replica"))
  try deltas[1].write(to: file("delta.replica"))
}

if CommandLine.arguments.contains("--write") { try write() }

let board = Board()
let replica = try device("cy", board, time: 1.9e9)

@MainActor func show() throws {
  print(String(decoding: try board.jsonData(), as: UTF8.self))
  print(replica.isWaiting ? "waiting" : "complete", replica.conflicts.value)
}

for name in ["state.replica", "delta.replica"] {
  try replica.merge(Data(contentsOf: file(name)))
  try show()
}
board.cards.removeAll { $0.id == "c" }
for conflict in replica.conflicts.value { replica.revive(conflict) }
try show()
