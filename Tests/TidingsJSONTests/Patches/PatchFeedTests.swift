import Foundation
import SampleModel
import TestSupport
import Testing

/// J5.
@Suite struct PatchFeedTests {
  private let board = Board(Card(1, "a"), Card(2, "b"))
  private let replica = Board(Card(1, "a"), Card(2, "b"))
  private let ann = Person("Ann")
  private let feed: PatchFeed
  private let patches: Recorder<PatchFeed.Patch>

  init() throws {
    feed = try PatchFeed(board)
    patches = Recorder(feed)
  }

  private func catchUp() throws -> Bool {
    for patch in patches.messages { try replica.apply(patch: patch.data) }
    return try replica.json == board.json
  }

  @Test func editTestsTheIDsOnItsWay() {
    board.cards[1].title.set("z", as: ann)
    #expect(
      patches.messages.map(\.text) == [
        #"[{"op":"test","path":"/cards/1/id","value":2},"#
          + #"{"op":"test","path":"/cards/1/title","value":"b"},"#
          + #"{"op":"replace","path":"/cards/1/title","value":"z"}]"#
      ])
    #expect(patches.names == ["Ann"])
  }

  @Test func eachKindOfEditHasItsOperation() throws {
    let first = board.cards[0]
    first.due <- 5
    first.due <- nil
    board.look.zoom <- 2
    board.cards.move(from: 0, to: 1)
    board.cards.remove(at: 0)
    board.cards.append(Card(3, "c"))
    first.isSelected <- true
    let last = patches.messages.map {
      $0.text.components(separatedBy: #"{"op":"#).last!.dropLast(2)
    }
    #expect(
      last == [
        #""add","path":"/cards/0/due","value":5,"expects":{"absent":true}"#,
        #""remove","path":"/cards/0/due""#,
        #""replace","path":"/look/a~1b~0c","value":2"#,
        #""move","from":"/cards/0","path":"/cards/1""#, #""remove","path":"/cards/0""#,
        #""add","path":"/cards/1","value":\#(card(3, "c"))"#,
      ])
    #expect(try catchUp())
  }

  @Test func driftedReplicaRefusesEveryEditByOffset() throws {
    replica.cards.move(from: 0, to: 1)
    let before = try replica.json
    board.cards[0].title <- "z"
    board.cards.move(from: 0, to: 1)
    board.cards.move(from: 1, to: 0)
    board.cards.remove(at: 0)
    for patch in [0, 1, 3].map({ patches.messages[$0] }) {
      let error = #expect(throws: VarContainerError.self) { try replica.apply(patch: patch.data) }
      #expect(error?.operation == 0 && error?.reason.contains("test failed") == true)
    }
    #expect(try replica.json == before)
  }

  @Test func unsavableValueIsReportedAndTheNextPatchReplacesAll() throws {
    #expect(diagnostics { board.look.zoom <- .nan } == [.unsavable])
    #expect(diagnostics { board.name <- "meanwhile" } == [.unsavable])
    #expect(patches.messages.isEmpty)
    board.look.zoom <- 3
    board.name <- "afterwards"
    #expect(patches.messages[0].text.hasPrefix(#"[{"op":"replace","path":"","value":{"#))
    #expect(patches.messages[1].changes == ["replace /name"])
    let kept = replica.cards.value
    #expect(try catchUp() && identities(replica.cards.value) == identities(kept))
  }

  @Test(arguments: [true, false])
  func patchThatMakesUpForSeveralAuthorsIsTheModels(isOneAuthor: Bool) {
    let bob = Person("Bob")
    #expect(diagnostics { board.look.zoom.set(.nan, as: ann) } == [.unsavable])
    board.look.zoom.set(2, as: isOneAuthor ? ann : bob)
    #expect(patches.names == [isOneAuthor ? "Ann" : "-"])
  }

  @Test func patchThatARunawayDroppedIsMadeUpFor() throws {
    let loop = ann.observe(feed) { [board] _ in board.look.zoom.value += 1 }
    #expect(diagnostics { Transaction.withBudget(50) { board.name <- "go" } } == [.runaway])
    loop.cancel()
    board.name <- "after"
    #expect(try catchUp())
  }

  @Test(arguments: [0, 1, 2, 3])
  func elementThatChangesListsIsOneMove(way: Int) throws {
    let (card, kept) = (board.cards[1], replica.cards[1])
    withBatch {
      if way == 1 { board.archive.append(card) }
      board.cards.remove(at: 1)
      if way == 2 { card.title <- "on its way" }
      if way == 3 { board.archive.append(Card(id: 3)) }
      if way != 1 { (way == 3 ? board.archive[0].subtasks : board.archive).append(card) }
    }
    let move = "move /cards/1 /archive/0"
    let expected = [
      [move], [move], ["replace /cards/1/title", move], ["add /archive/0", move + "/subtasks/0"],
    ]
    #expect(patches.messages.map(\.changes) == [expected[way]])
    kept.tags.append("not seen")
    try replica.apply(patches.messages)
    #expect(replica.allCards.last === kept && kept.tags.value == ["not seen"])
  }

  @Test func parentMayGoIntoWhatARemovedChildStillHolds() throws {
    let (parent, child, inner) = (board.cards[0], Card(id: 3), Card(id: 4))
    child.subtasks <- [inner]
    parent.subtasks <- [child]
    withBatch {
      parent.subtasks <- []
      board.cards <- [inner]
      inner.subtasks <- [parent]
    }
    #expect(try catchUp() && patches.latest?.changes.contains("replace ") == false)
  }

  @Test func moveIntoTheNextSiblingIsValidByTheRFC() throws {
    withBatch { board.cards[1].subtasks.append(board.cards.remove(at: 0)) }
    #expect(
      patches.latest?.changes == ["move /cards/0 /cards/1", "move /cards/1 /cards/0/subtasks/0"])
    #expect(try catchUp())
  }

  @Test func dictionaryIsPatchedByKey() throws {
    board.look.scores <- Dictionary(uniqueKeysWithValues: (0..<1000).map { ("\($0)", $0) })
    board.look.scores.modify { ($0["1"], $0["2"], $0["a/b"]) = (nil, 7, 1) }
    #expect(
      patches.latest?.changes == [
        "remove /look/scores/1", "replace /look/scores/2", "add /look/scores/a~1b",
      ])
    #expect(try catchUp() && patches.messages[1].data.count < 400)
  }

  @Test func dictionaryWithAnyKeysIsPatched() throws {
    final class Tables: VarContainer {
      let (byNumber, byFlag) = (Var([1: [1]]), Var([true: "a"]))
      let optionals = Var([String: Int?]())
    }
    let (tables, copy) = (Tables(), Tables())
    let made = try tables.patches {
      tables.byNumber.value[-2] = []
      tables.byFlag.value[false] = "b"
      tables.optionals.value["a"] = .some(nil)
      tables.optionals.value["a"] = 1
    }
    try copy.apply(made)
    #expect(made.prefix(2).map(\.changes) == [["add /byNumber/-2"], ["replace /byFlag"]])
    #expect(try copy.json == tables.json)
  }

  @Test func equalValueThatSavesDifferentlyIsPatched() throws {
    let (changes, history) = (try ChangeFeed(board), try UndoHistory(board))
    let (sets, look) = (Recorder(changes), board.look)
    for word in ["caf\u{e9}", "cafe\u{301}"] {
      withBatch {
        board.name <- word
        board.cards[0].tags <- [word]
        look.notes <- word
        look.scores <- [word: 1]
        look.labels <- [word]
        look.place <- Place(city: word)
        look.zoom <- word.utf8.count == 5 ? 0.0 : -0.0
      }
    }
    try replica.apply(patches.messages)
    #expect(try replica.jsonData() == board.jsonData())
    #expect(patches.messages.count == 2 && sets.messages.count == 1)
    #expect(history.undo().didChange && !history.canUndo())
  }

  @Test func varInsideAValueIsRefusedOrReported() throws {
    struct Dial: Codable {
      var level = Var(1)
    }
    final class Address: VarContainer, Codable {
      @ObservableVar var city = ""
    }
    for model in [Holder(Var(Dial())), Holder(VarList([Dial()])), Holder(Var(["a": Address()]))]
      as [any VarContainer]
    {
      let error = #expect(throws: VarContainerError.self) { try PatchFeed(model) }
      #expect(error?.keyPath == "content" && error?.reason.contains(".child") == true)
    }
    let later = Holder(Var<Address?>())
    #expect(
      try diagnostics { _ = try later.patches { later.content <- Address() } } == [.unsavable])
  }

  @Test func repeatedIDIsUnsavableOnlyIfItOutlastsTheSet() throws {
    let passing = diagnostics {
      withBatch {
        board.cards.append(Card(1, "twin"))
        board.cards.remove(at: 0)
      }
    }
    #expect(passing == [])
    #expect(diagnostics { board.cards.append(Card(2, "twin")) } == [.unsavable])
    board.cards.remove(at: 0)
    #expect(try catchUp())
  }

  @Test func modelThatCannotBeSavedGetsNoFeed() {
    replica.look.zoom <- .infinity
    #expect(
      #expect(throws: VarContainerError.self) { try PatchFeed(replica) }?.keyPath == "look.a/b~c")
  }

  @Test func mergedPatchesDoWhatTheyDidInTurn() throws {
    board.cards.append(Card(3, "c"))
    board.cards[2].title <- "z"
    var merged = patches.messages[0]
    merged.merge(patches.messages[1])
    try replica.apply(patch: merged.data)
    #expect(try replica.json == board.json)
  }

  @Test func twoSidesStayEqualWithoutEchoAndAnswersGoBack() throws {
    let (other, link, link2) = (try PatchFeed(replica), Person("Link"), Person("Link"))
    var sent: [String] = []
    link.observe(feed).notFrom(link).receive { [replica] patch in
      sent.append("there")
      #expect(throws: Never.self) { try replica.apply(patch: patch.data, as: link2) }
    }
    link2.observe(other).notFrom(link2).receive { [board] patch in
      sent.append("back")
      #expect(throws: Never.self) { try board.apply(patch: patch.data, as: link) }
    }
    link2.observe(replica.cards) { [replica] _ in replica.name <- "\(replica.cards.count) cards" }
    board.cards.remove(at: 0, as: ann)
    #expect(sent == ["there", "back"] && board.name.value == "1 cards")
    #expect(try replica.json == board.json)
  }

  @Test func codersSettingsApply() throws {
    final class Diary: VarContainer {
      let day = Var(Date(timeIntervalSince1970: 0))
    }
    let (diary, copy, encoder, decoder) = (Diary(), Diary(), JSONEncoder(), JSONDecoder())
    (encoder.dateEncodingStrategy, decoder.dateDecodingStrategy) = (.iso8601, .iso8601)
    encoder.userInfo[.varFormat] = VarFormat.wrapped
    let feed = try PatchFeed(diary, encoder: encoder)
    let patches = Recorder(feed)
    diary.day <- Date(timeIntervalSince1970: 86400)
    #expect(patches.latest?.text.contains(#"{"storedValue":"1970-01-02T00:00:00Z"}"#) == true)
    try copy.apply(patch: patches.messages[0].data, decoder: decoder, encoder: encoder)
    #expect(copy.day.value == diary.day.value)
  }

  @Test func patchCrossesToAnotherActor() async throws {
    actor Server {
      private let board = Board(Card(1, "a"), Card(2, "b"))

      func take(_ patch: PatchFeed.Patch) throws -> String {
        try board.apply(patch: patch.data, as: self)
        return try board.json
      }
    }
    board.cards[0].tags.append("x")
    #expect(try await Server().take(patches.messages[0]) == board.json)
  }
}
