import TestSupport
import Testing

@Suite struct ManualClockTests {
  let fixture = Fixture()
  @available(iOS 16, macOS 13, tvOS 16, watchOS 9, *)
  var clock: ManualClock { fixture { ManualClock() } }

  @available(iOS 16, macOS 13, tvOS 16, watchOS 9, *)
  @Test func movesOnlyForward() async {
    let start = clock.now
    await clock.advance(by: .seconds(2))
    await clock.advance(by: .seconds(-1))
    #expect(start.duration(to: clock.now) == .seconds(2) && clock.minimumResolution == .zero)
  }

  @available(iOS 16, macOS 13, tvOS 16, watchOS 9, *)
  @Test func sleeperWakesAtItsDeadline() async throws {
    let deadline = clock.now.advanced(by: .seconds(2))
    let sleeper = Task { [clock] in
      try await clock.sleep(until: deadline)
      return clock.now
    }
    while clock.pendingTimerCount == 0 { await Task.yield() }
    await clock.advance(by: .seconds(1))
    #expect(clock.pendingTimerCount == 1)
    await clock.advance(by: .seconds(1))
    #expect(try await sleeper.value == deadline)
  }

  @available(iOS 16, macOS 13, tvOS 16, watchOS 9, *)
  @Test func cancelledSleeperThrowsAndLeavesNoTimer() async {
    let sleeper = Task { [clock] in try await clock.sleep(for: .seconds(1)) }
    sleeper.cancel()
    await #expect(throws: CancellationError.self) { try await sleeper.value }
    #expect(clock.pendingTimerCount == 0)
  }
}
