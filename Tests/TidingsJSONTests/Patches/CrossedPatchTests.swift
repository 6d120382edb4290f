import SampleModel
import TestSupport
import Testing

/// J7.
@Suite struct CrossedPatchTests {
  /// Swaps the patches of two equal models. Returns nil if one is refused, and else whether they end equal.
  private func cross<Model: VarContainer>(_ one: Model, _ other: Model, edit: (Model) -> Void)
    throws -> Bool?
  {
    try other.restore(one.json)
    let (there, back) = (try one.patches { edit(one) }, try other.patches { edit(other) })
    guard (try? (other.apply(there), one.apply(back))) != nil else { return nil }
    return try one.json == other.json
  }

  @Test func crossedEditsOfABoardEndEqualOrAreRefused() throws {
    var outcomes: Set<Bool?> = []
    for seed in 0..<randomProgramCount(or: 8) {
      let (one, other) = (
        RandomEditor(of: Board(), seed: seed),
        RandomEditor(of: Board(), seed: seed + 1_000_000, firstID: 1000)
      )
      for _ in 0..<15 {
        for _ in 0..<2 { one.act() }
        let outcome = try cross(one.board, other.board) { ($0 === one.board ? one : other).act() }
        try #require(outcome != false, "seed \(seed)")
        outcomes.insert(outcome)
      }
    }
    #expect(outcomes == [nil, true])
  }

  /// Only edits that keep the length get past its test, so these are the hard ones.
  @Test(arguments: [(6, 2), (50, 1), (50, 3), (90, 1000)])
  func crossedEditsThatKeepAListsLengthEndEqualOrAreRefused(length: Int, variety: Int) throws {
    var random = SeededRandom(seed: length + variety)
    func disturb<Element>(_ list: VarList<Element>, with new: Element) {
      let (from, to) = (random.below(list.count), random.below(list.count))
      switch random.below(3) {
      case 0: list.move(from: from, to: to)
      case 1: list[from] = new
      default:
        list.remove(at: from)
        list.insert(new, at: to)
      }
    }
    for round in 0..<randomProgramCount(or: 30) {
      let values = Holder(VarList((0..<length).map { _ in random.below(variety) }))
      try #require(
        cross(values, Holder(VarList())) { disturb($0.content, with: random.below(variety + 2)) }
          != false, "\(round)")
      let shapes = Holder(VarList((0..<min(length, 7)).map(Shape.init)))
      try #require(
        cross(shapes, Holder(VarList())) {
          disturb($0.content, with: Shape(id: 10 + random.below(2)))
        } != false, "\(round)")
    }
  }

  @Test func editsOfDifferentThingsBothApply() throws {
    let board = Board(Card(1, "a"), Card(2, "b"))
    let outcome = try cross(board, Board()) { side in
      side.cards[side === board ? 0 : 1].title <- "new"
      side.look.scores.value[side === board ? "x" : "y"] = 1
    }
    #expect(outcome == true && board.look.scores.value.count == 2)
  }

  @Test func nothingGoesThatTheSenderHadNotSeen() throws {
    let cases: [(unseen: (Board) -> Void, sent: (Board) -> Void)] = [
      ({ $0.cards[0].tags.append("x") }, { $0.cards.remove(at: 0) }),
      ({ $0.cards[0].due <- 1 }, { $0.cards.remove(at: 0) }),
      ({ $0.cards[0].due <- 1 }, { $0.cards[0].due <- 2 }),
      ({ $0.cards[0].title <- "x" }, { $0.cards[0] = Card(1, "other") }),
      ({ $0.cards[0].reminder.value?.hour.set(1) }, { $0.cards[0].reminder <- nil }),
      ({ $0.look.scores <- ["x": 1] }, { $0.look.scores <- ["x": 2] }),
      (
        { $0.name <- "x" },
        { board in _ = diagnostics { for zoom in [Double.nan, 2] { board.look.zoom <- zoom } } }
      ),
    ]
    for (unseen, sent) in cases {
      let (sender, receiver) = (Board(Card(1, "a")), Board())
      sender.cards[0].reminder <- Reminder()
      try receiver.restore(sender.json)
      unseen(receiver)
      let (before, patches) = (try receiver.json, try sender.patches { sent(sender) })
      #expect(throws: VarContainerError.self) { try receiver.apply(patches) }
      #expect(try receiver.json == before)
    }
  }
}
