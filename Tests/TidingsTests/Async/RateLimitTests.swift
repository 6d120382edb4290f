import TestSupport
import Testing

/// S3.
@MainActor @Suite struct RateLimitTests {
  let ann = Person("ann")
  let bob = Person("bob")
  let source = Messenger<Int>()
  let fixture = Fixture()
  @available(iOS 16, macOS 13, tvOS 16, watchOS 9, *)
  var clock: ManualClock { fixture { ManualClock() } }

  /// Sends each second's number at that second, and returns "message@second" for what arrives.
  @available(iOS 16, macOS 13, tvOS 16, watchOS 9, *)
  private func timeline(
    _ limited: some MessageSource<Int>, _ chain: ObservationTransformer<Int>
  ) async -> String {
    var logs: [[String]] = [[], []]
    let stamp = { [clock] (message: Int) in "\(message)@\(clock.now.offset.components.seconds)" }
    ann.observe(limited) { logs[0].append(stamp($0)) }
    chain.receive { logs[1].append(stamp($0)) }
    for second in [0, 2, 4, 11, 30] {
      await clock.advance(by: .seconds(second) - clock.now.offset)
      source.send(second)
    }
    await clock.advance(by: .seconds(100))
    #expect(logs[0] == logs[1])
    #expect(clock.pendingTimerCount == 0)
    withExtendedLifetime(limited) {}
    return logs[0].joined(separator: " ")
  }

  @available(iOS 16, macOS 13, tvOS 16, watchOS 9, *)
  @Test(arguments: [
    (DebounceMode.delayedFirst, "4@9 11@16 30@35"), (.immediateFirst, "0@0 4@9 11@16 30@35"),
  ])
  func debounce(mode: DebounceMode, expected: String) async {
    let result = await timeline(
      source.debounce(for: .seconds(5), mode: mode, clock: clock),
      ann.observe(source).debounce(for: .seconds(5), mode: mode, clock: clock))
    #expect(result == expected)
  }

  @available(iOS 16, macOS 13, tvOS 16, watchOS 9, *)
  @Test(arguments: [
    (3, "2@3 4@7 11@14 30@33"), (12, "11@12 30@38"), (99, "11@19 30@38"),
    (0, "0@0 2@2 4@4 11@11 30@30"),
  ])
  func debounceWaitsNoLongerThanItMay(seconds: Int, expected: String) async {
    let result = await timeline(
      source.debounce(for: .seconds(8), atMost: .seconds(seconds), clock: clock),
      ann.observe(source).debounce(for: .seconds(8), atMost: .seconds(seconds), clock: clock))
    #expect(result == expected)
  }

  @available(iOS 16, macOS 13, tvOS 16, watchOS 9, *)
  @Test(arguments: [
    (ThrottleMode.latest, "0@0 4@5 11@11 30@30"), (.earliest, "0@0 2@5 11@11 30@30"),
  ])
  func throttle(mode: ThrottleMode, expected: String) async {
    let result = await timeline(
      source.throttle(for: .seconds(5), mode: mode, clock: clock),
      ann.observe(source).throttle(for: .seconds(5), mode: mode, clock: clock))
    #expect(result == expected)
  }

  @available(iOS 16, macOS 13, tvOS 16, watchOS 9, *)
  @Test func lastMessageArrivesWithItsAuthor() async {
    var log: [String] = []
    ann.observe(source).debounce(for: .seconds(1), clock: clock) {
      log.append("d\($0)\(name(of: $1))")
    }
    ann.observe(source).throttle(for: .seconds(2), clock: clock) {
      log.append("t\($0)\(name(of: $1))")
    }
    source.send(1, from: ann)
    source.send(2, from: bob)
    await clock.advance(by: .seconds(2))
    source.send(3, from: ann)
    await clock.advance(by: .seconds(2))
    #expect(log == ["t1ann", "d2bob", "t2bob", "d3ann", "t3ann"])
  }

  @available(iOS 16, macOS 13, tvOS 16, watchOS 9, *)
  @Test(arguments: [0, -1])
  func noIntervalMeansNoDelay(seconds: Int) {
    var heard: [Int] = []
    ann.observe(source).debounce(for: .seconds(seconds)) { heard.append($0) }
    ann.observe(source).throttle(for: .seconds(seconds)) { heard.append(-$0) }
    source.send(1)
    source.send(2)
    #expect(heard == [1, -1, 2, -2])
  }

  @available(iOS 16, macOS 13, tvOS 16, watchOS 9, *)
  @Test func endedOrPausedObservationMissesWhatWasPending() async {
    let handles = (0..<2).map { _ in
      ann.observe(source).debounce(for: .seconds(1), clock: clock) { _ in Issue.record("Delivered.")
      }
    }
    source.send(1)
    #expect(clock.pendingTimerCount == 2)
    handles[0].cancel()
    handles[1].isPaused = true
    #expect(clock.pendingTimerCount == 1)
    await clock.advance(by: .seconds(1))
  }

  /// A clock that the library knows nothing about. Each sleep reports its start and its end.
  @available(iOS 16, macOS 13, tvOS 16, watchOS 9, *)
  struct ForeignClock: Clock {
    let base: ManualClock
    let events: AsyncStream<String>.Continuation
    var now: ManualClock.Instant { base.now }
    var minimumResolution: Duration { .zero }

    func sleep(until deadline: ManualClock.Instant, tolerance: Duration?) async throws {
      events.yield("sleep")
      defer { events.yield(Task.isCancelled ? "cancelled" : "woke") }
      try await base.sleep(until: deadline)
    }
  }

  @available(iOS 16, macOS 13, tvOS 16, watchOS 9, *)
  @Test func burstOnAnyClockSleepsOnceAndEndingCancelsTheSleep() async {
    let (events, continuation) = AsyncStream.makeStream(of: String.self)
    let foreign = ForeignClock(base: clock, events: continuation)
    let heard = Recorder(source.debounce(for: .seconds(1), clock: foreign))
    for message in 1...1000 { source.send(message) }
    await clock.advance(by: .seconds(1))
    #expect(await heard.wait(timeout: .seconds(600)) { $0 == [1000] })
    source.send(0)
    heard.cancel()
    var log: [String] = []
    for await event in events.prefix(4) { log.append(event) }
    #expect(log == ["sleep", "woke", "sleep", "cancelled"])
  }
}
