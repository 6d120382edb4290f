import Foundation

private typealias Shape = (name: String, target: Double, rounds: Int, make: (Tally) -> Workload)

/// A target is the faster of alien-signals 3.2.1 and Preact Signals 1.14.4 on Node 20, in multiples
/// of the unit. `rounds` is the number of operations in one sample. Set `SHAPES` to run only some.
private func shapes() -> [Shape] {
  let all: [Shape] = [
    ("single", 3.79, 20_000, single),
    ("deep", 85.7, 500, deep),
    ("broad", 254, 200, broad),
    ("diamond", 14.2, 4_000, diamond),
    ("triangle", 24.8, 2_000, triangle),
    ("mux", 369, 100, mux),
    ("avoidable", 5.79, 5_000, avoidable),
    ("unstable", 21.5, 2_500, unstable),
    ("repeated", 7.41, 5_000, repeated),
    ("layers", 28_800, 10, layers),
    ("dynamic", 1_215, 101, dynamic),
    ("create", 53.4, 100_000, create),
    ("batch10", 18.7, 4_000, batch10),
  ]
  let chosen = ProcessInfo.processInfo.environment["SHAPES"]?.split(separator: ",")
  return all.filter { chosen?.contains($0.name[...]) ?? true }
}

private func nanoseconds(each ticks: Range<Int>, _ body: (Int) -> Void) -> Double {
  let start = DispatchTime.now().uptimeNanoseconds
  for tick in ticks { body(tick) }
  return Double(DispatchTime.now().uptimeNanoseconds - start) / Double(ticks.count)
}

/// One shape, built and ready to be timed.
private final class Trial {
  private let shape: Shape
  private let tally = Tally()
  private let workload: Workload
  private var nextTick = 1

  init(_ shape: Shape) {
    self.shape = shape
    workload = shape.make(tally)
  }

  /// The nanoseconds per operation of one sample, whose results are checked.
  func sample() -> Double {
    let ticks = nextTick..<nextTick + shape.rounds
    nextTick = ticks.upperBound
    tally.seen = (0, 0)
    let time = nanoseconds(each: ticks, workload.operate)
    let due = ticks.map(workload.expect).reduce((0, 0)) { ($0.0 + $1.0, $0.1 + $1.1) }
    precondition(tally.seen == due, "\(shape.name) gave \(tally.seen), not \(due).")
    return time
  }
}

private final class Total { var value = 0 }

/// Not on the main actor: a closure formed there checks its executor on every call, which would
/// double the unit.
nonisolated func benchmarkGraph() {
  // The unit is one send to one handler, as a person writes it with no library.
  let (total, plain) = (Total(), ClosureArray())
  plain.handlers.append { total.value &+= $0 }
  let shapes = shapes()
  let trials = shapes.map(Trial.init)
  // Each pass samples every shape once, so a busy spell can't spoil all samples of one.
  var (best, unit) = (shapes.map { _ in Double.infinity }, Double.infinity)
  for pass in 0..<40 {
    for index in shapes.indices where pass * shapes[index].rounds < 1_000_000 {
      best[index] = min(best[index], trials[index].sample())
      unit = min(unit, nanoseconds(each: 0..<100_000) { plain.send($0) })
    }
  }
  row("Graph, with a unit of \(time(unit))", "Tidings", "units", "target", "ratio")
  for (shape, best) in zip(shapes, best) {
    row(
      shape.name, time(best), String(format: "%.1f", best / unit), "\(shape.target)",
      ratio(best / unit, to: shape.target))
  }
  let logarithms = zip(shapes, best).map { log($1 / unit / $0.target) }
  let mean = exp(logarithms.reduce(0, +) / Double(shapes.count))
  row("geometric mean", "", "", "", ratio(mean, to: 1))
}

/// Times each shape on one thread, and on two that have a graph each.
nonisolated func benchmarkThreads() {
  /// The slowest thread's median sample. All build their graphs first, and sample until all are done.
  func time(ofShape index: Int, threads: Int) -> Double {
    let (lock, ready, done) = (NSLock(), DispatchGroup(), DispatchGroup())
    nonisolated(unsafe) var medians: [Double] = []
    for _ in 0..<threads {
      ready.enter()
      done.enter()
    }
    for _ in 0..<threads {
      Thread.detachNewThread {
        let trial = Trial(shapes()[index])
        ready.leave()
        ready.wait()
        let samples = (0..<(shapes()[index].rounds < 100_000 ? 21 : 3)).map { _ in trial.sample() }
        lock.withLock { medians.append(samples.sorted()[samples.count / 2]) }
        while lock.withLock({ medians.count < threads }) { _ = trial.sample() }
        done.leave()
      }
    }
    done.wait()
    return medians.max() ?? 0
  }
  row("Graphs on threads of their own", "one", "each of two", "ratio")
  for (index, shape) in shapes().enumerated() {
    let rounds = (0..<5).map { _ in [1, 2].map { time(ofShape: index, threads: $0) } }
    let best = [0, 1].map { column in rounds.map { $0[column] }.min() ?? 0 }
    row(shape.name, Benchmarks.time(best[0]), Benchmarks.time(best[1]), ratio(best[1], to: best[0]))
  }
}
