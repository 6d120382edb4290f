import Foundation
import Observation
import SampleModel
import TestSupport
import Testing
import TidingsBridge
import TidingsJSON

private class Entity: VarContainer {
  let id = Var(1)
}

private final class Layout: VarContainer {
  @ObservableVar var margin = 2.5
  let header = Var<String?>("top")
}

private final class Book: Entity {
  @Tracked var title = "Dune"
  let tags = Var(["a"])
  let note = Var<String?>()
  let layout = Layout()
  var plain = ["ignored"]
  let bell = Messenger<Void>()
}

class Guarded: VarContainer {
  private let level = Var(1)
}

private final class Box<Content>: VarContainer {
  var content: Content
  init(_ content: Content) { self.content = content }
}

/// J3.
@Suite struct ContainerTests {
  private let book = Book()

  /// A file as the first release saves it. It must open, whole, in every later one.
  static let firstFormat =
    #"{"id":7,"layout":{"margin":0.5},"note":"日本語 🙂","tags":["x","y"],"title":"Emma"}"#

  @Test func savesVarsUnderSortedNames() throws {
    #expect(
      try book.json
        == #"{"id":1,"layout":{"header":"top","margin":2.5},"tags":["a"],"title":"Dune"}"#)
  }

  @Test(
    arguments: [
      String.Encoding.utf8, .utf16BigEndian, .utf16LittleEndian, .utf32BigEndian,
      .utf32LittleEndian,
    ], ["", "\u{FEFF}"])
  func savedFileOpensInAnyEncoding(encoding: String.Encoding, mark: String) throws {
    let text = mark + Self.firstFormat.replacingOccurrences(of: ",\"", with: ",\r\n\t\"") + "\r\n"
    let report = try book.restore(fromJSON: text.data(using: encoding)!)
    #expect(report.missingKeys.isEmpty && report.unknownKeys.isEmpty)
    #expect(try book.json == Self.firstFormat)
  }

  @Test func observersStayAttachedAndSeeTheWholeChange() throws {
    let ann = Person("ann")
    let (titles, tags) = (Recorder(book.$title.new()), Recorder(book.tags))
    var titleSeenById = ""
    ann.observe(book.id) { [unowned book] _ in titleSeenById = book.title }
    try book.restore(
      fromJSON: Data(#"{"title":{"storedValue":"Emma"},"id":2,"tags":["a"]}"#.utf8), as: ann)
    #expect(titles.messages == ["Emma"] && titles.names == ["ann"] && titleSeenById == "Emma")
    #expect(tags.messages.isEmpty)
  }

  @Test func otherVersionsKeysAreReported() throws {
    book.note <- "old"
    let report = try book.restore(#"{"z":1,"layout":{"header":null,"font":1},"id":2,"a":[]}"#)
    #expect(report.missingKeys == ["layout.margin", "tags", "title"])
    #expect(report.unknownKeys == ["a", "layout.font", "z"])
    #expect(try book.json == #"{"id":2,"layout":{"margin":2.5},"tags":["a"],"title":"Dune"}"#)
    #expect(try book.restore("{}").missingKeys == ["id", "layout", "tags", "title"])
  }

  /// Where the cause is nil, there must be a `DecodingError` underneath.
  @Test(arguments: [
    ("", "", "empty"),
    (" \n", "", "not valid JSON"),
    (#"{"id":2,"title":"Em"#, "", "not valid JSON"),
    (#"{"id":2} x"#, "", "not valid JSON"),
    ("[1]", "", nil),
    ("null", "", "null"),
    (#"{"name":"x","version":1}"#, "", "name, version"),
    (#"{"id":2,"title":3}"#, "title", nil),
    (#"{"id":2,"title":null}"#, "title", "null"),
    (#"{"id":2,"title":{"storedValue":3}}"#, "title.storedValue", nil),
    (#"{"id":2,"tags":["a",1]}"#, "tags[1]", nil),
    (#"{"id":2.5}"#, "id", nil),
    (#"{"id":99999999999999999999}"#, "id", nil),
    (#"{"id":2,"layout":5}"#, "layout", nil),
    (#"{"id":2,"layout":{"margin":"wide"}}"#, "layout.margin", nil),
    (#"{"id":2,"title":"a","title":"b"}"#, "", "twice"),
    (#"{"id":2,"title":"\ud800"}"#, "title", "not valid Unicode"),
    (#"{"id":2,"x":"# + String(repeating: "[", count: 2000), "", "not valid JSON"),
  ])
  func badDocumentNamesItsFaultAndChangesNothing(json: String, keyPath: String, cause: String?)
    async throws
  {
    let (error, isUnchanged) = await onThread {
      let book = Book()
      let before = try? book.json
      let result = Result { try book.restore(json) }
      guard case .failure(let error as VarContainerError) = result else {
        return (VarContainerError?.none, false)
      }
      return (error, (try? book.json) == before)
    }
    #expect(error?.keyPath == keyPath && isUnchanged)
    let reason = try #require(error).localizedDescription
    #expect(
      cause.map { reason.contains($0) } ?? (error?.underlyingError is DecodingError), "\(reason)")
    #expect(error?.reason.isEmpty == false)
  }

  @Test func damagedDocumentLoadsOrChangesNothing() throws {
    var (random, refusals) = (SeededRandom(seed: 3), 0)
    let symbols = Array(#"{}[]",:\u0-e"#.utf8) + [0, 0x80, 0xE6, 0xFF]
    for _ in 0..<3000 {
      var bytes = Array(Self.firstFormat.utf8)
      for _ in 0...random.below(3) {
        bytes[random.below(bytes.count)] = symbols[random.below(symbols.count)]
      }
      let book = Book()
      do {
        try book.restore(
          fromJSON: Data(bytes.dropLast(random.below(2) * random.below(bytes.count))))
      } catch is VarContainerError {
        refusals += 1
        #expect(try book.json == self.book.json)
      }
    }
    #expect((1000..<3000).contains(refusals))
  }

  @Test func valueThatJSONCannotHoldNamesItsProperty() {
    book.layout.margin = .nan
    #expect(#expect(throws: VarContainerError.self) { try book.json }?.keyPath == "layout.margin")
  }

  @Test func whatCannotBeSavedIsAnError() {
    struct Opaque {}
    struct Holder { let inner = (1, Var(0)) }
    final class Loop: VarContainer { var next: (any VarContainer) = Layout() }
    final class Masked: VarContainer, CustomReflectable {
      var customMirror: Mirror { Mirror(self, children: [:]) }
    }
    let loop = Loop()
    loop.next = Box(loop)
    let cases: [(any VarContainer, String)] = [
      (Box(Var(Opaque())), "content"), (Box([Var(0)]), "content"), (Box([Layout]()), "content"),
      (Box(Var<Int>?.none), "content"), (Box(Optional(Layout())), "content"),
      (Box(["a": [Var(0)]]), "content"), (Box([Holder()]), "content"),
      (Box([Var(0)] as [Any]), "content"),
      (loop, "next.content"), (Box(Masked()), "content"),
    ]
    for (model, keyPath) in cases {
      #expect(#expect(throws: VarContainerError.self) { try model.json }?.keyPath == keyPath)
      #expect(
        #expect(throws: VarContainerError.self) { try model.restore("{}") }?.keyPath == keyPath)
    }
    loop.next = Layout()
  }

  @Test func clashingNamesAndEndlessNestingAreErrors() {
    final class Clash: Guarded { let level = Var(2) }
    #expect(#expect(throws: VarContainerError.self) { try Clash().json }?.keyPath == "level")
    #expect(throws: VarContainerError.self) { try Box(ContiguousArray<Var<Int>>()).json }
    let deep = (0..<130).reduce(Layout() as any VarContainer) { inner, _ in Box(inner) }
    #expect(
      #expect(throws: VarContainerError.self) { try deep.json }?.reason.contains("128") == true)
  }

  @Test func keyMissingInsideAValueIsNamed() {
    struct Point: Codable { var x = 0 }
    let error = #expect(throws: VarContainerError.self) {
      try Box(Var([Point()])).restore(#"{"content":[{"x":1},{}]}"#)
    }
    #expect(error?.description == "content[1].x: The key is missing.")
  }

  @Test func plainPropertiesOfAnyShapeAreIgnored() throws {
    final class Stranger { let secret = Var(0) }
    let plain: [Any] = [
      Stranger(), [Stranger()], Data([1]), Set(["a"]), ["a": (1, "b")], { 1 } as () -> Int,
      Int.self,
    ]
    for content in plain { #expect(try Box(content).json == "{}") }
  }

  @Test func transientAndUnownedPropertiesAreNeverRead() throws {
    final class Pane: VarContainer {
      let width = Var(1)
      unowned let window: Window
      unowned let delegate: AnyObject
      init(_ window: Window) { (self.window, delegate) = (window, window) }
      var varOptions: [VarOption] { [.transient(named: "window")] }
    }
    final class Window: VarContainer {}
    var window: Window? = Window()
    let pane = Pane(window!)
    window = nil
    #expect(try pane.patches { pane.width <- 2 }.count == 1)
    try pane.patch(#"{"op":"replace","path":"/width","value":3}"#)
    #expect(try pane.json == #"{"width":3}"#)
  }

  @Test func plainPropertyIsSearchedOnce() throws {
    struct Hit: CustomReflectable {
      let looks: Shared<Int>
      var customMirror: Mirror {
        looks.update { $0 += 1 }
        return Mirror(self, children: [:])
      }
    }
    let looks = Shared(0)
    let box = Box([Hit(looks: looks)])
    for _ in 0..<3 {
      try box.restore(box.json)
      try box.patch(#"{"op":"test","path":"","value":{}}"#)
      _ = try UndoHistory(box)
    }
    #expect(looks.value == 1)
  }

  @Test func memberIsFoundByWhatThePropertyHolds() throws {
    let contents: [AnyObject] = [Layout(), Person(), Var(3), Layout()]
    let saved = try contents.map { try Box($0).json }
    #expect(
      saved[1...2] == ["{}", #"{"content":3}"#] && saved[0] == saved[3]
        && saved[0].contains("margin"))
  }

  @Test func codersSettingsApplyAndStayUnchanged() throws {
    final class Event: VarContainer {
      let startDate = Var(Date(timeIntervalSince1970: 5))
      let _id = Var(1)
    }
    let (encoder, decoder, event) = (JSONEncoder(), JSONDecoder(), Event())
    (encoder.keyEncodingStrategy, encoder.dateEncodingStrategy) = (
      .convertToSnakeCase, .secondsSince1970
    )
    (decoder.keyDecodingStrategy, decoder.dateDecodingStrategy) = (
      .convertFromSnakeCase, .secondsSince1970
    )
    #expect(try event.jsonData(encoder: encoder) == Data(#"{"_id":1,"start_date":5}"#.utf8))
    #expect(encoder.outputFormatting.isEmpty)
    try event.restore(fromJSON: Data(#"{"start_date":9}"#.utf8), decoder: decoder)
    #expect(event.startDate.value.timeIntervalSince1970 == 9)
  }

  @available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
  @Observable final class Mixed: VarContainer {
    var level = Var(1)
    var plain = 2
  }

  @available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
  @Test func observableClassUsesItsPropertyNames() throws {
    #expect(try Mixed().json == #"{"level":1}"#)
  }
}
