/// The order of a list's rows, each known by its slot: a small number that stays with the row.
///
/// The slots lie in chunks of a few hundred, so that a row's offset is known at once, and an edit
/// touches only its own chunk and the starts of the later ones.
package final class RowOrder {
  /// A row and its offset, which is what placements compare by.
  struct Placement: Comparable {
    private let bits: UInt64

    init(offset: Int, slot: Int) { bits = UInt64(offset) << 32 | UInt64(slot) }

    var offset: Int { Int(bits >> 32) }
    var slot: Int { Int(bits & 0xFFFF_FFFF) }

    static func < (lhs: Self, rhs: Self) -> Bool { lhs.bits < rhs.bits }
  }

  fileprivate struct Location {
    var chunk: Int32 = -1
    var index: Int32 = 0
  }

  fileprivate struct Tables {
    /// There is always one, and any of them may be empty.
    var chunks: [[Int32]] = [[]]
    /// The offset of each chunk, and last the number of rows.
    var starts = [0, 0]
    /// The count of each chunk, which saves a visit to it.
    var sizes = [0]
    /// By slot.
    var locations: [Location] = []
  }

  fileprivate static var chunkSize: Int { 256 }

  @exclusivity(unchecked) private var tables = Tables()
  /// For an order that hands out its own slots.
  @exclusivity(unchecked) private var freeSlots: [Int] = []

  /// The order at one time. It shares all chunks but those that have changed since.
  package struct Snapshot: Sendable {
    fileprivate let tables: Tables

    package func slot(at offset: Int) -> Int { tables.slot(at: offset) }

    package var count: Int { tables.starts[tables.chunks.count] }
  }

  package init() {}

  package var snapshot: Snapshot {
    Snapshot(tables: Tables(chunks: tables.chunks, starts: tables.starts))
  }

  package var count: Int { tables.starts[tables.chunks.count] }

  var slots: [Int] { tables.chunks.flatMap { $0.lazy.map(Int.init) } }

  /// Nil if the slot has no row.
  package func offset(of slot: Int) -> Int? { tables.offset(of: slot) }

  package func slot(at offset: Int) -> Int { tables.slot(at: offset) }

  /// Those of `slots` that have a row, in order.
  func placements(of slots: [Int]) -> [Placement] {
    let tables = tables
    var placements = slots.compactMap { slot in
      tables.offset(of: slot).map { Placement(offset: $0, slot: slot) }
    }
    placements.sort()
    return placements
  }

  /// Where `newcomers` belong, which are in order among themselves. If `precedes` contradicts
  /// itself, they still get valid places.
  func placements(for newcomers: [Int], precedes: (Int, Int) -> Bool) -> [Placement] {
    let (tables, count) = (tables, count)
    var low = 0
    return newcomers.enumerated().map { index, slot in
      // Steps that double find a near place in few comparisons, which matters when many rows come.
      var step = max(1, (count - low) / (newcomers.count - index))
      while low + step <= count && precedes(tables.slot(at: low + step - 1), slot) {
        (low, step) = (low + step, step * 2)
      }
      low = partition(low..<min(low + step - 1, count)) { precedes(tables.slot(at: $0), slot) }
      return Placement(offset: low + index, slot: slot)
    }
  }

  /// Removes rows, given in order.
  func remove(_ rows: [Placement]) { if !rows.isEmpty { tables.remove(rows) } }

  /// Adds rows, given in order and with their final offsets.
  func insert(_ rows: [Placement]) { if !rows.isEmpty { tables.insert(rows) } }

  /// Makes an edit, with slots of its own choosing. Returns those that it freed, and the arrivals'.
  package func apply(_ splice: Splice) -> (freed: [Int], filled: [Int]) {
    let leaving = splice.departures.map { Placement(offset: $0, slot: slot(at: $0)) }
    var stays = [Bool](repeating: false, count: leaving.count)
    for arrival in splice.arrivals { if let link = arrival.link { stays[link] = true } }
    let freed = leaving.indices.reversed().filter { !stays[$0] }.map { leaving[$0].slot }
    var slotCount = count + freeSlots.count
    freeSlots += freed
    let coming = splice.arrivals.map { arrival in
      let slot = arrival.link.map { leaving[$0].slot } ?? freeSlots.popLast() ?? slotCount
      slotCount = max(slotCount, slot + 1)
      return Placement(offset: arrival.offset, slot: slot)
    }
    remove(leaving)
    insert(coming)
    return (freed, coming.map(\.slot))
  }

  /// Whether the tables agree with each other, for tests.
  var isSound: Bool {
    let slots = slots
    return slots.count == count && tables.locations.count { $0.chunk >= 0 } == count
      && slots.indices.allSatisfy { offset(of: slots[$0]) == $0 && slot(at: $0) == slots[$0] }
      && tables.chunks.allSatisfy { $0.count <= 2 * Self.chunkSize }
  }
}

extension RowOrder.Tables {
  @inline(__always)
  func offset(of slot: Int) -> Int? {
    guard slot < locations.count, locations[slot].chunk >= 0 else { return nil }
    return starts[Int(locations[slot].chunk)] + Int(locations[slot].index)
  }

  @inline(__always)
  func slot(at offset: Int) -> Int {
    let chunk = chunk(at: offset)
    return Int(chunks[chunk][offset - starts[chunk]])
  }

  /// The last chunk that starts by `offset`.
  @inline(__always)
  private func chunk(at offset: Int) -> Int {
    partition(1..<chunks.count) { starts[$0] <= offset } - 1
  }

  mutating func remove(_ rows: [RowOrder.Placement]) {
    let first = Int(locations[rows[0].slot].chunk)
    var next = 0
    while next < rows.count {
      let (start, from) = (locations[rows[next].slot], next)
      while next < rows.count && locations[rows[next].slot].chunk == start.chunk {
        locations[rows[next].slot].chunk = -1
        next += 1
      }
      var members = exchange(&chunks[Int(start.chunk)], with: [])
      if next - from == 1 {
        members.remove(at: Int(start.index))
      } else {
        members.removeAll { locations[Int($0)].chunk < 0 }
      }
      store(members, in: Int(start.chunk), changedFrom: Int(start.index))
    }
    recount(from: first)
    if chunks.count > 2 + 4 * starts[chunks.count] / RowOrder.chunkSize { regroup(from: 0) }
  }

  mutating func insert(_ rows: [RowOrder.Placement]) {
    locations.grow(toHold: rows.reduce(0) { max($0, $1.slot) }, with: .init())
    let first = chunk(at: rows[0].offset)
    var (next, firstOverfull) = (0, Int?.none)
    while next < rows.count {
      let (chunk, start) = (chunk(at: rows[next].offset - next), next)
      let end = chunk + 1 < chunks.count ? starts[chunk + 1] : .max
      while next < rows.count && rows[next].offset - next < end { next += 1 }
      let indices = rows[start..<next].map { $0.offset - start - starts[chunk] }
      var members = exchange(&chunks[chunk], with: [])
      members.splice(
        removing: [], inserting: rows[start..<next].map { Int32($0.slot) }, at: indices)
      store(members, in: chunk, changedFrom: indices[0])
      if members.count > 2 * RowOrder.chunkSize && firstOverfull == nil { firstOverfull = chunk }
    }
    recount(from: first)
    if let firstOverfull { regroup(from: firstOverfull) }
  }

  private mutating func store(_ members: [Int32], in chunk: Int, changedFrom start: Int) {
    locations.withUnsafeMutableBufferPointer { locations in
      for index in start..<members.count {
        locations[Int(members[index])] = .init(chunk: Int32(chunk), index: Int32(index))
      }
    }
    sizes.grow(toHold: chunk, with: 0)
    (chunks[chunk], sizes[chunk]) = (members, members.count)
  }

  private mutating func recount(from first: Int) {
    let sizes = sizes[first..<chunks.count]
    starts.withUnsafeMutableBufferPointer { starts in
      var (chunk, start) = (first, starts[first])
      for size in sizes {
        (chunk, start) = (chunk &+ 1, start &+ size)
        starts[chunk] = start
      }
    }
  }

  /// Cuts the rows from chunk `first` on into chunks of the usual size.
  private mutating func regroup(from first: Int) {
    let (slots, size) = (Array(chunks[first...].joined()), RowOrder.chunkSize)
    chunks.removeSubrange(first...)
    for start in stride(from: 0, to: max(1, slots.count), by: size) {
      chunks.append([])
      store(Array(slots[start...].prefix(size)), in: chunks.count - 1, changedFrom: 0)
    }
    starts.replaceSubrange((first + 1)..., with: repeatElement(0, count: chunks.count - first))
    recount(from: first)
  }
}
