import Foundation
import TidingsCombine
import TidingsJSON
import TidingsMacros
import TidingsSwiftUI
import TidingsTesting

@Trackable final class Note: VarContainer {
  var title = "a"
}

@MainActor final class Screen: Observer {
  let receiver = Receiver()
  var text = ""

  @TrackedBindings func bind(_ note: Note) {
    text = note.title
  }
}

actor Archive: Observer {
  let receiver = Receiver()
  let note = Note()
  var titles: [String] = []

  func load(_ json: Data) throws -> [String] {
    observe(tracking: { [note] in note.title }).new().receive(with: self) { $0.titles.append($1) }
    try note.restore(fromJSON: json)
    return titles
  }
}

func inPlainCode() -> [Int] {
  let word = Var("a")
  let lengths = Recorder(Derived { word.value.count }.new())
  word <- "abc"
  return lengths.messages
}

let (note, screen, clock) = (Note(), Screen(), ManualClock())
screen.bind(note)
let settled = Recorder(note.$title.new().debounce(for: .seconds(1), clock: clock))
withBatch { note.title = "b" }
await clock.advance(by: .seconds(1))
print(screen.text, settled.messages)  // Prints: b ["b"]
print(try await Archive().load(note.jsonData()))  // Prints: ["b"]
print(inPlainCode())  // Prints: [3]
