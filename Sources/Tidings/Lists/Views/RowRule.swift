/// What makes a live list a filter, a sort, a map or a limit, as functions of a row's slot.
@usableFromInline
struct RowRule {
  /// An order of rows by their keys.
  @usableFromInline
  struct Ordering {
    /// Keeps ties in order.
    @usableFromInline let sorted: ([Int]) -> [Int]
    @usableFromInline let precedes: (Int, Int) -> Bool

    @inlinable @inline(__always)
    init<Key>(of keys: SlotTable<Key>, by areInOrder: @escaping (Key, Key) -> Bool) {
      sorted = { slots in
        var rows = slots.map { (key: keys[$0]!, slot: $0) }
        rows.sort { areInOrder($0.key, $1.key) }
        return rows.map { $0.slot }
      }
      precedes = { areInOrder(keys[$0]!, keys[$1]!) }
    }
  }

  /// Nil to keep the origin's order.
  let ordering: Ordering?
  let closure: RowClosure?
  /// If set, only that many of the origin's first rows belong.
  var limit: Int?
  /// Gives the row its element in the live list, and says whether it has one.
  let store: (Int) -> Bool

  @usableFromInline
  init(ordering: Ordering? = nil, closure: RowClosure?, store: @escaping (Int) -> Bool) {
    (self.ordering, self.closure, self.store) = (ordering, closure, store)
  }
}
