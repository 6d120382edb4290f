import TestSupport
import Testing

/// Seeded random programs of sends, turns and ends of runs, checked against a plain model of S4.
@MainActor @Suite struct AsyncRandomTaskTests {
  struct Model {
    let policy: TaskPolicy
    var waiting: [Int] = []
    var running: [Int] = []
    var cancelled: Set<Int> = []
    var log: [String] = []
    var hasEnded = false

    mutating func send(_ message: Int) {
      let isBusy = !waiting.isEmpty || !running.isEmpty
      if hasEnded || policy == .ignoringWhileBusy && isBusy { return }
      if policy == .serial(capacity: 3) && waiting.count == 3 { return }
      if policy == .latest { stopAll() }
      if policy == .newest { waiting = [] }
      waiting.append(message)
    }

    mutating func stopAll() {
      waiting = []
      cancelled.formUnion(running)
    }

    mutating func takeTurn() {
      while !waiting.isEmpty && (running.isEmpty || policy == .latest || policy == .concurrent) {
        running.append(waiting.removeFirst())
        log.append("start \(running.last!)")
      }
    }

    mutating func finish(_ message: Int) {
      running.removeAll { $0 == message }
      log.append("end \(message) \(cancelled.contains(message))")
      takeTurn()
    }
  }

  @Test(arguments: AsyncTaskTests.policies + [.serial(capacity: 3)])
  func runsAgreeWithTheModel(policy: TaskPolicy) async {
    await Events().withDiagnostics {
      for seed in 0..<randomProgramCount(or: 25) { await run(policy, seed: seed) }
    }
  }

  private func run(_ policy: TaskPolicy, seed: Int) async {
    var (random, model) = (SeededRandom(seed: seed), Model(policy: policy))
    let (observer, source, events) = (Person(), Messenger<Int>(), Events())
    let gates = Events()
    let handle = observer.observe(source).task(policy) { message in
      events.add("start \(message)")
      await gates.wait(for: "\(message)")
      gates.add("passed \(message)")
      events.add("end \(message) \(Task.isCancelled)")
    }
    func agrees() -> Bool {
      #expect(events.all == model.log, "seed \(seed)")
      return events.all == model.log
    }
    var step = 0
    while step < 30 || !model.running.isEmpty {
      step += 1
      for message in 0..<(step < 30 ? random.below(3) : 0) {
        source.send(step * 10 + message)
        model.send(step * 10 + message)
      }
      if random.below(60) == 0 {
        handle.cancel()
        model.stopAll()
        model.hasEnded = true
      }
      model.takeTurn()
      await nextTurn()
      guard agrees() else { return }
      if random.below(3) > 0, let message = model.running.randomElement(using: &random) {
        gates.add("\(message)")
        model.finish(message)
        await gates.wait(for: "passed \(message)")
        await nextTurn()
      }
      guard agrees() else { return }
    }
    await handle.flush()
    _ = agrees()
    withExtendedLifetime(observer) {}
  }
}
