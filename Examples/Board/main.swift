// Ann plans a day on her laptop, which saves the board as JSON, and Bob joins in on his phone.
// Device.swift has the wiring. Usage: swift run Board [file.json]

import Foundation
import TidingsSync

let url =
  CommandLine.arguments.dropFirst().first.map { URL(fileURLWithPath: $0) }
  ?? FileManager.default.temporaryDirectory.appendingPathComponent("tidings-board.json")
let board = Board()
let file: ModelFile
do { file = try ModelFile(board, at: url) } catch { quit("Can't read \(error)") }

let (ann, bob) = (Person("Ann"), Person("Bob"))
let laptop = try Device("The laptop", of: "Ann", board: board)
let phone = try Device("The phone", of: "Bob", board: Board())

@MainActor func compareBoards() throws {
  print("  The boards", try board.jsonData() == phone.board.jsonData() ? "are equal." : "differ.")
}

board.day.value &+= 1
let (day, toDo, doing) = (board.day.value, board.column("To do"), board.column("Doing"))
print("Day \(day) begins with \(board.cards.count) cards.")
laptop.showAgenda()

print("Ann adds three cards, and Bob's phone gets the board.")
let cards = [("Pack", 1), ("Book", 3), ("Call", 2)].map { title, priority in
  let card = Card(id: board.unusedID, "\(title) \(day)", priority: priority)
  toDo.cards.append(card, as: ann)
  return card
}
let (pack, book, call) = (cards[0], cards[1], cards[2])
laptop.connect(to: phone)
try compareBoards()
laptop.follow("Bob")
phone.follow("Ann")

print("Offline, Ann renames a card, and makes another urgent.")
laptop.disconnect()
pack.title.set("Pack everything \(day)", as: ann)
call.priority.set(9, as: ann)

print("Bob renames the same card, takes on the urgent one, and ticks off the third.")
phone.board[pack.id].title.set("Pack light \(day)", as: bob)
phone.board.move(phone.board[call.id], to: phone.board.column(doing.id), as: bob)
phone.board[book.id].isDone.set(true, as: bob)
try compareBoards()

print("They link again.")
laptop.connect(to: phone)
try compareBoards()
for conflict in laptop.replica.conflicts.value {
  let lost = conflict.value(of: pack.title) ?? ""
  print(
    "  Conflict at \(conflict.path): \(conflict.author)'s \"\(lost)\" lost to \"\(pack.title.value)\"."
  )
}

print("Each undoes their own last edit.")
laptop.history.undo(by: ann)
phone.history.undo(by: bob)
try compareBoards()
print(
  "  \(call.title.value) has priority \(call.priority.value). Bob is doing \(doing.cards.value.map(\.title.value))."
)

do { try await file.flush() } catch { quit("Can't save \(error)") }
print("Saved.")
