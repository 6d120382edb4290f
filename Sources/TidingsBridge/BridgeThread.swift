/// What the bridge knows about the current call stack.
struct BridgeThread: PerThread {
  static var slot: ThreadSlot { .bridge }

  /// The innermost tracking closure that is running.
  var scope: TrackingScope?
  /// The trackers that wait for the open batch to end.
  var due: [TrackerScheduler] = []
  /// True inside `requireTracking`. A task-local won't do, since queued turns would inherit it.
  var requiresTracking = false
  /// Whether the only scopes of Observation that are open are those of a `ReadAudit`.
  var isOnlyAudited = false
}
