import TestSupport
import Testing

/// S6.
@MainActor @Suite struct AsyncFlushTests {
  /// A handler that uses the suite holds this observer, so its test has to stop it.
  let ann = Person("ann")
  let source = Messenger<Int>()
  let events = Events()

  @available(iOS 16, macOS 13, tvOS 16, watchOS 9, *)
  @Test func flushDeliversThroughEveryLimitAndWaitsForTheTask() async {
    let clock = ManualClock()
    let limited = source.debounce(for: .seconds(1), clock: clock).map { $0 * 10 }
    let handle = ann.observe(limited).debounce(for: .seconds(1), clock: clock)
      .map { $0 + 1 }.debounce(for: .seconds(1), clock: clock).task(.serial) {
        await Task.yield()
        events.add("\($0)")
      }
    for message in 1...2 { source.send(message) }
    await Task.detached { await handle.flush() }.value
    #expect(events.all == ["21"] && clock.pendingTimerCount == 0)
    await clock.advance(by: .seconds(5))
    await handle.flush()
    source.send(3)
    await clock.advance(by: .seconds(3))
    await events.wait(for: "31")
    #expect(events.all == ["21", "31"])
    withExtendedLifetime(limited) {}
  }

  @available(iOS 16, macOS 13, tvOS 16, watchOS 9, *)
  @Test func flushedThrottleOpensANewWindow() async {
    defer { ann.stopObserving() }
    let clock = ManualClock()
    let handle = ann.observe(source).throttle(for: .seconds(4), clock: clock) {
      events.add("\($0)")
    }
    for message in 1...2 { source.send(message) }
    await clock.advance(by: .seconds(3))
    await handle.flush()
    source.send(3)
    await clock.advance(by: .seconds(3))
    #expect(events.all == ["1", "2"])
    await clock.advance(by: .seconds(1))
    #expect(events.all == ["1", "2", "3"])
  }

  @available(iOS 16, macOS 13, tvOS 16, watchOS 9, *)
  @Test func flushTakesInWhatWasAlreadyQueuedOnTheActor() async {
    defer { ann.stopObserving() }
    let handle = ann.observe(source).debounce(for: .seconds(1), clock: ManualClock()) {
      events.add("\($0)")
    }
    Mailbox(to: source).post(1)
    await handle.flush()
    #expect(events.all == ["1"])
  }

  @available(iOS 16, macOS 13, tvOS 16, watchOS 9, *)
  @Test func flushOfAnEndedPausedOrPlainObservationDeliversNothing() async {
    defer { ann.stopObserving() }
    let handles = (0..<2).map { _ in
      ann.observe(source).debounce(for: .seconds(1), clock: ManualClock()) { events.add("\($0)") }
    }
    source.send(1)
    handles[0].cancel()
    handles[1].isPaused = true
    for handle in handles + [ann.observe(source) { events.add("\($0)") }] { await handle.flush() }
    #expect(events.all.isEmpty)
  }

  @Test func flushWaitsForWhatTasksSetOffEvenIfItIsCancelled() async {
    defer { ann.stopObserving() }
    let handle = ann.observe(source).task(.serial) {
      await Task.yield()
      if $0 < 3 { source.send($0 + 1) } else { events.add("done") }
    }
    source.send(0)
    let flush = Task {
      await handle.flush()
      return events.all
    }
    flush.cancel()
    #expect(await flush.value == ["done"])
  }

  @Test(arguments: AsyncTaskTests.policies, [false, true])
  func taskMayFlushItsOwnObservation(policy: TaskPolicy, fromChild: Bool) async {
    defer { ann.stopObserving() }
    var handle: ObservationHandle?
    handle = ann.observe(source).task(policy) { message in
      let handle = handle!
      if fromChild { await Task { await handle.flush() }.value } else { await handle.flush() }
      events.add("\(message)")
    }
    for message in 1...2 { source.send(message) }
    await handle?.flush()
    let runs: [TaskPolicy: [String]] = [.latest: ["2"], .newest: ["2"], .ignoringWhileBusy: ["1"]]
    #expect(events.all.sorted() == runs[policy] ?? ["1", "2"])
  }

  @Test func taskThatFlushesWaitsForTheOthers() async {
    defer { ann.stopObserving() }
    var handle: ObservationHandle?
    handle = ann.observe(source).task(.concurrent) { message in
      if message == 1 { await handle?.flush() } else { for _ in 0..<20 { await Task.yield() } }
      events.add("\(message)")
    }
    for message in 1...2 { source.send(message) }
    await handle?.flush()
    #expect(events.all == ["2", "1"])
  }

  @Test func taskThatOutlivesTheRunThatStartedItFlushesAsAnOutsider() async {
    defer { ann.stopObserving() }
    var (handle, straggler): (ObservationHandle?, Task<[String], Never>?)
    handle = ann.observe(source).task(.serial) { message in
      if message == 1 {
        straggler = Task {
          await events.wait(for: "start 2")
          await handle?.flush()
          return events.all
        }
      } else {
        events.add("start 2")
        for _ in 0..<20 { await Task.yield() }
        events.add("end 2")
      }
    }
    for message in 1...2 { source.send(message) }
    await handle?.flush()
    #expect(await straggler?.value == ["start 2", "end 2"])
  }

  @Test func taskThatFlushesAnotherObservationWaitsForIt() async {
    defer { ann.stopObserving() }
    let other = ann.observe(source).task(.serial) { _ in
      for _ in 0..<20 { await Task.yield() }
      events.add("other")
    }
    let handle = ann.observe(source).task(.serial) { _ in
      await other.flush()
      events.add("own")
    }
    source.send(1)
    await handle.flush()
    #expect(events.all == ["other", "own"])
  }

  @Test(arguments: AsyncTaskTests.policies, [2, 3, 50])
  func flushThatClosesACircleGivesWay(policy: TaskPolicy, length: Int) async {
    defer { ann.stopObserving() }
    var handles: [ObservationHandle] = []
    handles = (0..<length).map { index in
      ann.observe(source).task(policy) { _ in
        await handles[(index + 1) % length].flush()
        events.add("\(index)")
      }
    }
    source.send(1)
    for handle in handles { await handle.flush() }
    // Any of them may have closed the circle. Each of the others waited for its successor.
    let ended = events.all.compactMap { Int($0) }
    #expect(ended.count == length)
    for (earlier, later) in zip(ended, ended.dropFirst()) {
      #expect(earlier == (later + 1) % length)
    }
  }

  @Test func flushWaitsForATaskThatFlushesAThird() async {
    defer { ann.stopObserving() }
    var handles: [ObservationHandle] = []
    handles = (0..<3).map { index in
      ann.observe(source).task(.serial) { _ in
        // This lets the second task begin its flush first, and the third end last.
        for _ in 0..<[10, 0, 40][index] { await Task.yield() }
        if index < 2 { await handles[index + 1].flush() }
        events.add("\(index)")
      }
    }
    source.send(1)
    await handles[0].flush()
    #expect(events.all == ["2", "1", "0"])
  }

  @Test func flushThatGivesWayStillWaitsForRunsOutsideTheCircle() async {
    defer { ann.stopObserving() }
    let (start, slowStart) = (Messenger<Void>(), Messenger<Void>())
    let slow = ann.observe(slowStart).task(.serial) {
      await events.wait(for: "closing")
      for _ in 0..<40 { await Task.yield() }
    }
    let second = Shared<ObservationHandle?>(nil)
    let first = ann.observe(source).task(.concurrent) { message in
      await (message == 1 ? second.value! : slow).flush()
      events.add("first \(message)")
    }
    let closing = ann.observe(start).task(.serial) {
      for _ in 0..<20 { await Task.yield() }
      events.add("closing")
      await first.flush()
      events.add("second")
    }
    second.update { $0 = closing }
    for message in 1...2 { source.send(message) }
    for messenger in [start, slowStart] { messenger.send() }
    for handle in [first, closing] { await handle.flush() }
    #expect(events.all.filter { $0 != "first 1" } == ["closing", "first 2", "second"])
    #expect(events.all.contains("first 1"))
  }

  @Test func tasksThatFlushAtRandomOnSeveralActorsAllEnd() async {
    actor Worker {}
    defer { ann.stopObserving() }
    for seed in 0..<randomProgramCount(or: 40) {
      var random = SeededRandom(seed: seed)
      let (count, workers) = (2 + random.below(4), [Worker(), Worker()])
      let (handles, ended) = (Shared<[ObservationHandle]>([]), Shared(0))
      let sources = (0..<count).map { _ in Messenger<[Int]>() }
      for source in sources {
        let policy: TaskPolicy = random.below(2) == 0 ? .serial : .concurrent
        let handle = ann.observe(source).task(policy, with: workers[random.below(2)]) {
          _, targets in
          await withTaskGroup { group in
            group.addTask { await handles.value[targets[0]].flush() }
            for target in targets.dropFirst() { await handles.value[target].flush() }
          }
          ended.update { $0 += 1 }
        }
        handles.update { $0.append(handle) }
      }
      for _ in 0..<12 {
        sources[random.below(count)].send((0...random.below(3)).map { _ in random.below(count) })
      }
      for handle in handles.value { await handle.flush() }
      #expect(ended.value == 12, "seed \(seed)")
      withExtendedLifetime(workers) { handles.update { $0 = [] } }
    }
  }
}
