import TestSupport
import Testing

/// What `first` and `prefix` end, and what they let finish (X2).
@MainActor @Suite struct FinishingTests {
  let ann = Person("ann")
  let source = Messenger<Int>()
  let other = Messenger<Int>()

  @Test func lastMessageEndsTheObservationAndReleasesItsHandler() {
    var (heard, isReleased) = ([Int](), false)
    let handle = ann.observe(source).prefix(2) { [canary = Canary { isReleased = true }] in
      canary.touch()
      heard.append($0)
    }
    source.send(1)
    #expect(handle.isActive && !isReleased)
    for number in 2...3 { source.send(number) }
    #expect(heard == [1, 2] && !handle.isActive && isReleased && !ann.isObserving(source))
  }

  @Test func handlerThatSendsAgainGetsOneMessage() {
    var heard: [Int] = []
    ann.observe(source).merge(with: other).first { [other, source] in
      heard.append($0)
      other.send(2)
      source.send(3)
    }
    source.send(1)
    #expect(heard == [1] && !ann.isObserving(source) && !ann.isObserving(other))
  }

  @Test func latestMessageCanBeTheFirst() {
    let count = Var(5)
    var heard: [Int] = []
    let handle = ann.observe(count, includingLatest: true).new().first { heard.append($0) }
    ann.observe(count, includingLatest: true).new().dropFirst { heard.append(-$0) }
    count <- 6
    #expect(heard == [5, -6] && !handle.isActive)
  }

  @Test func prefixOfNothingNeverBegins() {
    let count = Var(5)
    var isReleased = false
    let handle = ann.observe(count, includingLatest: true).merge(with: count).prefix(0) {
      [canary = Canary { isReleased = true }] _ in Issue.record("\(canary) heard something")
    }
    count <- 6
    #expect(!handle.isActive && isReleased && !count.channel.isObserved)
  }

  @Test func pauseUsesNothingUp() {
    var heard: [Int] = []
    let handle = ann.observe(source).scan(0, +).merge(with: other).prefix(2) { heard.append($0) }
    handle.isPaused = true
    source.send(100)
    other.send(100)
    handle.isPaused = false
    source.send(1)
    other.send(2)
    #expect(heard == [1, 2] && !handle.isActive)
  }

  @Test func sourceEndsItsObservationsAfterABatchHasDelivered() {
    let start = source.prefix(2)
    let doubled = start.map { $0 * 2 }
    let (direct, further) = (Recorder(start), Recorder(doubled))
    withBatch { for number in 1...3 { source.send(number) } }
    #expect(direct.messages == [1, 2] && further.messages == [2, 4])
    #expect(!direct.isActive && !further.isActive && !source.channel.isObserved)

    doubled.origin = other.prefix(1)
    let again = Recorder(doubled)
    start.origin = other
    other.send(5)
    #expect(again.messages == [10] && !again.isActive)
  }

  @Test func streamEndsWithItsSourceEvenIfItComesLate() async {
    let total = source.prefix(2).scan(0, +)
    let early = total.messages()
    for number in 1...3 { source.send(number) }
    let streams = [early, total.messages(includingLatest: true), total.map { $0 }.messages()]
    var heard: [[Int]] = [[], [], []]
    for (index, stream) in streams.enumerated() {
      for await number in stream { heard[index].append(number) }
    }
    #expect(heard == [[1, 3], [3], []])
  }

  @Test(arguments: [false, true])
  func taskRunsToItsEnd(asSource: Bool) async {
    let (start, events) = (source.prefix(2), Events())
    let chain = asSource ? ann.observe(start) : ann.observe(source).prefix(2)
    let handle = chain.task(.serial) {
      await Task.yield()
      events.add("\($0) \(Task.isCancelled)")
    }
    for number in 1...3 { source.send(number) }
    #expect(handle.isActive)
    await handle.flush()
    #expect(events.all == ["1 false", "2 false"] && !handle.isActive)
    withExtendedLifetime(start) {}
  }

  @Test func stoppingStillCancelsAFinishingTask() async {
    let handle = ann.observe(source).first().task(.serial) { _ in Issue.record("It ran") }
    source.send(1)
    ann.stopObserving(source)
    await handle.flush()
    #expect(!handle.isActive)
  }

  @available(iOS 16, macOS 13, tvOS 16, watchOS 9, *)
  @Test func rateLimitDeliversWhatItHolds() async {
    let clock = ManualClock()
    let shared = Recorder(source.prefix(2).debounce(for: .seconds(1), clock: clock))
    var heard: [Int] = []
    let handle = ann.observe(source).prefix(2).throttle(for: .seconds(1), clock: clock) {
      heard.append($0)
    }
    for number in 1...3 { source.send(number) }
    #expect(handle.isActive && shared.isActive)
    await clock.advance(by: .seconds(1))
    #expect(heard == [1, 2] && shared.messages == [2])
    #expect(!handle.isActive && !shared.isActive && clock.pendingTimerCount == 0)
  }

  @available(iOS 16, macOS 13, tvOS 16, watchOS 9, *)
  @Test func firstAfterARateLimitLeavesNoTimer() async {
    let clock = ManualClock()
    var heard: [Int] = []
    let handle = ann.observe(source).debounce(for: .seconds(1), clock: clock).first {
      heard.append($0)
    }
    for number in 1...2 { source.send(number) }
    await clock.advance(by: .seconds(1))
    source.send(3)
    #expect(heard == [2] && !handle.isActive && clock.pendingTimerCount == 0)
  }
}
