/// Gathers the trackers that wait for their actor's next turn, so that they run oldest first (T2).
/// A task for each would keep the order in which Observation reported them, which is hash order.
enum NextTurn {
  /// Each writing task gets a turn of its own, which inherits its priority and task-local values.
  private struct Key: Hashable {
    let actor: ObjectIdentifier
    let writer: Int?
  }

  /// Invariant for Sendable: `due` is guarded by this object's lock.
  private final class Turns: @unchecked Sendable {
    var due: [Key: [TrackerScheduler]] = [:]
  }

  private static let turns = Turns()

  /// Has `scheduler` take its turn on `home`, unless that actor has died.
  static func add(_ scheduler: TrackerScheduler, on home: Home) {
    // This call, and then the turn's task, hold the actor for as long as a key names it (L5).
    guard let actor = home.actor else { return }
    defer { withExtendedLifetime(actor) {} }
    let key = Key(actor: home.identity, writer: withUnsafeCurrentTask { $0?.hashValue })
    let isFirst = withLock(turns) {
      turns.due[key, default: []].append(scheduler)
      return turns.due[key]?.count == 1
    }
    if isFirst { home.enqueue { run(key) } }
  }

  private static func run(_ key: Key) {
    let due = withLock(turns) { turns.due.removeValue(forKey: key) } ?? []
    for scheduler in due.sorted(by: { $0.birth < $1.birth }) { scheduler.takeTurn() }
  }
}
