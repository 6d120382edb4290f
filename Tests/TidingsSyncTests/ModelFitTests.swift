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

  @Test func restoresAndPatchesAreLocalEdits() throws {
    let (ann, bob) = try pair()
    try ann.model.restore(#"{"archive":[{"id":1,"title":"one"}],"cards":[{"id":3},{"id":4}]}"#)
    try ann.model.patch(#"{"op":"add","path":"/name","value":"Trip"}"#)
    bob[1].due <- 7
    try sync(ann, bob)
    #expect(bob.outline == "3 4 | 1" && ann[1].due.value == 7 && bob.model.name.value == "Trip")
  }
}
