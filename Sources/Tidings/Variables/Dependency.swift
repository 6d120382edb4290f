/// A change on its way through the dependency graph.
package struct Change {
  /// Nil if nobody can be credited.
  package let author: AnyAuthor?
  /// Whether the new value has yet to be stored.
  package let isEarly: Bool
  /// Whether a tracked model made it. Unlike a Var, a model may be written from any actor.
  package let isFromModel: Bool

  package init(author: AnyAuthor?, isEarly: Bool, isFromModel: Bool) {
    self.author = author
    self.isEarly = isEarly
    self.isFromModel = isFromModel
  }
}

/// Something whose reads can be recorded: a Var, a model's property, or a computed value.
///
/// A change pushes only staleness to dependents. They pull values later, by comparing versions.
///
/// Invariant for Sendable: all properties are guarded by `locked`, because models change, and
/// dependents die, on any thread.
package class Dependency: @unchecked Sendable {
  /// One dependent's entry. Leaving only empties it, so that it takes constant time.
  final class Subscription {
    @exclusivity(unchecked) fileprivate var dependent: Computation?
  }

  @exclusivity(unchecked) final var version: UInt64 = 0
  @exclusivity(unchecked) final var history: ChangeHistory
  /// The last run that recorded this dependency, to skip repeated reads.
  @exclusivity(unchecked) final var lastRun: UInt64 = 0
  @exclusivity(unchecked) private final var subscriptions: [Subscription] = []
  @exclusivity(unchecked) private final var dependentCount = 0

  /// How many computations in the process want to hear of changes before they are stored.
  package static let earlyListenerCount = AtomicWord.permanent()
  static var hasEarlyListeners: Bool { earlyListenerCount.value != 0 }

  init(history: ChangeHistory) { self.history = history }

  package convenience init() { self.init(history: ChangeHistory()) }

  @inline(__always) final var locked: Lock { Lock(self) }

  final var hasDependents: Bool { locked { dependentCount > 0 } }

  // MARK: Dependents

  /// The caller holds the lock.
  final func subscribe(_ dependent: Computation) -> Subscription {
    let subscription = Subscription()
    subscription.dependent = dependent
    subscriptions.append(subscription)
    dependentCount += 1
    return subscription
  }

  /// The caller holds the lock, and the dependent.
  final func unsubscribe(_ subscription: Subscription) {
    guard subscription.dependent.take() != nil else { return }
    dependentCount -= 1
    if dependentCount * 2 < subscriptions.count {
      subscriptions = subscriptions.filter { $0.dependent != nil }
    }
  }

  /// Lets go of all dependents, when what this stands for has died.
  package final func removeDependents() {
    var dependents: [Computation] = []
    locked {
      appendDependents(to: &dependents)
      for subscription in subscriptions { subscription.dependent = nil }
      subscriptions = []
      dependentCount = 0
    }
    withExtendedLifetime(dependents) {}
  }

  /// The caller holds the lock.
  @inline(__always)
  final func appendDependents(to list: inout [Computation]) {
    for subscription in subscriptions {
      if let dependent = subscription.dependent { list.append(dependent) }
    }
  }

  // MARK: Changes

  /// Tells early listeners that a change is about to be stored.
  package final func willChange(by author: AnyAuthor?, isFromModel: Bool = false) {
    guard Self.hasEarlyListeners else { return }
    var dependents: [Computation] = []
    locked { appendDependents(to: &dependents) }
    Self.spread(Change(author: author, isEarly: true, isFromModel: isFromModel), to: &dependents)
  }

  /// Marks everything downstream as stale. It runs no user code.
  package final func didChange(by author: AnyAuthor?, isFromModel: Bool = false) {
    var dependents: [Computation] = []
    locked {
      version += 1
      history.record(author)
      appendDependents(to: &dependents)
    }
    Self.spread(Change(author: author, isEarly: false, isFromModel: isFromModel), to: &dependents)
  }

  /// Walks the graph breadth first, so that its depth costs no stack.
  static func spread(_ change: Change, to reached: inout [Computation]) {
    guard !reached.isEmpty else { return }
    let thread = ThreadState.current
    let cause = Computation.Cause(author: change.author)
    let staleness = Computation.Staleness.notified(batch: thread.batchID)
    var index = 0
    var watchedCount = 0
    while index < reached.count {
      if reached[index].becomeStale(staleness, because: cause, reaching: &reached) {
        reached.swapAt(index, watchedCount)
        watchedCount += 1
      }
      index += 1
    }
    // Early listeners run user code, which must find the whole graph marked.
    for index in 0..<watchedCount { reached[index].schedule(after: change, on: thread) }
  }
}
