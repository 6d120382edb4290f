// Opens a board that the release saved, applies the patches that it sent from there on, and prints what
// arrived. Usage: SavedBoard [--write]. Only the release itself may write.

import Foundation
import TidingsJSON

struct Place: Codable, Equatable {
  var city: String
  var rooms: [Int]
}

final class Card: IdentifiedContainer {
  let id: Int
  let title = Var("")
  let due = Var<Date?>()
  let place = Var<Place?>()
  let votes = Var([String: Int]())
  let labels = Var(Set<String>())
  let tags = VarList<String>()
  let subtasks = VarList<Card>()
  let isSelected = Var(false)

  init(id: Int) { self.id = id }

  var varOptions: [VarOption] {
    [.key(title, "name", formerly: ["label"]), .transient(isSelected)]
  }

  func lines(indented indent: String) -> [String] {
    let facts: [Any?] = [
      due.value?.timeIntervalSince1970, place.value.map { "\($0.city) \($0.rooms)" },
      votes.value.map { "\($0)=\($1)" }.sorted(), labels.value.sorted(), tags.value,
    ]
    let text = facts.map { "\($0 ?? "-")" }.joined(separator: " ")
    return ["\(indent)\(id) \(title.value.debugDescription) \(text)"]
      + subtasks.value.flatMap { $0.lines(indented: indent + "  ") }
  }
}

final class Column: IdentifiedContainer {
  let id: String
  let cards = VarList<Card>()

  init(id: String) { self.id = id }
}

final class Look: VarContainer {
  @ObservableVar var zoom = 1.0

  var varOptions: [VarOption] { [.key($zoom, "a/b~c")] }
}

final class Board: VarContainer {
  let name = Var("")
  let look = Look()
  let columns = VarList<Column>()

  var lines: [String] {
    ["\(name.value), zoom \(look.zoom)"]
      + columns.value.flatMap { [$0.id] + $0.cards.value.flatMap { $0.lines(indented: "  ") } }
  }
}

func file(_ name: String) -> URL { URL(fileURLWithPath: name) }

func write() throws {
  let (board, toDo, done) = (Board(), Column(id: "To do"), Column(id: "Done/~"))
  let cards = (0..<6).map(Card.init)
  for card in cards { card.title <- "Card \(card.id)" }
  board.name <- "Trip"
  board.columns <- [toDo, done]
  toDo.cards <- Array(cards[..<3])
  cards[0].subtasks <- [cards[3]]
  cards[0].due <- Date(timeIntervalSince1970: 1_700_000_000.5)
  cards[1].place <- Place(city: "Oslo", rooms: [1, 2])
  cards[1].votes <- ["ann": 1, "a/b": 2]
  cards[2].labels <- ["red", "green", "blue"]
  cards[2].tags <- ["a", "b", "a"]
  try board.jsonData().write(to: file("board-before.json"))

  let (feed, observer) = (try PatchFeed(board), Receiver())
  var patches = Data()
  observer.observe(feed) { patches += $0.data + Data("\n".utf8) }
  cards[0].title <- "日本語 \"quoted\" a/b\n🙂"
  cards[0].due <- nil
  cards[3].due <- Date(timeIntervalSince1970: 0)
  board.look.zoom = 1e-7
  cards[1].place.value?.rooms.append(3)
  cards[1].votes.value["bob"] = 3
  cards[2].labels.value.remove("red")
  cards[2].tags.move(from: 1, to: 0)
  cards[2].tags[2] = "c"
  cards[3].subtasks.append(cards[4])
  toDo.cards.move(from: 0, to: 2)
  withBatch { done.cards.append(toDo.cards.remove(at: 0)) }
  withBatch {
    toDo.cards.insert(cards[5], at: 1)
    cards[5].tags.append("new")
    board.columns <- [done, toDo]
  }
  // What can't be saved makes the next patch replace the whole document.
  Diagnostics.withHandler({ _ in }) { board.look.zoom = .nan }
  board.look.zoom = 2.5
  board.name <- "Long trip"
  try patches.write(to: file("board-patches.jsonl"))
  try board.jsonData().write(to: file("board-after.json"))
  withExtendedLifetime((feed, observer)) {}
}

func open(_ name: String) throws -> Board {
  let board = Board()
  let report = try board.restore(fromJSON: Data(contentsOf: file(name)))
  print("\(name), with unknown keys \(report.unknownKeys):")
  for line in board.lines { print(line) }
  return board
}

if CommandLine.arguments.contains("--write") { try write() }

let board = try open("board-before.json")
let patches = try Data(contentsOf: file("board-patches.jsonl")).split(separator: UInt8(ascii: "\n"))
for (number, patch) in patches.enumerated() {
  let before = board.lines
  try board.apply(patch: Data(patch))
  print("Patch \(number):")
  for (offset, line) in board.lines.enumerated() where before.dropFirst(offset).first != line {
    print("  line \(offset): \(line)")
  }
}
print("Equal to the patched board:", try open("board-after.json").lines == board.lines)
