/// Counts the batches of all threads, so that a tracker can tell whether another thread may have
/// written to a model while it was reading (T6).
package enum BatchActivity {
  /// Invariant: `callbacks` is accessed only under this object's lock.
  private final class Waiters: @unchecked Sendable {
    var callbacks: [@Sendable () -> Void] = []
  }

  private static let opened = AtomicWord.permanent()
  private static let closed = AtomicWord.permanent()
  private static let hasWaiters = AtomicWord.permanent()
  private static let waiters = Waiters()

  static func didOpen() { opened.add(1) }

  static func didClose() {
    closed.add(1)
    if hasWaiters.value != 0 { wakeWaiters() }
  }

  /// Runs `read`. If another thread had a batch open meanwhile, calls `retry` once, as soon as a
  /// batch has closed since `read` began.
  package static func guarding(
    _ read: () -> Void, on thread: ThreadState, retry: @escaping @Sendable () -> Void
  ) {
    let closedBefore = closed.value
    let ownBefore = thread.closedUserBatches
    read()
    let ownClosed = thread.closedUserBatches - ownBefore
    let ownOpen: UInt64 = thread.openUserBatches > 0 ? 1 : 0
    guard opened.value - closedBefore > ownClosed + ownOpen else { return }
    withLock(waiters) {
      waiters.callbacks.append(retry)
      hasWaiters.insert(1)
    }
    if closed.value - closedBefore > ownClosed { wakeWaiters() }
  }

  private static func wakeWaiters() {
    let callbacks = withLock(waiters) {
      hasWaiters.store(0)
      defer { waiters.callbacks = [] }
      return waiters.callbacks
    }
    for callback in callbacks { callback() }
  }
}
