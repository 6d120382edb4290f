/// The push side of the graph. Marking runs no user code.
extension Node {
  /// Records that this Var or property has changed, and marks everything downstream as stale.
  @inline(__always)
  package func didChange(_ change: Change, in transaction: Transaction) {
    #if DEBUG
      noteChange()
    #endif
    transaction.state.clock.tick()
    var notice = Notice()
    let version = guarded {
      state.version &+= 1
      if change.address != 0 { state.attribution.record(change.address, in: transaction) }
      // Each read leaves a stamp, so without one all dependents still know what they were told.
      if vertex.stamp.value != 0 {
        vertex.stamp.store(0)
        state.notice.withdraw()
      }
      notice = state.notice
      return state.version
    }
    guard notice.add(change) else { return }
    if vertex.hasDependents { spread(change, in: transaction) }
    // Only now, since another thread's change must not rely on a walk that is still under way.
    guarded { if state.version == version { state.notice = notice } }
  }

  /// Makes a tracker's closure run again, because of a change that the graph did not see.
  package func force(after change: Change) {
    #if DEBUG
      noteTrigger(Tracer.current)
    #endif
    guarded { state.mustRun = true }
    markShared([Held(self)], after: change)
  }

  /// Marks this computed node, and everything downstream, as stale.
  @inline(never)
  func mark(after change: Change, in transaction: Transaction) {
    if state.isShared { return markShared([Held(self)], after: change) }
    if hear(change, in: transaction) { spread(change, in: transaction) }
  }

  /// A node that may have ended since it was found.
  struct Held {
    let node: Node
    let memory: AnyObject

    init(_ node: Node) { (self.node, memory) = (node, node.memory) }
  }

  private func spread(_ change: Change, in transaction: Transaction) {
    var shared: [Held]?
    vertex.walkDependents { edge in
      let node = Node(edge.target)
      if _fastPath(!node.state.isShared) {
        node.state.dueLanes |= edge.laneBit
        return node.hear(change, in: transaction)
      }
      Self.add(node, to: &shared)
      return false
    }
    if let shared { markShared(shared, after: change) }
  }

  @inline(never)
  private static func add(_ node: Node, to list: inout [Held]?) {
    if list?.append(Held(node)) == nil { list = [Held(node)] }
  }

  /// Marks a Derived's node, and says whether its dependents must hear of the change too.
  @inline(__always)
  private func hear(_ change: Change, in transaction: Transaction) -> Bool {
    guard state.notice.add(change) else { return false }
    state.isStale = true
    if state.isWatched, let watcher = state.watcher {
      watcher { $0.hear(change, in: transaction) }
    }
    return true
  }

  @inline(never)
  private func markShared(_ first: consuming [Held], after change: Change) {
    var due: [any Scheduler] = []
    Self.walkHeld(from: first) { node in
      guard !node.vertex.hasEnded, node.state.notice.add(change) else { return false }
      node.state.isStale = true
      if node.state.isWatched, let scheduler = node.scheduler { due.append(scheduler) }
      return true
    }
    for scheduler in due { scheduler.didBecomeStale(after: change) }
  }

  /// Visits nodes breadth first, each under its latch, and goes on through those for which `visit`
  /// returns true. Several threads may walk the same nodes, so it holds one latch at a time.
  @inline(__always)
  private static func walkHeld(from first: consuming [Held], _ visit: (Node) -> Bool) {
    var reached = consume first
    var index = 0
    while index < reached.count {
      let node = reached[index].node
      index += 1
      node.vertex.latched {
        if visit(node) { node.vertex.forEachDependent { reached.append(Held(Node($0.target))) } }
      }
    }
    extendLifetime(reached)
  }

  /// Lets the next change through again, although this stale node has not acted on the last.
  package func rearm() {
    walkInputs { node in
      node.guarded {
        defer { node.state.notice.withdraw() }
        return node.state.notice.isGiven
      }
    }
  }

  // MARK: Before a change

  // A flag leads from each Var or property to the `withTracking` calls that wait for it. No other
  // source pays for them.

  /// Has this node's scheduler told before anything upstream changes.
  package func listenEarly() {
    var isFirst = true
    walkInputs { node in
      defer { isFirst = false }
      return node.vertex.setFlagged(true) || isFirst
    }
  }

  @inline(__always) var hasEarlyListeners: Bool { vertex.isFlagged }

  /// Tells the early listeners downstream, which run user code, that a change is coming.
  package func willChange() {
    guard hasEarlyListeners else { return }
    var listeners: [any Scheduler] = []
    Self.walkHeld(from: [Held(self)]) { node in
      guard node.vertex.setFlagged(false) else { return false }
      if !node.vertex.hasEnded, let scheduler = node.scheduler { listeners.append(scheduler) }
      return true
    }
    for listener in listeners { listener.willChange() }
  }

  /// Has the node's inputs hold `owner`, so that it lives for as long as any of them can change.
  package func haveInputsHold(_ owner: AnyObject) {
    guard vertex.lease() else { return }
    vertex.haveInputsHold(owner)
    vertex.endLease()
  }
}
