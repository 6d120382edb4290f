import Foundation
import SampleModel
import TestSupport
import Testing
import TidingsBridge
import TidingsSync

/// What a replica takes of a model, and what it refuses.
struct ModelFitTests {
  private func refusal(of model: some VarContainer) -> String {
    let error = #expect(throws: ReplicaError.self) {
      try Replica(model, document: "trip", as: "ann")
    }
    #expect(error?.kind == .unfitModel)
    return error?.description ?? ""
  }

  @Test func modelsThatCannotBeReplicatedAreRefusedWithTheCause() {
    final class Hiding: VarContainer {
      struct Box: Codable { var inner = Var(0) }

      let box = Var(Box())
    }
    final class Swapping: VarContainer { var title = Var("") }
    #expect(refusal(of: Swapping()).hasPrefix("title: This member is declared with var"))
    let (card, board) = (Card(id: 1), Board())
    board.cards <- [card]
    board.archive <- [card]
    #expect(refusal(of: board).hasPrefix("archive[0]: This object is in two places"))
    #expect(
      refusal(of: Board(Card(id: 1), Card(id: 1))).hasPrefix(
        "cards[1]: The id 1 is in this list more than once"))
    #expect(refusal(of: Hiding()).hasPrefix("box: This Box has a Var"))
  }

  @Test func objectThatIsPutInASecondListMovesWhenItLeavesTheFirst() throws {
    let (ann, bob) = try pair()
    let card = bob[1]
    #expect(diagnostics { ann.model.archive.append(ann[1]) } == [.unsavable])
    try bob.pull(from: ann)
    #expect(bob.outline == "1 2 3")
    ann.cards.remove(at: 0)
    try sync(ann, bob)
    #expect(bob.outline == "2 3 | 1" && bob[1] === card)
  }

  @Test func secondElementWithAnIDWaitsUntilTheFirstHasGone() throws {
    let (ann, bob) = try pair()
    #expect(diagnostics { ann.cards.append(Card(1, "twin")) } == [.unsavable])
    ann.cards.append(Card(id: 4))
    try bob.pull(from: ann)
    #expect(bob.outline == "1 2 3 4")
    ann.cards.remove(at: 0)
    try sync(ann, bob)
    #expect(bob.outline == "2 3 1 4" && bob[1].title.value == "twin")
  }

  private struct Fussy: Codable, Equatable {
    var number = 0

    func encode(to encoder: any Encoder) throws {
      if number < 0 { throw CancellationError() }
      var object = encoder.container(keyedBy: CodingKeys.self)
      try object.encode(number, forKey: .number)
    }
  }

  private final class Sundry: VarContainer {
    @ObservableVar var wrapped = ""
    @Tracked var tracked = 0
    let fussy = Var(Fussy())
    let fussies = VarList<Fussy>()
    let ratio = Var(0.0)
    let word = Var("é")
    let date = Var<Date?>()
    let blob = Var(Data())
    let byNumber = Var([Int: String?]())
    let byID = Var([UUID: [Int]]())
    let words = Var(Set<String>())
  }

  @Test func valuesOfAllSortsArriveExactly() throws {
    let (ann, bob) = (try Device("ann", Sundry()), try Device("bob", Sundry()))
    let (one, other, id) = (ann.model, bob.model, UUID())
    (one.wrapped, one.tracked) = ("\u{0}\"🙂", .min)
    one.date <- Date()
    one.blob <- Data([0, 255])
    one.byNumber <- [1: nil, -2: "x"]
    one.byID <- [id: [1]]
    other.byID <- [UUID(): []]
    one.words <- ["é"]
    other.words <- ["e\u{301}"]
    for ratio in [0.1, -.infinity, 1e21, 0, -0.0] as [Double] {
      one.ratio <- ratio
      try exchange(ann, bob)
      #expect(other.ratio.value.bitPattern == ratio.bitPattern)
    }
    one.word <- "e\u{301}"
    try exchange(ann, bob)
    #expect(try one.jsonData() == other.jsonData())
    #expect(
      other.date.value == one.date.value && other.byID.value.count == 2
        && other.words.value.count == 1)
  }

  @Test func editThatCannotBeSavedIsReportedAndTheNextOneCatchesUp() throws {
    let (ann, bob) = (try Device("ann", Sundry()), try Device("bob", Sundry()))
    let reports = diagnostics {
      ann.model.fussy <- Fussy(number: -1)
      ann.model.fussies <- [Fussy(number: 1), Fussy(number: -1)]
    }
    #expect(reports == [.unsavable, .unsavable] && ann.deltas.messages.isEmpty)
    ann.model.fussy <- Fussy(number: 2)
    ann.model.fussies.remove(at: 1)
    try bob.pull(from: ann)
    #expect(bob.json == ann.json && bob.model.fussies.count == 1)
  }

  private final class Desk: VarContainer {
    final class Lamp: IdentifiedContainer {
      let id: Int
      let watts: Var<Int>

      init(id: Int, watts: Var<Int>) { (self.id, self.watts) = (id, watts) }
      convenience init(id: Int) { self.init(id: id, watts: Var(0)) }

      var varOptions: [VarOption] { [.counter(watts)] }
    }

    let lamp = Var<Lamp?>()
    let lamps = VarList<Lamp>()
    let shapes = VarList<Shape>()
    let circles = VarList<Circle>()
    let marks = VarList<Int?>()
    let limit = Var<Int?>(1)
    let count = Var(0)
    let sameCount = Var(0)

    var varOptions: [VarOption] {
      [
        .child(lamp) { Lamp(id: 0) }, .kinds(shapes, ["circle": Circle.self]), .counter(count),
        .counter(sameCount),
      ]
    }
  }

  private func desks() throws -> (Device<Desk>, Device<Desk>) {
    (try Device("ann", Desk()), try Device("bob", Desk(), time: 2000))
  }

  @Test func ofTwoChildrenWithDifferentIDsTheLaterWins() throws {
    let (ann, bob) = try desks()
    ann.model.lamp <- .init(id: 1)
    bob.model.lamp <- .init(id: 2)
    try exchange(ann, bob)
    #expect(ann.model.lamp.value?.id == 2 && bob.conflictTexts == ["lamp: overwritten edit by ann"])
    #expect(bob.replica.revive(bob.conflicts[0]) && bob.model.lamp.value?.id == 1)
    ann.model.lamp <- nil
    #expect(ann.model.lamp.value == nil && ann.conflicts.isEmpty)
    try exchange(ann, bob)
    #expect(ann.json == bob.json)
  }

  @Test func elementsGoBetweenChildrenAndListsOfOtherTypes() throws {
    let (ann, bob) = try desks()
    let (desk, circle) = (ann.model, Circle(id: 1))
    circle.radius <- 5
    desk.lamps.append(.init(id: 7))
    desk.shapes.append(circle)
    try exchange(ann, bob)
    let lamp = bob.model.lamps[0]
    withBatch {
      desk.lamp <- desk.lamps.remove(at: 0)
      desk.shapes.removeAll()
      desk.circles.append(circle)
    }
    circle.x <- 2
    try exchange(ann, bob)
    #expect(
      ann.json == bob.json && bob.model.lamp.value === lamp
        && bob.model.circles[0].radius.value == 5)
  }

  @Test func nilIsAValueLikeAnyOther() throws {
    let (ann, bob) = try desks()
    ann.model.limit <- nil
    bob.model.limit <- 2
    ann.model.marks <- [nil, 1]
    try exchange(ann, bob)
    #expect(
      bob.conflicts.map { $0.value(of: bob.model.limit) } == [.some(nil)]
        && bob.model.marks.value == [nil, 1])
    #expect(bob.replica.revive(bob.conflicts[0]) && bob.model.limit.value == nil)
  }

  @Test func boundAndSharedCountersGetEachEditOnce() throws {
    let devices = try ["ann", "bob"].map { name in
      let (desk, watts) = (Desk(), Var(0))
      desk.count.bind(to: desk.sameCount)
      desk.lamps <- [1, 2].map { .init(id: $0, watts: watts) }
      return try Device(name, desk)
    }
    for device in devices {
      device.model.count <- 3
      device.model.lamps[0].watts <- 20
    }
    try exchange(devices[0], devices[1])
    #expect(
      devices.map(\.model.sameCount.value) == [6, 6]
        && devices.map(\.model.lamps[1].watts.value) == [40, 40])
    #expect(devices[0].replica.version == devices[1].replica.version)
  }

  @Test func restoresAndPatchesAreLocalEdits() throws {
    let (ann, bob) = try pair()
    try ann.model.restore(#"{"archive":[{"id":1,"title":"one"}],"cards":[{"id":3},{"id":4}]}"#)
    try ann.model.patch(#"{"op":"add","path":"/name","value":"Trip"}"#)
    bob[1].due <- 7
    try sync(ann, bob)
    #expect(bob.outline == "3 4 | 1" && ann[1].due.value == 7 && bob.model.name.value == "Trip")
  }
}
