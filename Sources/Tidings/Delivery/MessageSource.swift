/// An object that can be observed. To conform, give it a messenger.
///
/// ```swift
/// final class Sky: MessageSource {
///   let messenger = Messenger<Weather>()
/// }
/// ```
///
/// A source is not `Sendable`: it sends, and is observed, in one isolation domain.
public protocol MessageSource<Message>: AnyObject {
  /// What the source sends.
  associatedtype Message

  /// The messenger that delivers this source's messages. It must always be the same one.
  var messenger: Messenger<Message> { get }
}

#if !canImport(Combine)
  /// SwiftObserver's name for ``MessageSource``. It exists only where Combine, which has a protocol
  /// of that name, does not.
  public typealias ObservableObject = MessageSource
#endif

extension MessageSource {
  /// Delivers `message` to every observer, in the order they began observing.
  ///
  /// The author defaults to that of the enclosing batch, or else to this source.
  @inlinable @inline(__always)
  public func send(_ message: Message, from author: AnyAuthor? = nil) {
    let (messenger, origin) = (messenger, enterOrigin(author, for: self))
    #if DEBUG
      if messenger !== self { messenger.debugLabel.belong(to: Self.self) }
      let frame = Tracer.begin(message, of: messenger.debugLabel, naming: author)
      defer { frame.end() }
    #endif
    if !messenger.deliverNow(message, from: author == nil ? Borrowed(self) : Borrowed(author!)) {
      messenger.sendLater(message, from: author, default: self)
    }
    origin?.leave()
    extendLifetime(author)
    extendLifetime(self)
  }

  /// Ends every observation of this source.
  public func stopBeingObserved() { messenger.existingChannel?.observations.endAll() }

  /// Ends every observation of this source by `observer`.
  public func stopBeingObserved(by observer: some Observer) { observer.stopObserving(self) }
}

extension MessageSource where Message == Void {
  /// Sends a message that has no content.
  @inlinable
  public func send(from author: AnyAuthor? = nil) { send((), from: author) }
}

/// A source that can say what its latest message is, so that a new observer can start with it.
public protocol ObservableCache<Message>: MessageSource {
  /// The message that describes the source's current state.
  var latestMessage: Message { get }
}

extension ObservableCache {
  /// Sends ``latestMessage`` to every observer.
  public func send(from author: AnyAuthor? = nil) { send(latestMessage, from: author) }
}

extension ObservableCache where Message == Void {
  /// Sends a message that has no content.
  public func send(from author: AnyAuthor? = nil) { send((), from: author) }
}
