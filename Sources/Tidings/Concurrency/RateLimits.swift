@available(iOS 16, macOS 13, tvOS 16, watchOS 9, *)
extension MessageSource {
  /// A source that sends a message once `interval` has passed without another.
  ///
  /// With `atMost`, steady input can't put that off: no message waits for longer.
  ///
  /// It sends on the caller's actor. An interval of zero or less means no delay. If the
  /// messages are ``MergingMessage``s, it sends one that stands for all that it held back.
  public func debounce<Time: Clock>(
    for interval: Time.Duration, atMost longestWait: Time.Duration? = nil,
    mode: DebounceMode = .delayedFirst,
    tolerance: Time.Duration? = nil, clock: Time = ContinuousClock(),
    isolation: isolated any Actor = #isolation
  ) -> TransformSource<Self, Message> {
    limited(
      by: RateLimit(
        policy: .debounce(mode, longestWait: longestWait), interval: interval, tolerance: tolerance,
        clock: clock,
        home: Home(isolation)))
  }

  /// A source that sends at most one message in each `interval`.
  ///
  /// When idle it sends at once and opens a window, at whose end it sends the message it held, on
  /// the caller's actor. An interval of zero or less means no delay. In mode `.latest`, it merges the
  /// ``MergingMessage``s that it holds back.
  public func throttle<Time: Clock>(
    for interval: Time.Duration, mode: ThrottleMode = .latest, clock: Time = ContinuousClock(),
    isolation: isolated any Actor = #isolation
  ) -> TransformSource<Self, Message> {
    limited(
      by: RateLimit(
        policy: .throttle(mode), interval: interval, tolerance: nil, clock: clock,
        home: Home(isolation)))
  }

  private func limited<Time: Clock>(by limit: RateLimit<Time>) -> TransformSource<Self, Message> {
    guard limit.delays else {
      return TransformSource(self, named: limit.name) { _ in .identity }
    }
    let shared = SharedLimit(on: limit.home)
    let step = Step<Message, Message> { next in
      let limiter = RateLimiter(limit, after: shared, next: next)
      shared.flushLimiter = { [weak limiter] in limiter?.flush() }
      return limiter.inlet
    }
    let source = TransformSource(self, named: limit.name) { _ in step }
    shared.origin = { [weak source] in source?.origin }
    source.channel.conduit?.didAdd = shared.add
    return source
  }
}

@available(iOS 16, macOS 13, tvOS 16, watchOS 9, *)
extension ObservationTransformer {
  /// Passes on a message once `interval` has passed without another, on the caller's actor. No message waits for longer
  /// than `atMost`.
  public func debounce<Time: Clock>(
    for interval: Time.Duration, atMost longestWait: Time.Duration? = nil,
    mode: DebounceMode = .delayedFirst,
    tolerance: Time.Duration? = nil, clock: Time = ContinuousClock(),
    isolation: isolated any Actor = #isolation
  ) -> ObservationTransformer {
    limited(
      by: RateLimit(
        policy: .debounce(mode, longestWait: longestWait), interval: interval, tolerance: tolerance,
        clock: clock,
        home: Home(isolation)))
  }

  /// Receives each message that is followed by `interval` of quiet.
  @discardableResult
  public func debounce<Time: Clock>(
    for interval: Time.Duration, atMost longestWait: Time.Duration? = nil,
    mode: DebounceMode = .delayedFirst,
    tolerance: Time.Duration? = nil, clock: Time = ContinuousClock(),
    isolation: isolated any Actor = #isolation, _ handler: @escaping (Message) -> Void
  ) -> ObservationHandle {
    debounce(for: interval, atMost: longestWait, mode: mode, tolerance: tolerance, clock: clock)
      .receive(handler)
  }

  /// Receives each message that is followed by `interval` of quiet, with its author.
  @discardableResult
  public func debounce<Time: Clock>(
    for interval: Time.Duration, atMost longestWait: Time.Duration? = nil,
    mode: DebounceMode = .delayedFirst,
    tolerance: Time.Duration? = nil, clock: Time = ContinuousClock(),
    isolation: isolated any Actor = #isolation, _ handler: @escaping (Message, AnyAuthor) -> Void
  ) -> ObservationHandle {
    debounce(for: interval, atMost: longestWait, mode: mode, tolerance: tolerance, clock: clock)
      .receive(handler)
  }

  /// Passes on at most one message in each `interval`, on the caller's actor.
  public func throttle<Time: Clock>(
    for interval: Time.Duration, mode: ThrottleMode = .latest, clock: Time = ContinuousClock(),
    isolation: isolated any Actor = #isolation
  ) -> ObservationTransformer {
    limited(
      by: RateLimit(
        policy: .throttle(mode), interval: interval, tolerance: nil, clock: clock,
        home: Home(isolation)))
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

  private func limited<Time: Clock>(by limit: RateLimit<Time>) -> ObservationTransformer {
    guard limit.delays else { return self }
    return ObservationTransformer(observed) { handle, next in
      // By the time a message goes on, the observation may be paused or over.
      let next = Inlet(
        receive: { if handle.admitsMessage() { next.receive($0, $1) } }, finish: next.finish)
      let limiter = RateLimiter(limit, after: WeakSource(observed, by: handle), next: next)
      connect(handle, limiter.inlet)
      handle.onFlush(of: limiter, on: limit.home) { $0.flush() }
    }
  }
}
