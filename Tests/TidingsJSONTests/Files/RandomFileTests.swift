import Foundation
import SampleModel
import TestSupport
import Testing

@MainActor struct RandomFileTests {
  /// Gives each card, shape and place in the document a key that the model lacks, and that names its owner.
  private func marked(_ json: JSONValue) -> JSONValue {
    if let elements = json.array { return JSONValue(elements.map(marked)) }
    guard let members = json.object else { return json }
    var result = JSONValue(members.mapValues(marked))
    result["mark"] = members["city"] == nil ? members["id"] : "place"
    return result
  }

  /// The document with no marks, and the marks that it had, each with the id beside it.
  private func unmarked(_ json: JSONValue, _ marks: inout [JSONValue: JSONValue]) -> JSONValue {
    if let elements = json.array { return JSONValue(elements.map { unmarked($0, &marks) }) }
    guard var members = json.object else { return json }
    if let mark = members.removeValue(forKey: "mark") { marks[mark] = members["id"] ?? "place" }
    return JSONValue(members.mapValues { unmarked($0, &marks) })
  }

  @Test func fileIsTheModelsJSONAfterAnyEdits() async throws {
    for seed in 0..<randomProgramCount(or: 25) {
      let (scratch, editor) = (
        try Scratch(), RandomEditor(of: Board(), seed: seed, shares: seed % 3 == 0)
      )
      let board = editor.board
      // With no actor, each edit is staged by itself.
      let file =
        try seed % 2 == 0 ? scratch.open(board) : { try scratch.open(board, isolation: nil) }()
      let history = try UndoHistory(board)
      var earlier = try board.jsonData()
      for _ in 0..<6 {
        for _ in 0..<editor.random.below(40) {
          if editor.random.below(8) == 0 { history.undo() } else { editor.act() }
        }
        if editor.random.below(6) == 0 {
          try board.restore(fromJSON: exchange(&earlier, with: board.jsonData()))
        }
        await file.tick()
        try #require(try scratch.data("board.json") == board.jsonData(), "seed \(seed)")
      }
    }
  }

  @Test func unknownKeysStayWithTheirOwners() async throws {
    for seed in 0..<randomProgramCount(or: 25) {
      let (scratch, editor) = (try Scratch(), RandomEditor(of: Board(), seed: seed))
      let (board, shapes) = (editor.board, editor.board.look.shapes)
      editor.copies = false
      let file = try scratch.open(board)
      for _ in 0..<3 {
        for _ in 0..<30 { editor.act() }
        try await file.flush()
        // Another program marks everything. The editor also brings back cards that were not there for that.
        try scratch.write(
          marked(JSONValue(jsonData: board.jsonData())).jsonData(), to: "board.json")
        try await file.reload()
        let ids = Set(board.allCards.map(\.id) + shapes.value.map(\.id))
        for _ in 0..<3 {
          for _ in 0..<editor.random.below(20) { editor.act() }
          try await file.flush()
          var marks: [JSONValue: JSONValue] = [:]
          let saved = unmarked(try JSONValue(jsonData: scratch.data("board.json")!), &marks)
          try #require(try saved == JSONValue(jsonData: board.jsonData()), "seed \(seed)")
          let due = ids.intersection(board.allCards.map(\.id) + shapes.value.map(\.id)).map {
            JSONValue($0)
          }
          try #require(
            marks.allSatisfy { $0 == $1 } && Set(marks.keys).isSuperset(of: due + ["place"]),
            "seed \(seed)")
        }
      }
    }
  }
}
