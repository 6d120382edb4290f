import Testing
import TidingsBridge

/// D6 and V7 for trackers and tracked bodies.
@MainActor @Suite struct LoopTests {
  private final class Token: Equatable {
    let id: Int
    init(_ id: Int) { self.id = id }
    static func == (lhs: Token, rhs: Token) -> Bool { lhs.id == rhs.id }
  }

  let ann = Person("ann")
  let fixture = Fixture()
  @available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
  var model: Model { fixture { Model() } }

  @available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
  @Test(arguments: [false, true])
  func longChainOfBodiesIsNoRunaway(isReversed: Bool) {
    let cells = (0...150).map { _ in Var(0) }
    var total = 0
    ann.track(model) { _, _ in total = cells.reduce(0) { $0 + $1.value } }
    for link in isReversed ? Array((0..<150).reversed()) : Array(0..<150) {
      ann.track(model) { _, _ in cells[link + 1] <- cells[link].value }
    }
    #expect(diagnostics { withBatch { cells[0] <- 1 } }.isEmpty)
    #expect(total == 151)
  }

  @available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
  @Test(arguments: [2, 7])
  func ringOfBodiesIsCutOffAndItsReaderIsNot(length: Int) {
    let cells = (0..<length).map { _ in Var(0) }
    var seen = 0
    ann.track(model) { _, _ in seen = cells[0].value }
    for link in cells.indices {
      ann.track(model) { _, _ in
        if cells[link].value > 0 { cells[(link + 1) % length] <- cells[link].value + 1 }
      }
    }
    #expect(diagnostics { withBatch { cells[0] <- 1 } } == [.runaway])
    #expect(seen == cells[0].value && (90 * length...110 * length).contains(seen))
  }

  @available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
  @Test func loopOfMessagesThatEndsMayPassThroughABodyManyTimes() {
    let (input, output) = (Var(0), Var(0))
    ann.track(model) { _, _ in output <- input.value }
    ann.observe(output) { [unowned input] update in
      if update.new < 500 { withBatch { input <- update.new + 1 } }
    }
    #expect(diagnostics { withBatch { input <- 1 } }.isEmpty)
    #expect(output.value == 500)
  }

  @available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
  @Test func bodiesThatCopyAValueBackAndForthSettle() {
    let (left, right) = (Var(Token(0)), Var(Token(0)))
    var seen: Token?
    let reports = diagnostics {
      ann.track(model) { _, _ in right <- Token(left.value.id) }
      ann.track(model) { _, _ in left <- Token(right.value.id) }
      ann.track(model) { _, _ in seen = right.value }
      for id in 1...2 { withBatch { left <- Token(id) } }
      withBatch { right <- Token(3) }
    }
    #expect(reports.isEmpty && left.value.id == 3 && seen === right.value)
  }

  @available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
  @Test func bodyThatChangesNothingInPlaceSettles() {
    let tags = Var<Set<Int>>([])
    let reports = diagnostics {
      ann.track(model) { _, _ in for tag in 0..<3 { tags.value.insert(tag) } }
      withBatch { tags.value.removeAll() }
    }
    #expect(reports.isEmpty && tags.value == [0, 1, 2])
  }

  @Test func loopThroughTurnsIsReportedAndTheTrackerStaysUsable() async {
    let (reports, report) = AsyncStream.makeStream(of: Diagnostic.Kind.self)
    let (counter, isLooping) = (Var(0), Var(true))
    var heard = 0
    ann.observe(tracking: { counter.value }) {
      heard = $0.new
      if isLooping.value { counter.value += 1 }
    }
    Diagnostics.withHandler({ report.yield($0.kind) }) { counter <- 1 }
    #expect(await reports.first { @Sendable _ in true } == .runaway)
    #expect(counter.value == 50_000)
    isLooping <- false
    withBatch { counter <- -1 }
    #expect(heard == -1)
  }
}
