import TestSupport
import Testing

/// Random edits of a `VarList`, beside a plain array (C1, C2).
@Suite struct RandomListTests {
  static let count = randomProgramCount(or: 60)

  @Test func numbersWithDuplicates() { run(make: { $0 % 4 }, number: { $0 }) }

  @Test func valuesWithIDs() {
    run(make: { Item(id: $0 % 7, text: $0 % 2 == 0 ? "a" : "b") }, number: \.id)
  }

  @Test func valuesWithNoIdentity() { run(make: { Point(x: $0 % 3) }, number: \.x) }

  private func run<Element: Equatable>(
    make: @escaping (Int) -> Element, number: @escaping (Element) -> Int
  ) {
    var changes = 0
    for seed in 0..<Self.count { changes += ListProgram(seed, make: make, number: number).run() }
    #expect(changes > Self.count * 10)
  }

  @Test func assignmentHasTheFewestMoves() throws {
    for seed in 0..<Self.count * 4 {
      var random = SeededRandom(seed: seed)
      let range = 1 + random.below(20)
      let (old, new) = (
        (0..<random.below(16)).map { _ in random.below(range) },
        (0..<random.below(16)).map { _ in random.below(range) }
      )
      // Duplicates pair up in order, and all pairs move but the longest run that is in order.
      var free: [Int?] = old
      let origins = new.compactMap { value in
        free.firstIndex(of: value).map { index in
          free[index] = nil
          return index
        }
      }
      var lengths: [Int] = []
      for origin in origins {
        lengths.append(1 + (zip(origins, lengths).filter { $0.0 < origin }.map(\.1).max() ?? 0))
      }
      let list = VarList(old)
      let changes = Recorder(list)
      list <- new
      try #require(changes.messages.count == (old == new ? 0 : 1), "Seed \(seed)")
      guard let change = changes.latest else { continue }
      try #require(change.moves.count == origins.count - (lengths.max() ?? 0), "Seed \(seed)")
      try #require(change.removals.map(\.offset) == free.indices.filter { free[$0] != nil })
    }
  }
}

/// Edits by three authors, in and out of batches, with observers that begin at any time. In every
/// other program, handlers edit the list too.
private final class ListProgram<Element: Equatable> {
  private let people = ["ann", "bob", "cy"].map(Person.init)
  private let list = VarList<Element>()
  private let seed: Int
  private let make: (Int) -> Element
  private let number: (Element) -> Int
  private var random: SeededRandom
  private var plain: [Element] = []
  /// The changes that should be sent, before those that change nothing are left out.
  private var expected: [(author: String, old: [Element], new: [Element])] = []
  private var mayMerge = false
  private var batchDepth = 0
  private var followers: [(follower: Follower<Element>, firstChange: Int)] = []
  private var answersLeft = 0
  private var changeCount = 0

  init(_ seed: Int, make: @escaping (Int) -> Element, number: @escaping (Element) -> Int) {
    (self.seed, self.make, self.number, random) = (seed, make, number, SeededRandom(seed: seed))
  }

  /// Returns the number of changes heard.
  func run() -> Int {
    if seed % 2 == 1 {
      people[0].observe(list) { [unowned self] _ in
        guard answersLeft > 0 else { return }
        answersLeft -= 1
        mayMerge = false
        step()
      }
    }
    for _ in 0..<25 {
      answersLeft = random.below(3)
      step()
      for (follower, first) in followers {
        let wanted = expected[first...].filter { $0.old != $0.new }
        let agrees = follower.heard.elementsEqual(wanted) { $0 == ($1.author, $1.new) }
        if !agrees { Issue.record("Seed \(seed): heard \(follower.heard), wanted \(wanted)") }
      }
    }
    return followers.reduce(changeCount) { $0 + $1.follower.heard.count }
  }

  private func step() {
    switch random.below(10) {
    case 0, 1, 2:
      guard batchDepth < 2 else { return }
      withBatch {
        batchDepth += 1
        for _ in 0..<random.below(7) { step() }
        batchDepth -= 1
        if batchDepth == 0 { mayMerge = false }
      }
    case 3 where followers.count < 3:
      mayMerge = false
      let first = expected.count
      followers.append((Follower(list, seed: seed, areEqual: ==), first))
    case 4 where !followers.isEmpty && random.below(3) == 0:
      changeCount += followers.removeFirst().follower.heard.count
    default:
      edit(as: people[max(0, random.below(8) - 5)])
    }
    if list.value != plain { Issue.record("Seed \(seed): \(list.value) is not \(plain)") }
  }

  private func edit(as author: Person) {
    let operation = ListOperation(
      for: plain, using: &random, make: make, number: number, largestRun: seed % 3 == 0 ? 12 : 3)
    let old = plain
    operation.apply(to: &plain)
    if plain != old {
      if mayMerge && expected.last?.author == author.name {
        expected[expected.count - 1].new = plain
      } else {
        expected.append((author.name, old, plain))
      }
      mayMerge = batchDepth > 0
    }
    operation.apply(to: list, as: author)
  }
}
