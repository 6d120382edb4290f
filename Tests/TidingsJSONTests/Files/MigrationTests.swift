import Foundation
import SampleModel
import TestSupport
import Testing

@MainActor struct MigrationTests {
  private final class Note: VarContainer { let title = Var("") }

  let scratch = try! Scratch()
  private let note = Note()
  private let runs = Shared([Int]())

  private var migrations: [(inout JSONValue) throws -> Void] {
    [
      { [runs] json in
        runs.update { $0.append(1) }
        json["name"] = json["label"]
        json["label"] = nil
      },
      { [runs] json in
        runs.update { $0.append(2) }
        json["title"] = json["name"]
        json["name"] = nil
      },
    ]
  }

  @Test(arguments: [(#"{"label":"a","n":1.50}"#, 0), (#"{"name":"a","$version":1,"n":1.50}"#, 1)])
  func thoseThatAreDueRunOnceInOrder(text: String, version: Int) throws {
    try scratch.write(text, to: "board.json")
    chmod(scratch["board.json"].path, 0o600)
    let file = try scratch.open(note, migrations: migrations)
    #expect(note.title.value == "a" && file.status.value == .saved)
    #expect(scratch.board == #"{"$version":2,"n":1.50,"title":"a"}"#)
    let original = "board (version \(version)).json"
    #expect(scratch.text(original) == text && scratch.mode(original) == 0o600)
    _ = try scratch.open(Note(), migrations: migrations)
    #expect(runs.value == Array(version + 1...2) && scratch.names().count == 2)
  }

  @Test func newFileHasTheVersionAndRunsNone() async throws {
    try await scratch.open(note, migrations: migrations).flush()
    #expect(scratch.board == #"{"$version":2,"title":""}"# && runs.value.isEmpty)
  }

  @Test func olderFileThatComesWhileItIsOpenIsMigratedAndEachOriginalKept() async throws {
    let file = try scratch.open(note, migrations: migrations)
    for label in ["a", "b", "a"] {
      try scratch.write(#"{"label":"\#(label)"}"#, to: "board.json")
      try await file.reload()
      #expect(scratch.board == #"{"$version":2,"title":"\#(label)"}"# && note.title.value == label)
    }
    #expect(
      scratch.names() == ["board (version 0 2).json", "board (version 0).json", "board.json"])
  }

  @Test func migrationThatFailsChangesNothing() throws {
    struct Stop: Error {}
    let failures: [(String, (inout JSONValue) throws -> Void)] = [
      ("Migration 3 failed", { _ in throw Stop() }), ("no object", { $0 = [] }),
      ("title: Expected String", { $0["title"] = 1 }),
      ("x: JSON can't hold nan", { $0["x"] = JSONValue(.nan as Double) }),
    ]
    try scratch.write(#"{"label":"a"}"#, to: "board.json")
    for (cause, failure) in failures {
      let error = #expect(throws: FileError.self) {
        try scratch.open(note, migrations: migrations + [failure])
      }
      #expect(error?.kind == .unreadable && error?.reason.contains(cause) == true)
      #expect(error?.underlyingError is Stop == cause.hasPrefix("Migration"))
    }
    #expect(
      note.title.value == "" && scratch.board == #"{"label":"a"}"# && scratch.names().count == 1)
  }
}
