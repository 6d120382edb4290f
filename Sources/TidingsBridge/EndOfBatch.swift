/// Runs the trackers that wait for this thread's batch to end, while its messages are still held.
enum EndOfBatch {
  static func add(_ scheduler: TrackerScheduler, in transaction: Transaction) {
    BridgeThread.current.state.due.append(scheduler)
    transaction.atEndOfBatch { run() }
  }

  /// Oldest first, and those that only read before those that may write (T2).
  private static func run() {
    var due = exchange(&BridgeThread.current.state.due, with: [])
    if due.count > 1 { due.sort { $0.birth < $1.birth } }
    for scheduler in due where !scheduler.hasEffects { scheduler.batchWillEnd() }
    for scheduler in due where scheduler.hasEffects { scheduler.batchWillEnd() }
  }
}
