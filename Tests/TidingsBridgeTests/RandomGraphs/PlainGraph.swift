/// A value that can be equal to another without being the same.
struct Item: Equatable {
  var id = 0
  var note = 0

  static func == (lhs: Item, rhs: Item) -> Bool { lhs.id == rhs.id }

  func isSame(as other: Item) -> Bool { id == other.id && note == other.note }
}

enum Operand {
  case leaf(Int)
  case node(Int)
}

enum Formula {
  /// Shows the part of a value that `==` ignores.
  case note(Operand)
  case mix(Operand, Operand)
  case choice(Operand, Operand, Operand)

  func evaluate(_ read: (Operand) -> Item) -> Item {
    switch self {
    case .note(let operand): return Item(id: read(operand).note)
    case .mix(let first, let second):
      let (first, second) = (read(first), read(second))
      return Item(id: (first.id * 2 + second.id) % 5, note: first.note + second.id % 2)
    case .choice(let condition, let even, let odd):
      let condition = read(condition)
      return read((condition.id + condition.note) % 2 == 0 ? even : odd)
    }
  }
}

/// The model: values, and formulas that are evaluated from scratch whenever they are needed.
struct PlainGraph {
  var leaves: [Item]
  var nodes: [Formula] = []

  /// A leaf that is read, and the nodes through which that happens.
  struct Read: Hashable {
    let leaf: Int
    let path: [Int]
  }

  /// The result of `formula`, and all that it reads.
  func evaluate(_ formula: Formula) -> (item: Item, reads: Set<Read>) {
    var reads: Set<Read> = []
    func read(_ operand: Operand, through path: [Int]) -> Item {
      switch operand {
      case .node(let index): return nodes[index].evaluate { read($0, through: path + [index]) }
      case .leaf(let index):
        reads.insert(Read(leaf: index, path: path))
        return leaves[index]
      }
    }
    let item = formula.evaluate { read($0, through: []) }
    return (item, reads)
  }
}
