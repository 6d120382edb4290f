/// Where an item was inserted: as the left or the right child of an earlier one, or with `.none` at the top.
struct Anchor: Equatable {
  var parent: Dot
  var isLeft = false
}

/// Items that follow each other, each the right child of the one before.
struct Run {
  var id: Dot
  var length = 1
  /// Nil if the other side has these items, or they are a base's.
  var anchor: Anchor?
  var deletion = Dot.none
  /// A text's, unless they are deleted or the other side has them.
  var bytes = ArraySlice<UInt8>()
}

/// The order of all positions that a text or a list has ever had, by the Fugue rule.
///
/// Each position is a child of an earlier one, and the order is that tree's, with siblings by their dots. So what
/// one author has inserted in one place is one subtree, and stays together. The first content lies side by side at
/// the top. A piece is one position in a list, and a run of bytes in a text. Its weight is what the model shows of it.
final class Order {
  struct Piece {
    var id: Dot
    var length: Int
    var anchor: Anchor
    /// In a text, where its bytes are. In a list, whose position it is. Negative if that is not known.
    var content = -1
    var deletion = Dot.none
    /// The first children of its first and of its last item, and its next sibling.
    fileprivate var left: Int32 = -1
    fileprivate var right: Int32 = -1
    fileprivate var sibling: Int32 = -1
  }

  /// The base of pieces that have yet to get their names.
  static var unnamed: Int { Sites.limit }

  private let sites: Sites
  @exclusivity(unchecked) private var pieces: [Piece] = []
  @exclusivity(unchecked) private(set) var tree = CountedTree()
  @exclusivity(unchecked) private(set) var log = ChangeLog<Int32>()
  /// For each site or base, where its pieces begin, ascending.
  @exclusivity(unchecked) private var starts: [[(counter: Int64, piece: Int32)]] = []
  /// Which of those is whose.
  @exclusivity(unchecked) private var owners = KeyedList<Int, Void>()
  /// The first piece at the top that is not a base's.
  private var top: Int32 = -1

  init(_ sites: Sites) { self.sites = sites }

  subscript(piece: Int32) -> Piece {
    @inline(__always) get { pieces[Int(piece)] }
    @inline(__always) _modify { yield &pieces[Int(piece)] }
  }

  var all: Range<Int32> { 0..<Int32(pieces.count) }
  var inOrder: some Sequence<Int32> {
    sequence(state: tree.first) { [tree] next in
      next.map { exchange(&next, with: tree.node(after: $0))! }
    }
  }

  func show(_ piece: Int32, _ isShown: Bool) {
    tree.setWeight(of: piece, to: isShown ? self[piece].length : 0)
  }

  func isShown(_ piece: Int32) -> Bool { tree.weight(of: piece) > 0 }

  // MARK: Finding and cutting pieces

  /// The piece that has this item, and how far inside.
  func find(_ dot: Dot) -> (piece: Int32, inside: Int)? {
    guard dot != .none, let owner = owners.index(of: dot.site) else { return nil }
    let index = starts[owner].withUnsafeBufferPointer { starts in
      // Typing goes on in the last piece, and a list's first rows are numbered without a gap.
      if starts[starts.count - 1].counter <= dot.counter { return starts.count - 1 }
      let guess = Int(dot.counter - starts[0].counter)
      if starts.indices.contains(guess) && starts[guess].counter == dot.counter { return guess }
      return partition(starts.indices) { starts[$0].counter <= dot.counter } - 1
    }
    guard index >= 0, case let (counter, piece) = starts[owner][index],
      dot.counter - counter < self[piece].length
    else { return nil }
    return (piece, Int(dot.counter - counter))
  }

  /// The pieces that make up these items, which are cut from their neighbours.
  func isolate(_ first: Dot, length: Int) -> Few<Int32> {
    var (found, done) = (Few<Int32>(), 0)
    while done < length, let (whole, inside) = find(first + done) {
      let piece = inside == 0 ? whole : split(whole, at: inside)
      if self[piece].length > length - done { split(piece, at: length - done) }
      found.append(piece)
      done += self[piece].length
    }
    return found
  }

  /// Returns the second half.
  @discardableResult
  private func split(_ piece: Int32, at length: Int) -> Int32 {
    let (whole, wasShown) = (self[piece], isShown(piece))
    var rest = whole
    (rest.id, rest.length) = (whole.id + length, whole.length - length)
    (rest.anchor, rest.left, rest.sibling) = (Anchor(parent: whole.id + (length - 1)), -1, -1)
    if whole.content >= 0 { rest.content += length }
    tree.add(after: piece)
    let second = register(rest)
    (self[piece].length, self[piece].right) = (length, second)
    show(piece, wasShown)
    show(second, wasShown)
    return second
  }

  private func register(_ piece: Piece) -> Int32 {
    let number = Int32(pieces.count)
    pieces.append(piece)
    name(number, piece.id)
    noteChange(of: number)
    return number
  }

  /// Lets `piece` be found by `dot`. A position that several bases have gets a name from each.
  func name(_ piece: Int32, _ dot: Dot) {
    func add(to starts: inout [(counter: Int64, piece: Int32)]) {
      let isLast = starts.last?.counter ?? -1 < dot.counter
      let index =
        isLast ? starts.count : partition(starts.indices) { starts[$0].counter < dot.counter }
      starts.insert((dot.counter, piece), at: index)
    }
    if owners.set((), for: dot.site) == nil { starts.append([]) }
    add(to: &starts[owners.index(of: dot.site)!])
  }

  func noteChange(of piece: Int32) { log.note(piece, at: sites.tick) }

  // MARK: Inserting

  /// Bases must come before any other piece.
  func addBase(_ id: Dot, length: Int, content: Int) -> Int32 {
    tree.add(after: nil)
    return register(Piece(id: id, length: length, anchor: Anchor(parent: .none), content: content))
  }

  /// Where a local insertion at this offset goes.
  func anchor(at offset: Int) -> Anchor {
    guard offset > 0 else {
      return tree.first.map { Anchor(parent: self[$0].id, isLeft: true) } ?? Anchor(parent: .none)
    }
    let (piece, inside) = tree.node(at: offset - 1)
    return anchor(after: piece, inside: inside)
  }

  func anchor(after piece: Int32, inside: Int = 0) -> Anchor {
    let id = self[piece].id + inside
    if inside + 1 < self[piece].length { return Anchor(parent: id + 1, isLeft: true) }
    guard self[piece].right >= 0, let next = tree.node(after: piece) else {
      return Anchor(parent: id)
    }
    return Anchor(parent: self[next].id, isLeft: true)
  }

  /// Makes the shown piece that `anchor` ends longer, if the new items and their content follow on from it.
  func extend(at anchor: Anchor, by id: Dot, length: Int, content: Int) -> Bool {
    guard !anchor.isLeft, anchor.parent + 1 == id, let (piece, inside) = find(anchor.parent),
      inside + 1 == self[piece].length, self[piece].right < 0, isShown(piece),
      self[piece].content + self[piece].length == content
    else { return false }
    self[piece].length += length
    show(piece, true)
    noteChange(of: piece)
    return true
  }

  /// Adds a piece that is not shown. `id` must come after all of its site's items here.
  func insert(_ id: Dot, length: Int = 1, at anchor: Anchor, content: Int) -> Int32 {
    // Only forged data names a parent that is not here.
    let parent = find(anchor.parent).map { piece, inside in
      if anchor.isLeft { return inside == 0 ? piece : split(piece, at: inside) }
      if inside + 1 < self[piece].length { split(piece, at: inside + 1) }
      return piece
    }
    let isLeft = anchor.isLeft && parent != nil
    var (previous, next) = (
      Int32(-1), parent.map { isLeft ? self[$0].left : self[$0].right } ?? top
    )
    while next >= 0 && sites.precedes(self[next].id, id) {
      (previous, next) = (next, self[next].sibling)
    }
    if next >= 0 && (isLeft || previous >= 0 || parent == nil) {
      tree.add(before: firstDescendant(of: next))
    } else if isLeft {
      tree.add(before: parent!)
    } else {
      tree.add(after: parent == nil ? nil : previous < 0 ? parent : lastDescendant(of: previous))
    }
    let anchor = parent == nil ? Anchor(parent: .none) : anchor
    let piece = register(
      Piece(id: id, length: length, anchor: anchor, content: content, sibling: next))
    if previous >= 0 {
      self[previous].sibling = piece
    } else if let parent {
      if isLeft { self[parent].left = piece } else { self[parent].right = piece }
    } else {
      top = piece
    }
    return piece
  }

  private func firstDescendant(of piece: Int32) -> Int32 {
    var piece = piece
    while self[piece].left >= 0 { piece = self[piece].left }
    return piece
  }

  private func lastDescendant(of piece: Int32) -> Int32 {
    var piece = piece
    while self[piece].right >= 0 {
      piece = self[piece].right
      while self[piece].sibling >= 0 { piece = self[piece].sibling }
    }
    return piece
  }

  /// Adds the items of `runs` that are new, each after its parent. `content` is given a run's index, and how many of
  /// its items were here already.
  func insert(_ runs: [Run], content: (_ index: Int, _ skipped: Int) -> Int) {
    func add(_ index: Int) {
      let (id, length) = (runs[index].id, runs[index].length)
      let last = owners.index(of: id.site).map { starts[$0][starts[$0].count - 1] }
      let end = last.map { $0.counter + Int64(self[$0.piece].length) } ?? 0
      let skipped = Int(min(Int64(length), max(0, end - id.counter)))
      guard skipped < length else { return }
      _ = insert(
        id + skipped, length: length - skipped,
        at: skipped == 0 ? runs[index].anchor! : Anchor(parent: id + (skipped - 1)),
        content: content(index, skipped))
    }
    guard !runs.isEmpty, runs[0].id.site != runs[runs.count - 1].id.site else {
      for index in runs.indices where runs[index].anchor != nil { add(index) }
      return
    }
    var queues: [Int: ArraySlice<Int>] = [:]
    for index in runs.indices where runs[index].anchor != nil {
      queues[runs[index].id.site, default: []].append(index)
    }
    // Each site here waits for an item of the one after it.
    var (stack, waiting) = ([(site: Int, until: Int64)](), Set<Int>())
    for first in queues.keys.sorted() {
      stack = [(first, .max)]
      waiting = [first]
      while let (site, until) = stack.last {
        guard let index = queues[site]?.first, runs[index].id.counter <= until else {
          waiting.remove(stack.removeLast().site)
          continue
        }
        let parent = runs[index].anchor!.parent
        if let other = queues[parent.site]?.first, runs[other].id.counter <= parent.counter,
          waiting.insert(parent.site).inserted
        {
          stack.append((parent.site, parent.counter))
          continue
        }
        queues[site]?.removeFirst()
        add(index)
      }
    }
  }

  // MARK: Exporting

  /// By site, and then ascending.
  func sorted(_ pieces: Few<Int32>) -> Few<Int32> {
    pieces.sorted {
      (self[$0].id.site, self[$0].id.counter) < (self[$1].id.site, self[$1].id.counter)
    }
  }

  /// A list's positions that the other side lacks.
  func positions(after cut: Cut) -> [Run] {
    var new = log.keys(since: cut.tick)
    new.removeAll { self[$0].id.site < 0 || cut.covers(self[$0].id) }
    return sorted(new).map { Run(id: self[$0].id, anchor: self[$0].anchor) }
  }

  /// Adds the pieces of `old` that are not a base's, after the bases have changed.
  func adopt(_ old: Order) {
    let pieces = old.sorted(Few(old.all.filter { old[$0].id.site >= 0 }))
    insert(pieces.map { Run(id: old[$0].id, length: old[$0].length, anchor: old[$0].anchor) }) {
      index, _ in old[pieces[index]].content
    }
  }
}
