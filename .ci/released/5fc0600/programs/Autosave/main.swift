// A main-actor document is saved by a background actor once typing pauses. Edits from a server
// arrive through a mailbox, and are not sent back. Usage: swift run Autosave [file.json]

import Foundation
import TidingsJSON

actor Disk {
  let file: URL

  init(file: URL) { self.file = file }

  func save(_ json: Data) throws {
    try json.write(to: file, options: .atomic)
    print("Saved", String(decoding: json, as: UTF8.self))
  }
}

final class Server: Sendable {
  func upload(_ text: String) { print("Uploaded \"\(text)\"") }

  func push(_ text: String, to inbox: Mailbox<String>) {
    print("The server pushes \"\(text)\"")
    Thread.detachNewThread { inbox.post(text) }
  }
}

@MainActor
final class Document: VarContainer, Observer {
  let receiver = Receiver()
  let text = Var("")

  /// Uploads local edits, and returns the way in for remote ones.
  func connect(to server: Server) -> Mailbox<String> {
    observe(text).notFrom(server).new { server.upload($0) }
    return Mailbox(setting: text, as: server)
  }

  /// The document as JSON, each time it has been left alone for a moment.
  @available(macOS 13, iOS 16, tvOS 16, watchOS 9, *)
  func snapshots() -> AsyncStream<Result<Data, any Error>> {
    text.debounce(for: .milliseconds(100))
      .compactMap { [weak self] _ in self.map { document in Result { try document.jsonData() } } }
      .messages(buffering: .bufferingNewest(1))
  }
}

if #available(macOS 13, iOS 16, tvOS 16, watchOS 9, *) {
  let file =
    CommandLine.arguments.dropFirst().first.map { URL(fileURLWithPath: $0) }
    ?? FileManager.default.temporaryDirectory.appendingPathComponent("tidings-autosave.json")
  let (document, server, disk) = (Document(), Server(), Disk(file: file))
  let inbox = document.connect(to: server)
  let snapshots = document.snapshots()

  let saving = Task.detached {
    var saves = 0
    for await json in snapshots {
      try await disk.save(json.get())
      saves += 1
      // The demonstration: a remote edit follows the first save, and the second save ends it.
      if saves == 1 { server.push("Dear all, welcome!", to: inbox) } else { break }
    }
  }

  for typed in ["D", "Dear", "Dear all"] { document.text <- typed }
  try await saving.value
} else {
  print("Debouncing needs macOS 13 or iOS 16.")
}
