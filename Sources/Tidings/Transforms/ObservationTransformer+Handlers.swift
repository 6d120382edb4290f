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

  /// Receives each message that `areEqual` doesn't take for the last one received.
  @inlinable @discardableResult
  public func removeDuplicates(
    by areEqual: @escaping (Message, Message) -> Bool, _ handler: @escaping (Message) -> Void
  ) -> ObservationHandle {
    removeDuplicates(by: areEqual).receive(handler)
  }

  /// Receives each message that `areEqual` doesn't take for the last one received, with its author.
  @inlinable @discardableResult
  public func removeDuplicates(
    by areEqual: @escaping (Message, Message) -> Bool,
    _ handler: @escaping (Message, AnyAuthor) -> Void
  ) -> ObservationHandle {
    removeDuplicates(by: areEqual).receive(handler)
  }

  /// Receives the running result after each message.
  @inlinable @discardableResult
  public func scan<Result>(
    _ initial: Result, _ combine: @escaping (Result, Message) -> Result,
    _ handler: @escaping (Result) -> Void
  ) -> ObservationHandle {
    scan(initial, combine).receive(handler)
  }

  /// Receives the running result after each message, with its author.
  @inlinable @discardableResult
  public func scan<Result>(
    _ initial: Result, _ combine: @escaping (Result, Message) -> Result,
    _ handler: @escaping (Result, AnyAuthor) -> Void
  ) -> ObservationHandle {
    scan(initial, combine).receive(handler)
  }

  /// Receives each message after the first `count`.
  @inlinable @discardableResult
  public func dropFirst(_ count: Int = 1, _ handler: @escaping (Message) -> Void)
    -> ObservationHandle
  {
    dropFirst(count).receive(handler)
  }

  /// Receives each message after the first `count`, with its author.
  @inlinable @discardableResult
  public func dropFirst(_ count: Int = 1, _ handler: @escaping (Message, AnyAuthor) -> Void)
    -> ObservationHandle
  {
    dropFirst(count).receive(handler)
  }

  /// Receives each of the first `count` messages.
  @inlinable @discardableResult
  public func prefix(_ count: Int, _ handler: @escaping (Message) -> Void) -> ObservationHandle {
    prefix(count).receive(handler)
  }

  /// Receives each of the first `count` messages, with its author.
  @inlinable @discardableResult
  public func prefix(_ count: Int, _ handler: @escaping (Message, AnyAuthor) -> Void)
    -> ObservationHandle
  {
    prefix(count).receive(handler)
  }

  /// Receives the first message.
  @inlinable @discardableResult
  public func first(_ handler: @escaping (Message) -> Void) -> ObservationHandle {
    first().receive(handler)
  }

  /// Receives the first message, with its author.
  @inlinable @discardableResult
  public func first(_ handler: @escaping (Message, AnyAuthor) -> Void) -> ObservationHandle {
    first().receive(handler)
  }

  /// Receives the first message for which `isMeant` is true.
  @inlinable @discardableResult
  public func first(
    where isMeant: @escaping (Message) -> Bool, _ handler: @escaping (Message) -> Void
  ) -> ObservationHandle {
    first(where: isMeant).receive(handler)
  }

  /// Receives the first message for which `isMeant` is true, with its author.
  @inlinable @discardableResult
  public func first(
    where isMeant: @escaping (Message) -> Bool, _ handler: @escaping (Message, AnyAuthor) -> Void
  ) -> ObservationHandle {
    first(where: isMeant).receive(handler)
  }

  /// Receives each message of this chain or of `other`.
  @inlinable @discardableResult
  public func merge(
    with other: some MessageSource<Message>, fileID: StaticString = #fileID, line: UInt = #line,
    _ handler: @escaping (Message) -> Void
  ) -> ObservationHandle {
    merge(with: other, fileID: fileID, line: line).receive(handler)
  }

  /// Receives each message of this chain or of `other`, with its author.
  @inlinable @discardableResult
  public func merge(
    with other: some MessageSource<Message>, fileID: StaticString = #fileID, line: UInt = #line,
    _ handler: @escaping (Message, AnyAuthor) -> Void
  ) -> ObservationHandle {
    merge(with: other, fileID: fileID, line: line).receive(handler)
  }

  /// Receives each message of the source that `select` gave last.
  @inlinable @discardableResult
  public func switchMap<Source: MessageSource>(
    _ select: @escaping (Message) -> Source?, _ handler: @escaping (Source.Message) -> Void
  ) -> ObservationHandle {
    switchMap(select).receive(handler)
  }

  /// Receives each message of the source that `select` gave last, with its author.
  @inlinable @discardableResult
  public func switchMap<Source: MessageSource>(
    _ select: @escaping (Message) -> Source?,
    _ handler: @escaping (Source.Message, AnyAuthor) -> Void
  ) -> ObservationHandle {
    switchMap(select).receive(handler)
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
