/// An observation that is being put together. It begins when it gets a handler.
///
/// ```swift
/// observe(title).new().unwrap("Untitled").map({ $0.count }) { length in print(length) }
/// ```
///
/// End a chain with `receive`, `assign`, `task`, or a handler given to its last transform. The
/// transforms belong to this one observation, so nothing needs to be stored.
public struct ObservationTransformer<Message> {
  @usableFromInline let observed: Observed
  /// Begins the observation, with the way on for the chain's output.
  @usableFromInline let connect: (ObservationHandle, Inlet<Message>) -> Void

  @inlinable @inline(__always)
  init(_ observed: Observed, connect: @escaping (ObservationHandle, Inlet<Message>) -> Void) {
    (self.observed, self.connect) = (observed, connect)
  }

  /// The start of a chain, whose observation `begin` makes. `source` is nil if that makes and owns its source.
  @inlinable @inline(__always)
  package init(
    of source: (any MessageSource)?, by receiver: Receiver,
    begin: @escaping (ObservationHandle, @escaping Handler<Message>) -> Void
  ) {
    // After `prefix(0)`, it has ended before it begins.
    self.init(Observed(source, by: receiver)) { if $0.isActive { begin($0, $1.receive) } }
  }

  @inlinable @inline(__always)
  init(observing source: some MessageSource<Message>, by receiver: Receiver, at site: Site) {
    self.init(Observed(source, by: receiver)) { handle, inlet in
      guard handle.isActive else { return }
      handle.note(site)
      source.messenger.add(handle, ownedBy: receiver, handler: inlet.receive)
      source.messenger.channel.onFinish(of: handle, inlet.finish)
    }
  }

  /// The step is made anew each time that the chain is begun.
  @inlinable @inline(__always)
  func appending<Output>(_ step: @autoclosure @escaping () -> Step<Message, Output>)
    -> ObservationTransformer<Output>
  {
    let connect = connect
    return ObservationTransformer<Output>(observed) { connect($0, step().connect($1)) }
  }

  /// Begins the observation, with a handler that keeps no message for later.
  @inlinable @inline(__always)
  func begin(_ handle: ObservationHandle, _ handler: @escaping Handler<Message>) {
    connect(handle, Inlet(receive: handler) { handle.cancel() })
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
}

/// Whose observation a chain is, and of what.
@usableFromInline
struct Observed {
  @usableFromInline let receiver: Receiver
  /// Nil if the observation makes and owns its source.
  @usableFromInline let source: (any MessageSource)?
  /// The sources that `merge` has added.
  @usableFromInline var merged: [any MessageSource] = []

  @inlinable @inline(__always)
  init(_ source: (any MessageSource)?, by receiver: Receiver) {
    (self.source, self.receiver) = (source, receiver)
  }
}

extension Observer {
  /// Starts a chain of transforms for one observation of `source`.
  @inlinable @inline(__always)
  public func observe<Source: MessageSource>(
    _ source: consuming Source, fileID: StaticString = #fileID, line: UInt = #line
  ) -> ObservationTransformer<Source.Message> {
    willObserve(&source, fileID, line)
    return ObservationTransformer(
      observing: consume source, by: receiver, at: Site(fileID, line, by: Self.self))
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
    return ObservationTransformer(chain.observed) { handle, inlet in
      chain.connect(handle, inlet)
      if includingLatest && handle.isActive { cache.deliverLatest(to: handle) }
    }
  }
}
