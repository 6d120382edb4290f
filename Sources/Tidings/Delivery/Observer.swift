/// An object that observes sources. To conform, give it a receiver.
///
/// ```swift
/// final class Dog: Observer {
///   let receiver = Receiver()
///
///   func watch(_ sky: Sky) {
///     observe(sky) { weather in print("Woof, \(weather)") }
///   }
/// }
/// ```
///
/// Observations end when the observer or the source dies. Observing keeps neither alive, but a
/// handler holds what it captures, so capture the observer weakly or use
/// `receive(with:)`.
///
/// The `fileID` and `line` parameters tell the ``Inspector`` where an observation began. Leave them out.
public protocol Observer: AnyObject {
  /// The receiver that owns this observer's observations. It must always be the same one.
  var receiver: Receiver { get }
}

extension Observer {
  /// Calls `receive` with each message that `source` sends from now on.
  @inlinable @inline(__always) @discardableResult
  public func observe<Source: MessageSource>(
    _ source: consuming Source, fileID: StaticString = #fileID, line: UInt = #line,
    receive: @escaping (Source.Message) -> Void
  ) -> ObservationHandle {
    // Not written in terms of the next method: each layer of closures costs a call and a block.
    willObserve(&source, fileID, line)
    let handle = ObservationHandle(at: Site(fileID, line, by: Self.self))
    source.messenger.channel.add(handle, ownedBy: receiver, handler: .plain(receive))
    return handle
  }

  /// Calls `receive` with each message that `source` sends from now on, and its author.
  @inlinable @inline(__always) @discardableResult
  public func observe<Source: MessageSource>(
    _ source: consuming Source, fileID: StaticString = #fileID, line: UInt = #line,
    receive: @escaping (Source.Message, AnyAuthor) -> Void
  ) -> ObservationHandle {
    willObserve(&source, fileID, line)
    let handle = ObservationHandle(at: Site(fileID, line, by: Self.self))
    let borrowed = Borrowed(handle)
    source.messenger.add(handle, ownedBy: receiver) { message, author in
      borrowed { $0.run { receive(message, author) } }
    }
    return handle
  }

  /// Observes `cache`, and if `includingLatest` is true, first gives this handler alone the latest
  /// message.
  @inlinable @discardableResult
  public func observe<Source: ObservableCache>(
    _ cache: consuming Source, includingLatest: Bool, fileID: StaticString = #fileID,
    line: UInt = #line, receive: @escaping (Source.Message) -> Void
  ) -> ObservationHandle {
    observe(consume cache, includingLatest: includingLatest, fileID: fileID, line: line) {
      message, _ in receive(message)
    }
  }

  /// Observes `cache` with authors, and if `includingLatest` is true, first gives this handler
  /// alone the latest message, with the cache as its author.
  @inlinable @discardableResult
  public func observe<Source: ObservableCache>(
    _ cache: consuming Source, includingLatest: Bool, fileID: StaticString = #fileID,
    line: UInt = #line,
    receive: @escaping (Source.Message, AnyAuthor) -> Void
  ) -> ObservationHandle {
    willObserve(&cache, fileID, line)
    let handle = observe(copy cache, fileID: fileID, line: line, receive: receive)
    if includingLatest { cache.deliverLatest(to: handle) }
    return handle
  }

  /// Whether this observer has an observation of `source` that has not ended.
  public func isObserving(_ source: (any MessageSource)?) -> Bool {
    withLists(of: source) { $0.observes($1) } ?? false
  }

  /// Ends this observer's observations of `source`. It does nothing if `source` is nil.
  public func stopObserving(_ source: (any MessageSource)?) {
    withLists(of: source) { $0.endAll(of: $1) }
  }

  /// Ends all of this observer's observations.
  public func stopObserving() {
    withExtendedLifetime(receiver) { $0.observations.endAll() }
  }

  @discardableResult
  private func withLists<Result>(
    of source: (any MessageSource)?, _ body: (ReceiverList, SourceList) -> Result
  ) -> Result? {
    guard let channel = source?.channelIfMade else { return nil }
    let receiver = receiver
    defer { withExtendedLifetime((receiver, channel)) {} }
    return body(receiver.observations, channel.observations)
  }
}

extension MessageSource {
  fileprivate var channelIfMade: Channel? { messenger.existingChannel }
}

/// In debug builds, it reports a source that only the observing call holds (L2), and has a messenger go by
/// the type of its source.
@inlinable @inline(__always)
func willObserve<Source: MessageSource>(_ source: inout Source, _ file: StaticString, _ line: UInt)
{
  #if DEBUG
    if isKnownUniquelyReferenced(&source) { reportTemporary(Source.self, at: Site(file, line)) }
    if source.messenger !== source { source.messenger.debugLabel.belong(to: Source.self) }
  #endif
}

#if DEBUG
  @usableFromInline
  func reportTemporary(_ type: Any.Type, at site: Site) {
    Diagnostics.report(
      .temporarySource,
      "nothing holds the \(type) that \(site.text) observes, so it dies at once and ends the observation. "
        + "Store it in a property, or transform the observation instead, as in observe(source).new { }."
    )
  }
#endif
