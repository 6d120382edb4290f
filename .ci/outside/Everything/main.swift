import Foundation
import TidingsCombine
import TidingsMacros
import TidingsSwiftUI
import TidingsSync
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

actor Shelf: Observer {
  let receiver = Receiver()
  let notes = VarList<Note>()
  private lazy var titles = notes.mapped(\.title).sorted(on: { $0 })
  private var edits = 0

  func changes() -> AsyncStream<ListChange<String>> {
    observe(eachOf: notes, source: \.$title).receive(with: self) { me, _ in me.edits += 1 }
    return titles.messages(includingLatest: true)
  }

  func fill() -> Int {
    withBatch(as: self) { notes <- [Note(), Note()] }
    notes[0].title = "z"
    titles.stopBeingObserved()
    return edits
  }
}

final class Row: IdentifiedContainer {
  let id: Int
  @Tracked var text = ""

  init(id: Int) { self.id = id }
}

final class Table: VarContainer {
  let rows = VarList<Row>()
}

actor Copy {
  private let table = Table()

  func apply(_ patch: PatchFeed.Patch) throws -> [String] {
    let feed = try ChangeFeed(table)
    let paths = Recorder(feed.map { $0.edits.map(\.path) })
    try table.apply(patch: patch.data, as: self)
    return paths.messages.flatMap { $0 }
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

let shelf = Shelf()
let changes = await shelf.changes()
print(await shelf.fill())  // Prints: 1
print(await changes.reduce(into: []) { $1.apply(to: &$0) })  // Prints: ["a", "z"]

let (table, copy) = (Table(), Copy())
let feed = try PatchFeed(table)
let patches = Recorder(feed)
table.rows.append(Row(id: 7))
table.rows[0].text = "a"
print(try await copy.apply(patches.messages[0]))  // Prints: ["rows"]
print(try await copy.apply(patches.messages[1]))  // Prints: ["rows[7].text"]

@MainActor final class Window {
  let note = Note()
  private(set) lazy var replica = try! Replica(note, document: "note", as: "window")
}

actor Server {
  private let note = Note()

  func merge(_ delta: Replica.Delta) throws -> String {
    try Replica(note, document: "note", as: "server").merge(delta.data)
    return note.title
  }
}

let window = Window()
let deltas = Recorder(window.replica)
window.note.title = "c"
print(try await Server().merge(deltas.messages[0]))  // Prints: c

actor Library {
  private let note = Note()
  private var file: ModelFile?

  func open(_ url: URL) throws -> String {
    file = try ModelFile(note, at: url, migrations: [{ $0["title"] = $0["name"] }])
    return note.title
  }
}

let place = FileManager.default.temporaryDirectory.appendingPathComponent("\(UUID())")
let folder = try ReplicaFolder(window.replica, at: place)
try await folder.flush()
try Data(#"{"name":"d"}"#.utf8).write(to: place.appendingPathComponent("note.json"))
print(try await Library().open(place.appendingPathComponent("note.json")))  // Prints: d
print(folder.status.value)  // Prints: saved
try FileManager.default.removeItem(at: place)

actor Room {
  private let note = Note()
  private var link: Replica.Link?

  /// Returns the first title that comes.
  func serve(_ input: AsyncStream<Data>, _ output: AsyncStream<Data>.Continuation) async throws
    -> String
  {
    link = try Replica(note, document: "note", as: "room").link { output.yield($0) }
    defer { output.finish() }
    for await data in input {
      try link?.receive(data)
      if note.title == "c" { break }
    }
    return note.title
  }
}

let (up, down) = (AsyncStream.makeStream(of: Data.self), AsyncStream.makeStream(of: Data.self))
let link = window.replica.link(canEdit: false) { up.continuation.yield($0) }
let served = Task { try await Room().serve(up.stream, down.continuation) }
for await data in down.stream { try link.receive(data) }
print(try await served.value)  // Prints: c
