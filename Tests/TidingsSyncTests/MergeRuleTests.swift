import SampleModel
import TestSupport
import Testing
import TidingsSync

/// Each row of the manual's table of concurrent edits.
struct MergeRuleTests {
  @Test func laterSetWinsAndTheOtherIsAConflict() throws {
    let (ann, bob) = try pair()
    ann[1].title <- "Sea"
    bob[1].title <- "Hills"
    try sync(ann, bob)
    #expect(ann[1].title.value == "Hills")
    #expect(ann.conflictTexts == ["cards[1].title: overwritten edit by ann"])
    #expect(bob.conflicts[0].value(of: bob[1].title) == "Sea")
    #expect(bob.conflicts[0].value(of: bob[2].title) == nil)
    #expect(bob.conflicts[0].author === bob.replica.collaborator("ann"))
  }

  @Test func equalSetsAreNoConflict() throws {
    let (ann, bob) = try pair()
    for device in [ann, bob] { device[1].title <- "Sea" }
    try sync(ann, bob)
    #expect(ann[1].title.value == "Sea" && ann.conflicts.isEmpty)
  }

  @Test func editBeatsWhatItsAuthorHadSeenWhateverTheClocksSay() throws {
    let (ann, bob) = try pair()
    bob.time = 4e9
    bob[1].title <- "Future"
    try sync(ann, bob)
    ann[1].title <- "Now"
    try sync(ann, bob)
    #expect(bob[1].title.value == "Now" && bob.conflicts.isEmpty)
  }

  @Test func dictionaryMergesKeyByKey() throws {
    let (ann, bob) = try pair { $0.look.scores <- ["a": 1, "b": 1, "c": 1] }
    ann.look.scores <- ["a": 2, "b": 2, "d": 2]
    bob.look.scores <- ["a": 3, "b": 1, "c": 1, "e": 3]
    try sync(ann, bob)
    #expect(ann.look.scores.value == ["a": 3, "b": 2, "d": 2, "e": 3])
    #expect(ann.conflicts.map { $0.value(of: ann.look.scores)?["a"] } == [2])
  }

  @Test(arguments: [false, true]) func editAndMoveBothHold(changesLists: Bool) throws {
    let (ann, bob) = try pair()
    let card = ann[1]
    ann[1].title <- "Sea"
    bob.move(1, to: changesLists ? bob[3].subtasks : bob.cards, at: changesLists ? 0 : 2)
    try sync(ann, bob)
    #expect(ann.outline == (changesLists ? "2 3(1)" : "2 3 1"))
    #expect(bob[1].title.value == "Sea" && ann[1] === card && ann.conflicts.isEmpty)
  }

  @Test(arguments: [false, true]) func elementThatBothMoveIsThereOnce(changesLists: Bool) throws {
    let (ann, bob) = try pair()
    ann.move(1, to: ann.cards, at: 1)
    bob.move(1, to: changesLists ? bob.model.archive : bob.cards, at: changesLists ? 0 : 2)
    let places = [ann.outline, bob.outline]
    try sync(ann, bob)
    #expect(places.contains(ann.outline) && ann.conflicts.isEmpty)
  }

  @Test func ofTwoThatArePutIntoEachOtherOneIsDisplaced() throws {
    let (ann, bob) = try pair()
    ann.move(1, to: ann[2].subtasks)
    bob.move(2, to: bob[1].subtasks)
    try sync(ann, bob)
    let lost = [
      "2(1) 3": "cards[2]: displaced edit by bob", "1(2) 3": "cards[1]: displaced edit by ann",
    ]
    #expect(ann.conflictTexts == [lost[ann.outline]])
  }

  @Test func removalBeatsAMove() throws {
    let (ann, bob) = try pair()
    ann.remove(1)
    bob.move(1, to: bob.model.archive)
    try sync(ann, bob)
    #expect(ann.outline == "2 3" && ann.conflicts.isEmpty)
  }

  @Test(arguments: 0..<5) func removalBeatsAnEditWhoseRevivalHasIt(kind: Int) throws {
    let (ann, bob) = try pair { $0.cards[0].subtasks.append(Card(4, "four")) }
    ann.remove(1)
    switch kind {
    case 0: bob[1].title <- "Sea"
    case 1: bob[4].title <- "Sea"
    case 2: bob[1].subtasks.append(Card(5, "five"))
    case 3: bob[1].tags.append("new")
    default: bob[4].reminder <- Reminder()
    }
    let edited = bob.json
    try sync(ann, bob)
    #expect(ann.outline == "2 3" && ann.conflictTexts == ["cards[1]: removed edit by bob"])
    #expect(ann.replica.revive(ann.conflicts[0]))
    try sync(ann, bob)
    #expect(ann.json == edited && ann.conflicts.isEmpty)
  }

  @Test func takingAnElementOutAndPuttingItBackHidesNoEditFromARemoval() throws {
    let (ann, bob) = try pair()
    ann.remove(1)
    bob[1].title <- "Sea"
    bob.model.archive.append(bob.cards.remove(at: 0))
    try sync(ann, bob)
    #expect(ann.outline == "2 3" && ann.conflictTexts == ["archive[1]: removed edit by bob"])
  }

  @Test func oldElementThatIsMovedIntoARemovedOneStays() throws {
    let (ann, bob) = try pair()
    ann.remove(1)
    bob.move(3, to: bob[1].subtasks)
    try sync(ann, bob)
    #expect(ann.outline == "2 3" && ann.conflictTexts == ["cards[3]: displaced edit by bob"])
  }

  @Test func elementThatFallsBackIntoARemovedOneIsAConflict() throws {
    let (ann, bob) = try pair { $0.cards[0].subtasks.append(Card(4, "four")) }
    ann.move(4, to: ann[2].subtasks)
    ann.remove(1)
    bob.remove(2)
    try sync(ann, bob)
    #expect(ann.outline == "3" && ann.conflictTexts == ["cards[1]: removed edit by ann"])
    #expect(ann.replica.revive(ann.conflicts[0]) && ann.outline == "1(4) 3")
  }

  @Test func elementThatIsMovedOutOfARemovedOneStays() throws {
    let (ann, bob) = try pair { $0.cards[0].subtasks.append(Card(4, "four")) }
    ann.remove(1)
    bob.move(4, to: bob.cards, at: 3)
    try sync(ann, bob)
    #expect(ann.outline == "2 3 4" && ann[4].title.value == "four" && ann.conflicts.isEmpty)
  }

  @Test func elementThatIsOnlyReorderedInARemovedOneGoesWithIt() throws {
    let (ann, bob) = try pair()
    for id in [2, 3] { ann.move(id, to: ann[1].subtasks) }
    try sync(ann, bob)
    ann.remove(1)
    bob[1].subtasks.move(from: 0, to: 1)
    try sync(ann, bob)
    #expect(ann.outline == "" && ann.conflicts.map(\.kind) == [.removed])
  }

  @Test(arguments: [false, true], [false, true]) func runsStayInOnePiece(
    annGoesBack: Bool, bobGoesBack: Bool
  ) throws {
    let (ann, bob) = try pair { board in
      board.look.notes <- "[]"
      board.cards[0].tags <- ["[", "]"]
    }
    for (device, digits, goesBack) in [
      (ann, [4, 5, 6], annGoesBack), (bob, [7, 8, 9], bobGoesBack),
    ] {
      for (index, digit) in (goesBack ? digits.reversed() : digits).enumerated() {
        let offset = goesBack ? 1 : 1 + index
        device.type("\(digit)", at: offset)
        device[1].tags.insert("\(digit)", at: offset)
        device.cards.insert(Card(id: digit), at: offset)
      }
    }
    try sync(ann, bob)
    #expect(["[456789]", "[789456]"].contains(ann.look.notes.value))
    #expect(["[456789]", "[789456]"].contains(ann[1].tags.value.joined()))
    #expect(["1 4 5 6 7 8 9 2 3", "1 7 8 9 4 5 6 2 3"].contains(ann.outline))
  }

  @Test func sameIDThatBothAddIsOneElement() throws {
    let (ann, bob) = try pair()
    for (device, title) in [(ann, "Sea"), (bob, "Hills")] {
      let card = Card(4, title)
      card.tags <- ["trip"]
      if device === ann { card.due <- 7 }
      device.cards.append(card)
    }
    let objects = [ann[4], bob[4]]
    try sync(ann, bob)
    #expect(ann.outline == "1 2 3 4" && ann[4] === objects[0] && bob[4] === objects[1])
    #expect(ann[4].title.value == "Hills" && bob[4].due.value == 7 && ann[4].tags.value == ["trip"])
    #expect(ann.conflictTexts == ["cards[4].title: overwritten edit by ann"])
  }

  @Test func moveToAListThatIsGivenTheSameIDIsDisplaced() throws {
    let (ann, bob) = try pair()
    bob.move(1, to: bob.model.archive)
    ann.model.archive.append(Card(1, "new"))
    try sync(ann, bob)
    #expect(
      ann.outline == "1 2 3 | 1"
        && ann.model.allCards.map(\.title.value) == ["one", "two", "three", "new"])
    #expect(ann.conflictTexts == ["cards[1]: displaced edit by bob"])
  }

  @Test func memberThatIsAddedAndRemovedStays() throws {
    let (ann, bob) = try pair { $0.look.labels <- ["a", "b"] }
    ann.look.labels <- ["b"]
    ann.look.labels <- ["a", "b", "c"]
    bob.look.labels <- ["d"]
    try sync(ann, bob)
    #expect(ann.look.labels.value == ["a", "c", "d"] && ann.conflicts.isEmpty)
  }

  @Test func countsAddUp() throws {
    let (ann, bob) = try pair { $0.look.votes <- 10 }
    ann.look.votes <- 13
    bob.look.votes <- 9
    try sync(ann, bob)
    #expect(ann.look.votes.value == 12 && ann.conflicts.isEmpty)
  }

  // MARK: Whole values

  @Test func assignedTextsAndArraysAreTurnedIntoFewEdits() throws {
    let (ann, bob) = try pair { board in
      board.look.notes <- "Pack the red bag today"
      board.cards[0].tags <- ["a", "b", "c"]
    }
    ann.look.notes <- "Bring the red bag tomorrow"
    bob.look.notes <- "Pack the blue bag today"
    ann[1].tags <- ["b", "c", "a", "d"]
    bob[1].tags <- ["z", "a", "c"]
    try sync(ann, bob)
    #expect(ann.look.notes.value == "Bring the blue bag tomorrow")
    #expect(ann[1].tags.value == ["z", "c", "a", "d"])
  }

  @Test func newObjectsWithTheSameIDsAreTheSameElements() throws {
    let (ann, bob) = try pair()
    let card = bob[2]
    ann.cards <- [Card(2, "TWO"), Card(1, "one")]
    bob[1].due <- 5
    try sync(ann, bob)
    #expect(bob.outline == "2 1" && bob[2] === card && card.title.value == "TWO")
    #expect(ann[1].due.value == 5 && ann.conflicts.isEmpty)
  }

  @Test(arguments: [("e", "\u{301}"), ("🇩", "🇪"), ("👩", "\u{200D}🚀"), ("\r", "\n")])
  func noMergeSplitsACharacter(first: String, rest: String) throws {
    for isDeletion in [false, true] {
      let (ann, bob) = try pair { $0.look.notes <- "n" + first }
      ann.type(rest, at: 2)
      isDeletion ? bob.type("", at: 1, removing: 1) : bob.type("x", at: 2)
      try sync(ann, bob)
      #expect(ann.look.notes.value.filter { $0 != "x" }.map(String.init) == ["n", first + rest])
    }
  }

  @Test func childrenThatBothMakeAreOne() throws {
    let (ann, bob) = try pair()
    for (device, hour) in [(ann, 7), (bob, 8)] {
      let reminder = Reminder()
      reminder.hour <- hour
      reminder.steps.append(Card(id: hour))
      device[1].reminder <- reminder
    }
    try sync(ann, bob)
    #expect(ann[1].reminder.value?.hour.value == 8 && ann[1].reminder.value?.steps.count == 2)
    #expect(ann.conflictTexts == ["cards[1].reminder.hour: overwritten edit by ann"])
  }
}
