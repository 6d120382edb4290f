import TestSupport
import Testing

/// Groups, flattened and limited lists, and sums (C3, C4, C6).
@Suite struct ListViewTests {
  let ann = Person("ann")
  let bob = Person("bob")
  let cards = VarList((0..<5).map { Card($0, rank: $0 % 2) })

  @Test func elementThatChangesItsKeyGoesFromOneGroupToAnother() {
    let groups = cards.grouped(by: \.rank.value)
    let (outer, even, odd) = (
      Recorder(groups.mapped(\.key)), Recorder(groups[0].elements), Recorder(groups[1].elements)
    )
    let (first, second) = (groups[0], groups[1])
    cards[2].rank.set(1, as: ann)
    withBatch(as: bob) { for offset in 1...3 { cards[offset].rank <- -1 } }
    cards[4].rank.set(1, as: ann)
    #expect(even.summaries() == ["-1:c2", "-1:c4"] && even.names == ["ann", "ann"])
    #expect(odd.summaries() == ["+1:c2", "-0:c1 -1:c2 -2:c3"] && odd.names == ["ann", "bob"])
    #expect(outer.summaries() == ["-1:1 +0:-1", "+2:1"] && outer.names == ["bob", "ann"])
    #expect(groups[1] === first && groups[2] !== second && second.elements.isEmpty)
  }

  @Test func groupIsUpToDateInTheMiddleOfABatch() {
    let odd = cards.grouped(by: \.rank.value)[1].elements
    let count = Derived { odd.count }
    let heard = Recorder(count.new())
    withBatch {
      cards[0].rank <- 1
      #expect(count.value == 3)
      cards[2].rank <- 1
    }
    #expect(heard.messages == [4])
  }

  @Test func groupsTakeAnyOrderAndKeysThatHaveNone() {
    let isDoneFirst = Var(false)
    cards[3].isDone <- true
    let groups = cards.grouped(by: \.isDone.value) { $0 != $1 && $0 == isDoneFirst.value }
    #expect(groups.value.map(\.key) == [false, true])
    isDoneFirst <- true
    #expect(groups.value.map(\.elements.count) == [1, 4])
  }

  @Test func elementIsOnceInTheGroupOfEachKey() {
    let words = VarList(["moon", "", "no"])
    let index = words.grouped(byEach: { $0 })
    #expect(index.value.map { "\($0.key)\($0.elements.value.count)" } == ["m1", "n2", "o2"])
  }

  @Test func keyThatIsNotANumberLosesNothingAndLeavesNothing() {
    let numbers = VarList([Var(Double.nan), Var(1.0), Var(.nan)])
    let groups = numbers.grouped(by: \.value)
    weak let gone = groups.value.first { $0.key.isNaN }
    #expect(groups.count == 3)
    for number in numbers.value { number <- 1 }
    #expect(groups.value.map(\.elements.count) == [3] && gone == nil)
  }

  @Test func groupThatOutlivesTheOthersKeepsNothingOfThem() {
    var (deaths, list) = (0, VarList<Canary>?(VarList([Canary(), Canary()])))
    weak let weakList = list
    var kept: LiveList<Canary>?
    do {
      let groups = list!.grouped(by: { [first = list![0]] in $0 === first ? 0 : 1 })
      ann.observe(groups[1].elements) { _ in }
      kept = groups[0].elements
    }
    for _ in 0..<10 {
      list?.append(Canary { deaths += 1 })
      _ = kept?.count
      list?.remove(at: 2)
    }
    #expect(kept?.count == 1 && deaths == 10)
    (list, kept) = (nil, nil)
    #expect(weakList == nil)
  }

  @Test func elementThatChangesInnerListsHasMovedAndKeepsWhatWasMapped() {
    let parts = [Card(10), Card(11), Card(12)]
    cards[0].parts <- [parts[0], parts[1]]
    cards[3].parts <- [parts[2]]
    let all = cards.flattened(\.parts)
    let (changes, objects) = (Recorder(all), all.mapped { _ in Canary() })
    let before = objects.value
    withBatch(as: ann) { cards[4].parts.append(cards[0].parts.remove(at: 0)) }
    withBatch(as: ann) { cards[1].parts.append(cards[0].parts.remove(at: 0)) }
    cards.move(from: 4, to: 0, as: bob)
    #expect(objects.value.map(ObjectIdentifier.init) == before.map(ObjectIdentifier.init))
    cards.remove(at: 4, as: ann).parts.append(Card(13))
    #expect(changes.summaries() == ["0>2:c10", "2>0:c10", "-2:c12"])
    #expect(changes.names == ["ann", "bob", "ann"])
  }

  @Test func limitSendsOnlyWhatCrossesItOrIsInside() {
    let changes = Recorder(cards.limited(to: 2))
    cards.append(Card(5), as: bob)
    cards.move(from: 4, to: 2, as: bob)
    cards.insert(Card(6), at: 0, as: ann)
    cards.remove(atOffsets: [0, 1], as: ann)
    #expect(changes.summaries() == ["-1:c1 +0:c6", "-0:c6 -1:c0 +0:c1 +1:c4"])
    #expect(changes.names == ["ann", "ann"] && cards.limited(to: 0).isEmpty)
    #expect(cards.limited(to: .max).count == 5)
  }

  @Test func closuresRunOnlyForTheElementThatChanged() {
    let cards = VarList((0..<5000).map { Card($0, rank: $0 % 7) })
    var runs: [String] = []
    let groups = cards.grouped(by: { (runs.append("g\($0.id)"), $0.rank.value).1 })
    let all = groups.flattened { (runs.append("f\($0.key)"), $0.elements).1 }
    let total = all.limited(to: 4000).summed { (runs.append("s\($0.id)"), $0.id).1 }
    let heard = Recorder(total)
    runs = []
    cards[4997].rank <- 0
    cards[14].rank <- 9
    #expect(runs.count == 5 && Set(runs).isSuperset(of: ["g4997", "s4997", "g14", "f9"]))
    let plain = cards.value.sorted { $0.rank.value < $1.rank.value }.prefix(4000)
    #expect(heard.messages.count == 2 && total.value == plain.map(\.id).reduce(0, +))
  }

  @Test(arguments: [10, 3000])
  func sumKeepsNoTraceOfWhatHasGone(count: Int) {
    let amounts = VarList((0..<count).map { Var(Double($0) / 10) })
    let total = amounts.summed(\.value)
    let (first, plain) = (total.value, amounts.value.map(\.value).reduce(0, +))
    #expect(count > 1000 ? abs(first - plain) < plain * 1e-13 : first == plain)
    for odd in [1e300, .nan, .infinity] {
      amounts[3] <- odd
      #expect(total.value == odd || total.value.isNaN && odd.isNaN)
      amounts[3] <- 0.3
      #expect(total.value == first)
    }
  }

  @Test func sumFollowsAListThatGrowsAndShrinks() {
    let numbers = VarList<Int>()
    var random = SeededRandom(seed: 1)
    let total = numbers.summed { $0 }
    for _ in 0..<40 {
      numbers.append(contentsOf: (0..<random.below(900)).map { _ in random.below(1000) })
      if random.below(3) == 0 {
        numbers.removeAll { [salt = 2 + random.below(2)] in $0 % salt > 0 }
      }
      #expect(total.value == numbers.value.reduce(0, +))
    }
  }

  @Test func shortSumOverflowsOnlyWhereAPlainLoopDoes() {
    let numbers = VarList<Int8>([100, -100])
    let total = numbers.summed { $0 }
    numbers.insert(-100, at: 0)
    _ = total.value
    numbers <- [100, -100, 100] + numbers.value
    #expect(total.value == 0)
  }

  @Test func closureThatEditsTheOriginStillGivesThePlainTwin() {
    let numbers = VarList([3, 1])
    let other = numbers.mapped { $0 }
    let groups = numbers.grouped(by: { number in
      if number == 5 && withoutTracking({ numbers.count }) == 3 {
        numbers <- [7, 5, 2, 1, 3]
        _ = withoutTracking { other.count }
      }
      return number % 2
    })
    let follower = Follower(groups.flattened(\.elements), seed: 0, areEqual: ==)
    numbers.append(5)
    #expect(follower.copy == [2, 7, 5, 1, 3])
  }

  @Test func offsetsMeanWhatSwiftUIMeans() {
    let letters = VarList(["a", "b", "c", "d", "e"])
    let changes = Recorder(letters)
    letters.move(fromOffsets: [0], toOffset: 2, as: ann)
    #expect(letters.value.joined() == "bacde")
    letters.move(fromOffsets: [4, 0, 4], toOffset: 2, as: bob)
    #expect(letters.value.joined() == "abecd")
    for destination in 1...3 { letters.move(fromOffsets: 1...2, toOffset: destination) }
    letters.move(fromOffsets: [], toOffset: 5)
    letters.remove(atOffsets: [3, 0, 3], as: ann)
    #expect(letters.value.joined() == "bed" && changes.names == ["ann", "bob", "ann"])
  }
}
