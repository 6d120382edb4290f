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
    appending(.filterAuthor(Predicates.isFrom(author), named: "from"))
  }

  /// Passes on the messages by anyone but `author`, who is held weakly.
  public func notFrom(_ author: AnyAuthor?) -> ObservationTransformer {
    appending(.filterAuthor(Predicates.isNotFrom(author), named: "notFrom"))
  }
}

extension ObservationTransformer where Message: Equatable {
  /// Passes on `Void` for each message that equals `message`.
  @inlinable
  public func select(_ message: Message) -> ObservationTransformer<Void> {
    appending(.filter({ $0 == message }, named: "select")).map { _ in }
  }

  /// Leaves out each message that equals the one before it.
  public func removeDuplicates() -> ObservationTransformer {
    ObservationTransformer(of: source) { handle, next in
      appending(.filter(Predicates.differsFromPrevious(), named: "removeDuplicates")).begin(
        handle, next)
    }
  }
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
