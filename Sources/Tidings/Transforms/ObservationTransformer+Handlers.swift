// Each transform again, with the handler that ends the chain. They add no behaviour.

extension ObservationTransformer {
  /// Receives `transform` of each message.
  @inlinable @discardableResult
  public func map<Mapped>(
    _ transform: @escaping (Message) -> Mapped, _ handler: @escaping (Mapped) -> Void
  ) -> ObservationHandle {
    map(transform).receive(handler)
  }

  /// Receives `transform` of each message, with its author.
  @inlinable @discardableResult
  public func map<Mapped>(
    _ transform: @escaping (Message) -> Mapped, _ handler: @escaping (Mapped, AnyAuthor) -> Void
  ) -> ObservationHandle {
    map(transform).receive(handler)
  }

  /// Receives the new value of each update.
  @inlinable @discardableResult
  public func new<Value>(_ handler: @escaping (Value) -> Void) -> ObservationHandle
  where Message == Update<Value> {
    new().receive(handler)
  }

  /// Receives the new value of each update, with its author.
  @inlinable @discardableResult
  public func new<Value>(_ handler: @escaping (Value, AnyAuthor) -> Void) -> ObservationHandle
  where Message == Update<Value> {
    new().receive(handler)
  }

  /// Receives each message, or `fallback` in place of nil.
  @inlinable @discardableResult
  public func unwrap<Wrapped>(_ fallback: Wrapped, _ handler: @escaping (Wrapped) -> Void)
    -> ObservationHandle where Message == Wrapped?
  {
    unwrap(fallback).receive(handler)
  }

  /// Receives each message, or `fallback` in place of nil, with its author.
  @inlinable @discardableResult
  public func unwrap<Wrapped>(
    _ fallback: Wrapped, _ handler: @escaping (Wrapped, AnyAuthor) -> Void
  ) -> ObservationHandle where Message == Wrapped? {
    unwrap(fallback).receive(handler)
  }

  /// Receives each message that is not nil.
  @inlinable @discardableResult
  public func unwrap<Wrapped>(_ handler: @escaping (Wrapped) -> Void) -> ObservationHandle
  where Message == Wrapped? {
    unwrap().receive(handler)
  }

  /// Receives each message that is not nil, with its author.
  @inlinable @discardableResult
  public func unwrap<Wrapped>(_ handler: @escaping (Wrapped, AnyAuthor) -> Void)
    -> ObservationHandle where Message == Wrapped?
  {
    unwrap().receive(handler)
  }

  /// Receives each result of `transform` that is not nil.
  @inlinable @discardableResult
  public func compactMap<Mapped>(
    _ transform: @escaping (Message) -> Mapped?, _ handler: @escaping (Mapped) -> Void
  ) -> ObservationHandle {
    compactMap(transform).receive(handler)
  }

  /// Receives each result of `transform` that is not nil, with its author.
  @inlinable @discardableResult
  public func compactMap<Mapped>(
    _ transform: @escaping (Message) -> Mapped?, _ handler: @escaping (Mapped, AnyAuthor) -> Void
  ) -> ObservationHandle {
    compactMap(transform).receive(handler)
  }

  /// Receives each message for which `keep` is true.
  @inlinable @discardableResult
  public func filter(_ keep: @escaping (Message) -> Bool, _ handler: @escaping (Message) -> Void)
    -> ObservationHandle
  {
    filter(keep).receive(handler)
  }

  /// Receives each message for which `keep` is true, with its author.
  @inlinable @discardableResult
  public func filter(
    _ keep: @escaping (Message) -> Bool, _ handler: @escaping (Message, AnyAuthor) -> Void
  ) -> ObservationHandle {
    filter(keep).receive(handler)
  }

  /// Receives each message for whose author `keep` is true.
  @inlinable @discardableResult
  public func filterAuthor(
    _ keep: @escaping (AnyAuthor) -> Bool, _ handler: @escaping (Message) -> Void
  ) -> ObservationHandle {
    filterAuthor(keep).receive(handler)
  }

  /// Receives each message for whose author `keep` is true, with its author.
  @inlinable @discardableResult
  public func filterAuthor(
    _ keep: @escaping (AnyAuthor) -> Bool, _ handler: @escaping (Message, AnyAuthor) -> Void
  ) -> ObservationHandle {
    filterAuthor(keep).receive(handler)
  }

  /// Receives each message by `author`.
  @inlinable @discardableResult
  public func from(_ author: AnyAuthor?, _ handler: @escaping (Message) -> Void)
    -> ObservationHandle
  {
    from(author).receive(handler)
  }

  /// Receives each message by `author`, with its author.
  @inlinable @discardableResult
  public func from(_ author: AnyAuthor?, _ handler: @escaping (Message, AnyAuthor) -> Void)
    -> ObservationHandle
  {
    from(author).receive(handler)
  }

  /// Receives each message by anyone but `author`.
  @inlinable @discardableResult
  public func notFrom(_ author: AnyAuthor?, _ handler: @escaping (Message) -> Void)
    -> ObservationHandle
  {
    notFrom(author).receive(handler)
  }

  /// Receives each message by anyone but `author`, with its author.
  @inlinable @discardableResult
  public func notFrom(_ author: AnyAuthor?, _ handler: @escaping (Message, AnyAuthor) -> Void)
    -> ObservationHandle
  {
    notFrom(author).receive(handler)
  }

  /// Receives each message that differs from the one before.
  @inlinable @discardableResult
  public func removeDuplicates(_ handler: @escaping (Message) -> Void) -> ObservationHandle
  where Message: Equatable {
    removeDuplicates().receive(handler)
  }

  /// Receives each message that differs from the one before, with its author.
  @inlinable @discardableResult
  public func removeDuplicates(_ handler: @escaping (Message, AnyAuthor) -> Void)
    -> ObservationHandle where Message: Equatable
  {
    removeDuplicates().receive(handler)
  }

  /// Calls `handler` for each message that equals `message`.
  @inlinable @discardableResult
  public func select(_ message: Message, _ handler: @escaping () -> Void) -> ObservationHandle
  where Message: Equatable {
    select(message).receive(handler)
  }

  /// Receives the author of each message that equals `message`.
  @inlinable @discardableResult
  public func select(_ message: Message, _ handler: @escaping (AnyAuthor) -> Void)
    -> ObservationHandle where Message: Equatable
  {
    select(message).receive(handler)
  }
}
