/// Lets one node depend on very many closures, at a cost that follows those which have changed.
///
/// Each closure has a numbered slot, and a node there if it read anything. Groups of nodes are read by
/// further nodes, up to a single top, so a check goes down only where the tree is stale.
final class NodeTree {
  private static var fanOut: Int { 16 }

  /// Runs a slot's closure, and says whether its result has changed.
  private let evaluate: (Int) -> Bool
  /// The slots' nodes, and above them the groups.
  private var levels: [[Node?]] = [[]]
  /// The node for the next slot that turns out to need one.
  private var spare = Node(.derived)
  /// The closures are one closure to the user, so they share one report (T9).
  private var readsModels = false

  /// Only the owner's node may read the tree, so that the tree is alive whenever its nodes run.
  init(evaluate: @escaping (Int) -> Bool) { self.evaluate = evaluate }

  deinit {
    spare.end()
    for level in levels.reversed() { for node in level { node?.end() } }
  }

  /// Runs the closures whose inputs have changed, and makes all of them inputs of the running node.
  func read() { _ = levels.last?.first??.read() }

  /// Runs the closure in `slot`, whatever it read before. The owner's node must `read` afterwards.
  func run(_ slot: Int) {
    let existing = node(at: slot)
    let node = existing ?? spare
    let (tree, evaluate) = (Borrowed(self), evaluate)
    node.follow { _ = Self.run(slot, as: node, in: tree, evaluate) }
    if existing == nil {
      guard node.vertex.firstInput != nil else { return }
      spare = Node(.derived)
      node.setBody { _ in Self.run(slot, as: node, in: tree, evaluate) }
      levels[0].grow(toHold: slot, with: nil)
      levels[0][slot] = node
    }
    invalidateGroups(above: slot)
  }

  /// Stops following what the closure in `slot` read. Its node stays for the slot's next use.
  func clear(_ slot: Int) { node(at: slot)?.follow {} }

  private func node(at slot: Int) -> Node? { slot < levels[0].count ? levels[0][slot] : nil }

  @inline(__always)
  private static func run(
    _ slot: Int, as node: Node, in tree: Borrowed<NodeTree>, _ evaluate: (Int) -> Bool
  ) -> Bool {
    #if DEBUG
      node.state.readsModels = tree.object.readsModels
      defer { tree.object.readsModels = node.state.readsModels }
    #endif
    return node.audited { evaluate(slot) }
  }

  /// Has the groups run again, so that they take in new nodes, and the authors of new inputs (V6).
  private func invalidateGroups(above slot: Int) {
    var (level, index) = (0, slot)
    while level + 1 < levels.count || levels[level].count > 1 {
      (level, index) = (level + 1, index / Self.fanOut)
      if level == levels.count {
        levels.append([])
        // The old top is this group's first member.
        addGroup(level, 0)
      }
      if index < levels[level].count, let group = levels[level][index] {
        if group.state.mustRun && levels[levels.count - 1].count == 1 { return }
        (group.state.isStale, group.state.mustRun) = (true, true)
      } else {
        addGroup(level, index)
      }
    }
  }

  private func addGroup(_ level: Int, _ index: Int) {
    let (group, tree) = (Node(.derived), Borrowed(self))
    group.setBody { _ in
      let members = tree { $0.levels[level - 1] }.dropFirst(index * Self.fanOut)
      for member in members.prefix(Self.fanOut) { _ = member?.read() }
      return true
    }
    levels[level].grow(toHold: index, with: nil)
    levels[level][index] = group
  }
}
