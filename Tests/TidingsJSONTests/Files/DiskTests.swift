import Foundation
import SampleModel
import TestSupport
import Testing

private final class Note: VarContainer { let text = Var("default") }

/// What is at the file's path, and what other programs do to it.
@MainActor struct DiskTests {
  let scratch = try! Scratch()
  private let note = Note()

  private func json(_ text: String) -> String { #"{"text":"\#(text)"}"# }

  private func openSaved() async throws -> ModelFile {
    let file = try scratch.open(note)
    try await file.flush()
    return file
  }

  // MARK: Links, permissions and names

  @Test func linkStaysAndItsTargetKeepsItsMode() async throws {
    try scratch.makeFolder("real")
    try scratch.write(json("old"), to: "real/target.json")
    chmod(scratch["real/target.json"].path, 0o640)
    try scratch.link("real/between", to: "target.json")
    try scratch.link("board.json", to: scratch["real/between"].path)
    let file = try scratch.open(note)
    note.text <- note.text.value + "er"
    try await file.flush()
    #expect(
      scratch.text("real/target.json") == json("older") && scratch.mode("real/target.json") == 0o640
    )
    #expect(
      scratch.target(ofLink: "board.json") != nil && scratch.target(ofLink: "real/between") != nil)
  }

  @Test func danglingLinkGetsItsTarget() async throws {
    try scratch.link("board.json", to: "folder/target.json")
    try scratch.link("folder", to: "not/yet/")
    _ = try await openSaved()
    #expect(scratch.text("not/yet/target.json") == json("default"))
    #expect(scratch.target(ofLink: "board.json") == "folder/target.json")
  }

  @Test(arguments: [String(repeating: "é", count: 125) + ".json", "\u{301}a b*$(x)%20", ".hidden"])
  func anyNameWorksAndHasRoomBesideIt(name: String) async throws {
    let file = try scratch.open(note, name)
    try await file.flush()
    try scratch.write(json("theirs"), to: name)
    note.text <- "ours"
    _ = try await reports { try await file.flush() }
    #expect(scratch.text(name) == json("ours"))
    #expect(scratch.names().compactMap(scratch.text).sorted() == [json("ours"), json("theirs")])
  }

  @Test func onlyTheTemporaryFilesOfDeadProcessesAreDeleted() async throws {
    let kept = [".tidings-\(getpid())-1.tmp", ".tidings-notes.tmp"]
    for name in kept + [".tidings-\(Int32.max)-1.tmp"] { try scratch.write("", to: name) }
    _ = try await openSaved()
    #expect(scratch.names() == kept + ["board.json"])
  }

  // MARK: Opening what can't be read

  @Test(arguments: [
    ("", "empty"), (#"{"text":"a""#, "line 1"), (#"{"text":1}"#, "text: Expected String"),
    ("[]", "an array"),
    (#"{"other":1}"#, "another kind"), (#"{"text":"a","text":"b"}"#, "twice"),
    (#"{"$version":1,"text":"a"}"#, "newer version"), (#"{"$version":"1"}"#, "count of migrations"),
  ])
  func unreadableFileIsRefusedAndLeftAlone(text: String, cause: String) throws {
    try scratch.write(text, to: "board.json")
    let error = #expect(throws: FileError.self) { try scratch.open(note) }
    #expect(error?.path == scratch["board.json"].path && error?.reason.contains(cause) == true)
    #expect(error?.kind == (cause == "newer version" ? .newer : .unreadable))
    #expect(note.text.value == "default")
    note.text <- "edited"
    #expect(scratch.board == text && scratch.names() == ["board.json"])
  }

  @Test func whatIsNoFileIsRefusedWithItsCause() throws {
    try scratch.makeFolder("folder")
    mkfifo(scratch["pipe"].path, 0o600)
    try scratch.link("loop", to: "loop")
    try scratch.write("", to: ".cloud.icloud")
    try scratch.write("", to: "huge")
    truncate(scratch["huge"].path, 257 << 20)
    let causes = [
      "folder": "is a folder", "pipe": "no plain file", "loop": "symbolic links", "cloud": "iCloud",
      "huge": "over 256 MiB", "huge/inside": "Not a directory",
    ]
    for (name, cause) in causes {
      let error = #expect(throws: FileError.self) { try scratch.open(note, name) }
      #expect(error?.reason.contains(cause) == true)
    }
    #expect(throws: FileError.self) { try ModelFile(note, at: URL(string: "mailto:a")!) }
    #expect(scratch.names().count == 5)
  }

  // MARK: Changes from outside

  @Test func outsideChangeIsRestoredAsTheFilesEditAndNotWrittenBack() async throws {
    let file = try await openSaved()
    let (updates, states) = (Recorder(note.text), Recorder(file.status))
    for text in ["one", "two"] {
      try scratch.write(#"{ "text" : "\#(text)", "new" : 1 }"#, to: "board.json")
      try await file.reload()
    }
    let stamp = scratch.stamp("board.json")
    try await file.flush()
    #expect(
      updates.messages.map(\.new) == ["one", "two"] && updates.authors.allSatisfy { $0 === file })
    #expect(states.messages.isEmpty && scratch.stamp("board.json") == stamp)
    note.text <- "three"
    try await file.flush()
    #expect(scratch.board == #"{"text":"three","new":1}"#)
  }

  @Test func changeOfTheSameSizeRightAfterASaveIsSeen() async throws {
    let file = try scratch.open(note)
    for count in 10..<20 {
      note.text <- "a\(count)"
      try await file.flush()
      try scratch.write(json("b\(count)"), to: "board.json")
      try await file.reload()
      #expect(note.text.value == "b\(count)")
    }
  }

  @Test func whenBothHaveChangedTheirsIsKeptBesideIt() async throws {
    let file = try await openSaved()
    chmod(scratch["board.json"].path, 0o600)
    for (round, name) in ["board (conflict).json", "board (conflict 2).json"].enumerated() {
      note.text <- "ours \(round)"
      try scratch.write(json("theirs \(round)"), to: "board.json")
      let reports = await reports { await file.tick() }
      #expect(
        reports.count == 1 && reports[0].contains("fileConflict") && reports[0].contains(name))
      #expect(
        scratch.board == json("ours \(round)") && scratch.text(name) == json("theirs \(round)"))
      #expect(scratch.mode(name) == 0o600 && file.status.value == .saved)
    }
  }

  @Test func fileThatIsOnlyRewrittenIsNoConflict() async throws {
    let file = try await openSaved()
    try scratch.delete("board.json")
    try scratch.write(json("default"), to: "board.json")
    note.text <- "ours"
    #expect(try await reports { try await file.flush() }.isEmpty)
    #expect(scratch.board == json("ours") && scratch.names() == ["board.json"])
  }

  @Test func fileThatArrivesBeforeTheFirstEditIsLoaded() async throws {
    let file = try scratch.open(note)
    try scratch.write(json("theirs"), to: "board.json")
    await file.tick()
    #expect(note.text.value == "theirs" && scratch.names() == ["board.json"])
  }

  @Test func deletedFileComesBack() async throws {
    let file = try await openSaved()
    try scratch.delete("")
    await file.tick()
    #expect(scratch.board == json("default") && file.status.value == .saved)
  }

  @Test(arguments: [#"{"text":"the"#, #"{"$version":9}"#, #"{"text":[]}"#])
  func unreadableVersionStaysUntilItIsMended(text: String) async throws {
    let file = try await openSaved()
    try scratch.write(text, to: "board.json")
    let told = await reports {
      await #expect(throws: FileError.self) { try await file.reload() }
      for edit in ["first", "ours"] {
        note.text <- edit
        await #expect(throws: FileError.self) { try await file.flush() }
      }
      await file.tick()
    }
    #expect(told.count == 2 && file.status.failure != nil && scratch.board == text)
    #expect(scratch.text("board (unsaved).json") == json("ours") && scratch.names().count == 2)
    try scratch.write(json("theirs"), to: "board.json")
    _ = await reports { await file.tick() }
    #expect(file.status.value == .saved && scratch.board == json("ours"))
    #expect(scratch.names() == ["board (conflict).json", "board.json"])
  }

  @Test func folderInTheFilesPlaceIsAFailureThatHeals() async throws {
    let file = try await openSaved()
    try scratch.delete("board.json")
    try scratch.makeFolder("board.json/inside")
    note.text <- "ours"
    _ = await reports { await file.tick() }
    #expect(
      file.status.failure?.reason == "It is a folder."
        && scratch.names(in: "board.json") == ["inside"])
    try scratch.delete("board.json")
    await file.tick()
    #expect(
      file.status.value == .saved && scratch.board == json("ours") && scratch.names().count == 1)
  }

  @Test(arguments: [
    ("{", "board (unsaved).json", "board.json"),
    (#"{"text":"b"}"#, "board.json", "board (conflict).json"),
  ])
  func releasingLosesNeitherVersion(text: String, ours: String, theirs: String) async throws {
    var file: ModelFile? = try await openSaved()
    try scratch.write(text, to: "board.json")
    note.text <- "ours"
    #expect(diagnostics { extendLifetime(file.take()) }.contains(.fileConflict))
    #expect(scratch.text(ours) == json("ours") && scratch.text(theirs) == text)
  }

  @Test nonisolated func withNoActorTheNextEditSettlesAConflict() async throws {
    let (scratch, note) = (try Scratch(), Note())
    let file = try scratch.open(note)
    try await file.flush()
    try scratch.write(#"{"text":"theirs"}"#, to: "board.json")
    await file.tick()
    note.text <- "ours"
    _ = await reports { await file.tick() }
    #expect(
      scratch.names().compactMap(scratch.text) == [#"{"text":"theirs"}"#, #"{"text":"ours"}"#])
    #expect(scratch.board == #"{"text":"ours"}"# && file.status.value == .saved)
  }
}
