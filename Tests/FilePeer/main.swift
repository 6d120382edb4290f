// A process with a board in a file or a folder, for checks that kill it, trace it and fill its disk: see
// .ci/files/check.py. Usage: FilePeer file|folder PATH [NAME]
//
// It answers each line of its input with one line. The commands are those of `answer`.

import Foundation
import SampleModel
import TidingsSync

/// What a file and a folder have in common.
protocol Saving {
  var status: SaveStatus { get }
  func flush(isolation: isolated (any Actor)?) async throws
  func reload(isolation: isolated (any Actor)?) async throws
}

extension ModelFile: Saving {}
extension ReplicaFolder: Saving {}

func say(_ line: String) { FileHandle.standardOutput.write(Data((line + "\n").utf8)) }

let arguments = CommandLine.arguments
let (url, name) = (URL(fileURLWithPath: arguments[2]), arguments.dropFirst(3).first ?? "someone")
let board = Board()
let saving: any Saving
do {
  saving =
    try arguments[1] == "file"
    ? ModelFile(board, at: url) : ReplicaFolder(Replica(board, document: "trip", as: name), at: url)
} catch {
  say("refused: \(error)")
  exit(1)
}

/// One change set, which shows in three places. So a document that has only half of one can be told.
@MainActor func edit() {
  let count = board.look.scores.value[name, default: 0] + 1
  withBatch {
    board.look.scores.value[name] = count
    board.look.votes.value += 1
    let title = "\(name) \(count) " + String(repeating: "x", count: 100)
    if !board.cards.value.contains(where: { $0.title.value.hasPrefix(name + " ") }) {
      board.cards.append(Card(id: .random(in: 1 ... .max)))
      board.cards.value.last?.title <- title
    }
    board.cards.value.first { $0.title.value.hasPrefix(name + " ") }?.title <- title
  }
}

@MainActor func answer(_ command: [Substring]) async throws -> String {
  let count = command.last.flatMap { Int($0) } ?? 1
  switch command[0] {
  case "edit": for _ in 0..<count { edit() }
  case "grow": board.name <- String(repeating: "n", count: count)
  case "flush": try await saving.flush(isolation: #isolation)
  case "reload": try await saving.reload(isolation: #isolation)
  case "show": return try board.json
  case "status": return "\(saving.status.value)"
  case "work":
    for _ in 0..<count {
      edit()
      try await saving.flush(isolation: #isolation)
      say("flushed \(board.look.scores.value[name]!)")
    }
  case "hang":
    // The main actor never gets another turn.
    edit()
    say("ok")
    while true { pause() }
  case "background", "exit":
    for _ in 0..<count { edit() }
    if command[0] == "exit" { exit(0) }
    let name = Notification.Name("UIApplicationDidEnterBackgroundNotification")
    NotificationCenter.default.post(name: name, object: nil)
    raise(SIGKILL)
  default: return "unknown command"
  }
  return "ok"
}

let lines = AsyncStream<String> { lines in
  Thread.detachNewThread {
    while let line = readLine() { lines.yield(line) }
    lines.finish()
  }
}
say("open")
for await line in lines {
  do { say(try await answer(line.split(separator: " "))) } catch { say("failed: \(error)") }
}
