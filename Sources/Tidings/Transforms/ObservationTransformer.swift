/// An observation that is being put together. It begins when it gets a handler.
///
/// ```swift
/// observe(title).new().unwrap("Untitled").map({ $0.count }) { length in print(length) }
/// ```
///
/// End a chain with `receive`, `assign(to:on:)`, or a handler given to its last transform. The
/// transforms belong to this one observation, so nothing needs to be stored.
public struct ObservationTransformer<Message> {
  /// Begins the observation, with the handler for the chain's output.
  @usableFromInline let begin: (ObservationHandle, @escaping Handler<Message>) -> Void

  /// What is observed, or nil if the observation makes and owns its source.
  @usableFromInline let source: (any MessageSource)?

  @inlinable @inline(__always)
  package init(
    of source: (any MessageSource)?,
    begin: @escaping (ObservationHandle, @escaping Handler<Message>) -> Void
  ) {
    self.source = source
    self.begin = begin
  }

  @inlinable @inline(__always)
  func appending<Output>(_ step: Step<Message, Output>) -> ObservationTransformer<Output> {
    let begin = begin
    return ObservationTransformer<Output>(of: source) { begin($0, step.connect($1)) }
  }

  /// Begins observing, and calls `handler` with each message.
  @inlinable @inline(__always) @discardableResult
  public func receive(_ handler: @escaping (Message) -> Void) -> ObservationHandle {
    let handle = ObservationHandle()
    let borrowed = Borrowed(handle)
    begin(handle) { message, _ in borrowed { $0.run { handler(message) } } }
    return handle
  }

  /// Begins observing, and calls `handler` with each message and its author.
  @inlinable @inline(__always) @discardableResult
  public func receive(_ handler: @escaping (Message, AnyAuthor) -> Void) -> ObservationHandle {
    let handle = ObservationHandle()
    let borrowed = Borrowed(handle)
    begin(handle) { message, author in borrowed { $0.run { handler(message, author) } } }
    return handle
  }

  /// Begins observing, and calls `handler` with `owner` and each message.
  ///
  /// ```swift
  /// observe(name).new().receive(with: self) { me, name in me.greet(name) }
  /// ```
  ///
  /// The owner is held weakly. The first message after its death ends the observation.
  @discardableResult
  public func receive<Owner: AnyObject>(
    with owner: Owner, _ handler: @escaping (Owner, Message) -> Void
  ) -> ObservationHandle {
    receive(with: owner) { owner, message, _ in handler(owner, message) }
  }

  /// Begins observing, and calls `handler` with `owner`, held weakly, each message and its author.
  @discardableResult
  public func receive<Owner: AnyObject>(
    with owner: Owner, _ handler: @escaping (Owner, Message, AnyAuthor) -> Void
  ) -> ObservationHandle {
    let handle = ObservationHandle()
    begin(handle) { [weak owner] message, author in
      guard let owner else { return handle.cancel() }
      handle.run { handler(owner, message, author) }
    }
    return handle
  }

  /// Begins observing, and calls `handler` with `actor`, isolated, and each message.
  ///
  /// The actor is held weakly. The source must belong to it: a message sent from elsewhere traps.
  @discardableResult
  public func receive<Owner: Actor>(
    with actor: Owner, _ handler: @escaping (isolated Owner, Message) -> Void
  ) -> ObservationHandle {
    let handler = assumingIsolation(of: handler)
    return receive(withObject: actor) { actor, message, _ in handler(actor, message) }
  }

  /// Begins observing, and calls `handler` with `actor`, isolated, each message and its author.
  ///
  /// The actor is held weakly. The source must belong to it: a message sent from elsewhere traps.
  @discardableResult
  public func receive<Owner: Actor>(
    with actor: Owner, _ handler: @escaping (isolated Owner, Message, AnyAuthor) -> Void
  ) -> ObservationHandle {
    receive(withObject: actor, assumingIsolation(of: handler))
  }

  private func receive<Owner: AnyObject>(
    withObject owner: Owner, _ handler: @escaping (Owner, Message, AnyAuthor) -> Void
  ) -> ObservationHandle {
    receive(with: owner, handler)
  }

  /// Begins observing, and writes each message to a property of `object`, which is held weakly.
  @discardableResult
  public func assign<Root: AnyObject>(
    to keyPath: ReferenceWritableKeyPath<Root, Message>, on object: Root
  ) -> ObservationHandle {
    receive(with: object) { object, message in object[keyPath: keyPath] = message }
  }

  /// Begins observing, and writes each message to an optional property of `object`, which is held
  /// weakly.
  @discardableResult
  public func assign<Root: AnyObject>(
    to keyPath: ReferenceWritableKeyPath<Root, Message?>, on object: Root
  ) -> ObservationHandle {
    receive(with: object) { object, message in object[keyPath: keyPath] = message }
  }
}

extension Observer {
  /// Starts a chain of transforms for one observation of `source`.
  @inlinable @inline(__always)
  public func observe<Source: MessageSource>(
    _ source: consuming Source, fileID: StaticString = #fileID, line: UInt = #line
  ) -> ObservationTransformer<Source.Message> {
    willObserve(&source, fileID, line)
    let (source, receiver, site) = (consume source, receiver, Site(fileID, line, by: Self.self))
    return ObservationTransformer(of: source) { handle, handler in
      handle.note(site)
      source.messenger.add(handle, ownedBy: receiver, handler: handler)
    }
  }

  /// Starts a chain of transforms for one observation of `cache`. If `includingLatest` is true, the
  /// latest message passes through the chain as it begins.
  public func observe<Source: ObservableCache>(
    _ cache: consuming Source, includingLatest: Bool, fileID: StaticString = #fileID,
    line: UInt = #line
  ) -> ObservationTransformer<Source.Message> {
    willObserve(&cache, fileID, line)
    let cache = consume cache
    let chain = observe(cache, fileID: fileID, line: line)
    return ObservationTransformer(of: cache) { handle, handler in
      chain.begin(handle, handler)
      if includingLatest { cache.deliverLatest(to: handle) }
    }
  }
}
