/// Ties a rate limit that is a source of its own to the observations further down, so that each can
/// flush it (S6) and none misses what it holds (S5).
///
/// The limit doesn't keep itself alive. Each observation keeps its own source while a message is held,
/// so when the last one ends, the limit can die and take its timer along (S3).
final class SharedLimit: Upstream {
  /// One observation's part. The observation holds it.
  private final class Stake {
    let source: WeakSource
    let kept = LockedSlot<AnyObject>()

    init(in source: WeakSource) { self.source = source }
  }

  /// Lives while a message is held.
  private final class Holding {
    private var slots: [ConfinedWeak<LockedSlot<AnyObject>>] = []

    func add(_ stake: Stake) {
      stake.kept.replace(with: stake.source.keep())
      slots.append(ConfinedWeak(stake.kept))
    }

    deinit { for slot in slots { _ = slot.object?.take() } }
  }

  private let home: Home
  private var stakes: [ConfinedWeak<Stake>] = []
  private weak var holding: Holding?
  /// Each origin gets a limiter of its own.
  var flushLimiter: () -> Void = {}
  var origin: () -> AnyAuthor? = { nil }

  init(on home: Home) { self.home = home }

  var author: AnyAuthor { origin() ?? DepartedAuthor.shared }

  func add(_ handle: ObservationHandle, observing source: any MessageSource) {
    let stake = Stake(in: WeakSource(source, observedBy: handle))
    stakes.append(ConfinedWeak(stake)) { $0.object == nil }
    holding?.add(stake)
    handle.keep(stake)
    handle.onFlush(of: self, on: home) { $0.flushLimiter() }
  }

  func keep() -> AnyObject {
    if let holding { return holding }
    let holding = Holding()
    self.holding = holding
    stakes.removeAll { $0.object == nil }
    for stake in stakes { stake.object.map(holding.add) }
    return holding
  }
}
