/// Runs an expression of a `@TrackedBindings` method that is no binding. In debug builds, it reports
/// `.untrackedRead` if that reads something tracked. Only the macro's expansion calls this.
@inlinable @discardableResult
public func _tidingsRunOnce<Result: ~Copyable>(
  at place: StaticString, _ expression: () throws -> Result
) rethrows -> Result {
  #if DEBUG
    return try runCapturing(expression) { auditRunOnce(at: place, $0) }
  #else
    return try expression()
  #endif
}

@usableFromInline
func auditRunOnce(at place: StaticString, _ body: () -> Void) {
  let thread = BridgeThread.current
  // An open scope follows the reads, or at least makes them impossible to tell apart.
  guard !ReadAudit.isNeedless, thread.state.isOnlyAudited || !ObservationSupport.isInsideScope()
  else { return body() }
  let outer = exchange(&thread.state.isOnlyAudited, with: true)
  var readsNodes = false
  let readsModels = ReadAudit.readsModels { readsNodes = ReadAudit.readsNodes(body) }
  thread.state.isOnlyAudited = outer
  guard readsNodes || readsModels else { return }
  Reading.apart {
    Diagnostics.report(
      .untrackedRead,
      "the statement at \(place) reads something tracked, but runs only once, since it is no "
        + "top-level assignment of its @TrackedBindings method. Move the read into one, or put it "
        + "in withoutTracking.")
  }
}
