import TestSupport
import Testing

/// V5 and V6, by the shape of the graph.
@Suite final class DerivedTests {
  let ann = Person("ann")
  let bob = Person("bob")
  let a = Var(1)
  let b = Var(1)
  var runs = 0

  private func counted<Value>(_ compute: @escaping () -> Value) -> Derived<Value> {
    Derived { [unowned self] in
      runs += 1
      return compute()
    }
  }

  @Test func idleDerivedDoesNoWork() {
    let double = counted { [a] in a.value * 2 }
    a <- 2
    #expect(runs == 0)
    #expect(double.value == 4 && double.latestMessage == Update(4, 4) && runs == 1)
    ann.observe(double) { _ in }.cancel()
    a <- 3
    a <- 4
    #expect(runs == 1)
    let updates = Recorder(double)
    a <- 5
    #expect(updates.messages == [Update(8, 10)])
  }

  @Test func diamondComputesOnceAndIsNeverHalfUpdated() {
    let left = Derived { [a] in a.value + 1 }
    let right = Derived { [a] in a.value * 10 }
    let updates = Recorder(counted { left.value + right.value })
    a <- 2
    #expect(updates.messages == [Update(12, 23)])
    #expect(runs == 2)
  }

  @Test func unchangedResultStopsTheChange() {
    let parity = Derived { [a] in a.value % 2 }
    let updates = Recorder(counted { (parity.value, "not Equatable") })
    a <- 3
    #expect(updates.messages.isEmpty && runs == 1)
  }

  @Test func droppedBranchIsNeitherFollowedNorComputed() {
    let list = Var([5])
    let first = Derived { list.value[0] + 0 }
    let updates = Recorder(counted { [b] in list.value.isEmpty ? b.value : first.value }.new())
    b <- 2
    #expect(runs == 1)
    list <- []
    b <- 3
    #expect(updates.messages == [2, 3])
  }

  @Test func wideFanInComputesOncePerBatch() {
    let vars = (0..<5000).map { _ in Var(0) }
    let sums = Recorder(counted { vars.reduce(0) { $0 + $1.value + $1.value } }.new())
    withBatch { for variable in vars { variable <- 1 } }
    #expect(sums.messages == [10_000] && runs == 2)
  }

  /// The first computation recurses through the closures, whose frames are larger in debug builds.
  @Test func chainAThousandDeepWorks() async {
    let values = await onThread(stackSize: isDebugBuild ? 4 << 20 : 512 << 10) {
      let root = Var(0)
      var last = Derived { root.value }
      for _ in 1..<1000 { last = Derived { [last] in last.value + 1 } }
      let updates = Recorder(last.new())
      root <- 1
      return updates.messages
    }
    #expect(values == [1000])
  }

  @Test func computedChainOfAnyDepthUpdatesAndDiesWithoutRecursion() async {
    let value = await onThread(stackSize: 512 << 10) {
      let root = Var(0)
      var last = Derived { root.value }
      for _ in 1..<30_000 {
        last = Derived { [last] in last.value + 1 }
        _ = last.value
      }
      root <- 1
      return last.value
    }
    #expect(value == 30_000)
  }

  @Test func cycleGivesTheLastValueAndHeals() {
    let isLooped = Var(false)
    weak var back: Derived<Int>?
    let first = Derived { [a] in isLooped.value ? back!.value : a.value }
    let second = Derived { first.value + 1 }
    back = second
    let updates = Recorder(second.new())
    #expect(diagnostics { isLooped <- true } == [.cycle])
    #expect(
      diagnostics {
        withBatch { [a] in
          isLooped <- false
          a <- 10
        }
      }.isEmpty)
    #expect(updates.messages == [3, 11])
  }

  @Test func cycleWithNoValueTrapsWithTheMessage() async {
    let result = await #expect(processExitsWith: .failure, observing: [\.standardErrorContent]) {
      weak var this: Derived<Int>?
      let derived = Derived { this!.value }
      this = derived
      _ = derived.value
    }
    let output = String(decoding: result?.standardErrorContent ?? [], as: UTF8.self)
    #expect(output.contains("read itself"))
  }

  @Test func readInAHandlerOrBatchIsCurrentAndCostsNoExtraRun() {
    let sum = counted { [a, b] in a.value + b.value }
    var seen: [Int] = []
    ann.observe(a) { _ in seen.append(sum.value) }
    let updates = Recorder(sum)
    a <- 2
    withBatch {
      b <- 5
      seen.append(sum.value)
      b <- 1
    }
    #expect(seen == [3, 7])
    #expect(updates.messages == [Update(2, 3)] && runs == 4)
    ann.stopObserving()
  }

  @Test func newObserverStartsFromTheCurrentValue() {
    let copy = Derived { [a] in a.value }
    let early = Recorder(copy)
    let late = withBatch {
      a.set(2, as: ann)
      let late = Recorder(copy)
      a.set(3, as: bob)
      return late
    }
    #expect(early.messages == [Update(1, 2), Update(2, 3)] && early.names == ["ann", "bob"])
    #expect(late.messages == [Update(2, 3)])
  }

  @Test func releaseWhileStaleRunsNothing() {
    var derived: Derived<Int>? = counted { [a] in a.value }
    weak let weakDerived = derived
    let handle = ann.observe(derived!) { _ in Issue.record("A dead Derived sent.") }
    withBatch {
      a <- 2
      derived = nil
    }
    #expect(weakDerived == nil && !handle.isActive && runs == 1)
  }

  @Test func whatHandlersReadIsNoDependency() {
    let side = Var(0)
    ann.observe(side) { [b] _ in _ = b.value }
    ann.observe(side.willChange) { [b] _ in _ = b.value }
    let updates = Recorder(counted { [a] in side <- a.value })
    b <- 2
    #expect(updates.messages.isEmpty && runs == 1)
  }

  @Test func readingNoVarIsReported() {
    #expect(diagnostics { _ = Derived { 1 }.value } == inDebugBuilds(.untrackedRead))
  }

  @Test func readerFollowsADerivedThatChangesItsOwnInput() {
    let climbing = Derived { [a] in
      defer { if a.value < 3 { a.value += 1 } }
      return a.value
    }
    let outer = Derived { climbing.value }
    let updates = Recorder(outer.new())
    a <- 0
    #expect(updates.latest == 3 && outer.value == 3)
  }

  @Test func inputThatHasDiedIsLetGo() {
    var inner: Derived<Int>? = Derived { [a] in a.value }
    let outer = Derived { [weak inner] in inner?.value ?? -1 }
    #expect(outer.value == 1)
    a <- 2
    inner = nil
    #expect(outer.value == -1)
  }

  @Test func updateCarriesItsOneAuthorOrElseIsTheDerivedsOwn() {
    let inner = Derived { [b] in b.value }
    let sum = Derived { [a] in a.value + inner.value }
    let updates = Recorder(sum)
    b.set(2, as: bob)
    withBatch(as: ann) {
      a <- 2
      b <- 3
    }
    withBatch(as: ann) {
      b <- 4
      b.set(5, as: bob)
      b <- 6
    }
    a.set(9, as: ann)
    #expect(updates.names == ["bob", "ann", "-", "ann"])
    #expect(ObjectIdentifier(updates.authors[2]) == ObjectIdentifier(sum))
  }

  @Test func editThatUndoesAnothersIsNotHidden() {
    let inner = Derived { [b] in b.value }
    let middle = Derived { inner.value }
    let updates = Recorder(Derived { [a] in a.value + middle.value })
    withBatch(as: ann) {
      a <- 2
      b <- 2
      b.set(1, as: bob)
    }
    #expect(updates.names == ["-"])
  }

  @Test func editInABranchThatIsThenDroppedCounts() {
    let inner = Derived { [b] in b.value }
    let updates = Recorder(Derived { [a] in a.value % 2 == 1 ? inner.value : 0 })
    withBatch(as: ann) {
      a <- 3
      b.set(5, as: bob)
      a <- 4
    }
    #expect(updates.names == ["-"])
  }

  @Test func editThatANewBranchBringsInIsNotHidden() {
    let showsB = Var(false)
    let updates = Recorder(Derived { [a, b] in showsB.value ? b.value : a.value })
    withBatch {
      showsB.set(true, as: ann)
      b.set(7, as: bob)
    }
    a.set(8, as: bob)
    showsB.set(false, as: ann)
    #expect(updates.names == ["-", "ann"])
  }
}
