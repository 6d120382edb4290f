// Opens the JSON files that the release saved, and prints what arrived.
// Usage: SavedFiles FOLDER [--write]. Only the release itself may write.

import Foundation
import TidingsBridge
import TidingsJSON

enum Shape: Codable, Equatable {
  case dot
  case ring(radius: Double)
}

struct Point: Codable, Equatable {
  var x = 0
  var label: String?
}

class Entity: VarContainer {
  let id = Var<Int64>(0)
}

final class Page: VarContainer {
  @ObservableVar var margin = 0.0
  let header = Var<String?>("unset")
}

final class Book: Entity {
  @Tracked var title = ""
  let isOpen = Var(false)
  let largest = Var<UInt64>(0)
  let tags = Var([String?]())
  let counts = Var([String: [Int]]())
  let byNumber = Var([Int: String]())
  let shapes = Var([Shape]())
  let origin = Var<Point?>()
  let savedAt = Var(Date(timeIntervalSince1970: 0))
  let cover = Var(Data())
  let link = Var<URL?>()
  let firstPage = Page()

  func fill() {
    id <- .min
    title = "日本語 \"quoted\" a/b\n🙂"
    isOpen <- true
    largest <- .max
    tags <- ["a", nil, ""]
    counts <- ["": [], "k~/": [1, -2]]
    byNumber <- [7: "seven"]
    shapes <- [.dot, .ring(radius: 0.1)]
    origin <- Point(x: 3)
    savedAt <- Date(timeIntervalSince1970: 1_700_000_000)
    cover <- Data([0, 255, 16])
    link <- URL(string: "https://example.com/a?b=c")
    firstPage.margin = 1e-7
    firstPage.header <- nil
  }

  func differences(from other: Book) -> [String] {
    let checks: KeyValuePairs = [
      "id": id == other.id, "title": title == other.title, "isOpen": isOpen == other.isOpen,
      "largest": largest == other.largest, "tags": tags == other.tags,
      "counts": counts == other.counts, "byNumber": byNumber == other.byNumber,
      "shapes": shapes == other.shapes, "origin": origin == other.origin,
      "savedAt": savedAt == other.savedAt, "cover": cover == other.cover,
      "link": link == other.link, "margin": firstPage.margin == other.firstPage.margin,
      "header": firstPage.header == other.firstPage.header,
    ]
    return checks.filter { !$0.value }.map(\.key)
  }
}

struct Shelf: Codable {
  var name = Var("Fiction")
  var note = Var<String?>()
  var points = Var([Var(Point(x: 1, label: "one"))])
  @ObservableVar var height = 2.5
  @Tracked var owner: String? = "Ann"
}

let folder = URL(fileURLWithPath: CommandLine.arguments[1])
let writes = CommandLine.arguments.contains("--write")

@MainActor func file(_ name: String, saving save: () throws -> Data) throws -> Data {
  let url = folder.appendingPathComponent(name + ".json")
  if writes { try save().write(to: url) }
  return try Data(contentsOf: url)
}

let styles: KeyValuePairs<String, (JSONEncoder, JSONDecoder) -> Void> = [
  "plain": { _, _ in },
  "wrapped": { encoder, _ in encoder.userInfo[.varFormat] = VarFormat.wrapped },
  "strategies": { encoder, decoder in
    encoder.outputFormatting = [.prettyPrinted, .sortedKeys]
    (encoder.keyEncodingStrategy, encoder.dateEncodingStrategy) = (.convertToSnakeCase, .iso8601)
    (decoder.keyDecodingStrategy, decoder.dateDecodingStrategy) = (.convertFromSnakeCase, .iso8601)
  },
]

for (style, configure) in styles {
  let (encoder, decoder) = (JSONEncoder(), JSONDecoder())
  encoder.outputFormatting = .sortedKeys
  configure(encoder, decoder)

  let (original, opened) = (Book(), Book())
  original.fill()
  let saved = try file("container-\(style)") { try original.jsonData(encoder: encoder) }
  let report = try opened.restore(fromJSON: saved, decoder: decoder)
  print(
    style, "container:", opened.differences(from: original), report.missingKeys, report.unknownKeys)

  let encoded = try file("codable-\(style)") { try encoder.encode(Shelf()) }
  let shelf = try decoder.decode(Shelf.self, from: encoded)
  print(
    style, "codable:", shelf.name.value, shelf.note.value ?? "nil",
    shelf.points.value.map { "\($0.value.x) \($0.value.label ?? "nil")" }, shelf.height,
    shelf.owner ?? "nil")
}
