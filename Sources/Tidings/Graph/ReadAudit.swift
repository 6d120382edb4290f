#if DEBUG
  internal import Observation
#endif

/// Finds the reads that nothing will follow, so that they can be reported (T9). In release builds it
/// only runs what it is given.
package enum ReadAudit {
  /// Runs `body`, and says whether it read an `@Observable` property that has no excuse.
  ///
  /// Observation shows only whether a scope had any reads, those of inner scopes included. So one
  /// excused read excuses all. A scope that had reads stays registered until one of them changes.
  package static func readsModels(_ body: () -> Void) -> Bool {
    let transaction = Transaction.current
    let excuses = transaction.state.excuseCount
    let hasReads = hasModelReads(isAudited: true, body)
    // An audit further out must not report the same reads again.
    defer { if hasReads { excuse() } }
    return hasReads && excuses == transaction.state.excuseCount
  }

  /// Notes that `@Observable` properties may have been read on purpose, or by someone else.
  @inline(__always)
  package static func excuse() { Transaction.current.noteExcusedReads() }

  /// Runs the body of `withoutTracking`.
  static func excusing(_ body: () -> Void) {
    guard Reading.current.state.isAudited else { return body() }
    Reading.running?.state.hasMutedReads = true
    if hasModelReads(isAudited: false, body) { excuse() }
  }

  private static func hasModelReads(isAudited: Bool, _ body: () -> Void) -> Bool {
    let outer = exchange(&Reading.current.state.isAudited, with: isAudited)
    defer { Reading.current.state.isAudited = outer }
    #if DEBUG
      if #available(iOS 17, macOS 14, tvOS 17, watchOS 10, *) {
        var hasReads = false
        // Observation asks for the callback only if there is something to register it for.
        func makeCallback() -> @Sendable () -> Void {
          hasReads = true
          return {}
        }
        withObservationTracking(body, onChange: makeCallback())
        return hasReads
      }
    #endif
    body()
    return false
  }

  /// Runs `body`, and says whether it read a Var, a Derived, a tracker or a registrar's property.
  package static func readsNodes(_ body: () -> Void) -> Bool {
    let (node, reading, transaction) = (Node(.tracker), Reading.current, Transaction.current)
    defer { node.end() }
    let run = Reading.Run(
      node: node, stamp: transaction.state.clock.tick(), depth: transaction.state.depth,
      isAudit: true)
    let outer = exchange(&reading.state.run, with: run)
    body()
    reading.state.run = outer
    return node.vertex.firstInput != nil
  }

  /// Whether the caller's reads are followed, or are meant not to be.
  package static var isNeedless: Bool {
    Reading.isMuted || Reading.running != nil && !Reading.current.state.run.isAudit
  }
}

extension Node {
  /// Whether this is a Derived whose next run needs an audit of its own. One that runs inside another
  /// is covered by that one's, and so takes no more stack.
  @usableFromInline
  func needsAudit() -> Bool {
    if state.readsModels { ReadAudit.excuse() }
    return !isShared && !state.readsModels && !Reading.current.state.isAudited
  }

  @usableFromInline
  func audit<Value>(_ compute: () -> Value) -> Value {
    var result: Value?
    let excuses = Transaction.current.state.excuseCount
    if ReadAudit.readsModels({ result = compute() }) { reportModelRead() }
    // Each further audit would leave another registration behind.
    if state.hasMutedReads && excuses != Transaction.current.state.excuseCount {
      state.readsModels = true
    }
    return result!
  }

  /// Runs this node's closure, with an audit if it needs one.
  @inline(__always)
  func audited<Value>(_ compute: () -> Value) -> Value {
    #if DEBUG
      if needsAudit() { return audit(compute) }
    #endif
    return compute()
  }

  /// Reports, once, that this Derived has read what it can't follow.
  func reportModelRead() {
    guard !exchange(&state.readsModels, with: true) else { return }
    Reading.apart {
      Diagnostics.report(
        .untrackedRead,
        "a Derived or a live list read an @Observable property, a registrar's property or a Tracker, "
          + "and won't follow its changes. Use a Tracker, or read it in withoutTracking.")
    }
  }

  @usableFromInline
  func reportIfNothingWasRead(by type: @autoclosure () -> String) {
    guard !isShared, vertex.firstInput == nil, !state.readsModels, !state.hasMutedReads
    else { return }
    Diagnostics.report(
      .untrackedRead,
      "a \(type()) read no Var, so it will never change. To follow an @Observable model, use a "
        + "Tracker.")
  }
}
