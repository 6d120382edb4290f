/// A change on its way through the dependency graph.
@usableFromInline
package struct Change {
  /// Nil if nobody can be credited.
  package let author: AnyAuthor?
  /// Whether the new value has yet to be stored.
  package let isEarly: Bool
  /// Whether a tracked model made it. Unlike a Var, a model may be written from any actor.
  package let isFromModel: Bool
  /// Whether it is no part of the batch that this thread happens to have open.
  package let isApartFromBatch: Bool

  package init(author: AnyAuthor?, isEarly: Bool, isFromModel: Bool, isApartFromBatch: Bool = false)
  {
    self.author = author
    self.isEarly = isEarly
    self.isFromModel = isFromModel
    self.isApartFromBatch = isApartFromBatch
  }
}

/// The push side of the graph.
enum Invalidation {
  /// Marks the nodes that `seed` lists, and all downstream of them, as stale, and schedules those
  /// that are watched. It walks breadth first, so that the graph's depth costs no stack.
  @inline(__always)
  static func spread(_ change: Change, from seed: (inout [Computation]) -> Void) {
    ThreadState.borrowed { thread in
      var reached: [Computation] = []
      swap(&reached, &thread.spareNodeList)
      seed(&reached)
      if !reached.isEmpty { walk(&reached, after: change, on: thread) }
      swap(&reached, &thread.spareNodeList)
    }
  }

  private static func walk(
    _ reached: inout [Computation], after change: Change, on thread: ThreadState
  ) {
    var address: UInt = 0
    if let author = change.author { address = Borrowed(author).address }
    let cause = Computation.Cause(address: address, moment: Moment.next())
    let staleness = Computation.Staleness.notified(
      batch: change.isApartFromBatch ? 0 : thread.batchID)
    var index = 0
    var watchedCount = 0
    while index < reached.count {
      // The list keeps its nodes alive.
      let node = Borrowed(reached[index])
      if node({
        $0.becomeStale(staleness, after: change, cause: cause, on: thread, reaching: &reached)
      }) {
        if index != watchedCount { reached.swapAt(index, watchedCount) }
        watchedCount += 1
      }
      index += 1
    }
    // Early listeners run user code, which must find the whole graph marked.
    for index in 0..<watchedCount {
      let node = Borrowed(reached[index])
      node { $0.schedule(after: change, on: thread) }
    }
    reached.removeAllKeepingModestCapacity()
  }
}
