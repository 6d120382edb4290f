/// An array that is being edited, as runs of its former elements and single items between them.
///
/// Opening one takes constant time. The pieces lie in chunks, so that a long patch doesn't pass them all for each edit.
final class Pieces {
  private enum Piece {
    case run(Range<Int>)
    case item(Draft)

    var count: Int { if case .run(let run) = self { run.count } else { 1 } }
  }

  private var chunks: [(count: Int, pieces: [Piece])]
  private(set) var count: Int
  private let formerCount: Int
  /// Makes the item for one of the former elements, which happens once for each.
  private let makeFormer: (Int) -> Draft
  private var formers: [Int: Draft] = [:]

  init(count: Int, former: @escaping (Int) -> Draft) {
    (self.count, formerCount, makeFormer) = (count, count, former)
    chunks = [(count, [])]
    chunks[0].pieces.reserveCapacity(8)
    if count > 0 { chunks[0].pieces.append(.run(0..<count)) }
  }

  /// The splice from the former elements, and the items that arrive in it. `stays` gives an item's former offset if
  /// it has been where it is all along.
  func edit(stays: (Draft, _ offset: Int) throws -> Int?) rethrows -> (Splice, [Draft]) {
    var (splice, items, former, offset) = (Splice(), [Draft](), 0, 0)
    func pass(_ run: Range<Int>) {
      if former < run.lowerBound { splice.departures += former..<run.lowerBound }
      (former, offset) = (run.upperBound, offset + run.count)
    }
    for piece in chunks.lazy.flatMap(\.pieces) {
      if case .run(let run) = piece { pass(run) }
      guard case .item(let item) = piece else { continue }
      if let own = try stays(item, offset) {
        pass(own..<own + 1)
      } else {
        splice.arrivals.append(Splice.Arrival(offset: offset))
        items.append(item)
        offset += 1
      }
    }
    pass(formerCount..<formerCount)
    return (splice, items)
  }

  private func former(_ offset: Int) -> Draft {
    let item = formers[offset] ?? makeFormer(offset)
    formers[offset] = item
    return item
  }

  /// These elements, for reading only. Those in runs stay there.
  func items(in range: Range<Int>) -> [Draft] {
    var (items, (chunk, index)) = ([Draft](), split(at: range.lowerBound))
    while items.count < range.count {
      switch index < chunks[chunk].pieces.count ? chunks[chunk].pieces[index] : nil {
      case .item(let item): items.append(item)
      case .run(let run): items += run.prefix(range.count - items.count).map(former)
      case nil: (chunk, index) = (chunk + 1, -1)
      }
      index += 1
    }
    return items
  }

  /// The element at `offset`, which becomes a piece of its own, so that it may be edited.
  func item(at offset: Int) -> Draft {
    let (chunk, index) = split(at: offset)
    switch chunks[chunk].pieces[index] {
    case .item(let item): return item
    case .run(let run):
      let item = formers[run.lowerBound] ?? makeFormer(run.lowerBound)
      chunks[chunk].pieces[index] = .item(item)
      if run.count > 1 { chunks[chunk].pieces.insert(.run(run.dropFirst()), at: index + 1) }
      return item
    }
  }

  func insert(_ item: Draft, at offset: Int) {
    let (chunk, index) = split(at: offset)
    chunks[chunk].pieces.insert(.item(item), at: index)
    (chunks[chunk].count, count) = (chunks[chunk].count + 1, count + 1)
  }

  /// Call `item(at:)` first.
  func remove(at offset: Int) {
    let (chunk, index) = split(at: offset)
    chunks[chunk].pieces.remove(at: index)
    (chunks[chunk].count, count) = (chunks[chunk].count - 1, count - 1)
  }

  /// Makes a piece begin at `offset`, and returns where that is.
  private func split(at offset: Int) -> (chunk: Int, index: Int) {
    var (chunk, index, rest) = (0, 0, offset)
    while chunk < chunks.count - 1 && rest >= chunks[chunk].count {
      (chunk, rest) = (chunk + 1, rest - chunks[chunk].count)
    }
    if chunks[chunk].pieces.count > 256 {
      let (head, tail) = (Array(chunks[chunk].pieces[..<128]), Array(chunks[chunk].pieces[128...]))
      chunks[chunk...chunk] = [head, tail].map { ($0.reduce(0) { $0 + $1.count }, $0) }[...]
      return split(at: offset)
    }
    while rest > 0 {
      if case .run(let run) = chunks[chunk].pieces[index], run.count > rest {
        chunks[chunk].pieces[index] = .run(run.prefix(rest))
        chunks[chunk].pieces.insert(.run(run.dropFirst(rest)), at: index + 1)
      }
      (index, rest) = (index + 1, rest - chunks[chunk].pieces[index].count)
    }
    return (chunk, index)
  }
}
