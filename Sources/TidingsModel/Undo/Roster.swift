/// Follows which element is where in one list, by rows: one for each element, that stays with it while it
/// moves, changes its value, or is out of the list and may come back.
///
/// It holds no element that is in the list. A row is only a slot, until a step has to hold it.
final class Roster<Element>: Ledger {
  /// As a ledger, it is that of the element's place in this list.
  final class Row: Ledger {
    let slot: Int
    /// For an element that is no object, the ledger of its value.
    private(set) lazy var content = Ledger()
    /// While the row is out of the list, what identifies it and where the roster has filed it.
    fileprivate var absence: (element: Element, hash: Int, index: Int)?
    private let roster: Roster

    fileprivate init(slot: Int, in roster: Roster) { (self.slot, self.roster) = (slot, roster) }

    deinit { roster.forget(self) }

    /// Nil while it is out of the list.
    var offset: Int? { roster.order.offset(of: slot) }
  }

  /// The order of the rows before an edit.
  final class Past {
    let order: RowOrder.Snapshot
    let time: Int
    private let roster: Roster

    fileprivate init(of roster: Roster) {
      (order, time, self.roster) = (roster.order.snapshot, roster.time, roster)
      roster.pastTimes.insert(time)
    }

    deinit { roster.pastTimes.remove(time) }
  }

  private let comparer: Comparer<Element>
  private let order = RowOrder()
  /// Counts the edits.
  private(set) var time = 0
  /// By slot, the time from which it has meant its present row.
  private var births: [Int]
  private var freeSlots: [Int] = []
  private var rows: [Int: Unowned<Row>] = [:]
  /// The slots of the absent rows, by the hash of their identity.
  private var absent: [Int: [Int]] = [:]
  /// The same for those that no step holds, with the time since. If their element comes again, a `Past`
  /// still knows it as a predecessor. The hash is enough for that.
  private var traces: [Int: (slot: Int, time: Int)] = [:]
  private var traceLimit = 64
  private var pastTimes: Set<Int> = []

  init(count: Int, comparer: Comparer<Element>) {
    (self.comparer, births) = (comparer, Array(repeating: 0, count: count))
    order.apply(Splice(inserting: 0..<count), filling: Array(0..<count))
  }

  /// Take it only just before an edit.
  var present: Past { Past(of: self) }

  /// The offset now of the row that was at `offset` in `past`, or nil if it has left.
  func offset(ofRowAt offset: Int, in past: Past) -> Int? {
    let slot = past.order.slot(at: offset)
    return births[slot] <= past.time ? order.offset(of: slot) : nil
  }

  /// Follows an edit, and returns the rows of its departures and arrivals. An arrival that has the identity
  /// of an absent row takes that row, unless the caller knows the rows that are `coming`.
  func apply(_ edit: ListEdit<Element>, coming: [Row]?) -> (departed: [Row], arrived: [Row]) {
    time += 1
    let splice = edit.splice
    let departed = splice.departures.map { row(inSlot: order.slot(at: $0)) }
    let arrived = splice.arrivals.indices.map { index in
      if let link = splice.arrivals[index].link { return departed[link] }
      let row = coming?[index] ?? formerRow(of: edit.new[index]) ?? newRow()
      endAbsence(of: row)
      return row
    }
    order.apply(splice, filling: arrived.map(\.slot))
    for (row, element) in zip(departed, edit.old) where row.offset == nil {
      guard let hash = comparer.identity.hash(element) else { continue }
      row.absence = (element, hash, absent[hash]?.count ?? 0)
      absent[hash, default: []].append(row.slot)
    }
    return (departed, arrived)
  }

  private func row(inSlot slot: Int) -> Row {
    if let known = rows[slot] { return known.object }
    let row = Row(slot: slot, in: self)
    rows[slot] = Unowned(object: row)
    return row
  }

  private func newRow() -> Row {
    let slot = freeSlots.popLast() ?? births.count
    if slot == births.count { births.append(time) } else { births[slot] = time }
    return row(inSlot: slot)
  }

  private func formerRow(of element: Element) -> Row? {
    guard !absent.isEmpty || !traces.isEmpty, let hash = comparer.identity.hash(element)
    else { return nil }
    let held = absent[hash]?.reversed().lazy.map(row(inSlot:)).first {
      comparer.identity.isShared($0.absence!.element, element)
    }
    return held ?? traces.removeValue(forKey: hash).map { row(inSlot: $0.slot) }
  }

  private func endAbsence(of row: Row) {
    guard let (element, hash, index) = row.absence.take(),
      var slots = absent.removeValue(forKey: hash)
    else { return }
    let last = slots.removeLast()
    if last != row.slot {
      slots[index] = last
      self.row(inSlot: last).absence?.index = index
    }
    if !slots.isEmpty { absent[hash] = slots }
    extendLifetime(element)
  }

  private func forget(_ row: Row) {
    rows[row.slot] = nil
    guard row.offset == nil else { return }
    guard let hash = row.absence?.hash else { return freeSlots.append(row.slot) }
    if let older = traces.updateValue((row.slot, time), forKey: hash) {
      freeSlots.append(older.slot)
    }
    if traces.count > traceLimit { dropNeedlessTraces() }
    endAbsence(of: row)
  }

  private func dropNeedlessTraces() {
    let times = pastTimes.sorted()
    traces = traces.filter { _, trace in
      let first = partition(times.indices) { times[$0] < births[trace.slot] }
      if first < times.count && times[first] < trace.time { return true }
      freeSlots.append(trace.slot)
      return false
    }
    traceLimit = 2 * traces.count + times.count + 64
  }
}
