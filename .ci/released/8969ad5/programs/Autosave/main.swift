// A main-actor document is saved by a background actor once typing pauses, and before quitting. Edits
// from a server arrive through a mailbox, and are not sent back. Usage: swift run Autosave [file.json]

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

  /// Saves the document each time it has been left alone for a second, and when the result is flushed.
  @available(macOS 13, iOS 16, tvOS 16, watchOS 9, *)
  func autosave(to disk: Disk) -> ObservationHandle {
    observe(text).debounce(for: .seconds(1)).task(.serial, with: self) { me, _ in
      try await disk.save(me.jsonData())
    }
  }
}

if #available(macOS 13, iOS 16, tvOS 16, watchOS 9, *) {
  let file =
    CommandLine.arguments.dropFirst().first.map { URL(fileURLWithPath: $0) }
    ?? FileManager.default.temporaryDirectory.appendingPathComponent("tidings-autosave.json")
  let (document, server, disk) = (Document(), Server(), Disk(file: file))
  let inbox = document.connect(to: server)
  let autosave = document.autosave(to: disk)

  for typed in ["D", "Dear", "Dear all"] { document.text <- typed }
  await autosave.flush()  // The user chose Save.

  let edits = document.text.new().messages()
  server.push("Dear all, welcome!", to: inbox)
  for await _ in edits { break }
  await autosave.flush()  // The user quits.
} else {
  print("Debouncing needs macOS 13 or iOS 16.")
}
