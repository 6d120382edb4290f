extension MessageSource {
  /// A source that sends `transform` of each message.
  public func map<Mapped>(_ transform: @escaping (Message) -> Mapped) -> Mapper<Self, Mapped> {
    Mapper(self, transform)
  }

  /// A source that sends the new value of each update.
  public func new<Value>() -> Mapper<Self, Value> where Message == Update<Value> { map { $0.new } }

  /// A source that sends each message unwrapped, or `fallback` in place of nil.
  public func unwrap<Wrapped>(_ fallback: Wrapped) -> Mapper<Self, Wrapped>
  where Message == Wrapped? {
    map { $0 ?? fallback }
  }

  /// A source that sends the messages that are not nil, unwrapped.
  public func unwrap<Wrapped>() -> Unwrapper<Self, Wrapped> where Message == Wrapped? {
    Unwrapper(self)
  }

  /// A source that sends the results of `transform` that are not nil.
  public func compactMap<Mapped>(
    _ transform: @escaping (Message) -> Mapped?
  ) -> Unwrapper<Mapper<Self, Mapped?>, Mapped> {
    Unwrapper(map(transform), named: "compactMap")
  }

  /// A source that sends the messages for which `keep` is true.
  public func filter(_ keep: @escaping (Message) -> Bool) -> Filter<Self> { Filter(self, keep) }

  /// A source that sends the messages for whose author `keep` is true.
  public func filterAuthor(_ keep: @escaping (AnyAuthor) -> Bool) -> AuthorFilter<Self> {
    AuthorFilter(self, keep)
  }

  /// A source that sends the messages by `author`, whom it holds weakly. Nil matches nobody.
  public func from(_ author: AnyAuthor?) -> AuthorFilter<Self> {
    AuthorFilter(self, Predicates.isFrom(author), named: "from")
  }

  /// A source that sends the messages by anyone but `author`, whom it holds weakly.
  public func notFrom(_ author: AnyAuthor?) -> AuthorFilter<Self> {
    AuthorFilter(self, Predicates.isNotFrom(author), named: "notFrom")
  }

  /// A source that remembers the last message. Its latest message is nil at first.
  @_disfavoredOverload
  public func cache() -> Cache<Self, Message> { Cache(self) }

  /// A source that remembers the last message, which is optional already.
  public func cache<Wrapped>() -> Cache<Self, Wrapped> where Message == Wrapped? { Cache(self) }

  /// A source that sends the same messages, and does not keep this one alive.
  public func weak() -> Weak<Self> { Weak(self) }
}

extension MessageSource where Message: Equatable {
  /// A source that sends `Void` for each message that equals `message`.
  public func select(_ message: Message) -> Mapper<Filter<Self>, Void> {
    Filter(self, { $0 == message }, named: "select").map { _ in }
  }

  /// A source that leaves out each message that equals the one before it.
  public func removeDuplicates() -> Filter<Self> {
    Filter(self, Predicates.differsFromPrevious(), named: "removeDuplicates")
  }
}
