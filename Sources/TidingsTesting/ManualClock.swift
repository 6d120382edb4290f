/// A clock that moves only when a test advances it.
///
/// ```swift
/// let clock = ManualClock()
/// let searches = Recorder(query.new().debounce(for: .seconds(1), clock: clock))
/// query <- "swift"
/// await clock.advance(by: .seconds(1))
/// #expect(searches.messages == ["swift"])
/// ```
@available(iOS 16, macOS 13, tvOS 16, watchOS 9, *)
public final class ManualClock: Clock, @unchecked Sendable {
  // Invariant for Sendable: the variables are guarded by this object's lock.

  /// A point in a manual clock's time.
  public struct Instant: InstantProtocol {
    /// How long after the clock's start it is.
    public let offset: Duration

    /// The instant that is `duration` later.
    public func advanced(by duration: Duration) -> Instant { Instant(offset: offset + duration) }

    /// How much later `other` is.
    public func duration(to other: Instant) -> Duration { other.offset - offset }

    /// Orders instants by time.
    public static func < (lhs: Instant, rhs: Instant) -> Bool { lhs.offset < rhs.offset }
  }

  private struct Timer {
    let id: UInt64
    let deadline: Instant
    let ring: @Sendable () async -> Void
  }

  private var time = Instant(offset: .zero)
  /// The timer that is due first is last.
  private var timers: [Timer] = []

  /// Makes a clock that stands at zero.
  public init() {}

  /// The current time.
  public var now: Instant { withLock(self) { time } }

  /// Zero: the clock can be advanced by any amount.
  public var minimumResolution: Duration { .zero }

  /// How many rate limits and sleeping tasks are waiting for a later time.
  public var pendingTimerCount: Int { withLock(self) { timers.count } }

  /// Moves the clock forward, stopping at each deadline on the way.
  ///
  /// It returns after the debounced and throttled messages that fell due were delivered. Tasks that
  /// sleep on the clock are woken, but not waited for. A negative duration counts as zero.
  public func advance(by duration: Duration) async {
    let target = now.advanced(by: max(duration, .zero))
    while let timer = moveToNextTimer(upTo: target) { await timer.ring() }
  }

  /// Suspends until the clock has been advanced to `deadline`. It throws if the task is cancelled.
  public func sleep(until deadline: Instant, tolerance: Duration? = nil) async throws {
    let (wakeUps, alarm) = AsyncStream.makeStream(of: Void.self)
    let cancel = setAlarm(at: deadline) { alarm.finish() }
    defer { cancel() }
    if now < deadline {
      for await _ in wakeUps {}
    }
    try Task.checkCancellation()
  }

  private func moveToNextTimer(upTo target: Instant) -> Timer? {
    withLock(self) {
      let next = timers.last.map { $0.deadline <= target } == true ? timers.removeLast() : nil
      time = max(time, next?.deadline ?? target)
      return next
    }
  }
}

@available(iOS 16, macOS 13, tvOS 16, watchOS 9, *)
extension ManualClock: AlarmClock {
  package func setAlarm(
    at deadline: any InstantProtocol, ring: @escaping @Sendable () async -> Void
  ) -> @Sendable () -> Void {
    let timer = Timer(id: Epoch.next(), deadline: deadline as! Instant, ring: ring)
    withLock(self) {
      let index = timers.firstIndex { $0.deadline <= timer.deadline } ?? timers.endIndex
      timers.insert(timer, at: index)
    }
    return { [weak self] in
      guard let self else { return }
      withLock(self) { self.timers.removeAll { $0.id == timer.id } }
    }
  }
}
