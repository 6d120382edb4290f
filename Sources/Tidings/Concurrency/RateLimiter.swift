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

/// What a debounce or a throttle was asked to do.
@available(iOS 16, macOS 13, tvOS 16, watchOS 9, *)
struct RateLimit<Time: Clock> {
  enum Policy {
    case debounce(DebounceMode, longestWait: Time.Duration?)
    case throttle(ThrottleMode)
  }

  let policy: Policy
  let interval: Time.Duration
  let tolerance: Time.Duration?
  let clock: Time
  let home: Home

  var delays: Bool {
    if case .debounce(_, let longestWait?) = policy, longestWait <= .zero { return false }
    return interval > .zero
  }

  var name: StaticString { if case .debounce = policy { "debounce" } else { "throttle" } }
}

/// The state of one debounce or throttle. Its handler holds it, so when the observation ends, the
/// held message and the alarm go with it (S3).
@available(iOS 16, macOS 13, tvOS 16, watchOS 9, *)
final class RateLimiter<Message, Time: Clock> {
  private let settings: RateLimit<Time>
  private let upstream: any Upstream
  private let next: Inlet<Message>
  private let heldKind = HeldMessage<Message>.kind
  /// The message that waits for the alarm. It keeps the source, which holds the limiter, so if the
  /// actor has died, the alarm breaks that cycle. Other threads only ever release it.
  private let held = LockedSlot<HeldMessage<Message>>()
  private var alarm: Alarm?
  private var alarmDeadline: Time.Instant?
  /// When a debounce's wait ends. Moving this, and not the alarm, keeps a burst cheap.
  private var quietDeadline: Time.Instant?
  /// How far that may be moved, for the messages that are held now.
  private var lastDeadline: Time.Instant?
  private var isFinishing = false
  #if DEBUG
    /// The arrival of the last message that was held.
    private var heldEvent: Event?
  #endif

  init(_ settings: RateLimit<Time>, after upstream: any Upstream, next: Inlet<Message>) {
    self.settings = settings
    self.upstream = upstream
    self.next = next
  }

  private var intervalEnd: Time.Instant { settings.clock.now.advanced(by: settings.interval) }

  var inlet: Inlet<Message> {
    Inlet(receive: receive) { [self] in
      if held.value == nil { next.finish() } else { isFinishing = true }
    }
  }

  private func receive(_ message: Message, from author: AnyAuthor) {
    switch settings.policy {
    case .debounce(let mode, let longestWait):
      if alarm == nil { lastDeadline = longestWait.map { settings.clock.now.advanced(by: $0) } }
      let deadline = lastDeadline.map { min($0, intervalEnd) } ?? intervalEnd
      let isFirst = exchange(&quietDeadline, with: deadline) == nil
      if isFirst && mode == .immediateFirst { return next.receive(message, author) }
      if alarm == nil { setAlarm(at: deadline) }
      hold(message, from: author)
    case .throttle(let mode):
      if alarm == nil { return openWindow(with: message, from: author) }
      if mode == .latest || held.value == nil { return hold(message, from: author) }
      #if DEBUG
        Tracer.conclude("skipped by throttle, which holds an earlier message")
      #endif
    }
  }

  private func ring() {
    alarm = nil
    if let quietDeadline, quietDeadline != alarmDeadline, settings.clock.now < quietDeadline {
      return setAlarm(at: quietDeadline)
    }
    flush()
  }

  /// Passes on the held message, if there is one.
  func flush() {
    guard let held = held.take() else { return }
    alarm = nil
    let (message, author) = (held.message, held.author ?? upstream.author)
    #if DEBUG
      let frame = Tracer.resume(
        Tracer.noteLater(heldEvent.take(), "ran, once \(settings.name) let the message go"))
      defer { frame.end() }
    #endif
    switch settings.policy {
    case .debounce: next.receive(message, author)
    case .throttle: openWindow(with: message, from: author)
    }
    if isFinishing && self.held.value == nil { next.finish() }
    extendLifetime(held)
  }

  private func hold(_ message: Message, from author: AnyAuthor) {
    #if DEBUG
      let fate = Message.self is any MergingMessage.Type ? "merged with" : "in place of"
      Tracer.conclude(
        "held by \(settings.name)" + (held.value == nil ? "" : ", \(fate) the one before"))
      heldEvent = Tracer.current
    #endif
    if let earlier = held.value { return earlier.add(message, from: author) }
    held.replace(with: heldKind.init(message, from: author, keeping: upstream.keep()))
    if !settings.home.isAlive { _ = held.take() }
  }

  private func openWindow(with message: Message, from author: AnyAuthor) {
    setAlarm(at: intervalEnd)
    next.receive(message, author)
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
