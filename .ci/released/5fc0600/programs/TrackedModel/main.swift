// Two editors share an @Observable model. Each one's view shows only what the other did.

import Observation
import TidingsBridge

@available(macOS 14, iOS 17, tvOS 17, watchOS 10, *)
@MainActor @Observable
final class Note {
  var title = "Untitled"
  var tags: [String] = []
}

@available(macOS 14, iOS 17, tvOS 17, watchOS 10, *)
@MainActor
final class Editor: Observer {
  let receiver = Receiver()
  let name: String
  let note: Note
  var statusLine = "" {
    didSet { print("  [\(name)'s status] \(statusLine)") }
  }

  init(_ name: String, editing note: Note) {
    self.name = name
    self.note = note
    observe(tracking: { note.title }).notFrom(self).new { title, author in
      print("  [\(name)'s view] \((author as? Editor)?.name ?? "Someone") wrote \"\(title)\"")
    }
    keep(\.statusLine, equalTo: { me in "tags: \(me.note.tags.count)" })
  }

  func edit(_ change: (Note) -> Void) {
    print("\(name) edits")
    withBatch(as: self) { change(note) }
  }
}

if #available(macOS 14, iOS 17, tvOS 17, watchOS 10, *) {
  let note = Note()
  let (ann, bob) = (Editor("Ann", editing: note), Editor("Bob", editing: note))
  ann.edit { $0.title = "Shopping" }
  bob.edit {
    $0.title = "Shopping for Friday"
    $0.tags.append("home")
  }
} else {
  print("@Observable needs macOS 14 or iOS 17.")
}
