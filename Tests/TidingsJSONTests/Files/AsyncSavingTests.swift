import Foundation
import SampleModel
import TestSupport
import Testing

/// So many edits that the last ones wait for the actor's next turn.
private func type(into text: Variable<String>, endingWith last: String) {
  for count in 0..<2000 { text <- "\(count)" }
  text <- last
}

private final class Note: VarContainer {
  let text = Var("")
  var file: ModelFile?
}

@MainActor struct AsyncSavingTests {
  let scratch = try! Scratch()

  @Test func modelIsSavedAsItsJSONAndOpensAgain() async throws {
    let board = Board(Card(1, "a/b"))
    let file = try scratch.open(board, "deep/er/board.json")
    board.cards[0].subtasks.append(Card(2, "two"))
    try await file.flush()
    #expect(try scratch.text("deep/er/board.json") == board.json)
    #expect(scratch.names(in: "deep/er") == ["board.json"])
    let other = Board()
    _ = try scratch.open(other, "deep/er/board.json")
    #expect(try other.json == board.json)
  }

  @Test func statusFollowsEditsAndSaves() async throws {
    try scratch.write("{}", to: "board.json")
    let note = Note()
    let file = try scratch.open(note)
    let (states, isSaved) = (Recorder(file.status), Derived { file.status.value == .saved })
    #expect(file.status.latestMessage == .saved && isSaved.value)
    type(into: note.text, endingWith: "a")
    #expect(!isSaved.value && scratch.board == "{}")
    await file.tick()
    #expect(states.messages == [.unsaved, .saved] && scratch.board == #"{"text":"a"}"#)
  }

  @Test func timerSavesWhileTheTypingGoesOn() async throws {
    let note = Note()
    let file = try ModelFile(note, at: scratch["board.json"])
    while scratch.board == nil {
      note.text <- "\(note.text.value.count)."
      await Task.yield()
    }
    let states = file.status.messages()
    note.text <- "last"
    for await state in states where state == .saved { break }
    #expect(scratch.board == #"{"text":"last"}"#)
  }

  @Test func nothingIsWrittenWhileNothingChanges() async throws {
    try scratch.write(#"{ "name": "a", "cards": [{"id": 1}] }"#, to: "board.json")
    let (board, stamp) = (Board(), scratch.stamp("board.json"))
    var file: ModelFile? = try scratch.open(board)
    board.cards[0].isSelected <- true
    withBatch {
      board.name <- "b"
      board.name <- "a"
    }
    await file?.tick()
    try await file?.reload()
    try await file?.flush()
    #expect(file?.status.value == .saved)
    file = nil
    #expect(scratch.stamp("board.json") == stamp)
  }

  @Test func equalValueThatSavesDifferentlyIsSaved() async throws {
    let note = Note()
    let file = try scratch.open(note)
    for text in ["é", "e\u{301}"] {
      note.text <- text
      try await file.flush()
      #expect(try scratch.data("board.json") == note.jsonData())
    }
  }

  @Test func whatAHandlerChangesOnLoadingIsSaved() async throws {
    try scratch.write(#"{"name":"a"}"#, to: "board.json")
    let (board, view) = (Board(), Receiver())
    view.observe(board.name) { _ in board.look.votes <- 7 }
    let file = try scratch.open(board)
    #expect(file.status.value == .unsaved)
    await file.tick()
    #expect(try JSONValue(jsonData: scratch.data("board.json")!)["look"]["votes"] == 7)
    extendLifetime(view)
  }

  // MARK: Releasing

  @Test(arguments: [false, true]) func releasedFileHasSaved(inBatch: Bool) throws {
    let note = Note()
    var file: ModelFile? = try scratch.open(note)
    func editAndRelease() {
      type(into: note.text, endingWith: "last")
      extendLifetime(file.take())
    }
    if inBatch { withBatch(editAndRelease) } else { editAndRelease() }
    #expect(scratch.board == #"{"text":"last"}"#)
    note.text <- "too late"
    _ = try scratch.open(Note())
    #expect(scratch.board == #"{"text":"last"}"#)
  }

  @Test func modelThatOwnsItsFileIsSavedAndDies() async throws {
    var note: Note? = Note()
    weak let survivor = note
    note?.file = try scratch.open(note!)
    let tick = note!.file!.tick
    type(into: note!.text, endingWith: "last")
    note = nil
    await tick()
    #expect(survivor == nil && scratch.board == #"{"text":"last"}"#)
  }

  @Test func fileThatIsReleasedOnAnotherThreadSavesOnItsActor() async throws {
    let note = Note()
    let holder = Shared(Optional(try scratch.open(note)))
    type(into: note.text, endingWith: "last")
    blockingOnThread { extendLifetime(holder.update { $0.take() }) }
    await nextTurn()
    #expect(scratch.board == #"{"text":"last"}"#)
  }

  // MARK: Other actors, and none

  private actor Desk {
    let note = Note()
    var file: ModelFile?

    init() {}
    init(at url: URL) throws { file = try Self.open(note, at: url) }

    private static func open(_ note: Note, at url: URL) throws -> ModelFile {
      try withoutTimer { try ModelFile(note, at: url) }
    }

    func open(_ scratch: Scratch) throws { file = try scratch.open(note) }
    func type(_ text: String) { TidingsJSONTests.type(into: note.text, endingWith: text) }
    func flush() async throws { try await file?.flush() }
    var text: String { note.text.value }
    var tick: @Sendable () async -> Void { file!.tick }

    func reopen(_ scratch: Scratch) throws -> String {
      type("closed")
      file = nil
      let other = Note()
      _ = try scratch.open(other)
      return other.text.value
    }
  }

  @Test func actorSavesLoadsAndReopensAtOnce() async throws {
    let desk = Desk()
    try await desk.open(scratch)
    await desk.type("typed")
    await desk.tick()
    #expect(scratch.board == #"{"text":"typed"}"#)
    try scratch.write(#"{"text":"theirs"}"#, to: "board.json")
    await desk.tick()
    #expect(await desk.text == "theirs")
    #expect(try await desk.reopen(scratch) == "closed")
  }

  @Test func fileThatIsReleasedOffItsActorStillKeepsBothVersions() async throws {
    let note = Note()
    let holder = Shared(Optional(try scratch.open(note)))
    note.text <- "ours"
    try scratch.write(#"{"text":"theirs"}"#, to: "board.json")
    blockingOnThread { _ = diagnostics { extendLifetime(holder.update { $0.take() }) } }
    await nextTurn()
    #expect(
      scratch.board == #"{"text":"ours"}"#
        && scratch.names() == ["board (conflict).json", "board.json"])
  }

  @Test func actorThatDiesWithItsFileHasSaved() async throws {
    var desk: Desk? = Desk()
    try await desk?.open(scratch)
    await desk?.type("last")
    desk = nil
    #expect(scratch.board == #"{"text":"last"}"#)
  }

  @Test func fileFromAnActorsInitializerFindsItsActorAtTheFirstFlush() async throws {
    let desk = try Desk(at: scratch["board.json"])
    await desk.type("typed")
    await desk.tick()
    #expect(scratch.board == #"{"text":"typed"}"#)
    try await desk.flush()
    try scratch.write(#"{"text":"theirs"}"#, to: "board.json")
    await desk.tick()
    #expect(await desk.text == "theirs")
  }

  @Test nonisolated func plainCodeSavesByItselfAndLoadsWhenAsked() async throws {
    let (scratch, note) = (try Scratch(), Note())
    var file: ModelFile? = try scratch.open(note)
    type(into: note.text, endingWith: "typed")
    await file?.tick()
    #expect(scratch.board == #"{"text":"typed"}"# && file?.status.value == .saved)
    try scratch.write(#"{"text":"theirs"}"#, to: "board.json")
    await file?.tick()
    #expect(note.text.value == "typed")
    try await file?.reload()
    #expect(note.text.value == "theirs")
    type(into: note.text, endingWith: "last")
    file = nil
    #expect(scratch.board == #"{"text":"last"}"#)
  }

  @Test func flushesFromManyTasksEachSaveTheirEdit() async throws {
    let board = Board()
    let file = try scratch.open(board)
    let tasks = (0..<20).map { id in
      Task {
        board.cards.append(Card(id, "card \(id)."))
        try await file.flush()
        #expect(scratch.board?.contains("card \(id).") == true)
      }
    }
    for task in tasks { try await task.value }
    #expect(try scratch.board == board.json && scratch.names() == ["board.json"])
  }
}
