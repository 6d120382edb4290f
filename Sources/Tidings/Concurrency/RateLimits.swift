@available(iOS 16, macOS 13, tvOS 16, watchOS 9, *)
extension MessageSource {
  /// A source that sends a message once `interval` has passed without another.
  ///
  /// It sends on the caller's actor. An interval of zero or less means no delay.
  public func debounce<Time: Clock>(
    for interval: Time.Duration, mode: DebounceMode = .delayedFirst,
    tolerance: Time.Duration? = nil, clock: Time = ContinuousClock(),
    isolation: isolated any Actor = #isolation
  ) -> TransformSource<Self, Message> {
    let settings = RateLimiter<Message, Time>.Settings(
      policy: .debounce(mode), interval: interval, tolerance: tolerance, clock: clock,
      home: Home(isolation))
    return TransformSource(self, step: settings.step)
  }

  /// A source that sends at most one message in each `interval`.
  ///
  /// When idle it sends at once and opens a window, at whose end it sends the message it held, on
  /// the caller's actor. An interval of zero or less means no delay.
  public func throttle<Time: Clock>(
    for interval: Time.Duration, mode: ThrottleMode = .latest, clock: Time = ContinuousClock(),
    isolation: isolated any Actor = #isolation
  ) -> TransformSource<Self, Message> {
    let settings = RateLimiter<Message, Time>.Settings(
      policy: .throttle(mode), interval: interval, tolerance: nil, clock: clock,
      home: Home(isolation))
    return TransformSource(self, step: settings.step)
  }
}

@available(iOS 16, macOS 13, tvOS 16, watchOS 9, *)
extension ObservationTransformer {
  /// Passes on a message once `interval` has passed without another, on the caller's actor.
  public func debounce<Time: Clock>(
    for interval: Time.Duration, mode: DebounceMode = .delayedFirst,
    tolerance: Time.Duration? = nil, clock: Time = ContinuousClock(),
    isolation: isolated any Actor = #isolation
  ) -> ObservationTransformer {
    limited(
      RateLimiter<Message, Time>.Settings(
        policy: .debounce(mode), interval: interval, tolerance: tolerance, clock: clock,
        home: Home(isolation)
      ).step)
  }

  /// Receives each message that is followed by `interval` of quiet.
  @discardableResult
  public func debounce<Time: Clock>(
    for interval: Time.Duration, mode: DebounceMode = .delayedFirst,
    tolerance: Time.Duration? = nil, clock: Time = ContinuousClock(),
    isolation: isolated any Actor = #isolation, _ handler: @escaping (Message) -> Void
  ) -> ObservationHandle {
    debounce(for: interval, mode: mode, tolerance: tolerance, clock: clock).receive(handler)
  }

  /// Receives each message that is followed by `interval` of quiet, with its author.
  @discardableResult
  public func debounce<Time: Clock>(
    for interval: Time.Duration, mode: DebounceMode = .delayedFirst,
    tolerance: Time.Duration? = nil, clock: Time = ContinuousClock(),
    isolation: isolated any Actor = #isolation, _ handler: @escaping (Message, AnyAuthor) -> Void
  ) -> ObservationHandle {
    debounce(for: interval, mode: mode, tolerance: tolerance, clock: clock).receive(handler)
  }

  /// Passes on at most one message in each `interval`, on the caller's actor.
  public func throttle<Time: Clock>(
    for interval: Time.Duration, mode: ThrottleMode = .latest, clock: Time = ContinuousClock(),
    isolation: isolated any Actor = #isolation
  ) -> ObservationTransformer {
    limited(
      RateLimiter<Message, Time>.Settings(
        policy: .throttle(mode), interval: interval, tolerance: nil, clock: clock,
        home: Home(isolation)
      ).step)
  }

  /// Receives at most one message in each `interval`.
  @discardableResult
  public func throttle<Time: Clock>(
    for interval: Time.Duration, mode: ThrottleMode = .latest, clock: Time = ContinuousClock(),
    isolation: isolated any Actor = #isolation, _ handler: @escaping (Message) -> Void
  ) -> ObservationHandle {
    throttle(for: interval, mode: mode, clock: clock).receive(handler)
  }

  /// Receives at most one message in each `interval`, with its author.
  @discardableResult
  public func throttle<Time: Clock>(
    for interval: Time.Duration, mode: ThrottleMode = .latest, clock: Time = ContinuousClock(),
    isolation: isolated any Actor = #isolation, _ handler: @escaping (Message, AnyAuthor) -> Void
  ) -> ObservationHandle {
    throttle(for: interval, mode: mode, clock: clock).receive(handler)
  }

  /// Appends a step that delivers later, by when the observation may be paused or over.
  private func limited(_ step: Step<Message, Message>) -> ObservationTransformer {
    ObservationTransformer { handle, next in
      appending(step).filter { _ in handle.isReceiving }.begin(handle, next)
    }
  }
}
