/// Keeps the rows of a filtered, sorted, mapped or limited list.
///
/// All do the same: they take out the rows that the origin or a closure has news of, and put back the ones that belong,
/// by their keys and then the origin's order.
final class Stage {
  private let rule: RowRule
  private let origin: RowIndex
  private let rows: RowIndex
  private let closures: RowClosures
  /// Follows what the user's order has read in all comparisons since the last full sort.
  private let comparisons: Node?
  /// By slot, a row's index among those that were taken out, or -1.
  @exclusivity(unchecked) private var departures: [Int32] = []

  /// Only one node may call `update`, and it holds the stage, which the inner nodes so can borrow.
  init(_ rule: RowRule, from origin: RowIndex, to rows: RowIndex) {
    (self.rule, self.origin, self.rows) = (rule, origin, rows)
    closures = RowClosures(rule.closure, for: origin)
    comparisons = rule.ordering == nil ? nil : Node(.derived)
    let stage = Borrowed(self)
    comparisons?.setBody { _ in
      stage { $0.closures.markAsPlaced($0.rows.order.slots) }
      return true
    }
  }

  deinit { comparisons?.end() }

  /// Catches up with the origin, which must be up to date.
  func update() {
    closures.update()
    comparisons?.refresh()
    if let limit = rule.limit {
      markLastRows(of: rows.order, before: .max) { origin.order.offset(of: $0) ?? .max >= limit }
      markLastRows(of: origin.order, before: limit) { rows.order.offset(of: $0) == nil }
    }
    closures.takeMarks(placeRows)
    comparisons?.recordRead()
  }

  /// Marks the rows that others have pushed over a limit. Rows with no news keep their order, so those are the last ones.
  private func markLastRows(of order: RowOrder, before end: Int, while hasCrossed: (Int) -> Bool) {
    var crossed: [Int] = []
    for offset in (0..<min(end, order.count)).reversed() {
      let slot = order.slot(at: offset)
      if closures.isMarked(slot) { continue }
      guard hasCrossed(slot) else { break }
      crossed.append(slot)
    }
    closures.markAsPlaced(crossed)
  }

  private func placeRows(_ marks: RowClosures.Marks) {
    let leaving = rows.order.placements(of: marks.slots)
    let finish = rows.beginEdit(removing: leaving)
    departures.grow(toHold: marks.news.count - 1, with: -1)
    for (index, row) in leaving.enumerated() { departures[row.slot] = Int32(index) }
    rows.order.remove(leaving)
    let coming = place(origin.order.placements(of: marks.slots.filter(rule.store)).map(\.slot))
    rows.order.insert(coming)

    var history = exchange(&rows.history, with: RowHistory())
    let version = history.version
    if leaving != coming { for row in leaving { history.note(.placed, in: row.slot) } }
    let arrivals = coming.map { row in
      let departure = Int(departures[row.slot])
      let news = departure < 0 ? .born : marks.news[row.slot]
      if news > .placed { history.note(news, in: row.slot) }
      return Splice.Arrival(
        offset: row.offset, link: news == .born ? nil : departure, isReplaced: news == .replaced)
    }
    for row in leaving { departures[row.slot] = -1 }
    rows.history = history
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
