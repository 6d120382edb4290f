// Shares a board between any number of processes through Redis Streams (Redis 6.2 or later). Each keeps its copy in a
// folder, and so works offline too. Session.swift has the syncing.
// Usage: swift run RedisBoard localhost:6379 ann-folder Ann [document]

import Foundation
import TidingsSync

func say(_ line: String) { FileHandle.standardOutput.write(Data((line + "\n").utf8)) }
func warn(_ line: String) { FileHandle.standardError.write(Data((line + "\n").utf8)) }

func quit(_ reason: String) -> Never {
  warn(reason)
  exit(1)
}

let arguments = Array(CommandLine.arguments.dropFirst())
guard 3...4 ~= arguments.count, let address = RedisAddress(arguments[0]) else {
  quit(
    "Usage: RedisBoard ADDRESS FOLDER NAME [DOCUMENT]\n"
      + "The address is host:port, redis://user:password@host:port, or the path of a socket.")
}
let (board, document) = (Board(), arguments.count > 3 ? arguments[3] : "board")
let replica = try Replica(board, document: document, as: arguments[2])
let folder: ReplicaFolder
do { folder = try ReplicaFolder(replica, at: URL(fileURLWithPath: arguments[1])) } catch {
  quit("Can't open \(error)")
}

let (feed, screen) = (try ChangeFeed(board), Receiver())
screen.observe(feed) { _, author in
  if let other = author as? Collaborator {
    warn("\(other.name.debugDescription) has edited the board.")
  }
}

/// Nil while there is no connection.
var session: Session?
let firstTry = AsyncStream<Never>.makeStream()

Task {
  var (pause, lastReason) = (0.1, "")
  while true {
    do {
      session = try await Session(for: replica, document: document, at: address)
      firstTry.continuation.finish()
      warn("Connected to Redis at \(address).")
      let began = Date()
      // A server that takes connections, and refuses each write, must not be asked in a tight loop.
      defer { if began.timeIntervalSinceNow < -5 { pause = 0.1 } }
      lastReason = ""
      try await session!.follow()
    } catch {
      session = nil
      if "\(error)" != lastReason {
        warn(
          "Can't use a Redis server at \(address). \(error). Edits are saved here, and shared once it is back."
        )
      }
      lastReason = "\(error)"
      firstTry.continuation.finish()
    }
    try? await Task.sleep(nanoseconds: UInt64(pause * .random(in: 0.5...1) * 1e9))
    pause = min(2 * pause, 3)
  }
}

let lines = AsyncStream<String> { lines in
  Thread.detachNewThread {
    while let line = readLine() { lines.yield(line) }
    lines.finish()
  }
}

warn("Commands: \(Board.commands).")
// A command that is piped in should see the others' edits, unless the server is slow to answer.
DispatchQueue.global().asyncAfter(deadline: .now() + 2) { [end = firstTry.continuation] in
  end.finish()
}
for await _ in firstTry.stream {}
for await line in lines {
  switch line.trimmingCharacters(in: .whitespaces) {
  case "": continue
  case "show": say(board.listing)
  case "json": say(String(decoding: try board.jsonData(), as: UTF8.self))
  case let line where board.edit(as: line):
    do {
      try await folder.flush()
      say("Saved.")
    } catch { say("Not saved yet: \(error)") }
  default: say("There is no such command or card. Try \(Board.commands).")
  }
}
await session?.flush()
do { try await folder.flush() } catch { quit("Can't save \(error)") }
