import Foundation
import SampleModel
import TestSupport
import Testing
import TidingsSync

/// Versions of an app that work on one document.
struct AppVersionTests {
  @Test func whatAVersionCannotReadIsKeptPassedOnAndReportedOnce() throws {
    let ((ann, bob), old) = (try pair(), try Device("old", OldBoard()))
    ann[1].due <- 5
    try old.pull(from: ann)
    let reports = try diagnostics {
      ann[1].due <- 5000
      ann[1].tags.append("new")
      try old.pull(from: ann)
      ann.look.shapes <- [Square(id: 1), Circle(id: 2)]
      ann.move(2, to: ann.model.archive)
      try old.pull(from: ann)
    }
    #expect(reports == [.unsavable])
    #expect(old.model.cards[0].due.value == 5 && old.model.look.shapes.value.map(\.id) == [2])
    old.model.cards[0].title <- "Sea"
    old.model.cards.move(from: 0, to: 1)
    old.model.look.shapes.append(Circle(id: 3))
    try bob.pull(from: old)
    #expect(bob.outline == "3 1 | 2" && bob[1].due.value == 5000 && bob[1].tags.value == ["new"])
    #expect(bob[1].title.value == "Sea" && bob.look.shapes.value.map(\.id) == [1, 2, 3])
  }

  @Test func conflictInAListThatAVersionLacksIsLeftToTheOthers() throws {
    let ((ann, bob), old) = (try pair(), try Device("old", OldBoard()))
    try old.pull(from: ann)
    let card = old.model.cards[0]
    for device in [ann, bob] { device[1].title <- "\(device.time)" }
    ann.move(1, to: ann.model.archive)
    for device in [ann, bob] { try old.pull(from: device) }
    #expect(
      !old.replica.revive(old.conflicts[0]) && old.conflicts.count == 1
        && card.title.value == "2000.0")
  }

  private final class First: VarContainer {
    final class Item: IdentifiedContainer {
      let id: String
      let label = Var("")

      init(id: String) { self.id = id }
    }

    let items = VarList<Item>()
    let notes = Var("")
    let likes = Var(0)
    let tags = Var([String]())
    let moods = VarList<String>()
  }

  private final class Second: VarContainer {
    enum Mood: String, Codable { case calm, glad }

    final class Item: IdentifiedContainer {
      let id: String
      let title = Var("")
      let text = Var("Hello")
      let look = Look()
      let steps = VarList([Card(1, "first")])

      init(id: String) { self.id = id }

      var varOptions: [VarOption] { [.key(title, formerly: ["label", "caption"]), .text(text)] }
    }

    let entries = VarList<Item>()
    let notes = Var("")
    let likes = Var(0)
    let tags = VarList<String>()
    let moods = VarList<Mood>()

    var varOptions: [VarOption] {
      [.key(entries, formerly: ["items"]), .text(notes), .counter(likes)]
    }
  }

  @Test func formerKeysAreTheSameMember() throws {
    let (old, new) = (try Device("old", First()), try Device("new", Second(), time: 2000))
    old.model.items <- [.init(id: "a")]
    new.model.entries <- [.init(id: "a"), .init(id: "b")]
    old.model.items[0].label <- "old"
    new.model.entries[1].title <- "new"
    try exchange(old, new)
    #expect(old.model.items.value.map(\.label.value).sorted() == ["new", "old"])
    #expect(new.model.entries.value.map(\.title.value) == old.model.items.value.map(\.label.value))
  }

  @Test func membersThatAnElementLacksKeepTheirDefaultsAndMerge() throws {
    let old = try Device("old", First())
    old.model.items <- [.init(id: "a")]
    let new = try (0..<2).map { try Device("new \($0)", Second()) }
    for device in new { try device.pull(from: old) }
    let items = new.map { $0.model.entries[0] }
    items[0].text <- "Hello you"
    items[1].text <- "Oh, Hello"
    items[0].look.zoom <- 2
    items[1].look.votes <- 3
    items[0].steps[0].title <- "done"
    items[1].steps.append(Card(id: 2))
    try exchange(new[0], new[1])
    #expect(new[0].json == new[1].json && items[0].text.value == "Oh, Hello you")
    #expect(items[1].look.zoom.value == 2 && items[0].look.votes.value == 3)
    #expect(items[1].steps.value.map(\.title.value) == ["done", ""])
  }

  @Test func memberThatAnElementLacksCanBeEditedWhileThatIsRemoved() throws {
    let old = try Device("old", OldBoard())
    old.model.cards <- [.init(id: 1)]
    let (ann, bob) = (try Device("ann", Board()), try Device("bob", Board()))
    try ann.pull(from: old)
    let card = ann.cards.remove(at: 0)
    card.reminder <- Reminder()
    card.tags <- ["a"]
    ann.cards.append(card)
    try sync(ann, bob)
    #expect(bob[1].reminder.value != nil && bob[1].tags.value == ["a"])
  }

  @Test func memberThatBecomesATextACounterOrAListKeepsItsValue() throws {
    let old = try Device("old", First())
    old.model.notes <- "Pack"
    old.model.likes <- 3
    old.model.tags <- ["a"]
    let new = try (0..<2).map { try Device("new \($0)", Second()) }
    for (device, mark) in zip(new, ["!", "?"]) {
      try device.pull(from: old)
      #expect(device.json == #"{"entries":[],"likes":3,"moods":[],"notes":"Pack","tags":["a"]}"#)
      device.model.notes <- "Pack" + mark
      device.model.likes <- 4
      device.model.tags.append("b")
    }
    try exchange(new[0], new[1])
    #expect(new[0].json == new[1].json && ["Pack!?", "Pack?!"].contains(new[0].model.notes.value))
    #expect(
      new[0].model.likes.value == 5 && new[0].model.tags.value == ["a", "b", "b"]
        && new[0].conflicts.isEmpty)
    #expect(try diagnostics { try old.pull(from: new[0]) } == [.unsavable])
  }

  @Test func rowsThatCannotBeReadKeepTheirPlaces() throws {
    let (one, other) = (try Device("one", First()), try Device("other", Second()))
    one.model.moods <- ["calm", "wild", "glad"]
    #expect(try diagnostics { try other.pull(from: one) } == [.unsavable])
    other.model.moods <- [.calm, .glad, .calm]
    other.model.moods.remove(at: 1)
    try one.pull(from: other)
    #expect(one.model.moods.value == ["calm", "wild", "calm"])
  }
}

extension AppVersionTests {
  private final class Row<ID: Codable & Hashable>: IdentifiedContainer {
    let id: ID
    /// It needs more alignment than a word.
    let size = Var(SIMD4<Float>())

    init(id: ID) { self.id = id }
  }

  private final class Sheet<ID: Codable & Hashable>: VarContainer { let rows = VarList<Row<ID>>() }

  @Test(arguments: [true, false]) func idsThatThisVersionReadsAsOneComeOnce(areInStart: Bool) throws
  {
    let (sheet, rows) = (Sheet<Double>(), [0.1, 0.1.nextUp, 2].map(Row.init))
    if areInStart { sheet.rows <- rows }
    let (new, old) = (try Device("new", sheet), try Device("old", Sheet<Float>()))
    sheet.rows <- rows
    try old.pull(from: new)
    #expect(old.model.rows.value.map(\.id) == [0.1, 2])
    old.model.rows[1].size <- .one
    try new.pull(from: old)
    #expect(sheet.rows.value.map(\.size.value) == [.zero, .zero, .one])
  }
}
