import TestSupport
import Testing

/// Random chains and diamonds of live lists, beside their plain twins (C3 to C5).
@Suite struct RandomLiveListTests {
  @Test func liveListsEqualTheirPlainTwins() {
    let count = randomProgramCount(or: 200)
    var changes = 0
    for seed in 0..<count { changes += LiveProgram(seed, size: 8).run(steps: 30) }
    #expect(changes > count * 10)
  }

  /// Long enough for the order's chunks to split and join.
  @Test func longLiveListsEqualTheirPlainTwins() {
    let count = max(2, randomProgramCount(or: 200) / 100)
    var changes = 0
    for seed in 0..<count { changes += LiveProgram(seed, size: 700).run(steps: 12) }
    #expect(changes > count)
  }
}

private final class LiveProgram {
  private struct Pair {
    let list: any ListSource<Card>
    let twin: () -> [Card]
    var follower: Follower<Card>?
  }

  private struct Grouped {
    let groups: LiveList<ListGroup<Int, Card>>
    let twin: () -> [Card]
    let keys: (Card) -> [Int]
    var followers: [Int: (group: ListGroup<Int, Card>, follower: Follower<Card>)] = [:]

    var plain: [(key: Int, elements: [Card])] {
      let cards = twin()
      return Set(cards.flatMap(keys)).sorted().map { key in
        (key, cards.filter { keys($0).contains(key) })
      }
    }
  }

  private let people = ["ann", "bob"].map(Person.init)
  private let cards = VarList<Card>()
  private let limit = Var(2)
  private let isDescending = Var(false)
  /// Some share an id, and any may be in the list twice.
  private let pool: [Card]
  private let seed: Int
  private let size: Int
  private var random: SeededRandom
  private var plain: [Card] = []
  private var pairs: [Pair] = []
  private var groupings: [Grouped] = []
  private var totals: [(total: Derived<Double>, twin: () -> [Card], heard: Recorder<Double>?)] = []
  private var batchDepth = 0
  private var answersLeft = 0
  private var changeCount = 0
  private var authors: Set<String> = []
  private var pings: (sent: [Int], heard: [Int]) = ([], [])

  init(_ seed: Int, size: Int) {
    (self.seed, self.size, random) = (seed, size, SeededRandom(seed: seed))
    pool = (0..<size + 4).map { Card($0 % size, rank: $0 % 5) }
  }

  /// Returns the number of changes heard.
  func run(steps: Int) -> Int {
    plain = Array(pool.prefix(size))
    cards <- plain
    pairs = [Pair(list: cards) { [unowned self] in plain }]
    for _ in 0..<2 + random.below(5) { pairs.append(makePair()) }
    for card in pool { card.parts <- (0..<random.below(3)).map { _ in pool[random.below(size)] } }
    for isObserved in [false, true] {
      let pair = pairs[random.below(pairs.count)]
      let total = pair.list.summed(Self.cost)
      totals.append((total, pair.twin, isObserved ? Recorder(total.new()) : nil))
    }
    toggleFollower(pairs.count - 1)
    people[0].observe(eachOf: cards, source: \.pings) { [unowned self] _, ping in
      pings.heard.append(ping)
    }
    if seed % 2 == 1 { answer(pairs[random.below(pairs.count)].list) }
    for _ in 0..<steps {
      (answersLeft, authors) = (random.below(3), [])
      let before = pairs.map { $0.follower.map { (follower: $0, count: $0.heard.count) } }
      step()
      check(since: before)
    }
    // The cards hold each other.
    for pair in pairs { pair.follower?.stopObserving() }
    people[1].stopObserving()
    for card in pool { card.parts <- [] }
    return changeCount
  }

  /// Sums of these are exact in any order.
  private static func cost(of card: Card) -> Double {
    card.isDone.value ? 1e9 : Double(card.rank.value) / 4
  }

  private func answer(_ list: some ListSource) {
    people[1].observe(list) { [unowned self] _ in
      guard answersLeft > 0 else { return }
      answersLeft -= 1
      step()
    }
  }

  private func makePair() -> Pair {
    let origin = pairs[random.below(2) == 0 ? pairs.count - 1 : random.below(pairs.count)]
    let (other, list, twin) = (pairs[random.below(pairs.count)], origin.list, origin.twin)
    let (limit, isDescending, pool) = (limit, isDescending, pool)
    switch random.below(size > 100 ? 12 : 14) {
    case 7:
      let count = random.below(size)
      return Pair(list: list.limited(to: count)) { Array(twin().prefix(count)) }
    case 8, 9:
      let keys = { (card: Card) in
        card.isDone.value ? [card.id % 3, card.rank.value, card.id % 3] : [card.rank.value]
      }
      let isByEach = random.below(2) == 0
      let groups = isByEach ? list.grouped(byEach: keys) : list.grouped(by: \.rank.value)
      let plain = Grouped(groups: groups, twin: twin, keys: isByEach ? keys : { [$0.rank.value] })
      if random.below(2) == 0 { groupings.append(plain) }
      return Pair(list: groups.flattened(\.elements)) { plain.plain.flatMap(\.elements) }
    case 10:
      let inner = { (card: Card) in card.isDone.value ? pool[card.rank.value].parts : card.parts }
      return Pair(list: list.flattened(inner)) { twin().flatMap { inner($0).value } }
    case 11:
      let test = { (card: Card) in card.rank.value != limit.value }
      return Pair(list: list.flattened { $0.parts.filtered(test) }) {
        twin().flatMap { $0.parts.value.filter(test) }
      }
    case 0:
      let test = { (card: Card) in !card.isDone.value && card.rank.value != limit.value }
      return Pair(list: list.filtered(test)) { twin().filter(test) }
    case 1:
      let test = { (card: Card) in card.id % 3 == 0 || card.id % 3 == 1 && card.isDone.value }
      return Pair(list: list.filtered(test)) { twin().filter(test) }
    case 2, 3:
      return Pair(list: list.sorted(on: \.rank.value)) {
        twin().sorted { $0.rank.value < $1.rank.value }
      }
    case 4:
      let order = { (a: Card, b: Card) in
        isDescending.value ? a.rank.value / 2 > b.rank.value / 2 : a.id % 4 < b.id % 4
      }
      return Pair(list: list.sorted(on: { $0 }, by: order)) { twin().sorted(by: order) }
    case 5:
      let stand = { (card: Card) in card.isDone.value ? pool[card.rank.value] : card }
      return Pair(list: list.mapped(stand)) { twin().map(stand) }
    case 6:
      return Pair(list: LiveList { list.value.reversed() + other.list.value.prefix(limit.value) }) {
        twin().reversed() + other.twin().prefix(limit.value)
      }
    default:
      return Pair(list: list.filtered { $0.rank.value < other.list.count }) {
        let count = other.twin().count
        return twin().filter { $0.rank.value < count }
      }
    }
  }

  private func step() {
    let (card, author) = (pool[random.below(pool.count)], people[random.below(4) / 3])
    let choice = random.below(23)
    if choice >= 9 { authors.insert(author.name) }
    switch choice {
    case 0..<4:
      guard batchDepth < 2 else { return }
      withBatch {
        batchDepth += 1
        for _ in 0..<random.below(7) { step() }
        batchDepth -= 1
      }
    case 4: toggleFollower(random.below(pairs.count))
    case 5, 6: read(pairs[random.below(pairs.count)])
    case 7, 8:
      let ping = random.below(1_000_000)
      if plain.contains(where: { $0 === card }) { pings.sent.append(ping) }
      card.pings.send(ping)
    case 9, 10, 11: card.rank.set(random.below(5), as: author)
    case 12: card.isDone.set(!card.isDone.value, as: author)
    case 13: limit.set(random.below(5), as: author)
    case 14: isDescending.set(!isDescending.value, as: author)
    case 15: pool[card.rank.value].parts.append(card, as: author)
    case 16, 17:
      guard !card.parts.isEmpty else { return }
      let part = card.parts.remove(at: random.below(card.parts.count), as: author)
      if choice == 17 { pool[part.id / 2].parts.insert(part, at: 0, as: author) }
    default:
      let operation = ListOperation(
        for: plain, using: &random, make: { pool[$0 % pool.count] }, number: \.id, largestRun: size)
      operation.apply(to: &plain)
      operation.apply(to: cards, as: author)
    }
  }

  private func toggleFollower(_ index: Int) {
    guard pairs[index].follower.take() == nil else { return }
    pairs[index].follower = Follower(pairs[index].list, seed: seed, areEqual: ===)
  }

  private func read(_ pair: Pair) {
    let twin = pair.twin()
    let byOffset = (0..<pair.list.count).map { pair.list[$0] }
    expect(byOffset.elementsEqual(twin, by: ===), "\(byOffset) to be \(twin)")
    expect(pair.list.value.elementsEqual(twin, by: ===), "\(pair.list.value) to be \(twin)")
  }

  private func check(since before: [(follower: Follower<Card>, count: Int)?]) {
    expect(pings.sent.sorted() == pings.heard.sorted(), "the same pings: \(pings)")
    for index in groupings.indices where random.below(2) == 0 { check(&groupings[index]) }
    for (total, twin, heard) in totals where heard != nil || random.below(4) == 0 {
      let plain = twin().map(Self.cost).reduce(0, +)
      expect(heard?.latest ?? plain == plain && total.value == plain, "the sum \(plain)")
    }
    for (pair, before) in zip(pairs, before) {
      if let follower = pair.follower {
        expect(follower.matches(pair.twin()), "the copy \(follower.copy) to be \(pair.twin())")
      }
      guard let live = pair.list as? LiveList<Card> else { continue }
      if let broken = live.checkInvariants() { expect(false, "no fault, but \(broken)") }
      guard let (follower, count) = before else { continue }
      let names = follower.heard[count...].map(\.author)
      changeCount += names.count
      expect(Set(names).isSubset(of: authors.union(["-"])), "one of \(authors), not \(names)")
      if authors.count == 1 { expect(!names.contains("-"), "\(authors) to be credited") }
    }
  }

  private func check(_ grouping: inout Grouped) {
    let plain = grouping.plain
    // These come first, so that no read can make up for a missing message.
    for (key, known) in grouping.followers {
      let copy = known.follower.copy
      expect(known.follower.matches(known.group.elements.value), "\(copy) to be group \(key)")
      if copy.isEmpty { grouping.followers[key] = nil }
    }
    expect(grouping.groups.value.map(\.key) == plain.map(\.key), "the keys of \(plain)")
    for (group, (key, elements)) in zip(grouping.groups.value, plain) {
      expect(group.elements.value.elementsEqual(elements, by: ===), "\(elements) in group \(key)")
      expect(group.elements.checkInvariants() == nil, "a sound group")
      let known =
        grouping.followers[key] ?? (group, Follower(group.elements, seed: seed, areEqual: ===))
      expect(known.group === group, "group \(key) to stay one object")
      grouping.followers[key] = known
    }
  }

  private func expect(_ holds: Bool, _ wish: @autoclosure () -> String) {
    if !holds { Issue.record("Seed \(seed): expected \(wish().prefix(600))") }
  }
}
