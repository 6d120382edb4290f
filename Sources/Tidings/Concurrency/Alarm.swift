/// A clock that can call back at a deadline and wait for the call to finish. A manual clock uses
/// this to return from advancing only after delivery.
@available(iOS 16, macOS 13, tvOS 16, watchOS 9, *)
package protocol AlarmClock: Sendable {
  /// Sets an alarm for one of the clock's own instants, and returns the function that cancels it.
  func setAlarm(
    at deadline: any InstantProtocol, ring: @escaping @Sendable () async -> Void
  ) -> @Sendable () -> Void
}

/// Calls a function at a deadline. Releasing the alarm, on any thread, cancels it.
@available(iOS 16, macOS 13, tvOS 16, watchOS 9, *)
final class Alarm: Sendable {
  private let cancel: @Sendable () -> Void

  init<Time: Clock>(
    at deadline: Time.Instant, tolerance: Time.Duration?, clock: Time,
    ring: @escaping @Sendable () async -> Void
  ) {
    if let clock = clock as? any AlarmClock {
      cancel = clock.setAlarm(at: deadline, ring: ring)
      return
    }
    let task = Task {
      // A clock that fails for its own reasons rings early, so that no message is lost.
      try? await clock.sleep(until: deadline, tolerance: tolerance)
      if !Task.isCancelled { await ring() }
    }
    cancel = { task.cancel() }
  }

  deinit { cancel() }
}
