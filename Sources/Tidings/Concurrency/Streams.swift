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
    buffering policy: AsyncStream<Message>.Continuation.BufferingPolicy = .unbounded,
    fileID: StaticString = #fileID, line: UInt = #line
  ) -> AsyncStream<Message> {
    stream(policy, at: Site(fileID, line), as: { message, _ in message })
  }
}

extension MessageSource {
  /// A stream of what `transform` makes of each message and its author.
  ///
  /// ```swift
  /// let edits = title.messages(as: { update, author in Edit(update.new, isMine: author === me) })
  /// ```
  ///
  /// `transform` runs as the message is sent, so neither the message nor the author has to be
  /// `Sendable`. The stream ends as that of ``messages(buffering:fileID:line:)`` does.
  @_disfavoredOverload
  public func messages<Output: Sendable>(
    buffering policy: AsyncStream<Output>.Continuation.BufferingPolicy = .unbounded,
    fileID: StaticString = #fileID, line: UInt = #line,
    as transform: @escaping (Message, AnyAuthor) -> Output
  ) -> AsyncStream<Output> {
    stream(policy, at: Site(fileID, line), as: transform)
  }

  @inline(__always)
  fileprivate func stream<Output: Sendable>(
    _ policy: AsyncStream<Output>.Continuation.BufferingPolicy, at site: Site,
    start: (ObservationHandle) -> Void = { _ in },
    as transform: @escaping (Message, AnyAuthor) -> Output
  ) -> AsyncStream<Output> {
    let handle = ObservationHandle(at: site)
    let (stream, continuation) = AsyncStream.makeStream(of: Output.self, bufferingPolicy: policy)
    continuation.onTermination = { _ in handle.cancel() }
    let feed = StreamFeed(continuation, keeping: ifFedByOthers)
    messenger.add(handle, ownedBy: nil) { feed.continuation.yield(transform($0, $1)) }
    start(handle)
    if messenger.channel.isFinished { handle.cancel() }
    return stream
  }
}

extension ObservableCache where Message: Sendable {
  /// A stream of this source's messages, which starts with the latest if `includingLatest` is true.
  public func messages(
    buffering policy: AsyncStream<Message>.Continuation.BufferingPolicy = .unbounded,
    includingLatest: Bool, fileID: StaticString = #fileID, line: UInt = #line
  ) -> AsyncStream<Message> {
    messages(buffering: policy, includingLatest: includingLatest, fileID: fileID, line: line) {
      message, _ in message
    }
  }
}

extension ObservableCache {
  /// A stream of what `transform` makes of each message and its author. If `includingLatest` is true,
  /// it starts with the latest message, whose author is this source.
  @_disfavoredOverload
  public func messages<Output: Sendable>(
    buffering policy: AsyncStream<Output>.Continuation.BufferingPolicy = .unbounded,
    includingLatest: Bool, fileID: StaticString = #fileID, line: UInt = #line,
    as transform: @escaping (Message, AnyAuthor) -> Output
  ) -> AsyncStream<Output> {
    stream(
      policy, at: Site(fileID, line), start: { if includingLatest { deliverLatest(to: $0) } },
      as: transform)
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
