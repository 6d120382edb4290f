/// Decides when, and in whose name, a tracker or a tracked body runs again (T2, V6).
///
/// Invariant for Sendable: the constants are safe on any thread, `runsInBatch` is used only on the
/// actor, and the other variables are guarded by this object's lock.
final class TrackerScheduler: Scheduler, @unchecked Sendable {
  /// The first edit since the last flush.
  private struct Credit {
    let start = Node.startOfChanges()
    let address: UInt?
    /// The author is held only while a flush is coming by itself.
    var author: AnyAuthor?
    var weakAuthor: (() -> AnyAuthor?)?
    /// The batch in which an `@Observable` model began to hide writes.
    var hidingBatch: UInt64?
  }

  let birth = Epoch.next()
  /// Whether a flush may run a body.
  let hasEffects: Bool
  private let node: Node
  private let memory: AnyObject
  /// Nil for a manual tracker.
  private let home: Home?
  /// The closure in which this one was started, which may end it by running again (T4).
  private let parent: TrackerScheduler?

  private var credit: Credit?
  private var cause: Cause?
  /// The batch that the cause comes from. Its origin holds only there.
  private var causeBatch: UInt64 = 0
  private var isTurnQueued = false
  private var joinedBatch: UInt64?
  private var runsInBatch: (batch: UInt64, count: Int) = (0, 0)

  init(for node: Node, home: Home?, parent: TrackerScheduler?, hasEffects: Bool) {
    (self.node, memory, self.home, self.parent) = (node, node.memory, home, parent)
    self.hasEffects = hasEffects || parent != nil
  }

  private var locked: Lock { Lock(self) }

  func didBecomeStale(after change: Change) {
    let (transaction, isQuiet) = (Transaction.current, change.kind == .equalValue)
    let willFlush = home?.isAlive == true
    if !isQuiet { note(change, holdingAuthor: willFlush, in: transaction) }
    #if DEBUG
      if home == nil { node.remark("waits for flush()", after: Tracer.current) }
    #endif
    guard willFlush else { return }
    let next = transaction.cause.leading(to: Borrowed(self).address, isQuiet: isQuiet)
    locked {
      if cause?.isQuiet ?? true {
        (cause, causeBatch) = (next, transaction.batchID)
      } else if !isQuiet {
        cause?.origin.merge(next.origin)
      }
    }
    flushSoon(in: transaction)
  }

  func willChange() {}

  // MARK: Authors

  private func note(_ change: Change, holdingAuthor: Bool, in transaction: Transaction) {
    let named = credits(change, in: transaction) ? change.author : nil
    let author = named.map { keepable($0.object) }
    locked {
      if credit == nil {
        credit = Credit(address: named?.address, author: holdingAuthor ? author : nil)
        if !holdingAuthor { credit?.weakAuthor = { [weak author] in author } }
      }
      if change.kind == .hiddenWrites && credit?.hidingBatch == nil {
        credit?.hidingBatch = transaction.batchID
      }
    }
    node.attribute(to: named?.address)
  }

  private func credits(_ change: Change, in transaction: Transaction) -> Bool {
    switch Whereabouts(of: transaction, relativeTo: home) {
    case .home: true
    case .elsewhere: false
    // A Var can only be set in its own domain, so it needs no proof of where it is.
    case .unknown: change.kind == .variable || home == nil
    }
  }

  func takeSoleAuthor() -> AnyAuthor? {
    guard let credit = locked({ credit.take() }) else { return nil }
    // The author must not die under the lock (L4).
    defer { extendLifetime(credit) }
    guard let address = credit.address,
      node.wasChanged(onlyBy: address, since: credit.start)
    else { return nil }
    if let batch = credit.hidingBatch, Transaction.current.soleAuthor(of: batch)?.address != address
    {
      return nil
    }
    return credit.author ?? credit.weakAuthor?()
  }

  // MARK: Scheduling

  /// Flushes at the end of the thread's batch, or else on the actor's next turn.
  func flushSoon(in transaction: Transaction = .current) {
    let batch = transaction.batchID
    guard batch != 0 else { return queueTurn() }
    if locked({ exchange(&joinedBatch, with: batch) }) != batch {
      EndOfBatch.add(self, in: transaction)
    }
  }

  private func queueTurn() {
    guard let home, !locked({ exchange(&isTurnQueued, with: true) }) else { return }
    #if DEBUG
      node.remark("waits for its actor's next turn", after: locked { cause }?.event)
    #endif
    NextTurn.add(self, on: home)
  }

  /// Flushes in a batch of its own. The caller is on the actor.
  func takeTurn() {
    locked {
      isTurnQueued = false
      cause?.passTurn()
    }
    Transaction.current.withLibraryBatch(on: home?.identity) { flushSoon() }
  }

  /// Gives a body its first run, as a batch. The caller is on the actor.
  func start() {
    let transaction = Transaction.current
    transaction.withLibraryBatch(on: home?.identity) { flush(after: nil, in: transaction) }
  }

  func batchWillEnd() {
    let transaction = Transaction.current
    locked { joinedBatch = nil }
    guard Whereabouts(of: transaction, relativeTo: home) == .home else { return queueTurn() }
    flush(after: parent, in: transaction)
  }

  private func flush(after parent: TrackerScheduler?, in transaction: Transaction) {
    let cause =
      locked {
        if causeBatch != transaction.batchID { self.cause?.origin = Origin() }
        return self.cause.take()
      } ?? transaction.cause.leading(to: Borrowed(self).address)
    if runsInBatch.batch != transaction.batchID { runsInBatch = (transaction.batchID, 0) }
    runsInBatch.count += 1
    if cause.isIdle { return giveUp(after: cause, reporting: nil) }
    if cause.isRunaway(atRun: runsInBatch.count) {
      return giveUp(
        after: cause,
        reporting: "a tracking closure ran \(Cause.runLimit) times in a row, because it keeps "
          + "changing what it reads. It stops until the next outside change. Move the write out.")
    }
    if cause.isRunawayThroughTurns {
      return giveUp(
        after: cause,
        reporting: "a tracker's updates kept changing what it reads for \(Cause.turnLimit) turns. "
          + "It stops until the next outside change. Let its handler stop writing at some point.")
    }
    transaction.perform(because: cause) {
      parent?.flushBeforeChild()
      node.perform(.flush)
    }
  }

  /// Leaves the node stale, and waiting for the next change.
  private func giveUp(after cause: Cause, reporting explanation: String?) {
    _ = takeSoleAuthor()
    node.rearm()
    if let explanation { Diagnostics.reportRunaway(explanation, after: cause) }
  }

  /// A child must not run on a change that ends it, such as the removal of the item that it shows.
  private func flushBeforeChild() {
    parent?.flushBeforeChild()
    if home != nil && node.isStale { node.perform(.flush) }
  }
}
