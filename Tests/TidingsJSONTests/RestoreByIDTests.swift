import Foundation
import SampleModel
import TestSupport
import Testing

/// The text of a card that has nothing but these.
func card(_ id: Int, _ title: String = "", subtasks: String = "") -> String {
  #"{"id":\#(id),"subtasks":[\#(subtasks)],"tags":[],"title":"\#(title)"}"#
}

func identities(_ cards: [Card]) -> [ObjectIdentifier] { cards.map(ObjectIdentifier.init) }

/// J4.
@Suite struct RestoreByIDTests {
  private let board = Board(Card(1, "a"), Card(2, "b"))

  @Test func listIsSavedAsAnArrayOfObjectsWithIDs() throws {
    #expect(try board.json.contains(#""cards":[\#(card(1, "a")),\#(card(2, "b"))]"#))
  }

  @Test func elementsAreKeptAndOnlyWhatDiffersSends() throws {
    let (old, ann) = (board.cards.value, Person("Ann"))
    let (changes, titles) = (Recorder(board.cards), old.map { Recorder($0.title) })
    old[1].isSelected <- true
    try board.restore(
      fromJSON: Data(#"{"cards":[\#(card(3, "c")),\#(card(1, "a")),\#(card(2, "z"))]}"#.utf8),
      as: ann)
    #expect(identities(Array(board.cards.value[1...])) == identities(old))
    #expect(board.cards[0].title.value == "c" && old[1].isSelected.value)
    #expect(changes.messages.map(\.insertions.count) == [1] && changes.names == ["Ann"])
    #expect(titles.map(\.messages) == [[], [Update("b", "z")]])
  }

  @Test func restoringWhatIsThereSendsNothing() throws {
    let feed = try ChangeFeed(board)
    let (sets, changes) = (Recorder(feed), Recorder(board.cards))
    try board.restore(board.json)
    #expect(sets.messages.isEmpty && changes.messages.isEmpty)
  }

  @Test func elementThatLeavesOneListIsTakenByAnother() throws {
    let old = board.cards.value
    try board.restore(#"{"archive":[\#(card(2, subtasks: card(1, "moved")))],"cards":[]}"#)
    #expect(identities(board.allCards) == identities(old.reversed()))
    #expect(old[0].title.value == "moved")
  }

  @Test func parentAndChildMayChangePlacesWithNoCycleOnTheWay() throws {
    let (parent, child) = (board.cards[0], Card(5, "child"))
    parent.subtasks.append(child)
    let (feed, replica) = (try PatchFeed(board), Board())
    let patches = Recorder(feed)
    try replica.restore(board.json)
    try board.restore(#"{"cards":[\#(card(5, subtasks: card(1)))]}"#)
    #expect(identities(board.allCards) == identities([child, parent]))
    for patch in patches.messages { try replica.apply(patch: patch.data) }
    #expect(try replica.json == board.json)
    #expect(patches.latest?.text.contains(#""path":"","#) == false)
  }

  @Test func elementThatChangesListsKeepsItsOwnChildren() throws {
    let (parent, child) = (board.cards[0], Card(5, "child"))
    parent.subtasks.append(child)
    try board.restore(#"{"archive":[\#(card(5)),\#(card(1, subtasks: card(5)))],"cards":[]}"#)
    #expect(identities(Array(board.allCards[1...])) == identities([parent, child]))
    #expect(identities([board.archive[0]]) != identities([child]))
  }

  @Test func idNeedOnlyBeUniqueWithinItsList() throws {
    let first = board.cards[0]
    try board.restore(#"{"archive":[\#(card(1, "other"))],"cards":[\#(card(1, "a"))]}"#)
    #expect(identities(board.cards.value) == identities([first]))
    #expect(board.allCards.map(\.title.value) == ["a", "other"])
  }

  @Test func objectInTwoListsPartsOnlyIfItsCopiesDiffer() throws {
    board.archive.append(board.cards[0])
    try board.restore(board.json)
    #expect(identities([board.archive[0]]) == identities([board.cards[0]]))
    try board.restore(#"{"archive":[\#(card(1, "x"))],"cards":[\#(card(1, "y"))]}"#)
    #expect(board.allCards.map(\.title.value) == ["y", "x"])
  }

  @Test(arguments: [
    (#"[\#(card(1, "new")),{"title":"x"}]"#, "cards[1].id", "missing"),
    (#"[\#(card(1, "new")),{"id":null}]"#, "cards[1].id", "null"),
    (#"[\#(card(1, "new")),\#(card(1))]"#, "cards[1].id", "more than once"),
    (#"[\#(card(1, "new")),{"id":"x"}]"#, "cards[1].id", "Expected Int"),
    (#"[\#(card(1, "new")),7]"#, "cards[1]", "Expected an object, but found a number"),
    (#"[{"id":9,"subtasks":[{"id":1,"tags":[1]}]}]"#, "cards[0].subtasks[0].tags[0]", "String"),
    (#"{}"#, "cards", "Expected an array, but found an object"),
  ])
  func badListNamesItsFaultAndChangesNothing(cards: String, keyPath: String, cause: String) throws {
    let (before, old) = (try board.json, board.cards.value)
    let error = #expect(throws: VarContainerError.self) {
      try board.restore(#"{"name":"new","cards":\#(cards)}"#)
    }
    #expect(error?.keyPath == keyPath)
    #expect(error?.reason.contains(cause) == true, "\(error?.reason ?? "")")
    #expect(try board.json == before && identities(board.cards.value) == identities(old))
  }

  @Test func keysInsideElementsAreReported() throws {
    let report = try board.restore(#"{"cards":[{"id":2,"tags":[],"subtasks":[],"colour":1}]}"#)
    #expect(report.unknownKeys == ["cards[0].colour"])
    #expect(report.missingKeys == ["archive", "cards[0].title", "look", "name"])
  }

  @Test(arguments: [#""x""#, #""\":{\\""#, #""\u0078""#, #""""#])
  func unknownKeyIsFoundInTheOneElementThatHasIt(key: String) throws {
    let odd = #"{"id":2,"subtasks":[],"tags":["]\"}"],"title":"{:",\#(key) : [{}]}"#
    let report = try board.restore(#"{"cards":[\#(card(1)),\#(odd),\#(card(3))]}"#)
    #expect(report.unknownKeys.map { $0.prefix(9) } == ["cards[1]."])
  }

  @Test(arguments: ["storedValue", #"\u0073toredValue"#])
  func oneWrappedValueAmongPlainOnesIsRead(key: String) throws {
    try board.restore(#"{"cards":[\#(card(1)),{"id":2,"title":{"\#(key)":"wrapped"}}]}"#)
    #expect(board.cards[1].title.value == "wrapped")
  }

  @Test func repeatedIDOrCycleIsNeitherSavedNorRestored() throws {
    let (saved, first) = (try board.json, board.cards[0])
    board.cards.append(Card(1, "again"))
    #expect(#expect(throws: VarContainerError.self) { try board.json }?.keyPath == "cards[2].id")
    board.cards.remove(at: 2)
    first.subtasks.append(first)
    defer { first.subtasks <- [] }
    let saving = #expect(throws: VarContainerError.self) { try board.json }
    let restoring = #expect(throws: VarContainerError.self) { try board.restore(saved) }
    #expect(
      [saving?.keyPath, restoring?.keyPath] == ["cards[0].subtasks[0]", "cards[0].subtasks[0]"])
  }

  @Test func elementThatCouldNotComeBackIsNotSaved() {
    class Shape: IdentifiedContainer {
      let id: Int
      required init(id: Int) { self.id = id }
    }
    final class Circle: Shape {}
    final class Nameless: VarContainer {}
    final class Holder<Element>: VarContainer {
      let list: VarList<Element>
      init(_ element: Element) { list = VarList([element]) }
    }
    let subclass = #expect(throws: VarContainerError.self) { try Holder<Shape>(Circle(id: 1)).json }
    #expect(subclass?.reason.contains("would be restored as a Shape") == true)
    let nameless = #expect(throws: VarContainerError.self) { try Holder(Nameless()).json }
    #expect(nameless?.reason.contains("IdentifiedContainer") == true)
  }

  @Test func feedTellsARestoreFromWhatHandlersDoInAnswer() throws {
    let (feed, server) = (try ChangeFeed(board), Person("Server"))
    let sets = Recorder(feed.map { "\($0.reason) \($0.edits.map(\.path))" })
    server.observe(board.cards) { [board] _ in board.name <- "\(board.cards.count) cards" }
    try board.restore(fromJSON: Data(#"{"cards":[\#(card(1, "z"))]}"#.utf8), as: server)
    #expect(sets.messages == [#"restore ["cards[1].title", "cards"]"#, #"edit ["name"]"#])
    #expect(sets.authors.map(ObjectIdentifier.init) == [server, board].map(ObjectIdentifier.init))
  }

  @MainActor @Test func mainActorModelIsSavedRestoredAndPatched() throws {
    @MainActor final class Note: @MainActor IdentifiedContainer {
      let id: String
      let text = Var("")
      init(id: String) { self.id = id }
    }
    @MainActor final class Pad: @MainActor VarContainer {
      let notes = VarList<Note>()
    }
    let (pad, replica) = (Pad(), Pad())
    let feed = try PatchFeed(pad)
    let patches = Recorder(feed)
    try pad.restore(#"{"notes":[{"id":"x","text":"a"}]}"#)
    pad.notes[0].text <- "b"
    for patch in patches.messages { try replica.apply(patch: patch.data) }
    #expect(try replica.json == #"{"notes":[{"id":"x","text":"b"}]}"#)
  }

  @Test func anyEarlierDocumentComesBackWithTheObjectsThatAreStillThere() throws {
    for seed in 0..<randomProgramCount(or: 12) {
      let editor = RandomEditor(of: Board(), seed: seed)
      var documents: [String] = []
      for _ in 0..<6 {
        for _ in 0..<8 { editor.act() }
        documents.append(try editor.board.json)
      }
      let (feed, replica, listener) = (try PatchFeed(editor.board), Board(), Person())
      try replica.restore(editor.board.json)
      listener.observe(feed) { patch in
        #expect(!patch.text.contains(#""path":"","#), "seed \(seed)")
        #expect(throws: Never.self, "seed \(seed)") { try replica.apply(patch: patch.data) }
      }
      for document in documents.shuffled(using: &editor.random) {
        let before = Dictionary(uniqueKeysWithValues: editor.board.allCards.map { ($0.id, $0) })
        try editor.board.restore(document)
        try #require([editor.board.json, replica.json] == [document, document], "seed \(seed)")
        let kept = editor.board.allCards.allSatisfy { before[$0.id] ?? $0 === $0 }
        try #require(kept, "seed \(seed)")
      }
    }
  }
}
