import Foundation
import SampleModel
import TestSupport
import Testing
import TidingsSync

@MainActor struct AsyncFolderTests {
  let scratch = try! Scratch()
  /// The mark of the replica format, followed by a version that this one can't read.
  private let newerFile = Data([0xF5, 0x54, 2, 0])

  private func saved() async throws -> Station {
    let ann = try Station("ann", in: scratch, board: .large())
    try await ann.folder.flush()
    return ann
  }

  /// Sets a title and saves that, and returns the name of the file.
  @discardableResult
  private func retitle(_ card: Int, _ title: String, on station: Station) async throws -> String {
    station.board.cards[card].title <- title
    return try await scratch.added { try await station.folder.flush() }.first ?? ""
  }

  private func reopened() throws -> String { try Station("reader", in: scratch).json }

  @Test func twoReplicasShareAFolderWithTheirAuthors() async throws {
    let ann = try await saved()
    let bob = try Station("bob", in: scratch)
    #expect(bob.json == ann.json)
    let (titles, states) = (Recorder(bob.board.cards[1].title), Recorder(ann.folder.status))
    ann.board.cards[1].title <- "Ann's"
    bob.board.cards.remove(at: 2)
    for station in [ann, bob, ann] { await station.folder.tick() }
    #expect(bob.json == ann.json && ann.board.cards.count == 99)
    #expect(
      titles.authors.first === bob.replica.collaborator("ann")
        && states.messages == [.unsaved, .saved])
  }

  @Test func editIsOneSmallNewFileAndOpeningWritesNothing() async throws {
    let ann = try await saved()
    let (first, stamp) = (scratch.names()[0], scratch.stamp(scratch.names()[0]))
    let name = try await retitle(0, "new", on: ann)
    #expect(scratch.stamp(name)!.size < 100 && scratch.stamp(first) == stamp)
    let added = try await scratch.added {
      for station in [
        ann, try Station("bob", in: scratch), try Station("cy", in: scratch, board: .large()),
      ] {
        try await station.folder.flush()
        await station.folder.tick()
        #expect(station.json == ann.json)
      }
    }
    #expect(added.isEmpty)
  }

  @Test func whatComesOverTheNetworkIsSavedEvenWhileItWaits() async throws {
    let ann = try await saved()
    let bob = try Device("bob", Board())
    try bob.replica.merge(ann.replica.data())
    for name in ["first", "second"] { bob.model.name <- name }
    try ann.replica.merge(bob.lastDelta)
    #expect(ann.folder.status.value == .unsaved)
    try await ann.folder.flush()
    let again = try Station("ann", in: scratch)
    #expect(again.replica.isWaiting && again.folder.status.value == .saved)
    try again.replica.merge(bob.deltas.messages[0].data)
    try await again.folder.flush()
    #expect(try reopened() == bob.json)
  }

  @Test func whatAHandlerChangesInAnswerToAMergeIsSaved() async throws {
    let (ann, view) = (try await saved(), Receiver())
    let bob = try Station("bob", in: scratch)
    view.observe(bob.board.cards[0].title) { _ in bob.board.look.votes <- 1 }
    try await retitle(0, "new", on: ann)
    try await bob.folder.reload()
    #expect(bob.folder.status.value == .unsaved)
    await bob.folder.tick()
    #expect(try reopened() == bob.json && bob.board.look.votes.value == 1)
    extendLifetime(view)
  }

  @Test(arguments: ["negative", "more than once"]) func editThatTheReplicaLeavesOutIsAFailure(
    cause: String
  ) async throws {
    struct Size: Codable {
      enum Fault: Error { case negative }
      var width = 0

      func encode(to encoder: any Encoder) throws {
        if width < 0 { throw Fault.negative }
        try ["width": width].encode(to: encoder)
      }
    }
    final class Sheet: VarContainer { let (size, cards) = (Var(Size()), VarList([Card(id: 0)])) }
    let sheet = Sheet()
    let folder = try withoutTimer {
      try ReplicaFolder(Replica(sheet, document: "trip", as: "ann"), at: scratch[""])
    }
    _ = await reports {
      if cause == "negative" {
        sheet.size <- Size(width: -1)
      } else {
        sheet.cards.append(Card(id: 0))
      }
      await #expect(throws: FileError.self) { try await folder.flush() }
    }
    #expect(folder.status.failure?.reason.contains(cause) == true)
    if cause == "negative" { sheet.size <- Size() } else { sheet.cards.remove(at: 1) }
    try await folder.flush()
    #expect(folder.status.value == .saved)
  }

  @Test func jsonFileCanBeTheStartAndAReadableCopy() async throws {
    try scratch.write(#"{"cards":[{"id":1,"title":"old","u":1}]}"#, to: "board.json")
    let board = Board()
    let file = try scratch.open(board)
    let ann = try Station("ann", in: scratch, "trip", board: board)
    let (bob, history) = (try Station("bob", in: scratch, "trip"), try UndoHistory(board))
    board.name.set("undone", as: file)
    bob.board.cards[0].title <- "Bob's"
    for station in [bob, ann] { try await station.folder.flush() }
    history.undo(by: file)
    try await file.flush()
    let saved = try JSONValue(jsonData: scratch.data("board.json")!)
    #expect(
      saved["cards"][0]["title"] == "Bob's" && saved["cards"][0]["u"] == 1 && saved["name"] == "")
  }

  @Test func namesOfDocumentsAndAuthorsAreNoPaths() async throws {
    for document in ["../../Out/of", "TRIP", "trip"] {
      let station = try Station("../\u{0}/Ann", in: scratch, "a/b", document: document)
      #expect(station.board.name.value == "")
      station.board.name <- document
    }
    #expect(
      scratch.names() == ["a"] && scratch.names(in: "a") == ["b"]
        && scratch.names(in: "a/b").count == 3)
    #expect(
      scratch.names(in: "a/b").allSatisfy {
        $0.dropLast(8).allSatisfy("0123456789abcdef-".contains)
      })
    #expect(try Station("bob", in: scratch, "a/b", document: "TRIP").board.name.value == "TRIP")
  }

  @Test func timerSavesAndLooks() async throws {
    let (ann, bob) = (Board(), Board())
    let folders = try [ann, bob].map {
      try ReplicaFolder(Replica($0, document: "trip", as: "a"), at: scratch[""])
    }
    let names = bob.name.new().messages()
    ann.name <- "by itself"
    for await name in names where name == "by itself" { break }
    extendLifetime(folders)
  }

  @Test func folderWorksOnAnActorAndWithNone() async throws {
    actor Desk {
      var station: Station?

      func edit(in scratch: Scratch) throws {
        station = try Station("ann", in: scratch)
        for count in 1...500 { station?.board.look.votes <- count }
      }
    }
    var desk: Desk? = Desk()
    try await desk?.edit(in: scratch)
    desk = nil
    try await Task.detached { [scratch] in
      let station = try Station("bob", in: scratch)
      for _ in 1...500 { station.board.look.votes.value += 1 }
    }.value
    #expect(try Station("cy", in: scratch).board.look.votes.value == 1000)
  }

  // MARK: What others do to it

  @Test func filesMayComeLateInPartAndAsConflictCopies() async throws {
    let ann = try await saved()
    let names = [try await retitle(0, "a", on: ann), try await retitle(1, "b", on: ann)]
    let contents = names.map { scratch.data($0)! }
    for name in names { try scratch.delete(name) }
    let bob = try Station("bob", in: scratch)
    try scratch.write(
      contents[1], to: names[1].dropLast(8) + ".sync-conflict-20260101-1-AB.tidings")
    try scratch.write(Data(count: contents[0].count), to: names[0] + " (conflicted copy)")
    try scratch.write(contents[0].dropLast(), to: names[0])
    #expect(try await reports { try await bob.folder.reload() }.isEmpty)
    #expect(bob.replica.isWaiting && bob.folder.status.value == .saved)
    try scratch.write(contents[0], to: names[0] + " (conflicted copy)")
    try await bob.folder.reload()
    #expect(bob.json == ann.json && scratch.names().count == 4)
  }

  @Test(arguments: ["deleted", "cut short", "all deleted"]) func lostFileIsMadeUpFor(fate: String)
    async throws
  {
    let ann = try await saved()
    let name = try await retitle(0, "a", on: ann)
    try await retitle(1, "b", on: ann)
    if fate == "cut short" {
      try scratch.write(scratch.data(name)!.prefix(20), to: name)
    } else {
      try scratch.delete(fate == "deleted" ? name : "")
    }
    try await ann.folder.flush()
    #expect(try reopened() == ann.json && ann.folder.status.value == .saved)
  }

  @Test nonisolated func editDuringAFlushDoesNotHideALostFile() async throws {
    let ann = try Station("ann", in: scratch, "trip", board: .large())
    try await ann.folder.flush()
    let name = scratch.names(in: "trip")[0]
    try scratch.delete("trip/" + name)
    // A newer app's file is reported after the flush has looked at the folder, and before it is back at the model. The
    // handler runs in the flush's own task, so it may edit.
    try scratch.write(newerFile, to: "trip/" + name)
    let board = Confined(ann.board)
    try await Diagnostics.withHandler(
      { _ in board.value.name <- "meanwhile" }, { try await ann.folder.flush() })
    // Opening the folder itself would first save what is still due there.
    let copy = try Device("bob", Board())
    for file in scratch.names(in: "trip") where file != name {
      try copy.replica.merge(scratch.data("trip/" + file)!)
    }
    #expect(try copy.model.json == ann.json && copy.model.name.value == "meanwhile")
  }

  @Test func fileInTheFoldersPlaceIsAFailureThatHeals() async throws {
    let ann = try Station("ann", in: scratch, "trip", board: .large())
    try await ann.folder.flush()
    try scratch.delete("trip")
    try scratch.write("mine", to: "trip")
    #expect(throws: FileError.self) { try Station("bob", in: scratch, "trip") }
    ann.board.name <- "edited"
    _ = await reports { await #expect(throws: FileError.self) { try await ann.folder.flush() } }
    #expect(ann.folder.status.failure != nil && scratch.text("trip") == "mine")
    try scratch.delete("trip")
    try scratch.link("trip", to: "elsewhere")
    await ann.folder.tick()
    #expect(
      try Station("bob", in: scratch, "elsewhere").json == ann.json
        && ann.folder.status.value == .saved)
  }

  @Test(arguments: [FileError.Kind.newer, .tooLarge]) func fileThatCannotBeReadShowsAndStays(
    kind: FileError.Kind
  ) async throws {
    let ann = try await saved()
    let (name, content) = (scratch.names()[0].dropLast(8) + " 2.tidings", newerFile)
    try scratch.write(content, to: String(name))
    if kind == .tooLarge { truncate(scratch[String(name)].path, 257 << 20) }
    let stamp = scratch.stamp(String(name))
    let told = try await reports {
      await #expect(throws: FileError.self) { try await ann.folder.reload() }
      for round in 0..<60 {
        try await retitle(0, String(repeating: "\(round)", count: 200), on: ann)
      }
      #expect(try reopened() == ann.json)
    }
    #expect(
      told.count == 2 && ann.folder.status.failure?.kind == kind
        && scratch.stamp(String(name)) == stamp)
    try scratch.delete(String(name))
    try await ann.folder.reload()
    #expect(ann.folder.status.value == .saved)
  }

  // MARK: Folding

  @Test func folderStaysSmallAndLeavesStrangersAlone() async throws {
    let ann = try await saved()
    let (name, content) = (scratch.names()[0], scratch.data(scratch.names()[0])!)
    let strangers = [
      ".\(name).icloud", ".syncthing.\(name).tmp", name + ".bak", "backup.tidings", "notes.txt",
    ]
    for stranger in strangers { try scratch.write(content, to: stranger) }
    for round in 0..<400 {
      try await retitle(round % 100, String(repeating: "\(round % 10)", count: 40), on: ann)
      #expect(scratch.names().count <= 48 + strangers.count)
      #expect(scratch.size() - strangers.count * content.count < 3 * ann.replica.data().count)
    }
    #expect(try reopened() == ann.json && strangers.allSatisfy { scratch.data($0) == content })
    #expect(!scratch.names().contains(name))
  }

  @Test func folderShrinksWithItsDocument() async throws {
    let ann = try await saved()
    try await retitle(0, String(repeating: "long", count: 25_000), on: ann)
    for round in 0..<100 { try await retitle(0, "\(round)", on: ann) }
    #expect(scratch.size() < 3 * ann.replica.data().count)
  }

  @Test func emptiedTrashIsGoneFromTheFolder() async throws {
    let ann = try await saved()
    try await retitle(0, "secret", on: ann)
    ann.board.cards.remove(at: 0)
    ann.replica.emptyTrash()
    try await ann.folder.flush()
    #expect(
      try reopened() == ann.json
        && !scratch.names().contains { scratch.data($0)!.contains("secret") })
  }

  @Test func manyLaunchesThatEachSaveOnceAreFoldedToo() throws {
    for launch in 1...120 {
      let station = try Station("ann", in: scratch, board: .large())
      station.board.look.votes.value += 1
      #expect(station.board.look.votes.value == launch && scratch.names().count <= 48)
    }
  }
}
