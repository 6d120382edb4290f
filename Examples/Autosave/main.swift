// A main-actor document keeps itself in a file. Edits from a server arrive through a mailbox, and are
// saved, but not sent back. Usage: swift run Autosave [file.json]

import Foundation
import TidingsJSON

final class Server: Sendable {
  func upload(_ text: String) { print("Uploaded \"\(text)\"") }

  func push(_ text: String, to inbox: Mailbox<String>) {
    print("The server pushes \"\(text)\"")
    Thread.detachNewThread { inbox.post(text) }
  }
}

final class Document: VarContainer {
  let text = Var("")
}

@MainActor
final class Editor: Observer {
  let receiver = Receiver()
  let document = Document()
  let file: ModelFile

  init(at url: URL) throws { file = try ModelFile(document, at: url) }

  /// Uploads local edits, and returns the way in for remote ones.
  func connect(to server: Server) -> Mailbox<String> {
    observe(document.text).notFrom(server).new { server.upload($0) }
    return Mailbox(setting: document.text, as: server)
  }

  /// Prints what a window would show in its title bar.
  func showStatus() {
    observe(file.status).filter { $0 == .saved }.receive(with: self) { me, _ in
      print("Saved \"\(me.document.text.value)\"")
    }
  }
}

let url =
  CommandLine.arguments.dropFirst().first.map { URL(fileURLWithPath: $0) }
  ?? FileManager.default.temporaryDirectory.appendingPathComponent("tidings-autosave.json")
do {
  let (editor, server) = (try Editor(at: url), Server())
  let inbox = editor.connect(to: server)
  editor.showStatus()

  for typed in ["D", "Dear", "Dear all"] { editor.document.text <- typed }
  try await editor.file.flush()  // The user chose Save.

  let states = editor.file.status.messages()
  server.push("Dear all, welcome!", to: inbox)
  for await state in states where state != .unsaved { break }  // Within a second, by itself.
} catch {
  FileHandle.standardError.write(Data("\(error)\n".utf8))
  exit(1)
}
