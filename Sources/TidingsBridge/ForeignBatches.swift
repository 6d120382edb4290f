/// Repeats a tracker's run when a batch of another thread overlapped it, since Observation misses
/// what is written during a run (T6). Only trackers that have seen such a writer are listed.
enum ForeignBatches {
  private struct Run {
    let follower: ModelFollower
    let thread: UInt32
    /// The epoch that followed it, or the last of all while it goes on.
    var end = UInt64.max
  }

  /// Invariant for Sendable: all properties are guarded by this object's lock.
  private final class Runs: @unchecked Sendable {
    var latest: [ObjectIdentifier: Run] = [:]
    var openCount = 0

    init() { BatchOverlap.setListener { batchDidClose(openedIn: $0) } }
  }

  private static let runs = Runs()

  /// Runs `read`, and has `follower` run again after each foreign batch that is open meanwhile.
  static func watch(_ read: () -> Void, for follower: ModelFollower) {
    let key = ObjectIdentifier(follower)
    withLock(runs) {
      runs.latest[key] = Run(follower: follower, thread: Transaction.current.thread)
      runs.openCount += 1
      BatchOverlap.listen(toBatchesOpenedBefore: .max)
    }
    read()
    withLock(runs) {
      let end = Epoch.next()
      runs.latest[key]?.end = end
      runs.openCount -= 1
      if runs.openCount == 0 { BatchOverlap.listen(toBatchesOpenedBefore: end) }
    }
  }

  static func forget(_ follower: ModelFollower) {
    withLock(runs) { runs.latest[ObjectIdentifier(follower)] = nil }
  }

  private static func batchDidClose(openedIn epoch: UInt64) {
    // A batch that overlaps a run on its own thread is part of the tracker's own work.
    let thread = Transaction.current.thread
    let overlapped = withLock(runs) {
      runs.latest.values.filter { epoch < $0.end && $0.thread != thread }
    }
    for run in overlapped { run.follower.mayHaveMissedWrites() }
  }
}
