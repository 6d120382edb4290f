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
    let expected = policy == .latest ? ["2"] : policy == .ignoringWhileBusy ? ["1"] : ["1", "2"]
    #expect(events.all.sorted() == expected)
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
}
