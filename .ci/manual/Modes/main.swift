// Built in the Swift 5 language mode, and again with the main actor as the default isolation.

import Foundation
import TidingsMacros
import TidingsSync

@Trackable final class Note: VarContainer {
  var title = "a"
}

#if !MAIN_ACTOR_BY_DEFAULT
  @MainActor
#endif
final class Screen: Observer {
  let receiver = Receiver()
  var text = ""

  @TrackedBindings func bind(_ note: Note) {
    let prefix = String(repeating: "#", count: 2)
    text = prefix + note.title
    observe(tracking: { note.title }).notFrom(self).new().receive(with: self) { me, title in
      print(title, me.text)  // Prints: b ##b
    }
  }
}

@MainActor func run() throws {
  let (note, screen) = (Note(), Screen())
  let length = Derived { note.title.count }
  screen.bind(note)
  screen.observe(length).new { print($0) }  // Prints: 3
  try note.restore(fromJSON: Data(#"{"title":"b"}"#.utf8))
  withBatch(as: screen) { note.title = "abc" }
  print(screen.text)  // Prints: ##abc
  withExtendedLifetime(length) {}
}

struct Row: Identifiable, Equatable {
  let id: Int
  var text = ""
}

@MainActor func showRows(on screen: Screen) {
  let rows = VarList([Row(id: 2), Row(id: 1)])
  let sorted = rows.filtered { $0.id > 0 }.sorted(on: \.id)
  screen.observe(sorted) { print($0.updates.map(\.offset), $0.moves.count) }  // Prints: [1] 0
  rows <- [Row(id: 1), Row(id: 2, text: "x")]
  withExtendedLifetime(sorted) {}
}

try run()
showRows(on: Screen())

final class Item: IdentifiedContainer {
  let id: Int
  let text = Var("")

  init(id: Int) { self.id = id }
}

final class Basket: VarContainer {
  let items = VarList<Item>()
}

@MainActor func sync(on screen: Screen) throws {
  let (basket, replica) = (Basket(), Basket())
  let feed = try PatchFeed(basket)
  screen.observe(feed) { try? replica.apply(patch: $0.data) }
  try basket.restore(fromJSON: Data(#"{"items":[{"id":1,"text":"a"}]}"#.utf8))
  print(replica.items.value.map(\.text.value))  // Prints: ["a"]
  withExtendedLifetime(feed) {}
}

try sync(on: Screen())

@MainActor func merge() throws {
  let baskets = [Basket(), Basket()]
  let replicas = try baskets.map { try Replica($0, document: "basket", as: "someone") }
  for (id, basket) in baskets.enumerated() { basket.items.append(Item(id: id)) }
  try replicas[0].merge(replicas[1].data())
  print(baskets[0].items.count)  // Prints: 2
  var links: [Replica.Link] = []
  links = replicas.indices.map { side in replicas[side].link { try! links[1 - side].receive($0) } }
  links[0].start()
  print(baskets[1].items.count)  // Prints: 2
  for link in links { link.close() }
}

try merge()

@MainActor func save() async throws {
  let url = FileManager.default.temporaryDirectory.appendingPathComponent("\(UUID()).json")
  let (basket, copy) = (Basket(), Basket())
  let file = try ModelFile(basket, at: url)
  basket.items.append(Item(id: 1))
  try await file.flush()
  _ = try ModelFile(copy, at: url, migrations: [{ $0["items"][0]["text"] = "migrated" }])
  print(copy.items[0].text.value)  // Prints: migrated
}

try await save()

actor Archive {
  var lines: [String] = []

  func add(_ line: String) { lines.append(line) }
}

@MainActor func work(on screen: Screen) async {
  let (query, archive) = (Var(""), Archive())
  let searching = screen.observe(query).new().task(.latest, with: screen) { me, query in
    me.text = query
  }
  let saving = screen.observe(query).new().task(.serial, with: archive) { $0.add($1) }
  for typed in ["a", "ab"] { query <- typed }
  await searching.flush()
  await saving.flush()
  print(screen.text, await archive.lines)  // Prints: ab ["a", "ab"]

  let (lines, wire) = AsyncStream.makeStream(of: String.self)
  let changes = query.new().messages()
  screen.observe(sequence: lines) { query <- $0 }
  wire.yield("abc")
  for await text in changes.prefix(1) { print(text) }  // Prints: abc
  withExtendedLifetime(screen) {}
}

await work(on: Screen())
