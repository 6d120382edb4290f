// The shapes by which reactive libraries are usually compared.

import Tidings

/// Counts and adds up the values that come out of a graph.
final class Tally {
  var seen = (calls: 0, total: 0)
  private let receiver = Receiver()
  private var watched: [Derived<Int>] = []

  func add(_ value: Int) { seen = (seen.calls &+ 1, seen.total &+ value) }
  func watch(_ derived: Derived<Int>) {
    watched.append(derived)
    receiver.observe(derived) { self.add($0.new) }
  }
}

/// One operation, and what it must add to the tally. Both are given the ticks 1, 2, 3 and so on.
typealias Workload = (operate: (Int) -> Void, expect: (Int) -> (calls: Int, total: Int))

private protocol Cell: AnyObject { var value: Int { get } }
extension Variable: Cell where Value == Int {}
extension Derived: Cell where Value == Int {}

private func plus(_ cell: some Cell, _ amount: Int) -> Derived<Int> {
  Derived { cell.value + amount }
}
private func sum(of cells: [some Cell]) -> Int { cells.reduce(0) { $0 + $1.value } }
private func sum(times: Int, _ read: () -> Int) -> Int {
  (0..<times).reduce(0) { sum, _ in sum + read() }
}

private func chain(from root: Var<Int>, length: Int) -> [Derived<Int>] {
  var links = [plus(root, 1)]
  while links.count < length { links.append(plus(links[links.count - 1], 1)) }
  return links
}

func single(_ tally: Tally) -> Workload {
  let root = Var(0)
  tally.watch(plus(root, 1))
  return (operate: { root.value = $0 }, expect: { (1, $0 + 1) })
}

func deep(_ tally: Tally) -> Workload {
  let root = Var(0)
  tally.watch(chain(from: root, length: 50)[49])
  return (operate: { root.value = $0 }, expect: { (1, $0 + 50) })
}

func broad(_ tally: Tally) -> Workload {
  let root = Var(0)
  for offset in 0..<50 { tally.watch(plus(plus(root, offset), 1)) }
  return (operate: { root.value = $0 }, expect: { (50, 50 * $0 + 1275) })
}

func diamond(_ tally: Tally) -> Workload {
  let root = Var(0)
  let sides = (1...5).map { plus(root, $0) }
  tally.watch(Derived { sum(of: sides) })
  return (operate: { root.value = $0 }, expect: { (1, 5 * $0 + 15) })
}

func triangle(_ tally: Tally) -> Workload {
  let root = Var(0)
  let links = chain(from: root, length: 10)
  tally.watch(Derived { sum(of: links) })
  return (operate: { root.value = $0 }, expect: { (1, 10 * $0 + 55) })
}

/// All 100 picks run again, and only one of them changes.
func mux(_ tally: Tally) -> Workload {
  let roots = (0..<100).map { _ in Var(0) }
  let all = Derived { roots.map { $0.value } }
  for index in 0..<100 { tally.watch(plus(Derived { all.value[index] }, 1)) }
  return (operate: { roots[$0 % 100].value = $0 }, expect: { (1, $0 + 1) })
}

/// The constant link must run once, and nothing after it at all, so both sides of it are counted.
func avoidable(_ tally: Tally) -> Workload {
  let root = Var(0)
  let first = plus(root, 1)
  let constant = Derived {
    tally.add(first.value)
    return 0
  }
  let spared = Derived {
    tally.add(0)
    return constant.value + 1
  }
  tally.watch(plus(plus(spared, 1), 1))
  return (operate: { root.value = $0 }, expect: { (1, $0 + 1) })
}

/// Each operation drops one branch and takes up the other.
func unstable(_ tally: Tally) -> Workload {
  let root = Var(0)
  let (odd, even) = (Derived { root.value * 2 }, Derived { 0 - root.value })
  tally.watch(Derived { sum(times: 20) { root.value & 1 == 1 ? odd.value : even.value } })
  return (operate: { root.value = $0 }, expect: { (1, $0 * ($0 & 1 == 1 ? 40 : -20)) })
}

func repeated(_ tally: Tally) -> Workload {
  let root = Var(0)
  tally.watch(Derived { sum(times: 30) { root.value } })
  return (operate: { root.value = $0 }, expect: { (1, 30 * $0) })
}

/// The cellx shape: 1,000 layers of four observed values. One batch reverses the four roots.
func layers(_ tally: Tally) -> Workload {
  func layer(over cells: [some Cell]) -> [Derived<Int>] {
    let (a, b, c, d) = (cells[0], cells[1], cells[2], cells[3])
    let (difference, total) = (Derived { a.value - c.value }, Derived { b.value + d.value })
    let next = [Derived { b.value }, difference, total, Derived { c.value }]
    next.forEach(tally.watch)
    return next
  }
  func model(_ roots: [Int]) -> [Int] {
    sequence(first: roots) { [$0[1], $0[0] - $0[2], $0[1] + $0[3], $0[2]] }
      .dropFirst().prefix(1000).flatMap { $0 }
  }
  let inputs = [[1, 2, 3, 4], [4, 3, 2, 1]]
  let roots = inputs[0].map { Var($0) }
  var top = layer(over: roots)
  for _ in 1..<1000 { top = layer(over: top) }
  let values = inputs.map(model)
  let changed = (0..<4000).filter { values[0][$0] != values[1][$0] }
  return (
    operate: { tick in withBatch { for i in 0..<4 { roots[i].value = inputs[tick & 1][i] } } },
    expect: { tick in (changed.count, changed.reduce(0) { $0 + values[tick & 1][$1] }) }
  )
}

/// Ten unobserved rows over a row of roots. A node adds up four cells of the row below, and one
/// node in four skips a cell while its first is odd. One root is set, then all leaves are read.
func dynamic(_ tally: Tally) -> Workload {
  typealias Node = (inputs: [Int], skipped: Int)
  @inline(__always) func evaluate(_ node: Node, _ read: (Int) -> Int) -> Int {
    let first = read(node.inputs[0])
    var total = first
    for i in 1..<4 where i != node.skipped || first & 1 == 0 { total += read(node.inputs[i]) }
    return total % 1009
  }
  func row(_ nodes: [Node], over cells: [some Cell]) -> [Derived<Int>] {
    nodes.map { node in Derived { evaluate(node) { cells[$0].value } } }
  }
  let width = 101  // Odd, so that a root's parity changes each time it is set.
  var seed = 1
  func random(below limit: Int) -> Int {
    seed = seed * 48271 % 2_147_483_647
    return seed % limit
  }
  let plan: [[Node]] = (0..<10).map { _ in
    (0..<width).map { x in
      ((0..<4).map { (x + $0) % width }, random(below: 4) == 0 ? 1 + random(below: 3) : 0)
    }
  }
  var model = Array(repeating: 0, count: width)
  let roots = model.map { Var($0) }
  let leaves = plan.dropFirst().reduce(row(plan[0], over: roots)) { row($1, over: $0) }
  return (
    operate: { tick in
      roots[tick % width].value = tick
      tally.add(sum(of: leaves))
    },
    expect: { tick in
      model[tick % width] = tick
      let top = plan.reduce(model) { below, nodes in nodes.map { evaluate($0) { below[$0] } } }
      return (1, top.reduce(0, +))
    }
  )
}

/// Makes a Var, a Derived and an observation, and takes the first value. They are released 100,000
/// at a time, since objects that die at once are almost free under the peers' garbage collector.
func create(_ tally: Tally) -> Workload {
  var alive: [(Receiver, Derived<Int>)] = []
  func operate(_ tick: Int) {
    let (receiver, derived) = (Receiver(), plus(Var(tick), 1))
    receiver.observe(derived) { tally.add($0.new) }
    tally.add(derived.value)
    alive.append((receiver, derived))
    if alive.count == 100_000 { alive = [] }
  }
  return (operate: operate, expect: { (1, $0 + 1) })
}

func batch10(_ tally: Tally) -> Workload {
  let roots = (0..<10).map { _ in Var(0) }
  tally.watch(Derived { sum(of: roots) })
  func operate(_ tick: Int) { withBatch { for root in roots { root.value = tick } } }
  return (operate: operate, expect: { (1, 10 * $0) })
}
