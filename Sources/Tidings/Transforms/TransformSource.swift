/// A source that sends what it makes of another source's messages, and keeps their authors.
///
/// It observes its origin from the moment it is made, and holds it strongly. Something must hold
/// the transform in turn, because observing doesn't.
public class TransformSource<Origin: MessageSource, Message>: Messenger<Message> {
  private var relay: Relay<Origin.Message, Message>?
  /// Nil only in `deinit`, which releases a long chain of transforms without recursion.
  private var heldOrigin: Origin?

  /// The source that is transformed. Replacing it keeps all observers and sends nothing. An origin
  /// that this source feeds is refused, and reports `.cycle`.
  public final var origin: Origin {
    get { heldOrigin! }
    set {
      if relay?.feeds(newValue.messenger) == true { return reportRingOfOrigins(in: self) }
      if exchange(&heldOrigin, with: newValue) !== newValue {
        relay?.connect(to: newValue.messenger)
      }
    }
  }

  /// `name` is the transform's, for traces.
  init(
    _ origin: Origin, step: Step<Origin.Message, Message>, named name: StaticString,
    keepsMoment: Bool = true
  ) {
    heldOrigin = origin
    super.init()
    relay = Relay(step, named: name, into: self, keepsMoment: keepsMoment) { $0.origin.messenger }
  }

  deinit {
    // The origin may send as it dies, and this source must not pass that on.
    relay = nil
    Teardown.release(&heldOrigin)
  }
}

/// A source that sends a function of each message of its origin.
public final class Mapper<Origin: MessageSource, Mapped>: TransformSource<Origin, Mapped> {
  private let transform: (Origin.Message) -> Mapped

  /// Makes a source that sends `transform` of each message of `origin`.
  public init(_ origin: Origin, _ transform: @escaping (Origin.Message) -> Mapped) {
    self.transform = transform
    super.init(origin, step: .map(transform), named: "map")
  }
}

extension Mapper: ObservableCache where Origin: ObservableCache {
  /// The origin's latest message, transformed.
  public var latestMessage: Mapped { transform(origin.latestMessage) }
}

/// A source that sends those messages of its origin that pass a test.
public final class Filter<Origin: MessageSource>: TransformSource<Origin, Origin.Message> {
  /// Makes a source that sends the messages of `origin` for which `keep` is true.
  public convenience init(_ origin: Origin, _ keep: @escaping (Origin.Message) -> Bool) {
    self.init(origin, keep, named: "filter")
  }

  init(_ origin: Origin, _ keep: @escaping (Origin.Message) -> Bool, named name: StaticString) {
    super.init(origin, step: .filter(keep, named: name), named: name)
  }
}

/// A source that sends those messages of its origin whose author passes a test.
public final class AuthorFilter<Origin: MessageSource>: TransformSource<Origin, Origin.Message> {
  /// Makes a source that sends the messages of `origin` for whose author `keep` is true.
  public convenience init(_ origin: Origin, _ keep: @escaping (AnyAuthor) -> Bool) {
    self.init(origin, keep, named: "filterAuthor")
  }

  init(_ origin: Origin, _ keep: @escaping (AnyAuthor) -> Bool, named name: StaticString) {
    super.init(origin, step: .filterAuthor(keep, named: name), named: name)
  }
}

/// A source that sends the messages of its origin that are not nil, unwrapped.
public final class Unwrapper<Origin: MessageSource, Wrapped>: TransformSource<Origin, Wrapped>
where Origin.Message == Wrapped? {
  /// Makes a source that unwraps the messages of `origin`.
  public convenience init(_ origin: Origin) { self.init(origin, named: "unwrap") }

  init(_ origin: Origin, named name: StaticString) {
    super.init(origin, step: .unwrap(named: name), named: name)
  }
}

/// A source that passes on its origin's messages, and remembers the last one.
public final class Cache<Origin: MessageSource, Wrapped>: TransformSource<Origin, Wrapped?>,
  ObservableCache
{
  private let recall: () -> Wrapped?

  /// The origin's last message, or nil if it has sent none since the cache was made.
  public var latestMessage: Wrapped? { recall() }

  /// Makes a cache of `origin`.
  @_disfavoredOverload
  public convenience init(_ origin: Origin) where Origin.Message == Wrapped {
    self.init(origin, asOptional: { $0 })
  }

  /// Makes a cache of `origin`, whose messages are optional already.
  public convenience init(_ origin: Origin) where Origin.Message == Wrapped? {
    self.init(origin, asOptional: { $0 })
  }

  private init(_ origin: Origin, asOptional: @escaping (Origin.Message) -> Wrapped?) {
    var latest: Wrapped?
    recall = { latest }
    let remember = Step<Origin.Message, Wrapped?>.map { message in
      let optional = asOptional(message)
      _ = exchange(&latest, with: optional)
      return optional
    }
    // The cache changes only now, so everyone who has seen its earlier state must hear of it.
    super.init(origin, step: remember, named: "cache", keepsMoment: false)
  }
}

/// A source that passes on its origin's messages without keeping the origin alive.
public final class Weak<Origin: MessageSource>: Messenger<Origin.Message> {
  private var relay: Relay<Origin.Message, Origin.Message>?

  /// The source that is passed on, or nil once it has died. It can be replaced, but not by one that
  /// this source feeds: that reports `.cycle`.
  public weak var origin: Origin? {
    didSet {
      if relay?.feeds(origin?.messenger) == true {
        origin = oldValue
        return reportRingOfOrigins(in: self)
      }
      if origin == nil || origin !== oldValue { relay?.connect(to: origin?.messenger) }
    }
  }

  /// Makes a source that passes on the messages of `origin` for as long as that lives.
  public init(_ origin: Origin) {
    self.origin = origin
    super.init()
    relay = Relay(Step { next in next }, named: "weak", into: self, holdsOrigin: false) {
      $0.origin?.messenger
    }
  }
}

private func reportRingOfOrigins(in source: some MessageSource) {
  #if DEBUG
    let name = source.erasedLabel.name.map(Wording.cut) ?? "a \(type(of: source))"
  #else
    let name = "a \(type(of: source))"
  #endif
  Diagnostics.report(
    .cycle,
    "\(name) was given an origin that it feeds itself, so the old origin stays. To make a loop on "
      + "purpose, send from a handler.")
}
