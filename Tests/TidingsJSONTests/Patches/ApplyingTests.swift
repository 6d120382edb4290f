import Foundation
import SampleModel
import TestSupport
import Testing

/// J6, RFC 6902 and RFC 6901.
@Suite struct ApplyingTests {
  private let board = Board(Card(1, "a"), Card(2, "b"))

  init() {
    board.cards[0].tags <- ["x", "y"]
    board.look.place <- Place(city: "Oslo", rooms: [1, 2], notes: ["": "empty", "~1": "tilde"])
  }

  @Test func allOperationsWorkInsideAValue() throws {
    try board.patch(
      #"{"op":"add","path":"/look/place/rooms/-","value":3}"#,
      #"{"op":"remove","path":"/look/place/rooms/0"}"#,
      #"{"op":"replace","path":"/look/place/notes/~01","value":"new"}"#,
      #"{"op":"move","from":"/look/place/notes/","path":"/look/place/notes/01"}"#,
      #"{"op":"copy","from":"/look/place/city","path":"/look/place/notes/-"}"#,
      #"{"op":"test","path":"/look/place/rooms","value":[2,3],"unknown":[1],"from":3}"#)
    #expect(
      board.look.place.value
        == Place(city: "Oslo", rooms: [2, 3], notes: ["01": "empty", "~1": "new", "-": "Oslo"]))
  }

  @Test func valuesPassBetweenMembers() throws {
    try board.patch(
      #"{"op":"move","from":"/cards/0/tags/1","path":"/name"}"#,
      #"{"op":"copy","from":"/cards/0/tags","path":"/cards/1/tags"}"#,
      #"{"op":"copy","from":"/cards/1/id","path":"/cards/0/due"}"#,
      #"{"op":"add","path":"/cards/1/title","value":"added over"}"#)
    #expect(board.name.value == "y" && board.cards.value.map(\.tags.value) == [["x"], ["x"]])
    #expect(board.cards[0].due.value == 2 && board.cards[1].title.value == "added over")
  }

  @Test func onlyWhatIsTouchedIsSetInOneBatch() throws {
    final class Counter: VarContainer {
      let touched = Var(0) { _, _ in false }
      let untouched = Var(0) { _, _ in false }
      let last = Var(0)
    }
    let (counter, ann) = (Counter(), Person("Ann"))
    let feed = try ChangeFeed(counter)
    let sets = Recorder(feed.map { "\($0.reason) \($0.edits.map(\.path))" })
    let seen = Recorder(counter.touched.map { _ in counter.last.value })
    let patch = """
      [{"op":"replace","path":"/touched","value":1},{"op":"test","path":"/untouched","value":0},
       {"op":"replace","path":"/last","value":9}]
      """
    try counter.apply(patch: Data(patch.utf8), as: ann)
    #expect(sets.messages == [#"patch ["touched", "last"]"#] && sets.names == ["Ann"])
    #expect(seen.messages == [9])
  }

  @Test(arguments: [
    [#"{"op":"move","from":"/cards/0","path":"/archive/0"}"#],
    [
      #"{"op":"add","path":"/archive/0","value":\#(card(1))}"#,
      #"{"op":"remove","path":"/cards/0"}"#,
    ],
    [
      #"{"op":"copy","from":"/cards/0","path":"/archive/-"}"#,
      #"{"op":"remove","path":"/cards/0"}"#,
    ],
    [
      #"{"op":"move","from":"/cards","path":"/archive"}"#,
      #"{"op":"add","path":"/cards","value":[]}"#,
    ],
    [
      #"{"op":"replace","path":"/cards/0/title","value":"z"}"#,
      #"{"op":"move","from":"/cards/0","path":"/archive/0"}"#,
    ],
  ])
  func objectIsKeptHoweverItChangesLists(operations: [String]) throws {
    let first = board.cards[0]
    try board.patch(operations.joined(separator: ","))
    #expect(identities([board.archive[0]]) == identities([first]))
  }

  @Test func patchOfAnOlderVersionIsReadAsARestoreIs() throws {
    final class Old: IdentifiedContainer {
      let id: Int
      let label = Var("")
      init(id: Int) { self.id = id }
    }
    final class New: IdentifiedContainer {
      let id: Int
      let (title, rank) = (Var(""), Var(5))
      init(id: Int) { self.id = id }
      var varOptions: [VarOption] { [.key(title, formerly: ["label"])] }
    }
    final class Shelf<Item: IdentifiedContainer>: VarContainer { let items = VarList<Item>() }
    let (old, new) = (Shelf<Old>(), Shelf<New>())
    try new.apply(
      old.patches {
        old.items <- (1...3).map(Old.init)
        for item in old.items.value { item.label <- "x" }
        old.items.remove(at: 0)
      })
    #expect(
      try new.json == #"{"items":[{"id":2,"rank":5,"title":"x"},{"id":3,"rank":5,"title":"x"}]}"#)
    new.items[0].rank <- 6
    #expect(throws: VarContainerError.self) {
      try new.apply(old.patches { old.items.remove(at: 0) })
    }
  }

  @Test func nilIsTakenForNullAlsoInsideAValue() throws {
    struct Pen: Codable { var width: Int? }
    let pen = Holder(Var(Pen()))
    try pen.patch(
      #"{"op":"test","path":"/content/width","value":null}"#,
      #"{"op":"replace","path":"/content/width","value":2}"#)
    try board.patch(
      #"{"op":"test","path":"/cards/0/due","value":null}"#,
      #"{"op":"replace","path":"/cards/0/due","value":4}"#)
    #expect(pen.content.value.width == 2 && board.cards[0].due.value == 4)
  }

  @Test(arguments: [
    ("/wide", "3.1400000000000001", true), ("/narrow/0", "3.1400001049041748", true),
    ("/narrow", "[3.1400001049041748]", true), ("/wide", "3.1400001049041748", false),
    ("/day", #""2001-01-01T00:00:01Z""#, true), ("/day", #""2001-01-01T00:00:02Z""#, false),
    ("/whole", "9007199254740992", false),
  ])
  func testComparesAsTheTypeReads(path: String, value: String, holds: Bool) {
    struct Numbers: Codable {
      var (wide, narrow, whole) = (3.14, [Float(3.14)], 9_007_199_254_740_993 as Int64)
      var day = Date(timeIntervalSinceReferenceDate: 1)
    }
    let test = #"{"op":"test","path":"/content\#(path)","value":\#(value)}"#
    #expect(((try? Holder(Var(Numbers())).patch(test)) != nil) == holds)
  }

  @Test func whatAHandlerChangesMeanwhileIsKept() throws {
    let (listener, look, tags) = (Person(), board.look, board.cards[0].tags)
    listener.observe(board.name.willChange) { [board] _ in
      tags <- ["new", "y"]
      look.scores.value["mine"] = 1
      look.place.value.city = "Bern"
      board.cards.insert(Card(id: 7), at: 0)
    }
    try board.patch(
      #"{"op":"replace","path":"/name","value":"x"}"#,
      #"{"op":"add","path":"/cards/0/tags/-","value":"z"}"#,
      #"{"op":"add","path":"/look/scores/theirs","value":2}"#,
      #"{"op":"add","path":"/look/place/rooms/-","value":3}"#,
      #"{"op":"move","from":"/cards/0","path":"/cards/1"}"#)
    #expect(tags.value == ["new", "y", "z"] && look.scores.value == ["mine": 1, "theirs": 2])
    #expect(look.place.value.city == "Bern" && look.place.value.rooms == [1, 2, 3])
    #expect(board.cards.value.map(\.id) == [7, 2, 1])
  }

  @Test func repeatedIDIsFoundInALongList() throws {
    board.cards <- (0..<100).map(Card.init(id:))
    try board.patch(#"{"op":"add","path":"/cards/0","value":{"id":100}}"#)
    board.cards[50] = Card(id: 200)
    try board.patch(#"{"op":"add","path":"/cards/0","value":{"id":49}}"#)
    for id in [7, 100, 200] {
      #expect(throws: VarContainerError.self) {
        try board.patch(#"{"op":"add","path":"/cards/0","value":{"id":\#(id)}}"#)
      }
    }
  }

  @Test func anotherIDMakesAnotherObject() throws {
    let first = board.cards[0]
    try board.patch(#"{"op":"replace","path":"/cards/0/id","value":9}"#)
    #expect(first.id == 1 && board.cards[0].id == 9 && board.cards[0].tags.value == ["x", "y"])
  }

  @Test func emptyPathIsTheWholeDocument() throws {
    let (other, kept) = (Board(Card(2, "z")), board.cards[1])
    try board.patch(
      #"{"op":"test","path":"","value":\#(try board.json)}"#,
      #"{"op":"add","path":"","value":\#(try other.json)}"#)
    #expect(try board.json == other.json && identities(board.cards.value) == identities([kept]))
  }

  @Test func numbersPassExactly() throws {
    final class Numbers: VarContainer {
      let large = Var<[UInt64]>([.max])
      let small = Var([0.1])
    }
    let numbers = Numbers()
    try numbers.patch(
      #"{"op":"add","path":"/large/0","value":9007199254740993}"#,
      #"{"op":"copy","from":"/large/1","path":"/large/-"}"#,
      #"{"op":"add","path":"/small/-","value":5e-324}"#)
    #expect(numbers.large.value == [9_007_199_254_740_993, .max, .max])
    #expect(numbers.small.value == [0.1, .leastNonzeroMagnitude])
  }

  @Test(arguments: [
    ("100", "1e2", true), ("100", "100.00", true), ("0.5", "5E-1", true), ("0", "-0.0e7", true),
    ("9007199254740993", "9007199254740992", false), ("1", "true", false), ("1", #""1""#, false),
    ("1", "-1", false), ("1e400", "10e399", true), ("0", "null", false), ("[]", "{}", false),
    (#""é""#, #""\u00e9""#, true), (#""\u00e9""#, #""e\u0301""#, false),
    (#""🙂""#, #""\ud83d\ude42""#, true), ("[1,2]", "[2,1]", false), ("[1]", "[1,1]", false),
    (#"{"a":1,"b":[2]}"#, #"{ "b":[2.0], "a":1 }"#, true), (#"{"a":null}"#, "{}", false),
  ])
  func equalityIsThatOfTheRFC(value: String, other: String, isEqual: Bool) {
    let result = Result {
      try board.patch(
        #"{"op":"add","path":"/x","value":\#(value)}"#,
        #"{"op":"test","path":"/x","value":\#(other)}"#, #"{"op":"remove","path":"/x"}"#)
    }
    switch result {
    case .success: #expect(isEqual)
    case .failure(let error): #expect(!isEqual && "\(error)".contains("test failed"), "\(error)")
    }
  }

  @Test(arguments: [
    (#"{"op":"test","path":"/name","value":"old"}"#, "/name", #"expected "old", but found "new""#),
    (#"{"op":"add","path":"/colour","value":1}"#, "/colour", "no such key"),
    (#"{"op":"add","path":"/look/place/colour","value":1}"#, "/look/place/colour", "no such key"),
    (#"{"op":"add","path":"/cards/0/isSelected","value":true}"#, "/cards/0/isSelected", "no such"),
    (#"{"op":"replace","path":"/look/scores/x","value":1}"#, "/look/scores/x", "no key"),
    (#"{"op":"add","path":"/look/scores/x","value":"1"}"#, "/look/scores/x", "Expected Int"),
    (
      #"{"op":"add","path":"/cards/0/reminder/hour","value":1}"#, "/cards/0/reminder/hour", "no key"
    ),
    (
      #"{"op":"add","path":"/look/shapes/0","value":{"id":1,"type":"a"}}"#, "/look/shapes/0",
      "kinds"
    ),
    (#"{"op":"test","path":"/cards/0","value":{"id":1}}"#, "/cards/0", "test failed"),
    (#"{"op":"test","path":"/look/place/x","value":null}"#, "/look/place/x", "no key"),
    (#"{"op":"add","path":"/nothing/x","value":1}"#, "/nothing/x", "no key"),
    (#"{"op":"add","path":"/name/x","value":1}"#, "/name/x", "no object or array"),
    (#"{"op":"replace","path":"/cards/0/title","value":1}"#, "/cards/0/title", "Expected String"),
    (#"{"op":"add","path":"/cards/0/due","value":1.5}"#, "/cards/0/due", "doesn't fit"),
    (#"{"op":"add","path":"/cards/0/tags/0","value":null}"#, "/cards/0/tags/0", "found null"),
    (#"{"op":"remove","path":"/cards/0/title"}"#, "/cards/0/title", "missing"),
    (#"{"op":"remove","path":"/cards/0/id"}"#, "/cards/0/id", "missing"),
    (#"{"op":"remove","path":"/look/place/city"}"#, "/look/place/city", "missing"),
    (#"{"op":"add","path":"/cards/-","value":{"title":""}}"#, "/cards/-", "missing"),
    (#"{"op":"copy","from":"/cards/0","path":"/cards/-"}"#, "/cards/-", "more than once"),
    (#"{"op":"remove","path":""}"#, "", "whole document"),
    (#"{"op":"remove","path":"/cards/-"}"#, "/cards/-", "no offset"),
    (#"{"op":"remove","path":"/cards/2"}"#, "/cards/2", "no offset"),
    (#"{"op":"remove","path":"/cards/01"}"#, "/cards/01", "leading zero"),
    (#"{"op":"remove","path":"/cards/+1"}"#, "/cards/+1", "no offset"),
    (#"{"op":"remove","path":"/cards/99999999999999999999"}"#, "/cards/99999999999999999999", "no"),
    (#"{"op":"remove","path":"cards"}"#, "cards", "slash"),
    (#"{"op":"remove","path":"/a~2"}"#, "/a~2", "0 or 1"),
    (
      #"{"op":"move","from":"/cards/0","path":"/cards/0/subtasks/0"}"#, "/cards/0/subtasks/0",
      "itself"
    ),
    (#"{"op":"move","from":"/gone","path":"/name"}"#, "/name", #""from" is "/gone""#),
    (#"{"op":"move","path":"/name"}"#, "/name", #"no "from""#),
    (#"{"op":"add","path":"/name"}"#, "/name", #"no "value""#),
    (#"{"op":"Add","path":"/name","value":""}"#, "/name", "no operation"),
    (#"{"op":"remove","path":null}"#, "", "must be a string"),
    (#"{"op":"add","path":"/name","value":"","op":"remove"}"#, "", "twice"),
    (#"{"op":"add","path":"/name","value":01}"#, "", "not valid JSON"),
    ("7", "", "must be an object"),
  ])
  func badOperationIsNamedAndNothingChanges(operation: String, path: String, cause: String) throws {
    let (before, feed) = (try board.json, try ChangeFeed(board))
    let sets = Recorder(feed)
    let error = #expect(throws: VarContainerError.self) {
      try board.patch(
        #"{"op":"replace","path":"/name","value":"new"}"#, operation,
        #"{"op":"add","path":"/cards/1/tags/0","value":"late"}"#)
    }
    #expect(error?.operation == 1 && error?.keyPath == path, "\(error?.description ?? "")")
    #expect(error?.reason.contains(cause) == true, "\(error?.description ?? "")")
    #expect(try board.json == before && sets.messages.isEmpty)
  }

  @Test(arguments: ["", "{}", "null", "[", "[] []"])
  func textThatIsNoPatchIsRefused(text: String) {
    let error = #expect(throws: VarContainerError.self) { try board.apply(patch: Data(text.utf8)) }
    #expect(error?.reason.contains("patch") == true)
  }

  @Test func copiesThatKeepDoublingAreRefused() {
    let doubling = Array(repeating: #"{"op":"copy","from":"/x","path":"/x/-"}"#, count: 100)
    let error = #expect(throws: VarContainerError.self) {
      try board.patch(#"{"op":"add","path":"/x","value":[1]}"#, doubling.joined(separator: ","))
    }
    #expect(error?.reason.contains("16 MiB") == true)
  }

  @Test func valueIsEncodedOnceHoweverOftenItIsCopied() throws {
    struct Counted: Codable {
      nonisolated(unsafe) static var encodings = 0

      func encode(to encoder: any Encoder) throws {
        Self.encodings += 1
        _ = encoder.unkeyedContainer()
      }
    }
    final class Holder: VarContainer {
      let list = VarList([Counted(), Counted(), Counted()])
    }
    let copies = Array(repeating: #"{"op":"copy","from":"/list","path":"/x"}"#, count: 10)
    try Holder().patch(
      #"{"op":"remove","path":"/list/0"}"#, copies.joined(separator: ","),
      #"{"op":"remove","path":"/x"}"#)
    #expect(Counted.encodings == 2)
  }

  @Test func oversizedPatchIsRefusedUnread() {
    let error = #expect(throws: VarContainerError.self) {
      try board.apply(patch: Data(count: 64 << 20 + 1))
    }
    #expect(error?.reason.contains("64 MiB") == true)
  }
}
