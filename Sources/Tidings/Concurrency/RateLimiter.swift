/// When a debounced message goes out.
public enum DebounceMode: Sendable {
  /// Every message waits for the quiet interval.
  case delayedFirst
  /// The very first message goes out at once. All later ones wait.
  case immediateFirst
}

/// Which of the messages in a throttle's window goes out at its end.
public enum ThrottleMode: Sendable {
  /// The last one.
  case latest
  /// The first one.
  case earliest
}

/// The state of one debounce or throttle. Its handler holds it, so when the observation ends, the
/// held message and the alarm go with it (S3).
@available(iOS 16, macOS 13, tvOS 16, watchOS 9, *)
final class RateLimiter<Message, Time: Clock> {
  enum Policy {
    case debounce(DebounceMode)
    case throttle(ThrottleMode)
  }

  struct Settings {
    let policy: Policy
    let interval: Time.Duration
    let tolerance: Time.Duration?
    let clock: Time
    let home: Home

    var step: Step<Message, Message> {
      Step { next in interval > .zero ? RateLimiter(self, next: next).receive : next }
    }
  }

  private let settings: Settings
  private let next: Handler<Message>
  /// The message that waits for the alarm. Its author is often the source, which holds the limiter,
  /// so if the actor has died, the alarm breaks that cycle. Other threads only ever release it.
  private let held = LockedSlot<(message: Message, author: AnyAuthor)>()
  private var alarm: Alarm?
  private var alarmDeadline: Time.Instant?
  /// When a debounce's quiet interval ends. Moving this, and not the alarm, keeps a burst cheap.
  private var quietDeadline: Time.Instant?

  private init(_ settings: Settings, next: @escaping Handler<Message>) {
    self.settings = settings
    self.next = next
  }

  private var intervalEnd: Time.Instant { settings.clock.now.advanced(by: settings.interval) }

  private func receive(_ message: Message, from author: AnyAuthor) {
    switch settings.policy {
    case .debounce(let mode):
      let deadline = intervalEnd
      let isFirst = exchange(&quietDeadline, with: deadline) == nil
      if isFirst && mode == .immediateFirst { return next(message, author) }
      if alarm == nil { setAlarm(at: deadline) }
      hold(message, from: author)
    case .throttle(let mode):
      if alarm == nil { return openWindow(with: message, from: author) }
      if mode == .latest || held.value == nil { hold(message, from: author) }
    }
  }

  private func ring() {
    alarm = nil
    switch settings.policy {
    case .debounce:
      if let quietDeadline, quietDeadline != alarmDeadline, settings.clock.now < quietDeadline {
        return setAlarm(at: quietDeadline)
      }
      if let held = held.take() { next(held.message, held.author) }
    case .throttle:
      if let held = held.take() { openWindow(with: held.message, from: held.author) }
    }
  }

  private func hold(_ message: Message, from author: AnyAuthor) {
    held.replace(with: (message, keepable(author)))
    if !settings.home.isAlive { _ = held.take() }
  }

  private func openWindow(with message: Message, from author: AnyAuthor) {
    setAlarm(at: intervalEnd)
    next(message, author)
  }

  private func setAlarm(at deadline: Time.Instant) {
    alarmDeadline = deadline
    // The alarm rings on the actor that this limiter belongs to.
    let limiter = ConfinedWeak(self)
    alarm = Alarm(at: deadline, tolerance: settings.tolerance, clock: settings.clock) {
      [home = settings.home, held = ConfinedWeak(held)] in
      await home.perform({ limiter.object?.ring() }, orElse: { _ = held.object?.take() })
    }
  }
}
