/// An array that is being edited, as runs of its former elements and single items between them.
///
/// Opening one takes constant time, and each edit log n in the number of edits. It is a treap, ordered
/// by offset.
final class Pieces<Item> {
  enum Piece {
    case run(Range<Int>)
    case item(Item)

    var count: Int { if case .run(let run) = self { run.count } else { 1 } }
  }

  private struct Node {
    var piece: Piece
    var count: Int
    let priority: Int
    var left = 0
    var right = 0
  }

  /// Makes the item for one of the former elements.
  private let makeFormer: (Int) throws -> Item
  /// All of those, once `allItems` has needed them.
  private var formerItems: [Item?] = []
  private let formerCount: Int
  /// The first stands for an empty tree.
  private var nodes = [Node(piece: .run(0..<0), count: 0, priority: 0)]
  private var root = 0

  init(count: Int, former: @escaping (Int) throws -> Item) {
    (makeFormer, formerCount) = (former, count)
    if count > 0 { root = makeNode(.run(0..<count)) }
  }

  var count: Int { nodes[root].count }

  /// In order.
  var all: [Piece] {
    var (pieces, above, node) = ([Piece](), [Int](), root)
    while node != 0 || !above.isEmpty {
      if node != 0 {
        above.append(node)
        node = nodes[node].left
      } else {
        pieces.append(nodes[above[above.count - 1]].piece)
        node = nodes[above.removeLast()].right
      }
    }
    return pieces
  }

  /// Every element, in order. Those in runs stay there.
  func allItems() throws -> [Item] {
    if formerItems.isEmpty { formerItems = Array(repeating: nil, count: formerCount) }
    var items: [Item] = []
    for piece in all {
      switch piece {
      case .item(let item): items.append(item)
      case .run(let run): for offset in run { items.append(try former(offset)) }
      }
    }
    return items
  }

  private func former(_ offset: Int) throws -> Item {
    guard !formerItems.isEmpty else { return try makeFormer(offset) }
    let item = try formerItems[offset] ?? makeFormer(offset)
    formerItems[offset] = item
    return item
  }

  func item(at offset: Int) throws -> Item {
    var (node, rest) = (root, offset)
    while true {
      let before = nodes[nodes[node].left].count
      if rest < before {
        node = nodes[node].left
      } else if rest < before + nodes[node].piece.count {
        break
      } else {
        (node, rest) = (nodes[node].right, rest - before - nodes[node].piece.count)
      }
    }
    switch nodes[node].piece {
    case .item(let item):
      return item
    case .run(let run):
      let item = try former(run.lowerBound + rest - nodes[nodes[node].left].count)
      remove(at: offset)
      insert(item, at: offset)
      return item
    }
  }

  func insert(_ item: Item, at offset: Int) {
    let (before, after) = split(root, at: offset)
    root = join(join(before, makeNode(.item(item))), after)
  }

  func remove(at offset: Int) {
    let (before, rest) = split(root, at: offset)
    let (removed, after) = split(rest, at: 1)
    nodes[removed].piece = .run(0..<0)
    root = join(before, after)
  }

  private func makeNode(_ piece: Piece) -> Int {
    // Hashing is seeded at random, so no patch can unbalance the tree.
    nodes.append(Node(piece: piece, count: piece.count, priority: nodes.count.hashValue))
    return nodes.count - 1
  }

  private func split(_ tree: Int, at offset: Int) -> (Int, Int) {
    var cutOff = 0..<0
    let (before, after) = split(tree, at: offset, cutOff: &cutOff)
    return (before, cutOff.isEmpty ? after : join(makeNode(.run(cutOff)), after))
  }

  /// A run that spans the offset keeps its start, and the rest of it is `cutOff`.
  private func split(_ tree: Int, at offset: Int, cutOff: inout Range<Int>) -> (Int, Int) {
    guard tree != 0 else { return (0, 0) }
    let (node, before) = (nodes[tree], nodes[nodes[tree].left].count)
    if offset <= before {
      let (first, second) = split(node.left, at: offset, cutOff: &cutOff)
      return (first, link(tree, second, node.right))
    }
    if case .run(let run) = node.piece, offset < before + run.count {
      cutOff = run.dropFirst(offset - before)
      nodes[tree].piece = .run(run.prefix(offset - before))
      return (link(tree, node.left, 0), node.right)
    }
    let (first, second) = split(node.right, at: offset - before - node.piece.count, cutOff: &cutOff)
    return (link(tree, node.left, first), second)
  }

  private func join(_ first: Int, _ second: Int) -> Int {
    guard first != 0, second != 0 else { return first + second }
    return nodes[first].priority > nodes[second].priority
      ? link(first, nodes[first].left, join(nodes[first].right, second))
      : link(second, join(first, nodes[second].left), nodes[second].right)
  }

  private func link(_ tree: Int, _ left: Int, _ right: Int) -> Int {
    let count = nodes[left].count + nodes[tree].piece.count + nodes[right].count
    (nodes[tree].left, nodes[tree].right, nodes[tree].count) = (left, right, count)
    return tree
  }
}
