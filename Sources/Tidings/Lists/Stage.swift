/// Keeps the rows of a filtered, sorted or mapped list.
///
/// All three do the same: they mark the rows that the origin or a closure has news of, take those
/// out, and put back the ones that belong, by their keys and then the origin's order.
final class Stage {
  /// The rows that have to be placed again.
  private struct Marks {
    private(set) var slots: [Int] = []
    /// By slot. `departure` is the row's index among those that were taken out, or -1.
    var table: [(news: RowHistory.News, departure: Int32)] = []

    mutating func add(_ news: RowHistory.News, to slot: Int) {
      table.grow(toHold: slot, with: (.none, -1))
      if table[slot].news == .none { slots.append(slot) }
      table[slot].news = max(table[slot].news, news)
    }

    mutating func clear() {
      for slot in exchange(&slots, with: []) { table[slot] = (.none, -1) }
    }
  }

  private let rule: RowRule
  private let origin: RowIndex
  private let rows: RowIndex
  private var closures: NodeTree!
  /// Follows what the user's order has read in all comparisons since the last full sort.
  private let comparisons: Node?

  private var seenVersion: UInt64 = 0
  private let marks = Box(Marks())
  private var mustPlaceAll = false

  /// Only one node may call `update`, and it holds the stage, which the inner nodes so can borrow.
  init(_ rule: RowRule, from origin: RowIndex, to rows: RowIndex) {
    (self.rule, self.origin, self.rows) = (rule, origin, rows)
    comparisons = rule.ordering == nil ? nil : Node(.derived)
    let stage = Borrowed(self)
    let (evaluate, news) = (rule.evaluate, rule.isMapping ? RowHistory.News.replaced : .placed)
    closures = NodeTree { slot in
      guard evaluate(slot) else { return false }
      stage { $0.marks.place.state.add(news, to: slot) }
      return true
    }
    comparisons?.setBody { _ in
      stage { $0.mustPlaceAll = true }
      return true
    }
  }

  deinit { comparisons?.end() }

  /// Catches up with the origin, which must be up to date.
  func update() {
    takeNews()
    closures.read()
    comparisons?.refresh()
    if exchange(&mustPlaceAll, with: false) {
      for slot in rows.order.slots { marks.place.state.add(.placed, to: slot) }
    }
    if !marks.content.slots.isEmpty { placeMarkedRows() }
    comparisons?.recordRead()
    // A closure that changed the origin has left no sure order to go by. This list is stale again.
    if origin.history.version != seenVersion { mustPlaceAll = true }
  }

  private func takeNews() {
    var due: [Int] = []
    let seen = exchange(&seenVersion, with: origin.history.version)
    for (slot, news) in origin.history.news(since: seen) {
      marks.place.state.add(rule.isMapping && news == .replaced ? .placed : news, to: slot)
      if origin.order.offset(of: slot) == nil {
        closures.clear(slot)
        rule.forget(slot)
      } else if news >= .replaced {
        due.append(slot)
      }
    }
    for row in origin.order.placements(of: due) { closures.run(row.slot) }
  }

  private func placeMarkedRows() {
    var marks = exchange(&marks.content, with: Marks())
    let slots = marks.slots
    let leaving = rows.order.placements(of: slots)
    let finish = rows.beginEdit(removing: leaving)
    for (index, row) in leaving.enumerated() { marks.table[row.slot].departure = Int32(index) }
    rows.order.remove(leaving)
    let coming = place(origin.order.placements(of: slots.filter(rule.store)).map(\.slot))
    rows.order.insert(coming)

    var history = exchange(&rows.history, with: RowHistory())
    let version = history.version
    if leaving != coming { for row in leaving { history.note(.placed, in: row.slot) } }
    let arrivals = coming.map { row in
      let mark = marks.table[row.slot]
      let news = mark.departure < 0 ? .born : mark.news
      if news > .placed { history.note(news, in: row.slot) }
      return Splice.Arrival(
        offset: row.offset, link: news == .born ? nil : Int(mark.departure),
        isReplaced: news == .replaced)
    }
    marks.clear()
    (self.marks.content, rows.history) = (marks, history)
    if history.version != version { finish(arrivals, coming) }
  }

  /// Finds places for rows that are given in the origin's order.
  private func place(_ slots: [Int]) -> [RowOrder.Placement] {
    let origin = origin.order
    let cameFirst = { origin.offset(of: $0) ?? .max < origin.offset(of: $1) ?? .max }
    guard let ordering = rule.ordering, let comparisons else {
      return rows.order.placements(for: slots, precedes: cameFirst)
    }
    var placements: [RowOrder.Placement] = []
    comparisons.follow(keepingInputs: true) {
      placements = comparisons.audited {
        rows.order.placements(for: ordering.sorted(slots)) {
          cameFirst($0, $1) ? !ordering.precedes($1, $0) : ordering.precedes($0, $1)
        }
      }
    }
    return placements
  }
}
