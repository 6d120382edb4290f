import TestSupport
import Testing

/// When live lists work, what they send, and what they keep (C3, C4).
@Suite struct LiveListTests {
  let ann = Person("ann")
  let bob = Person("bob")
  let cards = VarList((0..<4).map { Card($0, rank: $0 * 10) })

  @Test func newKeyIsOneMoveByItsAuthor() {
    let changes = Recorder(cards.filtered { !$0.isDone.value }.sorted(on: \.rank.value))
    cards[0].rank.set(15, as: ann)
    cards[0].rank.set(16, as: ann)
    cards[3].rank.set(10, as: bob)
    cards.move(from: 3, to: 0, as: ann)
    cards[3].isDone.set(true, as: bob)
    #expect(changes.summaries() == ["0>1:c0", "3>1:c3", "1>0:c3", "-3:c2"])
    #expect(changes.names == ["ann", "bob", "ann", "bob"])
  }

  @Test func editsOfSeveralAuthorsAreOneChangeByTheList() {
    let open = cards.filtered { !$0.isDone.value }
    let (changes, late) = (Recorder(open), Card(9))
    withBatch {
      cards[0].isDone.set(true, as: ann)
      #expect(open.count == 3)
      cards.remove(at: 1, as: bob)
    }
    late.isDone <- true
    withBatch {
      cards.append(late, as: ann)
      late.isDone.set(false, as: bob)
    }
    #expect(changes.summaries() == ["-0:c0 -1:c1", "+2:c9"])
    #expect(changes.authors.allSatisfy { $0 === open })
  }

  @Test func closureRunsOnlyForTheElementThatChanged() {
    let cards = VarList((0..<600).map { Card($0, rank: $0) })
    var runs: [String] = []
    func noting<Value>(_ stage: String, _ read: @escaping (Card) -> Value) -> (Card) -> Value {
      { card in
        runs.append("\(stage)\(card.id)")
        return read(card)
      }
    }
    let live = cards.filtered(noting("f") { !$0.isDone.value }).sorted(
      on: noting("s", \.rank.value)
    )
    .mapped(noting("m", \.id))
    #expect(runs.isEmpty)
    let changes = Recorder(live)
    runs = []
    cards[300].rank <- -1
    cards[7].isDone <- true
    cards[7].rank <- 1
    cards.value.reverse()
    cards.insert(Card(600), at: 5)
    cards[0] = Card(599)
    withBatch {
      cards[1].isDone <- true
      cards.remove(at: 1)
    }
    #expect(runs == ["s300", "f7", "f600", "s600", "m600", "f599", "s599", "m599"])
    #expect(changes.messages.count == 5 && live.checkInvariants() == nil)
  }

  @Test func readerOfAnUnchangedListDoesNotRun() {
    let sorted = cards.sorted(on: \.rank.value)
    var runs = 0
    let firsts = Recorder(Derived { (runs += 1, sorted[0].id).1 }.new())
    cards[0].rank <- 5
    cards[0].rank <- 50
    #expect(runs == 2 && firsts.messages == [1])
  }

  @Test(arguments: [false, true])
  func mappedObjectLivesAsLongAsItsElementStays(isObserved: Bool) {
    let items = VarList((0..<3).map { Item(id: $0, text: "a text too long to be stored inline") })
    let rows = items.mapped { _ in Canary() }
    if isObserved { ann.observe(rows) { _ in } }
    let before = rows.value
    items.value.reverse()
    items <- items.value.map { Item(id: $0.id, text: String(Array($0.text))) }
    withBatch { items.append(items.remove(at: 0)) }
    items.insert(Item(id: 5), at: 0)
    #expect(rows.value.dropFirst().elementsEqual([before[1], before[0], before[2]], by: ===))
    items[1].isFlagged = true
    #expect(rows[1] !== before[1])
  }

  @Test func mappedResultIsAnUpdateIfItKeepsItsIdentity() {
    let items = Recorder(cards.mapped { Item(id: $0.id, text: $0.title.value) })
    let points = Recorder(cards.mapped { Point(x: $0.title.value.count) })
    let titles = Recorder(cards.mapped(\.title.value))
    cards[1].title <- "a"
    cards[1].title <- "b"
    #expect(items.summaries() == ["~1:1>1a", "~1:1a>1b"] && points.summaries() == ["~1:p0>p1"])
    #expect(titles.summaries() == ["-1: +1:a", "-1:a +1:b"])
  }

  @Test func equalReplacementIsFollowedAndNotSent() {
    let twins = VarList([Twin(1, "a")])
    let same = twins.filtered { _ in true }
    let (changes, names) = (Recorder(same), Recorder(same.mapped(\.name.value)))
    twins <- [Twin(1, "b")]
    twins[0].name <- "c"
    #expect(changes.messages.isEmpty && same[0] === twins[0])
    #expect(names.summaries() == ["-0:a +0:b", "-0:b +0:c"])
  }

  @Test func closureFormSendsTheDifference() {
    let archive = Var([1, 2, 3])
    let changes = Recorder(LiveList { archive.value.reversed() })
    archive.set([2, 3, 1, 4], as: ann)
    #expect(changes.summaries() == ["+0:4 2>1:1"] && changes.names == ["ann"])
  }

  @Test func inconsistentOrderLosesNothing() {
    var random = SeededRandom(seed: 1)
    let keys = VarList(
      (0..<200).map { (n: Int) in Var<Double>(n % 3 == 0 ? .nan : Double(n % 17)) })
    let lists = [
      keys.sorted(on: \.value), keys.sorted(on: \.value) { _, _ in random.below(2) == 0 },
    ]
    let followers = lists.map { Follower($0, seed: 1, areEqual: ===) }
    for step in 0..<60 {
      withBatch {
        for _ in 0..<step % 12 { keys[random.below(keys.count)] <- [.nan, 1, 9][random.below(3)] }
        keys.remove(at: random.below(keys.count))
      }
    }
    let wanted = Set(keys.value.map(ObjectIdentifier.init))
    for (list, follower) in zip(lists, followers) {
      #expect(list.count == 140 && Set(list.value.map(ObjectIdentifier.init)) == wanted)
      #expect(follower.matches(list.value) && list.checkInvariants() == nil)
    }
  }

  @Test func listThatNobodyReadsDoesNoWorkAndKeepsNothing() {
    var (runs, deaths) = (0, 0)
    let list = VarList([Canary()])
    let live = list.filtered { _ in (runs += 1, true).1 }.mapped { [$0] }
    ann.observe(live) { _ in }.cancel()
    for _ in 0..<100 {
      list.append(Canary { deaths += 1 })
      list.remove(at: 1)
    }
    #expect(runs == 1 && deaths == 100 && live.count == 1 && runs == 1)
  }

  @Test func removedElementsAndTheirResultsAreFreed() {
    var deaths = 0
    let live = cards.filtered { !$0.isDone.value }.sorted(on: { $0 }) {
      $0.rank.value < $1.rank.value
    }
    .mapped { card in Canary { deaths += card.id } }
    ann.observe(live) { _ in }
    weak let second = cards[2]
    #expect(live.value.count == 4)
    cards[1].isDone <- true
    cards.remove(at: 2)
    #expect(deaths == 3 && second == nil)
  }

  @Test func liveListHoldsItsOriginAndNotTheReverse() {
    var origin: VarList<Card>? = VarList([Card(1)])
    var live = origin?.sorted(on: \.rank.value)
    weak let (weakOrigin, weakLive, card) = (origin, live, origin?[0])
    ann.observe(live!) { _ in }
    origin = nil
    #expect(weakOrigin != nil && live?.count == 1)
    live = nil
    #expect(weakOrigin == nil && weakLive == nil && card == nil)
  }

  @Test func closureThatEditsTheOriginStillGivesThePlainTwin() {
    let numbers = VarList([3, 1])
    let other = numbers.mapped { $0 }
    let live = numbers.sorted { number in
      if number == 5 && withoutTracking({ numbers.count }) == 3 {
        numbers <- [7, 5, 1, 3]
        _ = withoutTracking { other.count }
      }
      return number % 2
    }
    let follower = Follower(live, seed: 0, areEqual: ==)
    numbers.append(5)
    #expect(follower.copy == [7, 5, 1, 3] && live.checkInvariants() == nil)
  }

  @Test func listThatReadsItselfIsReported() {
    var live: LiveList<Card>?
    live = cards.filtered { $0.id < 2 || live!.count < 0 }
    #expect(diagnostics { _ = live?.count } == [.cycle, .cycle] && live?.count == 2)
    live = nil
  }

  @Test func onlyTheClosureFormMustReadAVar() {
    #expect(diagnostics { _ = cards.filtered { $0.id > 0 }.value }.isEmpty)
    #expect(diagnostics { _ = LiveList { [1] }.value } == inDebugBuilds(.untrackedRead))
  }

  @Test func listOfTheUsersOwnTypeWorksAsAnOrigin() {
    final class Shelf: ListSource {
      let cards = VarList<Card>()
      var messenger: Messenger<ListChange<Card>> { cards }
      var value: [Card] { cards.value }
    }
    let shelf = Shelf()
    let ids = Recorder(shelf.mapped(\.id))
    var pings: [Int] = []
    ann.observe(eachOf: shelf, source: \.pings) { pings.append($1) }
    shelf.cards.append(Card(4))
    shelf[0].pings.send(7)
    #expect(ids.summaries() == ["+0:4"] && pings == [7] && shelf.count == 1)
  }

  @Test func longChainChangesAndDiesOnASmallStack() async {
    let last = await onThread(stackSize: 512 << 10) {
      let numbers = VarList([1])
      var live = numbers.mapped { $0 }
      for _ in 0..<3000 {
        live = live.mapped { $0 + 1 }
        _ = live.count
      }
      numbers[0] = 5
      return live.value
    }
    #expect(last == [3005])
  }
}
