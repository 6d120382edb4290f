/// The order of a list's rows. A row is a number that stays with its element, and is never used for
/// another. That of a container is the number of its node.
package final class RowTable {
  /// The order at one time. It shares all but the parts that have changed since.
  package struct Snapshot: Sendable {
    fileprivate let order: RowOrder.Snapshot
    fileprivate let pages: [[Int]]

    package var count: Int { order.count }

    package subscript(offset: Int) -> Int {
      RowTable.row(inSlot: order.slot(at: offset), of: pages)
    }

    /// The offsets of some rows, each given with the one that it likely has.
    func offsets(of rows: [(row: Int, offset: Int)]) -> [Int] {
      if rows.allSatisfy({ $1 < order.count && self[$1] == $0 }) { return rows.map(\.offset) }
      let all = Dictionary((0..<order.count).map { (self[$0], $0) }, uniquingKeysWith: min)
      return rows.map { all[$0] ?? min($1, order.count) }
    }
  }

  private static var pageSize: Int { 256 }

  private let order = RowOrder()
  /// The row in each slot of the order.
  private var pages: [[Int]] = []
  private var slots: [Int: Int] = [:]
  /// The other slots of a container that is in the list more than once.
  private var twins: [Int: [Int]] = [:]

  init(rows: [Int] = []) { apply(Splice(inserting: rows.indices), arriving: rows) }

  private static func row(inSlot slot: Int, of pages: [[Int]]) -> Int {
    pages[slot / pageSize][slot % pageSize]
  }

  var count: Int { order.count }
  package var snapshot: Snapshot { Snapshot(order: order.snapshot, pages: pages) }

  subscript(offset: Int) -> Int { Self.row(inSlot: order.slot(at: offset), of: pages) }

  /// Nil if the row is not in the list.
  package func offset(of row: Int) -> Int? { slots[row].flatMap(order.offset) }

  /// Follows an edit, whose arrivals are these rows.
  func apply(_ splice: Splice, arriving rows: [Int]) {
    for slot in splice.departures.map(order.slot) {
      let row = Self.row(inSlot: slot, of: pages)
      var others = twins.isEmpty ? [] : twins.removeValue(forKey: row) ?? []
      if slots[row] == slot {
        slots[row] = others.popLast()
      } else {
        others.removeAll { $0 == slot }
      }
      if !others.isEmpty { twins[row] = others }
    }
    for (slot, row) in zip(order.apply(splice).filled, rows) {
      if let other = slots.updateValue(slot, forKey: row) { twins[row, default: []].append(other) }
      let (page, index) = slot.quotientAndRemainder(dividingBy: Self.pageSize)
      // New slots come in ascending order.
      if page == pages.count { pages.append([]) }
      if index == pages[page].count {
        pages[page].append(row)
      } else if pages[page][index] != row {
        pages[page][index] = row
      }
    }
  }
}
