/// Which observations have a task that waits in a flush of which others, in the whole process.
///
/// Tasks that flush each other would wait in a circle for ever. The flush that closes such a circle gives
/// way: it doesn't wait for the runs that wait for it. Every other flush waits for all runs. A task that
/// flushes its own observation is the smallest circle.
///
/// Invariant for Sendable: `callers` is guarded by this object's lock.
final class FlushGraph: @unchecked Sendable {
  typealias ID = TaskRunner.ID

  static let shared = FlushGraph()

  /// For each runner that is being flushed, how many of the calls come from each runner.
  private var callers: [ID: [ID: Int]] = [:]

  /// Adds a flush. If that closes a circle, it returns `caller` and all runners that wait for it, directly
  /// or not. Otherwise it returns none.
  func add(from caller: ID, to target: ID) -> Set<ID> {
    withLock(self) {
      var (waiting, due): (Set, Array) = ([caller], [caller])
      while let runner = due.popLast() {
        for (other, _) in callers[runner] ?? [:] where waiting.insert(other).inserted {
          due.append(other)
        }
      }
      callers[target, default: [:]][caller, default: 0] += 1
      return waiting.contains(target) ? waiting : []
    }
  }

  func remove(from caller: ID, to target: ID) {
    withLock(self) {
      callers[target]![caller]! -= 1
      if callers[target]![caller] == 0 { callers[target]![caller] = nil }
      if callers[target]!.isEmpty { callers[target] = nil }
    }
  }
}
