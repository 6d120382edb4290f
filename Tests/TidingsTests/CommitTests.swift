import TestSupport
import Testing

/// V2 in a batch, and the journal of the commit point.
@Suite struct CommitTests {
  let ann = Person("ann")
  let bob = Person("bob")

  /// Counts how often its copy-on-write storage is copied.
  private struct Tally: Equatable {
    private final class Storage {}
    private var storage = Storage()
    private(set) var count = 0
    private(set) var copies = 0

    mutating func add(_ amount: Int = 1) {
      if !isKnownUniquelyReferenced(&storage) { (storage, copies) = (Storage(), copies + 1) }
      count += amount
    }

    static func == (lhs: Tally, rhs: Tally) -> Bool { lhs.count == rhs.count }
  }

  @Test(arguments: [true, false], [true, false])
  func batchCopiesOnce(isObserved: Bool, isTracked: Bool) {
    let tally = Var(Tally())
    let updates = isObserved ? Recorder(tally.map { [$0.old.count, $0.new.count] }) : nil
    let counts = isTracked ? Recorder(Derived { tally.value.count }.new()) : nil
    withBatch(as: ann) {
      for _ in 0..<50 {
        tally.value.add()
        tally.modify { $0.add() }
      }
    }
    #expect(tally.value.copies == (isObserved || isTracked ? 1 : 0))
    #expect(updates?.messages ?? [[0, 100]] == [[0, 100]] && counts?.messages ?? [100] == [100])
    #expect(updates?.names ?? ["ann"] == ["ann"] && counts?.names ?? ["ann"] == ["ann"])
  }

  @Test func eachAuthorAndEachNewObserverCostsOneCopy() {
    let tally = Var(Tally())
    let early = Recorder(tally.map { $0.new.count })
    let late = withBatch {
      for author in [ann, ann, bob, bob] { tally.modify(as: author) { $0.add() } }
      let late = Recorder(tally.map { $0.old.count })
      for _ in 0..<2 { tally.modify(as: bob) { $0.add() } }
      return late
    }
    #expect(early.messages == [2, 4, 6] && late.messages == [4] && tally.value.copies == 3)
  }

  @Test func changesInPlaceThatCancelOutOrThrowAreRight() {
    struct Oops: Error {}
    let tally = Var(Tally())
    let counts = Recorder(tally.map { $0.new.count })
    withBatch { for amount in [1, 1, -2] { tally.value.add(amount) } }
    withBatch {
      tally.value.add()
      try? tally.modify {
        $0.add()
        throw Oops()
      }
    }
    #expect(counts.messages == [2])
  }

  @Test func derivedThatIsReadBetweenChangesInPlaceIsCurrent() {
    let list = Var<[Int]>([])
    let count = Derived { list.value.count }
    var seen = [count.value]
    withBatch {
      for number in 0..<3 {
        list.value.append(number)
        seen.append(count.value)
      }
    }
    #expect(seen == [0, 1, 2, 3])
  }

  @Test func messageSentThroughAVarIsNotMergedWith() {
    let number = Var(0)
    let updates = Recorder(number)
    withBatch {
      number.send(Update(7, 8))
      number <- 1
    }
    #expect(updates.messages == [Update(7, 8), Update(0, 1)])
  }

  @Test func journalGetsEveryChangeHoweverItIsMadeAndBeforeItsHandlers() {
    let (number, partner) = (Var(0), Var(5))
    let journal = Log()
    number.journals = [journal]
    number.modify(as: ann) { $0 = 1 }
    number <- 1
    bob.observe(number) { journal.lines.append("heard \($0.new)") }
    withBatch(as: bob) {
      number.value += 1
      number.value += 1
    }
    number.bind(to: partner)
    partner.set(6, as: ann)
    #expect(journal.lines == ["0>1", "1>2", "2>3", "heard 3", "3>5", "heard 5", "5>6", "heard 6"])
    journal.hasEnded = true
    number <- 7
    #expect(number.journals.isEmpty && journal.lines.suffix(2) == ["heard 6", "heard 7"])
  }

  private final class Log: Journal {
    var (hasEnded, lines) = (false, [String]())
    var isMerging: Bool { false }

    func record<Value>(
      _ update: Update<Value>, of variable: Variable<Value>, isQuiet: Bool, by author: AnyAuthor?
    ) {
      lines.append("\(update.old)>\(update.new)")
    }
  }
}
