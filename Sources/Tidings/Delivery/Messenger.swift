/// A function that takes a message and its author.
@usableFromInline
package typealias Handler<Message> = (Message, AnyAuthor) -> Void

/// The simplest source: it sends what it is given.
///
/// ```swift
/// let news = Messenger<String>()
/// observer.observe(news) { headline in print(headline) }
/// news.send("Spring is here")
/// ```
///
/// Use one directly, subclass it, or make it the `messenger` of a ``MessageSource``. Its
/// observations end when it dies.
open class Messenger<Message>: MessageSource {
  /// Made on first need, and from then on the same object. It must stay the first stored property: a
  /// send borrows it by its place, and a Var finds its value after the `MessengerFields`.
  private final var storedChannel: Channel?

  #if DEBUG
    @usableFromInline package final var debugLabel = Label(Void.self)
    @usableFromInline typealias MessengerFields = (Channel?, Label)
  #else
    @usableFromInline typealias MessengerFields = Channel?
  #endif

  /// Makes a messenger that has no observers.
  public init() {
    #if DEBUG
      debugLabel.belong(to: Self.self)
    #endif
  }

  /// This messenger.
  @inlinable
  public final var messenger: Messenger<Message> { self }

  @inlinable @inline(__always)
  final var borrowedChannel: Borrowed<Channel>? { Borrowed(firstFieldOf: self) }

  package final var existingChannel: Channel? { storedChannel }

  @usableFromInline
  package final var channel: Channel {
    if let existingChannel { return existingChannel }
    #if DEBUG
      let channel = Channel(label: debugLabel)
    #else
      let channel = Channel()
    #endif
    storedChannel = channel
    didMake(channel)
    return channel
  }

  func didMake(_ channel: Channel) {}

  /// Delivers `message` unless it must wait, and says whether it did. The caller holds `author`.
  @inlinable @inline(__always)
  final func deliverNow(_ message: Message, from author: Borrowed<AnyAuthor>) -> Bool {
    guard let channel = borrowedChannel else { return true }
    defer { extendLifetime(self) }
    return channel { $0.deliverNow(message, from: author) }
  }

  @usableFromInline
  final func sendLater(_ message: Message, from author: AnyAuthor?, default source: AnyAuthor) {
    channel.send(message, from: Transaction.current.author(author, default: source).object)
  }

  /// Starts the observation that `handle` stands for.
  @inlinable @inline(__always)
  package final func add(
    _ handle: ObservationHandle, ownedBy receiver: Receiver?, handler: @escaping Handler<Message>
  ) {
    channel.add(handle, ownedBy: receiver, handler: .authored(handler))
  }
}

extension MessageSource {
  var erasedChannel: Channel { messenger.channel }

  /// This source if only other sources feed it, so that nothing else has reason to hold it (S1).
  package var ifFedByOthers: Self? {
    messenger === self && messenger.channel.isFedByOthers ? self : nil
  }
}

extension ObservableCache {
  /// Gives the latest message to one observation, which has just begun.
  @usableFromInline
  package func deliverLatest(to handle: ObservationHandle) {
    #if DEBUG
      let frame = Tracer.begin(.message, erasedLabel, "its latest message, for a new observer")
      defer { frame.end() }
    #endif
    messenger.channel.deliver(to: handle, from: self) { latestMessage }
  }
}
