extension MessageSource where Message: Sendable {
  /// A stream of the messages sent from now on, for use on any actor.
  ///
  /// ```swift
  /// let titles = title.new().messages()
  /// Task.detached { for await title in titles { print(title) } }
  /// ```
  ///
  /// The stream ends when its consumer is cancelled, or when the source dies or stops being
  /// observed. It keeps a transform, a `Derived` or a tracker alive, but not a plain source.
  public func messages(
    buffering policy: AsyncStream<Message>.Continuation.BufferingPolicy = .unbounded
  ) -> AsyncStream<Message> {
    stream(policy, handle: ObservationHandle())
  }

  fileprivate func stream(
    _ policy: AsyncStream<Message>.Continuation.BufferingPolicy, handle: ObservationHandle
  ) -> AsyncStream<Message> {
    let (stream, continuation) = AsyncStream.makeStream(of: Message.self, bufferingPolicy: policy)
    continuation.onTermination = { _ in handle.cancel() }
    let feed = StreamFeed(continuation, keeping: ifFedByOthers)
    messenger.add(handle, ownedBy: nil) { message, _ in feed.continuation.yield(message) }
    return stream
  }
}

extension ObservableCache where Message: Sendable {
  /// A stream of this source's messages, which starts with the latest if `includingLatest` is true.
  public func messages(
    buffering policy: AsyncStream<Message>.Continuation.BufferingPolicy = .unbounded,
    includingLatest: Bool
  ) -> AsyncStream<Message> {
    let handle = ObservationHandle()
    let stream = stream(policy, handle: handle)
    if includingLatest { deliverLatest(to: handle) }
    return stream
  }
}

/// Lives as long as the observation, so however that ends, the stream finishes.
private final class StreamFeed<Message> {
  let continuation: AsyncStream<Message>.Continuation
  private let source: AnyObject?

  init(_ continuation: AsyncStream<Message>.Continuation, keeping source: AnyObject?) {
    self.continuation = continuation
    self.source = source
  }

  deinit { continuation.finish() }
}
