import TestSupport
import Testing

/// D6. All but the first test lower the budget from a million steps to a thousand.
@Suite struct RunawayTests {
  let ann = Person()
  let counter = Var(0)
  let bell = Messenger<Int>()

  private func reports(of body: () -> Void) -> [Diagnostic.Kind] {
    diagnostics { Transaction.withBudget(1000, body) }
  }

  @Test func feedbackLoopIsCutOffAndTheVarStaysUsable() {
    let loop = ann.observe(counter) { [unowned counter] in counter <- $0.new + 1 }
    #expect(diagnostics { counter <- 1 } == [.runaway])
    #expect(counter.value == 1_000_001)
    loop.cancel()
    let updates = Recorder(counter)
    counter <- 0
    #expect(updates.messages == [Update(1_000_001, 0)])
  }

  @Test func loopThroughBatchesIsCutOff() {
    ann.observe(counter) { [unowned counter] update in withBatch { counter <- update.new + 1 } }
    #expect(reports { counter <- 1 } == [.runaway])
    #expect(counter.value == 1001)
  }

  @Test(arguments: [1, 2, 65, 300], [2, 50])
  func loopThatFansOutIsCutOffBeforeItFillsMemory(length: Int, fanOut: Int) {
    let ring = (0..<length).map { _ in Messenger<Void>() }
    var sends = 0
    for index in ring.indices {
      ann.observe(ring[index]) { [unowned next = ring[(index + 1) % length]] in
        for _ in 0..<(index == length - 1 ? fanOut : 1) where sends < 100_000 {
          if index == length - 1 { sends += 1 }
          next.send()
        }
      }
    }
    #expect(reports { ring[0].send() } == [.runaway])
    #expect(sends < 5000)
  }

  @Test func endlessChainOfNewSourcesIsCutOff() {
    func extend() {
      let next = Messenger<Void>()
      ann.observe(next) { extend() }
      next.send()
    }
    #expect(diagnostics { Transaction.withBudget(20, extend) } == [.runaway])
  }

  @Test func loopThroughADerivedIsCutOffAndStaysUsable() {
    let inner = Derived { [counter] in counter.value }
    let outer = Derived { inner.value }
    let loop = ann.observe(outer) { [counter] in counter <- $0.new + 1 }
    #expect(reports { counter <- 2 } == [.runaway])
    loop.isPaused = true
    var heard: [Int] = []
    counter <- 0
    ann.observe(outer) { heard.append($0.new) }
    counter <- -1
    #expect(heard == [-1])
  }

  @Test func derivedWhoseUpdateARunawayDroppedHearsTheNextChange() {
    let inner = Derived { [counter] in counter.value }
    let updates = Recorder(Derived { inner.value }.new())
    ann.observe(bell) { [unowned bell] in bell.send($0) }
    let kinds = reports {
      withBatch {
        counter <- 2
        bell.send(0)
      }
    }
    counter <- 3
    #expect(kinds == [.runaway] && updates.messages == [3])
  }

  @Test(arguments: [false, true])
  func wideWorkIsNoRunaway(inBatch: Bool) {
    var count = 0
    ann.observe(bell) { [unowned bell] in
      count += 1
      if $0 == 0 { for index in 1...5000 { bell.send(index) } }
    }
    let start = { for index in [0] + Array(1...5000) { bell.send(index) } }
    #expect(reports { inBatch ? withBatch(start) : start() }.isEmpty)
    #expect(count == 10_001)
  }

  @Test(arguments: [false, true])
  func oneWideStepOfALoopThatEndsIsNoRunaway(inBatches: Bool) {
    var count = 0
    ann.observe(bell) { [unowned bell] number in
      count += 1
      if number < 5 { bell.send(number + 1) }
      for _ in 0..<(number == 5 ? 5000 : 0) {
        if inBatches { withBatch { bell.send(6) } } else { bell.send(6) }
      }
    }
    #expect(reports { bell.send(0) }.isEmpty)
    #expect(count == 5006)
  }

  @Test func manyBatchesOverManyDerivedsInOneHandlerAreNoRunaway() {
    let rows = (0..<2000).map { row in Derived { [counter] in counter.value + row } }
    var total = 0
    for row in rows { ann.observe(row) { total += $0.new - $0.old } }
    ann.observe(bell) { [counter] _ in for step in 1...50 { withBatch { counter <- step } } }
    #expect(reports { bell.send(0) }.isEmpty)
    #expect(total == 100_000)
    withExtendedLifetime(rows) {}
  }

  @Test func loopsThatEndDoNotAddUp() {
    ann.observe(counter) { [unowned counter] in if $0.new % 500 != 0 { counter <- $0.new + 1 } }
    ann.observe(bell) { [counter] _ in for _ in 0..<10 { counter.value += 1 } }
    #expect(reports { bell.send(0) }.isEmpty)
    #expect(counter.value == 5000)
  }

  @Test func workBesideALoopThatEndsDoesNotCount() {
    let step = Derived { [counter] in counter.value }
    let rows = (0..<20).map { _ in Recorder(Derived { [counter] in counter.value }.new()) }
    ann.observe(step) { [counter] in if $0.new < 300 { counter <- $0.new + 1 } }
    #expect(reports { counter <- 1 }.isEmpty)
    #expect(rows.allSatisfy { $0.latest == 300 })
    withExtendedLifetime(step) {}
  }

  @Test func manyMessagesDownALongChainAreNoRunaway() {
    let chain = (0..<200).map { _ in Messenger<Void>() }
    for (source, next) in zip(chain, chain.dropFirst()) { ann.observe(source) { next.send() } }
    let arrivals = Recorder(chain[199])
    ann.observe(bell) { _ in for _ in 0..<200 { chain[0].send() } }
    #expect(diagnostics { Transaction.withBudget(100) { bell.send(0) } }.isEmpty)
    #expect(arrivals.messages.count == 200)
  }
}
