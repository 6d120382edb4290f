// Two people plan a day on a laptop, which saves the board and keeps a phone's replica equal.
// Device.swift has the wiring. Usage: swift run Board [file.json]

import Foundation
import TidingsJSON

let url =
  CommandLine.arguments.dropFirst().first.map { URL(fileURLWithPath: $0) }
  ?? FileManager.default.temporaryDirectory.appendingPathComponent("tidings-board.json")
let (board, copy) = (Board(), Board())
let file: ModelFile
do { file = try ModelFile(board, at: url) } catch { quit("Can't read \(error)") }
try copy.restore(fromJSON: board.jsonData())

let (ann, bob) = (Person("Ann"), Person("Bob"))
let laptop = try Device("The laptop", board: board)
let phone = try Device("The phone", board: copy)
laptop.sync(to: phone)
phone.sync(to: laptop)

@MainActor func compareReplicas() throws {
  let verdict = try board.jsonData() == phone.board.jsonData() ? "are equal" : "differ"
  print(
    "  The replicas \(verdict). Patches sent: \(laptop.patchesSent) there, \(phone.patchesSent) back."
  )
}

board.day.value &+= 1
let (day, toDo, doing) = (board.day.value, board.column("To do"), board.column("Doing"))
print("Day \(day) begins with \(board.cards.count) cards.")
laptop.showAgenda()

print("Ann adds three cards.")
let cards = [("Pack", 1), ("Book", 3), ("Call", 2)].map { title, priority in
  let card = Card(id: board.unusedID, "\(title) \(day)", priority: priority)
  toDo.cards.append(card, as: ann)
  return card
}
let (pack, book) = (cards[0], cards[1])

print("Bob takes on a card, and finishes it on the phone.")
board.move(book, to: doing, as: bob)
phone.board.column("Doing").cards.value.last?.isDone.set(true, as: bob)
try compareReplicas()

print("Ann renames a card and makes it urgent. Bob renames it again.")
withBatch(as: ann) {
  pack.title <- "Pack everything \(day)"
  pack.priority <- 9
}
pack.title.set("Pack light \(day)", as: bob)

print("Ann undoes her step.")
let skipped = laptop.history.undo(by: ann).skipped
print("  Skipped \(skipped), which stays \"\(pack.title.value)\".")
try compareReplicas()

print("The phone adds a card while it is offline. Then Ann edits another.")
phone.isOnline = false
phone.board.column("To do").cards.insert(Card(id: board.unusedID), at: 0, as: bob)
phone.isOnline = true
pack.priority.set(5, as: ann)
try compareReplicas()

do { try await file.flush() } catch { quit("Can't save \(error)") }
print("Saved.")
