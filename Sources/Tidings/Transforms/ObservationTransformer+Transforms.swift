// A transform that takes a test is disfavoured where its name also takes just a handler. A trailing closure of several
// statements would fit both.

extension ObservationTransformer {
  /// Passes on `transform` of each message.
  @inlinable @inline(__always)
  public func map<Mapped>(
    _ transform: @escaping (Message) -> Mapped
  ) -> ObservationTransformer<Mapped> {
    appending(.map(transform))
  }

  /// Passes on the new value of each update.
  @inlinable @inline(__always)
  public func new<Value>() -> ObservationTransformer<Value> where Message == Update<Value> {
    map { $0.new }
  }

  /// Passes on each message unwrapped, or `fallback` in place of nil.
  @inlinable
  public func unwrap<Wrapped>(_ fallback: Wrapped) -> ObservationTransformer<Wrapped>
  where Message == Wrapped? {
    map { $0 ?? fallback }
  }

  /// Passes on the messages that are not nil, unwrapped.
  @inlinable
  public func unwrap<Wrapped>() -> ObservationTransformer<Wrapped> where Message == Wrapped? {
    appending(.unwrap(named: "unwrap"))
  }

  /// Passes on the results of `transform` that are not nil.
  @inlinable
  public func compactMap<Mapped>(
    _ transform: @escaping (Message) -> Mapped?
  ) -> ObservationTransformer<Mapped> {
    map(transform).appending(.unwrap(named: "compactMap"))
  }

  /// Passes on the messages for which `keep` is true.
  @inlinable @inline(__always)
  public func filter(_ keep: @escaping (Message) -> Bool) -> ObservationTransformer {
    appending(.filter(keep, named: "filter"))
  }

  /// Passes on the messages for whose author `keep` is true.
  @inlinable
  public func filterAuthor(_ keep: @escaping (AnyAuthor) -> Bool) -> ObservationTransformer {
    appending(.filterAuthor(keep, named: "filterAuthor"))
  }

  /// Passes on the messages by `author`, who is held weakly. Nil matches nobody.
  public func from(_ author: AnyAuthor?) -> ObservationTransformer {
    let keep = Predicates.isFrom(author)
    return appending(.filterAuthor(keep, named: "from"))
  }

  /// Passes on the messages by anyone but `author`, who is held weakly.
  public func notFrom(_ author: AnyAuthor?) -> ObservationTransformer {
    let keep = Predicates.isNotFrom(author)
    return appending(.filterAuthor(keep, named: "notFrom"))
  }

  /// Leaves out each message that `areEqual` takes for the last one that passed.
  @inlinable @inline(__always) @_disfavoredOverload
  public func removeDuplicates(by areEqual: @escaping (Message, Message) -> Bool)
    -> ObservationTransformer
  {
    appending(.removeDuplicates(by: areEqual))
  }

  /// Passes on a running result: `combine` of the result so far, at first `initial`, and each message.
  ///
  /// ```swift
  /// observe(points).scan(0, +) { total in print(total) }
  /// ```
  @inlinable @inline(__always)
  public func scan<Result>(_ initial: Result, _ combine: @escaping (Result, Message) -> Result)
    -> ObservationTransformer<Result>
  {
    appending(.scan(in: Box(initial), combine))
  }

  /// Leaves out the first `count` messages.
  @inlinable @inline(__always)
  public func dropFirst(_ count: Int = 1) -> ObservationTransformer { appending(.dropFirst(count)) }

  /// Passes on the first `count` messages, and then ends the observation. A rate limit or a task that follows gets to
  /// finish its work first.
  @inlinable @inline(__always)
  public func prefix(_ count: Int) -> ObservationTransformer {
    appending(.prefix(count, named: "prefix"))
  }

  /// Passes on one message, and then ends the observation as ``prefix(_:)`` does.
  @inlinable
  public func first() -> ObservationTransformer { appending(.prefix(1, named: "first")) }

  /// Passes on the first message for which `isMeant` is true, and then ends the observation as ``prefix(_:)`` does.
  @inlinable @_disfavoredOverload
  public func first(where isMeant: @escaping (Message) -> Bool) -> ObservationTransformer {
    appending(.filter(isMeant, named: "first(where:)")).first()
  }
}

extension ObservationTransformer where Message: Equatable {
  /// Passes on `Void` for each message that equals `message`.
  @inlinable
  public func select(_ message: Message) -> ObservationTransformer<Void> {
    appending(.filter({ $0 == message }, named: "select")).map { _ in }
  }

  /// Leaves out each message that equals the one before it.
  @inlinable
  public func removeDuplicates() -> ObservationTransformer { removeDuplicates(by: { $0 == $1 }) }
}

extension ObservationTransformer where Message == Void {
  /// Begins observing, and calls `handler` for each message.
  @discardableResult
  public func receive(_ handler: @escaping () -> Void) -> ObservationHandle {
    receive { _, _ in handler() }
  }

  /// Begins observing, and calls `handler` with the author of each message.
  ///
  /// A handler whose parameter could be `Void` as well gets that, so give it the type `AnyAuthor`.
  @discardableResult @_disfavoredOverload
  public func receive(_ handler: @escaping (AnyAuthor) -> Void) -> ObservationHandle {
    receive { _, author in handler(author) }
  }
}
