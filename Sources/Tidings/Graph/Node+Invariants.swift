extension Node {
  /// Names the first rule of the graph that this node or one upstream breaks, for tests to call
  /// between changes.
  package func checkInvariants() -> String? {
    var seen: Set<UInt> = []
    var broken: [String] = []
    walkInputs { node in
      guard seen.insert(node.vertex.identity).inserted else { return false }
      if !node.vertex.isWellLinked { broken.append("an edge is not in both of its lists") }
      let state = node.guarded { node.state }
      var next = state.isRefreshing ? nil : node.vertex.firstInput
      while let edge = next {
        next = edge.nextInput
        let source = Node(edge.source).guarded { edge.source.place.state }
        if source.isShared && !state.isShared { broken.append("a Derived reads a shared node") }
        if node.vertex.isFlagged && !edge.source.isFlagged && !state.isStale
          && !edge.source.hasEnded
        {
          broken.append("an early listener is cut off from an input")
        }
        guard !state.isStale, !source.isRefreshing else { continue }
        if source.isStale { broken.append("a fresh node reads a stale one") }
        if edge.version != source.version { broken.append("a fresh node missed a version") }
        if !source.isComputed && source.notice.isGiven && edge.source.stamp.value == 0 {
          broken.append("a fresh node would not hear of the next change")
        }
      }
      return true
    }
    return broken.first
  }
}
