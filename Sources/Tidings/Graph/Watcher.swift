/// Decides when a shared node is flushed. It is called on any thread, under no lock.
package protocol Scheduler: AnyObject, Sendable {
  /// Called, while the node is watched, for each change that is news to it.
  func didBecomeStale(after change: Change)
  /// Called once after `listenEarly`, or after that of a node downstream.
  func willChange()
  /// The one author of all changes since the last call, if there is one (V6).
  func takeSoleAuthor() -> AnyAuthor?
}

/// Has a stale node flushed: through its scheduler, or for a Derived before the outermost call
/// returns.
package final class Watcher: Job {
  let node: Node
  private let memory: AnyObject
  fileprivate let scheduler: (any Scheduler)?
  private var isQueued = false
  fileprivate var keepsAuthors = false
  /// The author of the first edit since the last flush, held like that of a waiting message.
  private var author: AnyAuthor?
  /// Its address, which differs if a placeholder stands in for it (D7), and the edit's moment.
  private var address: UInt = 0
  private var start: UInt64 = 0

  fileprivate init(of node: Node, scheduler: (any Scheduler)?) {
    (self.node, memory, self.scheduler) = (node, node.memory, scheduler)
  }

  /// Runs under a latch, so it releases nothing.
  @inline(__always)
  func hear(_ change: Change, in transaction: Transaction) {
    if keepsAuthors && change.address != 0 {
      if start == 0 {
        (address, start) = (change.address, transaction.state.clock.now)
        if let first = change.author { author = keepable(first.object) }
      }
      node.state.attribution.record(change.address, in: transaction)
    }
    let isQuiet = change.kind == .equalValue
    guard !isQueued || cause.isQuiet && !isQuiet else {
      if !isQuiet { cause.origin.merge(transaction.cause.origin) }
      return
    }
    cause = transaction.cause.leading(to: node.vertex.identity, isQuiet: isQuiet)
    if !exchange(&isQueued, with: true) { transaction.enqueue(afterMessages: self) }
  }

  override func perform(in transaction: Transaction) {
    isQueued = false
    guard transaction.hasRunAway || cause.isIdle else { return node.perform(.flush) }
    giveUp()
  }

  @inline(never)
  private func giveUp() {
    _ = takeSoleAuthor()
    node.rearm()
  }

  @inline(__always)
  fileprivate func takeSoleAuthor() -> AnyAuthor? {
    if let scheduler { return scheduler.takeSoleAuthor() }
    guard start != 0 else { return nil }
    let start = exchange(&start, with: 0)
    guard let author = author.take() else { return nil }
    return node.wasChanged(onlyBy: address, since: start) ? author : nil
  }
}

extension Node {
  /// Gives the node its watcher, once. A shared node needs a scheduler, and holds it until it ends.
  @discardableResult
  package func addWatcher(scheduler: (any Scheduler)?) -> Watcher {
    let watcher = Watcher(of: self, scheduler: scheduler)
    vertex.attach(watcher)
    guarded { state.watcher = Borrowed(watcher) }
    return watcher
  }

  /// The caller holds the latch, and has seen that the node has not ended.
  var scheduler: (any Scheduler)? { isShared ? state.watcher?.object.scheduler : nil }

  package func setWatched(_ isWatched: Bool) {
    guarded { state.isWatched = isWatched }
    if !isWatched { _ = takeSoleAuthor() }
  }

  // MARK: Authors

  /// Has a Derived's watcher hold the authors of its changes from now on.
  func keepAuthors() { state.watcher?.object.keepsAuthors = true }

  /// The one author of all changes since the last call, if there is one (V6).
  @inline(__always)
  func takeSoleAuthor() -> AnyAuthor? {
    guard let watcher = state.watcher else { return nil }
    return watcher { $0.takeSoleAuthor() }
  }

  /// Records a change, made now, by `author`. Nil stands for one who is not known.
  package func attribute(to author: UInt?) {
    guarded { state.attribution.record(author ?? Attribution.unknown, in: .current) }
  }

  /// Whether `author` made the last change of this Var, and made it in the open batch.
  func hasChanged(in transaction: Transaction, by author: Borrowed<AnyAuthor>) -> Bool {
    state.attribution.isLast(
      by: author.address, since: transaction.state.batch.start, on: transaction.thread)
  }

  /// A start for `wasChanged` that holds wherever and whenever it is asked.
  package static func startOfChanges() -> UInt64 { ThreadClock.divide() }

  @inline(__always)
  package func wasChanged(onlyBy author: UInt, since start: UInt64) -> Bool {
    guarded { state.attribution.isAll(by: author, since: start, on: Transaction.current.thread) }
  }
}
