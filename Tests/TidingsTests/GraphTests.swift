import TestSupport
import Testing

/// What the graph follows, and the corners of its authors (V5, V6).
@Suite struct GraphTests {
  let ann = Person("ann")
  let bob = Person("bob")
  let a = Var(0)
  let b = Var(0)

  @Test func readWithoutTrackingIsCurrentAndNoDependency() {
    let double = Derived { [b] in b.value * 2 }
    let sums = Recorder(Derived { [a, b] in withoutTracking { b.value + double.value } + a.value })
    b <- 1
    a <- 10
    b <- 2
    #expect(sums.messages == [Update(0, 13)] && double.value == 4)
  }

  @Test func trackingGoesOnAfterWithoutTrackingThrows() {
    struct Oops: Error {}
    let copy = Derived { [a] in
      try? withoutTracking { throw Oops() }
      return a.value
    }
    let updates = Recorder(copy.new())
    a <- 1
    #expect(updates.messages == [1])
  }

  @Test func inputsThatAreSkippedOrReorderedStayRight() {
    let (cells, order) = ((0..<5).map { Var($0) }, Var([0, 1, 2, 3, 4]))
    let picked = Derived { order.value.map { cells[$0].value } }
    for next in [[0, 2, 3, 4], [4, 3, 2, 0], [1, 1, 4], [], [3, 0, 1, 2]] {
      order <- next
      for cell in cells {
        cell.value += 5
        #expect(picked.value == next.map { cells[$0].value })
        #expect(picked.computed.node.checkInvariants() == nil)
      }
    }
  }

  @Test func derivedThatChangesItsInputAsItIsFirstObservedIsFollowed() {
    let climbing = Derived { [a] in
      defer { if a.value < 3 { a.value += 1 } }
      return a.value
    }
    let updates = Recorder(climbing)
    a <- 7
    #expect(updates.latest == Update(3, 7))
  }

  @Test func dyingAuthorOfADerivedsUpdateBecomesAPlaceholder() {
    final class Leaver {
      let variable: Var<Int>
      init(_ variable: Var<Int>) { self.variable = variable }
      deinit { variable.set(1, as: self) }
    }
    let copy = Derived { [a] in a.value }
    var authors: [AnyAuthor] = []
    ann.observe(copy) { authors.append($1) }
    withBatch { _ = Leaver(a) }
    #expect(authors.count == 1 && authors.first is DepartedAuthor)
    withExtendedLifetime(copy) {}
  }

  @Test func authorsAreFoundOnceAHandlerTakesThem() {
    let sum = Derived { [a, b] in a.value + b.value }
    var early: [Int] = []
    ann.observe(sum) { early.append($0.new) }
    let late = withBatch {
      a.set(1, as: ann)
      let late = Recorder(sum)
      b.set(1, as: bob)
      return late
    }
    #expect(early == [1, 2] && late.names == ["bob"])
  }

  /// In a process of its own, so that no other test starts an epoch between the two edits.
  @Test func editsMadeEarlierOnAnotherThreadDoNotCostTheCredit() async {
    await #expect(processExitsWith: .success) { GraphTests().editOnAnotherThreadFirst() }
  }

  private func editOnAnotherThreadFirst() {
    let showsB = Var(false)
    let updates = Recorder(Derived { [b] in showsB.value ? b.value : 0 })
    let (other, author) = (Confined(b), bob)
    blockingOnThread {
      // Takes that thread's clock ahead of this one's.
      for _ in 0..<3000 { withBatch {} }
      other.value.set(5, as: author)
    }
    showsB.set(true, as: ann)
    #expect(updates.names == ["ann"])
  }

  @Test func editIsNotHiddenWhenTheThreadsClockStartsOver() {
    let showsB = Var(false)
    let updates = Recorder(Derived { [b] in showsB.value ? b.value : 0 })
    for round in 1...3000 {
      withBatch {
        showsB.set(true, as: ann)
        b.set(round, as: bob)
      }
      showsB.set(false, as: bob)
    }
    #expect(updates.names == (1...3000).flatMap { _ in ["-", "bob"] })
  }

  @Test func ringOfOriginsIsRefused() {
    let start = Messenger<Int>()
    let first = Mapper<Messenger<Int>, Int>(start) { $0 + 1 }
    let weak = Weak<Messenger<Int>>(first)
    let last = Mapper<Messenger<Int>, Int>(weak) { $0 * 2 }
    let heard = Recorder(last)
    #expect(diagnostics { first.origin = last } == [.cycle])
    #expect(diagnostics { first.origin = first } == [.cycle])
    #expect(diagnostics { weak.origin = last } == [.cycle])
    start.send(1)
    #expect(heard.messages == [4] && first.origin === start && weak.origin === first)
  }
}
