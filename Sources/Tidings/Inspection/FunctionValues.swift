// Swift drops default arguments from a method that is used as a function value, as in
// `sources.map(observer.observe)`. These overloads keep such code compiling. A direct call never picks them.
//
// `let open = source.messages` says nothing of the type that it wants. So a method that would not be generic
// otherwise has an `unused` parameter, whose type only a direct call can infer.

extension Observer {
  /// The same without a file and a line, for use as a function value.
  @inlinable @discardableResult @_disfavoredOverload
  public func observe<Source: MessageSource>(
    _ source: consuming Source, receive: @escaping (Source.Message) -> Void
  ) -> ObservationHandle {
    observe(consume source, fileID: "", line: 0, receive: receive)
  }

  /// The same without a file and a line, for use as a function value.
  @inlinable @discardableResult @_disfavoredOverload
  public func observe<Source: MessageSource>(
    _ source: consuming Source, receive: @escaping (Source.Message, AnyAuthor) -> Void
  ) -> ObservationHandle {
    observe(consume source, fileID: "", line: 0, receive: receive)
  }

  /// The same without a file and a line, for use as a function value.
  @inlinable @discardableResult @_disfavoredOverload
  public func observe<Source: ObservableCache>(
    _ cache: consuming Source, includingLatest: Bool, receive: @escaping (Source.Message) -> Void
  ) -> ObservationHandle {
    observe(consume cache, includingLatest: includingLatest, fileID: "", line: 0, receive: receive)
  }

  /// The same without a file and a line, for use as a function value.
  @inlinable @discardableResult @_disfavoredOverload
  public func observe<Source: ObservableCache>(
    _ cache: consuming Source, includingLatest: Bool,
    receive: @escaping (Source.Message, AnyAuthor) -> Void
  ) -> ObservationHandle {
    observe(consume cache, includingLatest: includingLatest, fileID: "", line: 0, receive: receive)
  }

  /// The same without a file and a line, for use as a function value.
  @inlinable @_disfavoredOverload
  public func observe<Source: MessageSource>(_ source: consuming Source) -> ObservationTransformer<
    Source.Message
  > {
    observe(consume source, fileID: "", line: 0)
  }

  /// The same without a file and a line, for use as a function value.
  @_disfavoredOverload
  public func observe<Source: ObservableCache>(_ cache: consuming Source, includingLatest: Bool)
    -> ObservationTransformer<Source.Message>
  {
    observe(consume cache, includingLatest: includingLatest, fileID: "", line: 0)
  }
}

extension MessageSource where Message: Sendable {
  /// The same without a file and a line, for use as a function value.
  @_disfavoredOverload
  public func messages(
    buffering policy: AsyncStream<Message>.Continuation.BufferingPolicy = .unbounded
  ) -> AsyncStream<Message> {
    messages(buffering: policy, fileID: "", line: 0)
  }
}

extension ObservableCache where Message: Sendable {
  /// The same without a file and a line, for use as a function value.
  @_disfavoredOverload
  public func messages(
    buffering policy: AsyncStream<Message>.Continuation.BufferingPolicy = .unbounded,
    includingLatest: Bool
  ) -> AsyncStream<Message> {
    messages(buffering: policy, includingLatest: includingLatest, fileID: "", line: 0)
  }
}
