import Foundation
import SampleModel
import TestSupport
import Testing
import TidingsSync

struct ConflictTests {
  /// Ann loses with one conflict of each sort.
  private func race(_ sort: Int) throws -> (ann: Device<Board>, bob: Device<Board>, lost: String) {
    let (ann, bob) = try pair { $0.cards[0].tags <- ["a", "b"] }
    switch sort {
    case 0: for device in [ann, bob] { device[1].title <- "\(device.time)" }
    case 1: for device in [ann, bob] { device.look.scores <- ["a": Int(device.time)] }
    case 2:
      ann[1].title <- "Sea"
      bob.remove(1)
    case 3:
      ann.move(3, to: ann[1].subtasks)
      bob.remove(1)
    default:
      ann.move(1, to: ann[2].subtasks)
      ann.model.name <- "Sea"
      bob.move(2, to: bob[1].subtasks)
      // The move that had seen more is the one that gives way.
      ann.move(1, to: ann.cards)
      ann.move(1, to: ann[2].subtasks)
    }
    let lost = ann.json
    try sync(ann, bob)
    #expect(ann.conflicts.map(\.author.name) == ["ann"] && ann.json != lost)
    return (ann, bob, lost)
  }

  @Test(arguments: 0..<5) func dismissalEndsItEverywhereAndKeepsTheModel(sort: Int) throws {
    let (ann, bob, _) = try race(sort)
    let (json, conflict) = (ann.json, bob.conflicts[0])
    bob.replica.dismiss(conflict)
    try ann.replica.merge(bob.lastDelta)
    #expect(ann.conflicts.isEmpty && !ann.replica.revive(conflict))
    try sync(ann, bob)
    #expect(ann.json == json)
  }

  @Test(arguments: 0..<5) func revivalIsALocalEditThatBringsBackWhatLost(sort: Int) throws {
    let ((ann, bob, lost), cy) = (try race(sort), Person("cy"))
    let (history, json) = (try UndoHistory(bob.model), bob.json)
    #expect(bob.replica.revive(bob.conflicts[0], as: cy))
    #expect(bob.deltas.names.last == "cy")
    try sync(ann, bob)
    #expect(ann.json == lost && ann.conflicts.isEmpty)
    history.undo(by: cy)
    try sync(ann, bob)
    #expect(ann.json == json)
  }

  @Test func conflictsAreAListThatSendsItsChanges() throws {
    let (ann, bob) = try pair()
    let changes = Recorder(ann.replica.conflicts)
    for device in [ann, bob] { device[1].title <- "\(device.time)" }
    try sync(ann, bob)
    ann[2].title <- "elsewhere"
    #expect(changes.messages.count == 1 && ann.conflicts.count == 1)
    bob[1].title <- "again"
    try sync(ann, bob)
    #expect(changes.messages.count == 2 && ann.conflicts.isEmpty)
  }

  @Test func displacedMoveDoesNotHappenWhenItsCauseGoes() throws {
    let (ann, bob, _) = try race(4)
    bob.move(2, to: bob.model.archive)
    try sync(ann, bob)
    #expect(ann.outline == "1 3 | 2" && ann.conflicts.map(\.kind) == [.displaced])
  }

  @Test func dismissalsThatCrossLeaveAValue() throws {
    let (ann, bob) = try pair()
    let cy = try Device("cy", Board(), time: 3000)
    try cy.pull(from: ann)
    for device in [bob, cy] { device[1].title <- "\(device.time)" }
    try ann.pull(from: cy)
    ann[1].title <- "early"
    try cy.pull(from: bob)
    try bob.pull(from: ann)
    for device in [bob, cy] { device.replica.dismiss(device.conflicts[0]) }
    try sync(bob, cy)
    #expect(["2000.0", "3000.0"].contains(bob[1].title.value))
  }

  private struct Step: Codable, Identifiable, Equatable {
    let id: Int
    var text: String
  }

  private final class Recipe: VarContainer {
    let steps = VarList([Step(id: 1, text: "mix"), Step(id: 2, text: "bake")])
  }

  @Test func rowsOfPlainValuesAreEditedMovedAndRevived() throws {
    let (ann, bob) = (try Device("ann", Recipe()), try Device("bob", Recipe(), time: 2000))
    for device in [ann, bob] { device.model.steps[0].text = "\(Int(device.time))" }
    ann.model.steps[1].text = "fry"
    ann.model.steps.move(from: 0, to: 1)
    bob.model.steps.remove(at: 1)
    try exchange(ann, bob)
    #expect(bob.model.steps.value == [Step(id: 1, text: "2000")] && ann.json == bob.json)
    #expect(Set(bob.conflicts.map(\.kind)) == [.overwritten, .removed])
    #expect(bob.conflicts.contains { $0.value(of: bob.model.steps) == [Step(id: 1, text: "1000")] })
    for conflict in bob.conflicts { #expect(bob.replica.revive(conflict)) }
    try exchange(ann, bob)
    #expect(ann.model.steps.value.map(\.text) == ["fry", "1000"] && ann.conflicts.isEmpty)
  }

  @Test func editThatOnlyAnotherRemovalHadSeenHasItsValue() throws {
    let (ann, bob) = try pair()
    let cy = try Device("cy", Board())
    try cy.pull(from: ann)
    let card = cy[2]
    card.title <- "edited"
    cy[1].title <- "seen"
    try ann.pull(from: cy)
    ann.remove(1)
    bob.move(2, to: bob[1].subtasks)
    bob.remove(1)
    for device in [ann, bob] { try cy.pull(from: device) }
    #expect(cy.outline == "3")
    #expect(cy.conflicts.compactMap { $0.value(of: card.title) } == ["edited"])
  }

  // MARK: What is kept

  @Test(arguments: [false, true]) func overwrittenAndDeletedContentIsNotKept(isInStart: Bool) throws
  {
    func fill(_ board: Board) {
      board.name <- "secret"
      board.look.notes <- "a secret b"
      board.look.scores <- ["secret": 1]
      board.look.labels <- ["secret"]
      board.cards[0].tags <- ["secret", "x"]
    }
    let (ann, bob) = try pair { if isInStart { fill($0) } }
    fill(ann.model)
    try sync(ann, bob)
    #expect(bob.replica.data().contains("secret"))
    ann.model.name <- ""
    ann.look.notes <- "a b"
    ann.look.scores <- [:]
    ann.look.labels <- []
    ann[1].tags <- ["x"]
    try sync(ann, bob)
    #expect(!ann.replica.data().contains("secret") && !bob.replica.data().contains("secret"))
  }

  @Test func emptyingTheTrashErasesOnEveryReplica() throws {
    let (ann, bob) = try pair { $0.cards[0].subtasks.append(Card(4, "secret")) }
    let (backup, history) = (bob.replica.data(), try UndoHistory(ann.model))
    ann.remove(1)
    bob[1].title <- "secret"
    try sync(ann, bob)
    #expect(bob.replica.data().contains("secret") && bob.conflicts.count == 1)
    ann.replica.emptyTrash()
    try bob.replica.merge(ann.lastDelta)
    try bob.replica.merge(backup)
    #expect(
      !ann.replica.data().contains("secret") && !bob.replica.data().contains("secret")
        && bob.conflicts.isEmpty)
    // The objects that an undo history holds come back as new elements.
    history.undo()
    try sync(ann, bob)
    #expect(bob.outline == "1(4) 2 3")
  }

  @Test func elementThatIsErasedAsItIsMovedOutCanBeRevivedByItsMover() throws {
    let (ann, bob) = try pair { $0.cards[0].subtasks.append(Card(4, "four")) }
    ann.remove(1)
    ann.replica.emptyTrash()
    bob.move(4, to: bob.model.archive)
    try sync(ann, bob)
    #expect(ann.conflictTexts == ["archive: removed edit by bob"])
    #expect(!ann.replica.revive(ann.conflicts[0]) && bob.replica.revive(bob.conflicts[0]))
    try sync(ann, bob)
    #expect(ann.outline == "2 3 | 4" && ann[4].title.value == "four" && ann.conflicts.isEmpty)
  }
}
