/// Something whose reads can be recorded: a Var, a model's property, or a computed value.
///
/// A change pushes only staleness to dependents. They pull values later, by comparing versions.
///
/// Invariant for Sendable: all properties are guarded by `locked`, because models change, and
/// dependents die, on any thread.
@usableFromInline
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
    guard hasEarlyListeners() else { return }
    Invalidation.spread(Change(author: author, isEarly: true, isFromModel: isFromModel)) {
      reached in
      locked { appendDependents(to: &reached) }
    }
  }

  /// Marks everything downstream as stale. It runs no user code.
  package final func didChange(by author: AnyAuthor?, isFromModel: Bool = false) {
    Invalidation.spread(Change(author: author, isEarly: false, isFromModel: isFromModel)) {
      reached in
      locked {
        version += 1
        history.record(author)
        appendDependents(to: &reached)
      }
    }
  }
}

@usableFromInline
func hasEarlyListeners() -> Bool { Dependency.earlyListenerCount.value != 0 }
