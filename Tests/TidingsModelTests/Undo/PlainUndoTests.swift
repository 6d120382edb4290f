import TestSupport
import Testing
import TidingsModel

/// The rules of undo, kept in the plainest way: every step has a copy of the world from before it.
private struct PlainWorld {
  /// A list is known by the id of its card, or by one of these.
  static let roots = [-1, -2]

  struct Edit: Equatable { let number: Int, author: Int }
  enum Thing: Hashable {
    case title(Int)
    case place(Int)
  }

  struct State {
    var lists: [Int: [Int]] = [-1: [1, 2]]
    var titles: [Int: String] = [:]
    /// The edits of each thing that have not been undone.
    var edits: [Thing: [Edit]] = [:]
    /// Who put each card in its list, and when.
    var arrivals: [Int: Edit] = [:]

    func list(of card: Int) -> Int? { lists.first { $0.value.contains(card) }?.key }
    func ancestry(of card: Int) -> [Int] { [card] + (list(of: card).map(ancestry) ?? []) }
    func isInModel(_ card: Int) -> Bool { ancestry(of: card).last! < 0 }
    var cards: [Int] { lists.values.joined().filter(isInModel).sorted() }

    mutating func put(_ card: Int, in list: Int?, at offset: ([Int]) -> Int) {
      if let old = self.list(of: card) { lists[old]!.removeAll { $0 == card } }
      guard let list else { return }
      let index = offset(lists[list] ?? [])
      lists[list, default: []].insert(card, at: index)
    }
  }

  struct Step { let things: [Thing], before: State, after: State, time: Int }

  var state = State()
  var undos: [[Step]] = [[], [], []]
  var redos: [[Step]] = [[], [], []]
  private var editCount = 0

  mutating func edit(_ things: [Thing], by author: Int, _ change: (inout State) -> Void) {
    let before = state
    change(&state)
    editCount += 1
    for thing in things {
      state.edits[thing, default: []].append(Edit(number: editCount, author: author))
    }
    for case .place(let card) in things where before.list(of: card) != state.list(of: card) {
      state.arrivals[card] = Edit(number: editCount, author: author)
    }
    undos[author].append(Step(things: things, before: before, after: state, time: editCount))
    redos[author] = []
  }

  /// Returns whether anything was skipped.
  mutating func reverse(by author: Int, isRedo: Bool) -> Bool {
    guard let step = isRedo ? redos[author].popLast() : undos[author].popLast() else {
      return false
    }
    let before = state
    let done = step.things.filter { reverse($0, of: step, by: author, from: before) }
    for thing in done { state.edits[thing] = step.before.edits[thing] }
    for case .place(let card) in done { state.arrivals[card] = step.before.arrivals[card] }
    let made =
      done.isEmpty ? [] : [Step(things: done, before: before, after: state, time: editCount)]
    if isRedo { undos[author] += made } else { redos[author] += made }
    return done.count < step.things.count
  }

  private mutating func reverse(_ thing: Thing, of step: Step, by author: Int, from start: State)
    -> Bool
  {
    let (then, now) = (step.after.edits[thing] ?? [], state.edits[thing] ?? [])
    let common = zip(then, now).prefix { $0 == $1 }.count
    let isUndisturbed = (then[common...] + now[common...]).allSatisfy { $0.author == author }
    switch thing {
    case .title(let card):
      guard isUndisturbed || state.titles[card] == step.after.titles[card],
        start.isInModel(card) || state.isInModel(card)
      else { return false }
      state.titles[card] = step.before.titles[card]
    case .place(let card):
      let (source, target) = (state.list(of: card), step.before.list(of: card))
      let holdsAnothers = state.arrivals.contains { inner, arrival in
        arrival.author != author && arrival.number > step.time
          && state.ancestry(of: inner).dropFirst().contains(card)
      }
      guard isUndisturbed, source == step.after.list(of: card), target != nil || !holdsAnothers,
        [source, target].allSatisfy({ $0.map(state.isInModel) ?? true }),
        target.map({ state.ancestry(of: $0).contains(card) }) != true
      else { return false }
      let predecessors = target.map { step.before.lists[$0]!.prefix { $0 != card } } ?? []
      state.put(card, in: target) { list in
        predecessors.reversed().lazy.compactMap(list.firstIndex).first.map { $0 + 1 } ?? 0
      }
    }
    return true
  }
}

@Suite struct PlainUndoTests {
  @Test func threeAuthorsGetWhatThePlainRulesGive() throws {
    var skips = 0
    for seed in 0..<randomProgramCount(or: 25) {
      let (board, authors) = (Board(), [Person(), Person(), Person()])
      let history = try UndoHistory(board)
      var cards = [1: board.cards[0], 2: board.cards[1]]
      var (world, random) = (PlainWorld(), SeededRandom(seed: seed))
      func list(_ id: Int) -> VarList<Card> {
        cards[id]?.subtasks ?? (id == -1 ? board.cards : board.archive)
      }

      func edit(by author: Int, number: Int) {
        let present = world.state.cards
        let card = random.below(4) == 0 ? nil : present.randomElement(using: &random)
        let id = card ?? cards.count + 1
        cards[id] = cards[id] ?? Card(id: id)
        let source = world.state.list(of: id)
        var target = (random.below(3) == 0 ? present : PlainWorld.roots).randomElement(
          using: &random)
        if card != nil && random.below(5) == 0 { target = nil }
        let others = target.map { list($0).value.filter { $0.id != id } } ?? []
        let offset = random.below(others.count + 1)
        let moves =
          (card == nil || random.below(3) > 0) && (source != nil || target != nil)
          && target.map { world.state.ancestry(of: $0).contains(id) } != true
          && !(source == target && list(source!)[offset].id == id)
        let renames = card != nil && (!moves || random.below(3) == 0)
        let things = (moves ? [PlainWorld.Thing.place(id)] : []) + (renames ? [.title(id)] : [])
        guard !things.isEmpty else { return }
        world.edit(things, by: author) { state in
          if renames { state.titles[id] = "\(number)" }
          if moves { state.put(id, in: target) { _ in offset } }
        }
        withBatch(as: authors[author]) {
          if renames { cards[id]!.title <- "\(number)" }
          if moves, let source { list(source).removeAll { $0.id == id } }
          if moves, let target { list(target).insert(cards[id]!, at: offset) }
        }
      }

      for number in 0..<120 {
        let (author, kind) = (random.below(3), random.below(10))
        if kind < 5 {
          edit(by: author, number: number)
        } else {
          let result =
            kind < 8 ? history.undo(by: authors[author]) : history.redo(by: authors[author])
          let isSkipped = world.reverse(by: author, isRedo: kind >= 8)
          try #require(result.skipped.isEmpty != isSkipped, "seed \(seed), step \(number)")
          skips += isSkipped ? 1 : 0
        }
        let ids = PlainWorld.roots + cards.keys
        try #require(
          ids.allSatisfy { id in
            list(id).value.map(\.id) == world.state.lists[id] ?? []
              && cards[id]?.title.value ?? "" == world.state.titles[id] ?? ""
          }, "seed \(seed), step \(number)")
        try #require(authors.map { history.canUndo(by: $0) } == world.undos.map { !$0.isEmpty })
        try #require(authors.map { history.canRedo(by: $0) } == world.redos.map { !$0.isEmpty })
      }
    }
    #expect(skips > 0)
  }
}
