import Foundation
import SampleModel
import TestSupport
import Testing

/// What a file has beside the model.
@MainActor struct SpellingTests {
  let scratch = try! Scratch()

  /// Checks that the file has `expected` in place of `old` after `edit`, and opens as the model is then.
  private func check<Model: VarContainer>(
    _ make: () -> Model, _ text: String, replacing old: String? = nil, by new: String,
    sourceLocation: SourceLocation = #_sourceLocation, edit: (Model) throws -> Void
  ) async throws {
    try scratch.write(text, to: "board.json")
    let (model, other) = (make(), make())
    let file = try scratch.open(model)
    try edit(model)
    try await file.flush()
    let expected = old.map { text.replacingOccurrences(of: $0, with: new) } ?? new
    #expect(
      scratch.data("board.json") == Data(expected.utf8), "\(scratch.board!)",
      sourceLocation: sourceLocation)
    _ = try scratch.open(other)
    #expect(try other.json == model.json, sourceLocation: sourceLocation)
  }

  private struct Point: Codable, Hashable {
    var x = 0.0
    var note: String?
    var when: Date?
  }

  private final class Item: IdentifiedContainer {
    let id: Int
    let title = Var<String?>()
    let items = VarList<Item>()

    init(id: Int) { self.id = id }

    var varOptions: [VarOption] { [.key(title, "title", formerly: ["label"])] }
  }

  private final class Holder<Value: Codable>: VarContainer {
    let a = Var<Value?>()
    let b = Var<Value?>()
    let n = Var<Int?>()
  }

  // MARK: Containers

  @Test func whatIsNotEditedKeepsItsSpelling() async throws {
    let text =
      #"{"z":"\u00e9\/","a":{"x":1.50,"note":null,"when":"2001-01-02 10:00+01","u":[1e2]},"b":null,"n":1,"y":"\ud800"}"#
    try await check(Holder<Point>.init, text, replacing: #""n":1"#, by: #""n":2"#) { $0.n <- 2 }
    try await check(Holder<Point>.init, text, replacing: "1.50", by: "3") { $0.a.value?.x = 3 }
    try await check(Holder<Point>.init, text, replacing: #"null,"when"#, by: #""a","when"#) {
      $0.a.value?.note = "a"
    }
    try await check(Holder<Point>.init, text, replacing: #""when":"2001-01-02 10:00+01","#, by: "")
    { $0.a.value?.when = nil }
    try await check(
      Holder<Point>.init, #"{"a":{"x":1,"note":"\u0041","u":0}}"#, replacing: ":1", by: ":2"
    ) { $0.a.value?.x = 2 }
    try await check(Holder<String>.init, #"{"a":"\u0041","b":"a/b"}"#, replacing: "a/b", by: "c/d")
    { $0.b <- "c/d" }
  }

  @Test(arguments: [
    ("\n", "  ", ": ", "\n"), ("\r\n", "\t", ": ", "\r\n"), ("\n", "    ", " : ", ""),
  ])
  func layoutStays(newline: String, indent: String, colon: String, ending: String) async throws {
    let lines = [
      "{", #">"id":0,"#, #">"title":"old","#, #">"kept":{"#, #">>"a":[1, 2]"#, ">},",
      #">"items":["#, ">>{",
      #">>>"id":1,"#, colon == ": " ? #">>>"items":[]"# : #">>>"items":[\#(newline + newline)>>>]"#,
      ">>}", ">]", "}",
    ]
    let text = lines.joined(separator: newline).replacingOccurrences(of: ">", with: indent)
      .replacingOccurrences(of: ":", with: colon)
    try await check({ Item(id: 0) }, text + ending, replacing: "old", by: "new") {
      $0.title <- "new"
    }
  }

  private let tree =
    #"{"id":0,"items":[{"id":1,"items":[{"id":3,"items":[],"u":3}],"u":1},{"id":2,"items":[],"u":2}]}"#

  @Test func unknownKeysFollowTheirElement() async throws {
    let moved =
      #"{"id":0,"items":[{"id":9,"items":[{"id":2,"items":[{"id":3,"items":[],"u":3}],"u":2}]}]}"#
    try await check({ Item(id: 0) }, tree, by: moved) { root in
      let (tree, wrapper, second) = (try ModelTree(root), Item(id: 9), root.items[1])
      try tree.move(root.items[0].items[0], to: second.items, at: 0)
      root.items <- []
      wrapper.items.append(second)
      root.items.append(wrapper)
    }
  }

  @Test func undoBringsThemBackAfterASave() async throws {
    try scratch.write(tree, to: "board.json")
    let root = Item(id: 0)
    let (file, history) = (try scratch.open(root), try UndoHistory(root))
    root.items.remove(at: 0)
    try await file.flush()
    #expect(scratch.board == #"{"id":0,"items":[{"id":2,"items":[],"u":2}]}"#)
    history.undo()
    try await file.flush()
    #expect(scratch.board == tree)
  }

  @Test func editsOfARemovedElementCountWhenAnyPartOfItReturns() async throws {
    let edited = #"{"id":0,"items":[{"id":3,"items":[{"id":4,"items":[]}],"title":"a","u":3}]}"#
    try scratch.write(tree, to: "board.json")
    let root = Item(id: 0)
    let (file, outer) = (try scratch.open(root), root.items[0])
    root.items <- []
    outer.items[0].title <- "a"
    outer.items[0].items.append(Item(id: 4))
    try await file.flush()
    root.items.append(outer.items.remove(at: 0))
    try await file.flush()
    #expect(scratch.board == edited)
  }

  @Test func copyThatTakesAnElementsPlaceHasThemButALaterOneWithItsIDDoesNot() async throws {
    try await check({ Item(id: 0) }, tree, replacing: #","u":2"#, by: "") { root in
      for _ in 0..<2 {
        let copy = Item(id: 1)
        copy.items.append(Item(id: 3))
        root.items <- [copy]
      }
      root.items.append(Item(id: 2))
    }
  }

  @Test func formerAndMissingKeysAreBroughtUpToDate() async throws {
    try await check(
      { Item(id: 0) }, #"{"u":1,"label":"a"}"#,
      by: #"{"u":1,"title":"a","id":0,"items":[{"id":1,"items":[]}]}"#
    ) {
      $0.items.append(Item(id: 1))
    }
    let both = #"{"id":0,"items":[],"label":"stale","title":"a"}"#
    try await check({ Item(id: 0) }, both, replacing: #""a""#, by: "null") { $0.title <- nil }
  }

  // MARK: Inside values

  private let points =
    #"{"a":[{"x":1,"note":"p","u":1},{"x":2,"note":"q","u":2},{"x":3.0,"note":"r","u":3}]}"#

  @Test func unknownKeysFollowAValueInItsArray() async throws {
    let edited = #"{"a":[{"x":0},{"x":3.0,"note":"r","u":3},{"x":7,"note":"p","u":1}]}"#
    try await check(Holder<[Point]>.init, points, by: edited) { holder in
      holder.a <- [Point(), holder.a.value![2], Point(x: 7, note: "p")]
    }
    try await check(Holder<[Point]>.init, points, replacing: #"2,"note":"q""#, by: #"5,"note":"s""#)
    {
      $0.a.value?[1] = Point(x: 5, note: "s")
    }
  }

  @Test func equalValuesKeepTheirOwn() async throws {
    let text = #"{"a":[{"x":1},{"x":1,"u":1},{"x":1},{"x":1,"u":3}]}"#
    try await check(Holder<[Point]>.init, text, replacing: "]", by: #",{"x":0}]"#) {
      $0.a.value?.append(Point())
    }
  }

  @Test func valueWithAnotherIDIsAnotherThing() async throws {
    struct Tag: Codable { var id: Int, name: String }
    try await check(
      Holder<[Tag]>.init, #"{"a":[{"id":1,"name":"a","u":1}]}"#, by: #"{"a":[{"id":2,"name":"a"}]}"#
    ) {
      $0.a <- [Tag(id: 2, name: "a")]
    }
  }

  @Test func theyFollowAValueToAnotherVarAndBack() async throws {
    let moved =
      #"{"a":[{"x":1,"note":"p","u":1},{"x":3.0,"note":"r","u":3}],"b":[{"x":2,"note":"q","u":2}]}"#
    try await check(Holder<[Point]>.init, points, by: moved) { holder in
      withBatch {
        holder.b <- [holder.a.value![1]]
        holder.a.value?.remove(at: 1)
      }
    }
    try await check(Holder<[Point]>.init, points, by: points) { holder in
      let all = holder.a.value
      holder.a <- nil
      holder.a <- all
    }
  }

  @Test func setsAndDictionariesKeepThem() async throws {
    let set = #"{"a":[{"x":3,"u":3},{"x":1,"u":1},{"x":2,"u":2}]}"#
    try await check(Holder<Set<Point>>.init, set, by: #"{"a":[{"x":2,"u":2},{"x":3,"u":3}]}"#) {
      $0.a.value?.remove(Point(x: 1))
    }
    let keyed = #"{"a":{"q":{"x":1,"u":1},"id":{"x":2,"u":2},"gone":{"x":5}}}"#
    try await check(
      Holder<[String: Point]>.init, keyed, by: #"{"a":{"id":{"x":3,"u":2},"r":{"x":1,"u":1}}}"#
    ) {
      $0.a <- ["r": Point(x: 1), "id": Point(x: 3)]
    }
  }

  @Test func keyThatTheTypeReadsButDoesNotWriteCannotOverrideAnEdit() async throws {
    struct Size: Codable {
      enum CodingKeys: CodingKey { case width }
      enum OldKeys: CodingKey { case legacy }
      var width: Int

      init(from decoder: any Decoder) throws {
        width =
          try decoder.container(keyedBy: OldKeys.self).decodeIfPresent(Int.self, forKey: .legacy)
          ?? decoder.container(keyedBy: CodingKeys.self).decode(Int.self, forKey: .width)
      }
    }
    try await check(
      Holder<Size>.init, #"{"a":{"legacy":1,"u":1}}"#, by: #"{"a":{"u":1,"width":2}}"#
    ) {
      $0.a.value?.width = 2
    }
  }

  @Test func wrappedValueIsUnwrappedOnlyWhenItChanges() async throws {
    let text = #"{"a":{"storedValue":{"x":1,"u":1}},"b":{"storedValue":{"x":1}}}"#
    try await check(
      Holder<Point>.init, text, replacing: #"{"storedValue":{"x":1,"u":1}}"#, by: #"{"x":2,"u":1}"#
    ) {
      $0.a.value?.x = 2
    }
  }
}
