/// The pull side of the graph: running only what has changed.
extension Node {
  /// Brings a Derived or tracker up to date, and makes it an input of the closure that is running.
  /// Returns false if it is being computed already, and so has read itself.
  @inline(__always)
  func read() -> Bool {
    guard _fastPath(!state.isShared && !state.isStale && !state.isRefreshing) else {
      return refreshAndRead()
    }
    if let (reader, stamp) = Reading.recorder { reader.record(self, stamp: stamp) }
    return true
  }

  /// A first computation recurses through this, so all that is not the run itself is kept out of its
  /// stack frame.
  @inline(never)
  private func refreshAndRead() -> Bool {
    let isCycle = state.isRefreshing
    refresh()
    return finishRead(isCycle: isCycle)
  }

  @inline(never)
  private func finishRead(isCycle: Bool) -> Bool {
    if recordRead() && _slowPath(isStale) && !isCycle {
      // It changed one of its own inputs, and has told only those who had read it by then.
      let transaction = Transaction.current
      Reading.running?.mark(after: Change(.variable, by: nil, in: transaction), in: transaction)
    }
    return !isCycle
  }

  /// Makes this node an input of the closure that is running, if that follows nodes of its kind.
  @inline(__always) @discardableResult
  package func recordRead() -> Bool {
    guard let (reader, stamp) = Reading.recorder, reader != self else { return false }
    guard reader.isShared || !isShared else {
      #if DEBUG
        reader.reportModelRead()
      #endif
      return false
    }
    reader.record(self, stamp: stamp)
    return true
  }

  /// Runs the closure if anything it read has changed. The caller keeps the node from ending.
  @inline(__always)
  package func refresh() {
    guard isStale && !state.isRefreshing else { return }
    // Messages that closures send are held, so that no handler sees the graph half updated.
    let transaction = Transaction.current
    transaction.hold()
    if checkInputs(in: transaction) { run(in: transaction) }
    state.isRefreshing = false
    transaction.releaseHold()
  }

  /// Says whether the closure must run. It refreshes inputs in the order they were read, and stops at
  /// the first that changed, since the closure may no longer read the rest. The way back is kept in
  /// the nodes, so depth costs no stack.
  @inline(never)
  private func checkInputs(in transaction: Transaction) -> Bool {
    var node = self
    var mustRun = node.beginRefresh()
    var next = node.vertex.firstInput
    while true {
      if !mustRun, let edge = next {
        let source = Node(edge.source)
        if source.state.isComputed {
          let isStale = source.isStale
          if source.state.isRefreshing || (isStale ? !edge.source.lease() : edge.source.hasEnded) {
            // This is a cycle, or the input has died. Running finds out what that means.
            mustRun = true
            continue
          }
          if isStale {
            edge.source.caller = edge
            (node, mustRun, next) = (source, source.beginRefresh(), edge.source.firstInput)
            continue
          }
        }
        (mustRun, next) = (node.hasNews(on: edge, in: transaction), edge.nextInput)
      } else {
        guard node != self, let edge = node.vertex.caller else { return mustRun }
        if mustRun { node.run(in: transaction) }
        node.state.isRefreshing = false
        node.vertex.endLease()
        node = Node(edge.target)
        (mustRun, next) = (node.hasNews(on: edge, in: transaction), edge.nextInput)
      }
    }
  }

  /// Marks the node as fresh and refreshing, and returns whether it must run regardless.
  @inline(__always)
  private func beginRefresh() -> Bool {
    guarded {
      (state.isStale, state.isRefreshing) = (false, true)
      state.notice.withdraw()
      return exchange(&state.mustRun, with: false)
    }
  }

  /// Whether an input, which is up to date, has changed since this node read it.
  @inline(__always)
  private func hasNews(on edge: Edge<State>, in transaction: Transaction) -> Bool {
    let source = Node(edge.source)
    // A result may be the same because one author undid what another did, and that counts (V6).
    let hasNews =
      source.guarded({ source.state.version }) != edge.version
      || see(source, stamp: 1, in: transaction) != edge.version
    #if DEBUG
      if hasNews { noteTrigger(source.debugNote.event) }
    #endif
    return hasNews
  }

  /// The same for the inputs after `previous` and through `last`, which it refreshes in order until one has changed.
  @inline(__always)
  func hasNews(after previous: Edge<State>?, through last: Edge<State>, in transaction: Transaction)
    -> Bool
  {
    var edge = previous
    // Mostly a Var has changed, and then the other inputs need no closer look.
    while edge != last {
      edge = vertex.input(after: edge)
      if Node(edge!.source).state.version != edge!.version {
        return hasNews(on: edge!, in: transaction)
      }
    }
    edge = previous
    while edge != last {
      edge = vertex.input(after: edge)
      let source = Node(edge!.source)
      if source.state.isComputed && !source.refreshAsInput() { return true }
      if hasNews(on: edge!, in: transaction) { return true }
    }
    return false
  }

  /// Returns false if this is a cycle, or the node has died.
  @inline(never)
  private func refreshAsInput() -> Bool {
    guard !state.isRefreshing, vertex.lease() else { return false }
    refresh()
    vertex.endLease()
    return true
  }

  /// Notes that this node has seen `source`, and returns the version that it saw.
  @inline(__always)
  private func see(_ source: Node, stamp: UInt64, in transaction: Transaction) -> UInt64 {
    let (version, attribution) = source.guarded {
      if stamp != 1 || source.vertex.stamp.value == 0 { source.vertex.stamp.store(stamp) }
      return (source.state.version, source.state.attribution)
    }
    guarded { state.attribution.merge(attribution, on: transaction.thread) }
    return version
  }

  @inline(__always)
  private func run(in transaction: Transaction) {
    let outer = beginRun(in: transaction)
    #if DEBUG
      finishRun(isChanged: performTraced(), restoring: outer)
    #else
      finishRun(isChanged: vertex.perform(.run), restoring: outer)
    #endif
  }

  /// Runs `body` in place of this Derived node's own, inside the run of a node that will read it.
  /// With `keepingInputs`, the node must be fresh, and what `body` reads adds to what it had read.
  func follow(keepingInputs: Bool = false, _ body: () -> Void) {
    _ = beginRefresh()
    let outer = beginRun(in: .current)
    if keepingInputs, let first = vertex.firstInput {
      let inputs = sequence(first: first) { $0.nextInput }.map { Node($0.source) }
      for input in inputs where !input.vertex.hasEnded { input.recordRead() }
    }
    body()
    finishRun(isChanged: false, restoring: outer)
    state.isRefreshing = false
  }

  @inline(__always)
  private func beginRun(in transaction: Transaction) -> Reading.Run {
    vertex.beginReading()
    return exchange(&Reading.current.state.run, with: makeRun(in: transaction))
  }

  /// A run in which this node records what is read, also what it has read before.
  @inline(__always)
  func makeRun(in transaction: Transaction) -> Reading.Run {
    Reading.Run(node: self, stamp: transaction.state.clock.tick(), depth: transaction.state.depth)
  }

  @inline(__always)
  private func finishRun(isChanged: Bool, restoring outer: Reading.Run) {
    Reading.current.state.run = outer
    vertex.dropUnreadInputs()
    if isChanged { guarded { state.version &+= 1 } }
    // It may have read something new.
    if _slowPath(hasEarlyListeners) { listenEarly() }
  }

  /// Makes `source` an input of this node, whose closure is running.
  @inline(__always)
  func record(_ source: Node, stamp: UInt64) {
    if source.vertex.stamp.value != stamp { recordFirstRead(of: source, stamp: stamp) }
  }

  @inline(never)
  private func recordFirstRead(of source: Node, stamp: UInt64) {
    let edge = vertex.read(source.vertex)
    edge.version = see(source, stamp: stamp, in: .current)
  }
}
