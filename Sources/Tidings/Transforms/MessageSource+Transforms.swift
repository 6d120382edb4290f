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

  /// A source that leaves out each message that `areEqual` takes for the last one that it sent.
  @inlinable
  public func removeDuplicates(by areEqual: @escaping (Message, Message) -> Bool) -> Filter<Self> {
    Filter(self, .removeDuplicates(by: areEqual), named: "removeDuplicates")
  }

  /// A source that sends a running result: `combine` of the result so far, at first `initial`, and each message.
  ///
  /// ```swift
  /// let total = points.scan(0, +)
  /// print(total.latestMessage)
  /// ```
  public func scan<Result>(_ initial: Result, _ combine: @escaping (Result, Message) -> Result)
    -> Accumulator<Self, Result>
  {
    Accumulator(self, initial, combine)
  }

  /// A source that leaves out the first `count` messages since it was made.
  public func dropFirst(_ count: Int = 1) -> Filter<Self> {
    Filter(self, .dropFirst(count), named: "dropFirst")
  }

  /// A source that sends the first `count` messages since it was made, and then ends its observations and streams. Their
  /// rate limits and tasks get to finish their work first.
  public func prefix(_ count: Int) -> Filter<Self> {
    Filter(self, .prefix(count, named: "prefix"), named: "prefix")
  }

  /// A source that sends one message, and then ends its observations as ``prefix(_:)`` does.
  public func first() -> Filter<Self> { Filter(self, .prefix(1, named: "first"), named: "first") }

  /// A source that sends the first message for which `isMeant` is true, and then ends its observations as
  /// ``prefix(_:)`` does.
  public func first(where isMeant: @escaping (Message) -> Bool) -> Filter<Self> {
    let name: StaticString = "first(where:)"
    let (filter, first) = (
      Step.filter(isMeant, named: name), Step<Message, Message>.prefix(1, named: name)
    )
    return Filter(self, Step { filter.connect(first.connect($0)) }, named: name)
  }

  /// A source that sends the messages of this one and of `other`, and holds both.
  public func merge(with other: some MessageSource<Message>) -> TransformSource<Self, Message> {
    TransformSource(self, named: "merge") { relay in
      var isOpen = (origin: true, other: true)
      let next = relay.inlet
      let branch = relay.branch(
        to: other,
        into: Inlet(receive: next.receive) {
          isOpen.other = false
          if !isOpen.origin { next.finish() }
        })
      return Step { next in
        isOpen.origin = true
        extendLifetime(branch)
        return Inlet(receive: next.receive) {
          isOpen.origin = false
          if !isOpen.other { next.finish() }
        }
      }
    }
  }

  /// A source that sends the messages of the source that `select` gives for the newest message.
  ///
  /// ```swift
  /// let renamings = selected.new().switchMap { $0?.title }
  /// ```
  ///
  /// That source is held until the next one is chosen. Nil chooses none, and there is none before the first message.
  public func switchMap<Source: MessageSource>(_ select: @escaping (Message) -> Source?)
    -> TransformSource<Self, Source.Message>
  {
    TransformSource(self, named: "switchMap") { .switchMap(select, follow: $0.branch) }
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
    Filter(self, .filter({ $0 == message }, named: "select"), named: "select").map { _ in }
  }

  /// A source that leaves out each message that equals the one before it.
  @inlinable
  public func removeDuplicates() -> Filter<Self> { removeDuplicates(by: { $0 == $1 }) }
}
