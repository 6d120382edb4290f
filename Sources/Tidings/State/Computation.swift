/// Holds the closure and the result of a computation.
package protocol ComputationOwner: AnyObject {
  /// Runs the closure, and says whether its result changed.
  func execute() -> Bool
  /// Brings the computation up to date, and acts on the result.
  func flush()
}

/// Decides when a stale computation is flushed. It is called on any thread, under no lock.
@usableFromInline
package protocol ComputationScheduler: AnyObject, Sendable {
  /// Whether the computation may name the author of `change`. This is asked before the node is
  /// marked, because from then on its actor may flush it.
  func credits(_ change: Change, on thread: ThreadState) -> Bool
  func schedule(_ computation: Computation, after change: Change, on thread: ThreadState)
  /// Adds to the computation's history whatever changes the graph can't see for itself.
  func completeHistory(of computation: Computation)
}

/// The node of a closure in the dependency graph: what it read last time, and whether that may have
/// changed. `Derived`, trackers and tracked bodies all run on this.
///
/// Invariant for Sendable: the first group of properties is guarded by `locked`. The second is used
/// only in the owner's isolation domain while the owner is held, or by the owner's `deinit`.
@usableFromInline
package final class Computation: Dependency, @unchecked Sendable {
  enum Staleness: Equatable {
    case fresh
    /// Stale, and the next change is passed on as if it were the first.
    case unannounced
    /// Stale, and everything downstream knows. A later batch is passed on again, for T2.
    case notified(batch: UInt64)
  }

  /// Who made the first change since the last flush, and when.
  struct Cause {
    /// The author's address, or zero if nobody can be credited.
    let address: UInt
    let moment: UInt64
  }

  struct Input {
    let source: Dependency
    /// `source` again, if it is computed too.
    let upstream: Computation?
    let subscription: Subscription
    var version: UInt64
  }

  @exclusivity(unchecked) var staleness = Staleness.unannounced
  /// Whether the closure must run even if no input has a new version.
  @exclusivity(unchecked) var mustRun = true
  /// Whether anything waits for the result. If not, changes schedule nothing.
  @exclusivity(unchecked) private var isWatched = false
  @exclusivity(unchecked) private var cause: Cause?
  /// The author of `cause`, held like that of a waiting message.
  @exclusivity(unchecked) private var author: AnyAuthor?
  /// Takes the place of `author` when no flush is coming by itself.
  @exclusivity(unchecked) private var weakAuthor: (() -> AnyAuthor?)?

  @exclusivity(unchecked) package weak var owner: (any ComputationOwner)?
  @exclusivity(unchecked) var inputs: [Input] = []
  /// How many of `inputs` the current run has read.
  @exclusivity(unchecked) var readCount = 0
  @exclusivity(unchecked) var run: UInt64 = 0
  /// The history of the inputs that runs have read or dropped.
  @exclusivity(unchecked) var runHistory = ChangeHistory()
  @exclusivity(unchecked) package internal(set) var isRefreshing = false

  /// Nil for a `Derived`, which flushes before the outermost send returns.
  package let scheduler: (any ComputationScheduler)?

  package init(scheduler: (any ComputationScheduler)?) {
    self.scheduler = scheduler
    super.init(history: ChangeHistory())
  }

  /// Leaves the graph. The owner's `deinit` calls this.
  package func end() {
    setWatched(false)
    dropInputs(from: 0)
    removeDependents()
  }

  package func setWatched(_ isWatched: Bool) {
    locked { self.isWatched = isWatched }
    if !isWatched { _ = takeSoleAuthor() }
  }

  // MARK: Becoming stale

  /// Marks this node and adds its dependents to `reached`. Returns whether to schedule it.
  func becomeStale(
    _ newStaleness: Staleness, after change: Change, cause newCause: Cause, on thread: ThreadState,
    reaching reached: inout [Computation]
  ) -> Bool {
    let isCredited = scheduler?.credits(change, on: thread) ?? true
    return locked {
      guard staleness != newStaleness else { return false }
      staleness = newStaleness
      appendDependents(to: &reached)
      if isWatched && cause == nil {
        cause = newCause
        if isCredited, let newAuthor = change.author { author = keepable(newAuthor) }
      }
      return isWatched
    }
  }

  func schedule(after change: Change, on thread: ThreadState) {
    if let scheduler {
      scheduler.schedule(self, after: change, on: thread)
    } else {
      thread.performLater(self)
    }
  }

  /// Makes the closure run again, because of a change outside the graph.
  package func force(after change: Change) {
    locked { mustRun = true }
    Invalidation.spread(change) { $0.append(self) }
  }

  /// Leaves the node stale, and waiting for the next change.
  package func giveUpFlush() {
    _ = takeSoleAuthor()
    rearm()
  }

  /// Lets the next change through again, although this one has not been acted on.
  package func rearm() {
    forEachStaleNodeUpstream { node in
      node.locked { if node.staleness != .fresh { node.staleness = .unannounced } }
    }
  }

  package var isStale: Bool { locked { staleness != .fresh } }

  /// Visits this node and the stale ones that it reads, directly or not, without running any.
  private func forEachStaleNodeUpstream(_ visit: (Computation) -> Void) {
    var seen: Set<ObjectIdentifier> = []
    var stack = [self]
    while let node = stack.popLast() {
      guard let owner = node.owner else { continue }
      visit(node)
      for case let upstream? in node.inputs.lazy.map(\.upstream) where upstream.isStale {
        if seen.insert(ObjectIdentifier(upstream)).inserted { stack.append(upstream) }
      }
      withExtendedLifetime(owner) {}
    }
  }

  // MARK: Authors

  /// Records a change that the graph did not see. Nil stands for an unknown author.
  package func recordOutsideChange(by author: AnyAuthor?) { locked { history.record(author) } }

  /// Lets go of the author of the changes since the last flush, who is still credited, while alive,
  /// if `keepsCredit` is true.
  package func releaseAuthor(keepsCredit: Bool) {
    guard let author = locked({ author.take() }), keepsCredit else { return }
    locked {
      guard self.author == nil, cause?.address == Borrowed(author).address else { return }
      weakAuthor = { [weak author] in author }
    }
  }

  /// The one author of all changes since the last call, if there is one (V6). It goes by the
  /// history that the last run, or `gatherHistory`, has collected.
  package func takeSoleAuthor() -> AnyAuthor? {
    var held: AnyAuthor?
    let isSole = locked {
      guard let cause else { return false }
      self.cause = nil
      swap(&held, &author)
      if weakAuthor != nil { held = weakAuthor.take()?() }
      return history.isAll(by: cause.address, since: cause.moment)
    }
    return isSole ? held : nil
  }

  /// Collects the history of all inputs without running anything.
  package func gatherHistory() {
    var gathered = ChangeHistory()
    forEachStaleNodeUpstream { node in
      node.scheduler?.completeHistory(of: node)
      gathered.merge(node.locked { node.history })
      for input in node.inputs { gathered.merge(input.source.locked { input.source.history }) }
    }
    locked { history.merge(gathered) }
  }
}

extension Computation: DeferredWork {
  func perform(on thread: ThreadState) { owner?.flush() }

  func drop() { giveUpFlush() }
}
