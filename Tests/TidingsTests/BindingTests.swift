import TestSupport
import Testing

/// V3.
@Suite struct BindingTests {
  let ann = Person("ann")

  private func ring<Value>(of value: Value) -> [Var<Value>] {
    let vars = (0..<4).map { _ in Var(value) }
    for index in vars.indices { vars[index].bind(to: vars[(index + 1) % 4]) }
    return vars
  }

  @Test func bindingTakesTheOthersValueAndThenWorksBothWays() {
    let (a, b) = (Var(1), Var(2))
    let (first, second) = (Recorder(a.new()), Recorder(b.new()))
    #expect(a.bind(to: b))
    #expect(!a.bind(to: b) && !b.bind(to: a) && !a.bind(to: a))
    a.set(3, as: ann)
    b.value += 1
    #expect(b.unbind(from: a))
    #expect(!a.unbind(from: b))
    a <- 9
    #expect(first.messages == [2, 3, 4, 9])
    #expect(second.messages == [3, 4])
    #expect(second.names == ["ann", "-"])
  }

  @Test func ringSendsOneUpdatePerVar() {
    struct Opaque {}
    func counts<Value>(_ vars: [Var<Value>], setting value: Value) -> [Int] {
      let recorders = vars.map { Recorder($0) }
      vars[1] <- value
      return recorders.map(\.messages.count)
    }
    #expect(counts(ring(of: 0), setting: 1) == [1, 1, 1, 1])
    #expect(counts(ring(of: 0.0), setting: .nan) == [1, 1, 1, 1])
    #expect(counts(ring(of: Opaque()), setting: Opaque()) == [1, 1, 1, 1])
  }

  @Test func bindingSendsNothingOnTheSideThatKeepsItsValue() {
    let (a, b) = (Var(0.0), Var(Double.nan))
    let (first, second) = (Recorder(a), Recorder(b))
    a.bind(to: b)
    #expect(first.messages.count == 1 && second.messages.isEmpty)
  }

  @Test(arguments: 0..<4)
  func allEndOnAClampsCorrection(clamped: Int) {
    let vars = ring(of: 0)
    ann.observe(vars[clamped]) { [unowned it = vars[clamped]] in if $0.new > 10 { it <- 10 } }
    let recorders = vars.map { Recorder($0) }
    vars[0] <- 15
    #expect(vars.map(\.value) == [10, 10, 10, 10])
    for recorder in recorders { #expect(recorder.messages == [Update(0, 15), Update(15, 10)]) }
  }

  @Test func nobodySeesBoundVarsDiffer() {
    let vars = ring(of: 0)
    var seen: [[Int]] = []
    ann.observe(vars[0]) { _ in seen.append(vars.map(\.value)) }
    ann.observe(vars[3].willChange) { _ in seen.append(vars.map(\.value)) }
    withBatch {
      vars[0] <- 1
      seen.append(vars.map(\.value))
    }
    #expect(seen == [[0, 0, 0, 0], [1, 1, 1, 1], [1, 1, 1, 1]])
    ann.stopObserving()
  }

  @Test(arguments: 0..<2)
  func eitherSideMayDie(victim: Int) {
    var vars = [Var(0), Var(0)]
    vars[0].bind(to: vars[1])
    weak let dead = vars.remove(at: victim)
    vars[0] <- 1
    #expect(dead == nil && vars[0].value == 1)
  }

  @Test func longChainNeedsNoStack() async {
    let last = await onThread(stackSize: 512 << 10) {
      let vars = (0..<20_000).map { _ in Var(0) }
      for (previous, next) in zip(vars, vars.dropFirst()) { next.bind(to: previous) }
      vars[0] <- 1
      return vars[19_999].value
    }
    #expect(last == 1)
  }
}
