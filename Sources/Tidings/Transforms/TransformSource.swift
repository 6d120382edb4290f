/// A source that sends what it makes of another source's messages, and keeps their authors.
///
/// It observes its origin from the moment it is made, and holds it strongly. Something must hold
/// the transform in turn, because observing doesn't.
public class TransformSource<Origin: MessageSource, Message>: Messenger<Message> {
  private var link: (relay: Relay<Message>, step: Step<Origin.Message, Message>)?
  /// Nil only in `deinit`, which releases a long chain of transforms without recursion.
  private var heldOrigin: Origin?

  /// The source that is transformed. Replacing it keeps all observers and sends nothing. An origin
  /// that this source feeds is refused, and reports `.cycle`.
  public final var origin: Origin {
    get { heldOrigin! }
    set {
      guard let (relay, step) = link else { return }
      if relay.feeds(newValue) { return reportRingOfOrigins(in: self) }
      if exchange(&heldOrigin, with: newValue) !== newValue {
        relay.connect(to: newValue.messenger, through: step)
      }
    }
  }

  /// `name` is the transform's, for traces.
  init(
    _ origin: Origin, named name: StaticString, keepsMoment: Bool = true,
    step makeStep: (Relay<Message>) -> Step<Origin.Message, Message>
  ) {
    heldOrigin = origin
    super.init()
    let relay = Relay(into: self, named: name, keepsMoment: keepsMoment) { $0.origin.erasedChannel }
    let step = makeStep(relay)
    link = (relay, step)
    relay.connect(to: origin.messenger, through: step)
  }

  deinit {
    // An origin may send as it dies, and this source must not pass that on.
    link?.relay.disconnectAll()
    Teardown.release(&link)
    Teardown.release(&heldOrigin)
  }
}

/// A source that sends a function of each message of its origin.
public final class Mapper<Origin: MessageSource, Mapped>: TransformSource<Origin, Mapped> {
  private let transform: (Origin.Message) -> Mapped

  /// Makes a source that sends `transform` of each message of `origin`.
  public init(_ origin: Origin, _ transform: @escaping (Origin.Message) -> Mapped) {
    self.transform = transform
    super.init(origin, named: "map") { _ in .map(transform) }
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
    self.init(origin, .filter(keep, named: "filter"), named: "filter")
  }

  @usableFromInline
  init(_ origin: Origin, _ step: Step<Origin.Message, Origin.Message>, named name: StaticString) {
    super.init(origin, named: name) { _ in step }
  }
}

/// A source that sends those messages of its origin whose author passes a test.
public final class AuthorFilter<Origin: MessageSource>: TransformSource<Origin, Origin.Message> {
  /// Makes a source that sends the messages of `origin` for whose author `keep` is true.
  public convenience init(_ origin: Origin, _ keep: @escaping (AnyAuthor) -> Bool) {
    self.init(origin, keep, named: "filterAuthor")
  }

  init(_ origin: Origin, _ keep: @escaping (AnyAuthor) -> Bool, named name: StaticString) {
    super.init(origin, named: name) { _ in .filterAuthor(keep, named: name) }
  }
}

/// A source that sends the messages of its origin that are not nil, unwrapped.
public final class Unwrapper<Origin: MessageSource, Wrapped>: TransformSource<Origin, Wrapped>
where Origin.Message == Wrapped? {
  /// Makes a source that unwraps the messages of `origin`.
  public convenience init(_ origin: Origin) { self.init(origin, named: "unwrap") }

  init(_ origin: Origin, named name: StaticString) {
    super.init(origin, named: name) { _ in .unwrap(named: name) }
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
    super.init(origin, named: "cache", keepsMoment: false) { _ in remember }
  }
}

/// A source that sends a running result. It steps once for each message, however many observe or read it.
public final class Accumulator<Origin: MessageSource, Result>: TransformSource<Origin, Result>,
  ObservableCache
{
  private let total: Box<Result>

  /// The result so far.
  public var latestMessage: Result { total.content }

  /// Makes a source that sends `combine` of the result so far, at first `initial`, and each message of `origin`.
  public init(
    _ origin: Origin, _ initial: Result, _ combine: @escaping (Result, Origin.Message) -> Result
  ) {
    let total = Box(initial)
    self.total = total
    // As with a cache, everyone who has seen the earlier result must hear of the next.
    super.init(origin, named: "scan", keepsMoment: false) { _ in .scan(in: total, combine) }
  }
}

/// A source that passes on its origin's messages without keeping the origin alive.
public final class Weak<Origin: MessageSource>: Messenger<Origin.Message> {
  private var relay: Relay<Origin.Message>?
  private weak var weakOrigin: Origin?

  /// The source that is passed on, or nil once it has died. It can be replaced, but not by one that
  /// this source feeds: that reports `.cycle`.
  public var origin: Origin? {
    get { weakOrigin }
    set {
      if relay?.feeds(newValue) == true { return reportRingOfOrigins(in: self) }
      if exchange(&weakOrigin, with: newValue) !== newValue || newValue == nil {
        relay?.connect(to: newValue?.messenger, through: .identity)
      }
    }
  }

  /// Makes a source that passes on the messages of `origin` for as long as that lives.
  public init(_ origin: Origin) {
    weakOrigin = origin
    super.init()
    relay = Relay(into: self, named: "weak", holdsOrigin: false) { $0.origin?.erasedChannel }
    relay?.connect(to: origin.messenger, through: .identity)
  }

  deinit { relay?.disconnectAll() }
}
