/// Lets one node depend on very many closures, at a cost that follows those which have changed.
///
/// Each closure has a numbered slot, and a *lane* in a node that it shares with 63 others. A lane is a stretch of that
/// node's inputs, and a change notes which lanes it came by. The nodes are read by the lanes of further ones, up to a
/// single top. So a check goes straight down to what is stale, and a closure costs little more than its edges.
final class NodeTree {
  private static var laneBits: Int { 6 }
  private static var laneCount: Int { 1 << laneBits }

  /// One node, and the ends of its lanes.
  private final class Bundle {
    let node = Node(.derived)
    /// By lane, its last input.
    private let ends = LaneEnds<Node.State>()
    /// The lanes that have inputs, and those that must run whatever they read.
    @exclusivity(unchecked) private var used: UInt64 = 0
    @exclusivity(unchecked) private var forced: UInt64 = 0

    deinit { node.end() }

    /// The last input of the lanes in `mask`.
    @inline(__always)
    private func end(of mask: UInt64) -> Edge<Node.State>? {
      used & mask == 0 ? nil : ends[63 &- (used & mask).leadingZeroBitCount]
    }

    /// Says whether it is the first such lane, so that the bundle above has yet to be told.
    @discardableResult @inline(__always)
    func force(_ lane: Int) -> Bool {
      node.state.isStale = true
      return exchange(&forced, with: forced | 1 << UInt64(lane)) == 0
    }

    /// Has `read` make the lane's inputs anew.
    @inline(__always)
    func replaceInputs(of lane: Int, by read: () -> Void) {
      let bit: UInt64 = 1 &<< UInt64(truncatingIfNeeded: lane)
      let end = node.vertex.replaceInputs(
        after: end(of: bit &- 1), through: ends[lane], inLane: lane, by: read)
      ends[lane] = end
      used = end == nil ? used & ~bit : used | bit
    }

    /// The node's body: runs the lanes whose inputs have changed, and says whether any has another result.
    @inline(__always)
    func run(_ evaluate: (_ lane: Int) -> Bool) -> Bool {
      let (node, transaction) = (node, Transaction.current)
      let forced = exchange(&forced, with: 0)
      let reading = Reading.current
      var (due, isChanged) = (exchange(&node.state.dueLanes, with: 0) & used | forced, false)
      while due != 0 {
        let (lane, bit) = (due.trailingZeroBitCount, due & (0 &- due))
        due ^= bit
        if forced & bit != 0
          || node.hasNews(after: end(of: bit &- 1), through: ends[lane]!, in: transaction)
        {
          replaceInputs(of: lane) {
            reading.state.run = node.makeRun(in: transaction)
            if evaluate(lane) { isChanged = true }
          }
        }
        // The closure has changed something, perhaps through an edge that didn't have its lane yet.
        if node.state.isStale { node.state.dueLanes |= bit }
      }
      node.vertex.keepInputs(through: end(of: .max))
      // Only the body knows which inputs are worth checking.
      node.state.mustRun = true
      return isChanged
    }
  }

  /// Runs a slot's closure, and says whether its result has changed.
  private let evaluate: (Int) -> Bool
  private let didChange: (Int) -> Void
  /// The slots' bundles, and above them those that read these.
  @exclusivity(unchecked) private var levels: [[Bundle?]] = [[]]
  /// The closures are one closure to the user, so they share one report (T9).
  private var readsModels = false

  /// Only the owner's node may read the tree, so that the tree is alive whenever its nodes run.
  init(evaluate: @escaping (Int) -> Bool, didChange: @escaping (Int) -> Void) {
    (self.evaluate, self.didChange) = (evaluate, didChange)
  }

  /// Runs the closures that are due, and makes all of them inputs of the running node.
  func read() { _ = levels.last?.first??.node.read() }

  /// Has the closure in `slot` run at the next `read`, whatever it read before. The owner's node must do that next.
  func force(_ slot: Int) {
    while slot >> (levels.count * Self.laneBits) > 0 {
      levels.append([])
      // The old top is the new one's first lane.
      if !levels[levels.count - 2].isEmpty { bundle(levels.count - 1, 0).force(0) }
    }
    var index = slot
    for level in levels.indices {
      guard bundle(level, index >> Self.laneBits).force(index % Self.laneCount) else { return }
      index >>= Self.laneBits
    }
  }

  /// Stops following what the closure in `slot` read.
  func clear(_ slot: Int) {
    let index = slot >> Self.laneBits
    if index < levels[0].count { levels[0][index]?.replaceInputs(of: slot % Self.laneCount) {} }
  }

  @inline(__always)
  private func bundle(_ level: Int, _ index: Int) -> Bundle {
    (index < levels[level].count ? levels[level][index] : nil) ?? addBundle(level, index)
  }

  private func addBundle(_ level: Int, _ index: Int) -> Bundle {
    let new = Bundle()
    let (tree, bundle, first) = (Borrowed(self), Borrowed(new), index << Self.laneBits)
    new.node.setBody { [evaluate, didChange] _ in
      bundle { bundle in
        guard level == 0 else {
          return bundle.run { lane in tree { $0.levels[level - 1][first + lane]!.node }.read() }
        }
        #if DEBUG
          bundle.node.state.readsModels = tree.object.readsModels
          defer { tree.object.readsModels = bundle.node.state.readsModels }
        #endif
        return bundle.run { lane in
          guard bundle.node.audited({ evaluate(first &+ lane) }) else { return false }
          didChange(first &+ lane)
          return true
        }
      }
    }
    levels[level].grow(toHold: index, with: nil)
    levels[level][index] = new
    return new
  }
}
