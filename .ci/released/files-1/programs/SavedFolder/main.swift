// Opens a folder with a snapshot, a bundle and single edits, and a JSON file with a version, and prints them.
// Usage: SavedFolder [--write]. Only the code that first had these formats may write.

import Foundation
import TidingsSync

final class Board: VarContainer {
  let title = Var("")
  let notes = VarList<String>()
  let votes = Var(0)

  var varOptions: [VarOption] { [.counter(votes)] }
}

@MainActor func open(_ board: Board) throws -> ReplicaFolder {
  try ReplicaFolder(Replica(board, document: "trip", as: "ann"), at: URL(fileURLWithPath: "trip"))
}

let url = URL(fileURLWithPath: "board.json")
let first: (inout JSONValue) throws -> Void = { $0["title"] = "This one has run before." }

if CommandLine.arguments.contains("--write") {
  let board = Board()
  board.notes <- (0..<500).map { "Note \($0)" }
  let (folder, file) = (try open(board), try ModelFile(board, at: url, migrations: [first]))
  board.title <- "Trip"
  for _ in 0..<50 {
    board.votes.value += 1
    try await folder.flush()
  }
  try await file.flush()
} else {
  let boards = [Board(), Board()]
  let folder = try open(boards[0])
  let file = try ModelFile(boards[1], at: url, migrations: [first, { $0["votes"] = 51 }])
  for board in boards { print(board.title.value, board.notes.count, board.votes.value) }
  print(folder.status.value, file.status.value)
}
