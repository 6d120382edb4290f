/// A series of nodes that have weights, in which a node's offset is the sum of the weights before it.
///
/// It is a treap: a search tree that pseudo-random priorities keep shallow. Nodes are numbered as they are added,
/// and never leave.
struct CountedTree {
  private struct Node {
    var left: Int32 = -1
    var right: Int32 = -1
    var parent: Int32
    let priority: UInt32
    var weight = 0
    /// Of itself and all below it.
    var sum = 0
  }

  private var nodes: [Node] = []
  private var root: Int32 = -1
  private var random = UInt64.random(in: 0...UInt64.max)

  private subscript(node: Int32) -> Node {
    @inline(__always) get { nodes[Int(node)] }
    @inline(__always) _modify { yield &nodes[Int(node)] }
  }

  private func sum(_ node: Int32) -> Int { node < 0 ? 0 : self[node].sum }

  var total: Int { sum(root) }
  var first: Int32? { root < 0 ? nil : leftmost(in: root) }
  var last: Int32? { root < 0 ? nil : rightmost(in: root) }

  func weight(of node: Int32) -> Int { self[node].weight }

  mutating func setWeight(of node: Int32, to weight: Int) {
    var (node, change) = (node, weight - self[node].weight)
    self[node].weight = weight
    while node >= 0 && change != 0 {
      self[node].sum += change
      node = self[node].parent
    }
  }

  func offset(of node: Int32) -> Int {
    var (node, offset) = (node, sum(self[node].left))
    while case let parent = self[node].parent, parent >= 0 {
      if self[parent].right == node { offset += self[parent].sum - self[node].sum }
      node = parent
    }
    return offset
  }

  /// The node whose weight `offset` lies in, and how far. `offset` must be under the total.
  func node(at offset: Int) -> (node: Int32, inside: Int) {
    var (node, offset) = (root, offset)
    while true {
      let (before, weight) = (sum(self[node].left), self[node].weight)
      if offset < before {
        node = self[node].left
      } else if offset < before + weight {
        return (node, offset - before)
      } else {
        (node, offset) = (self[node].right, offset - before - weight)
      }
    }
  }

  func node(after node: Int32) -> Int32? {
    if self[node].right >= 0 { return leftmost(in: self[node].right) }
    var node = node
    while case let parent = self[node].parent, parent >= 0 {
      if self[parent].left == node { return parent }
      node = parent
    }
    return nil
  }

  private func leftmost(in node: Int32) -> Int32 {
    var node = node
    while self[node].left >= 0 { node = self[node].left }
    return node
  }

  private func rightmost(in node: Int32) -> Int32 {
    var node = node
    while self[node].right >= 0 { node = self[node].right }
    return node
  }

  // MARK: Adding nodes, which have no weight at first

  /// Nil stands for the end.
  mutating func add(after node: Int32?) {
    guard let node = node ?? last else { return attach(to: -1, isLeft: false) }
    let right = self[node].right
    right < 0 ? attach(to: node, isLeft: false) : attach(to: leftmost(in: right), isLeft: true)
  }

  mutating func add(before node: Int32) {
    let left = self[node].left
    left < 0 ? attach(to: node, isLeft: true) : attach(to: rightmost(in: left), isLeft: false)
  }

  private mutating func attach(to parent: Int32, isLeft: Bool) {
    let node = Int32(nodes.count)
    random = random &* 6_364_136_223_846_793_005 &+ 1_442_695_040_888_963_407
    nodes.append(Node(parent: parent, priority: UInt32(random >> 32)))
    link(node, to: parent, isLeft: isLeft)
    while self[node].parent >= 0 && self[self[node].parent].priority < self[node].priority {
      rotateUp(node)
    }
  }

  private mutating func link(_ node: Int32, to parent: Int32, isLeft: Bool) {
    if node >= 0 { self[node].parent = parent }
    if parent < 0 {
      root = node
    } else if isLeft {
      self[parent].left = node
    } else {
      self[parent].right = node
    }
  }

  private mutating func rotateUp(_ node: Int32) {
    let parent = self[node].parent
    let (isLeft, above) = (self[parent].left == node, self[parent].parent)
    link(isLeft ? self[node].right : self[node].left, to: parent, isLeft: isLeft)
    link(node, to: above, isLeft: above >= 0 && self[above].left == parent)
    link(parent, to: node, isLeft: !isLeft)
    self[node].sum = self[parent].sum
    self[parent].sum = self[parent].weight + sum(self[parent].left) + sum(self[parent].right)
  }
}
