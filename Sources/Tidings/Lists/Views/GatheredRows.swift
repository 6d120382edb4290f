/// The rows of a list that are picked from other lists: a group's, or a flattened one's. Unlike a stage's, they have slots
/// of their own.
///
/// Each row remembers a *ticket*, by which the owner knows where it came from. The owner takes rows out, puts rows in,
/// and then applies all that as one edit, in which the rows go by the *ranks* that it gives their tickets.
final class GatheredRows<Element> {
  let rows = Rows<Element>(SlotTable())
  let gathering: Gathering
  @exclusivity(unchecked) private var elements: [Element] = []

  init() { gathering = Gathering(rows.order) }

  /// `formerSlot` is that of the row which was taken out for the same ticket. `news` says if it is still the same row.
  func put(_ element: Element, ticket: Ticket, formerSlot: Int?, news: RowHistory.News) {
    gathering.newcomers.append((ticket, news == .born ? nil : formerSlot, news == .replaced))
    elements.append(element)
  }

  /// `didPut` hears the slot of each row that was put in.
  func apply(rank: (Ticket) -> (Int, Int), didPut: (Ticket, _ slot: Int) -> Void) {
    gathering.apply(rank: rank, didPut: didPut) { splice, leaving, coming in
      var edit = ListEdit(
        splice, old: rows.elements.picking(leaving),
        new: exchange(&elements, with: []).picking(coming))
      // An element that has gone from one inner list to another keeps its row, and so what was mapped from it.
      edit.simplify(by: rows.comparer)
      rows.apply(edit)
    }
  }
}

typealias Ticket = (outer: Int, inner: Int)

/// The work of `GatheredRows` on offsets, which is faster apart from the elements.
final class Gathering {
  private let order: RowOrder
  /// By slot.
  @exclusivity(unchecked) private var tickets: [Ticket] = []
  @exclusivity(unchecked) private var leaving: [Int] = []
  @exclusivity(unchecked) fileprivate var newcomers:
    [(ticket: Ticket, formerSlot: Int?, isReplaced: Bool)] = []

  fileprivate init(_ order: RowOrder) { self.order = order }

  var isTouched: Bool { !leaving.isEmpty || !newcomers.isEmpty }

  func takeOut(_ slot: Int) { leaving.append(slot) }

  /// `edit` gets the slots of the departures, and the arrivals' indices among the newcomers.
  @inline(never)
  fileprivate func apply(
    rank: (Ticket) -> (Int, Int), didPut: (Ticket, Int) -> Void,
    edit: (Splice, _ leaving: [Int], _ coming: [Int]) -> Void
  ) {
    let newcomers = exchange(&newcomers, with: [])
    let leaving = order.placements(of: exchange(&leaving, with: []))
    var ranked = newcomers.indices.map { (rank: rank(newcomers[$0].ticket), index: $0) }
    if ranked.count > 1 { ranked.sort { $0.rank < $1.rank } }
    var (splice, stayers) = (Splice(departures: leaving.map(\.offset)), 0)
    for (newRank, index) in ranked {
      stayers = partition(stayers..<order.count - leaving.count) { stayer in
        let passed = partition(leaving.indices) { leaving[$0].offset - $0 <= stayer }
        return rank(tickets[order.slot(at: stayer + passed)]) < newRank
      }
      let (_, formerSlot, isReplaced) = newcomers[index]
      let link = formerSlot.flatMap(order.offset).map(splice.departureCount)
      splice.arrivals.append(
        .init(offset: stayers + splice.arrivals.count, link: link, isReplaced: isReplaced))
    }
    edit(splice, leaving.map(\.slot), ranked.map(\.index))
    for (arrival, (_, index)) in zip(splice.arrivals, ranked) {
      let slot = order.slot(at: arrival.offset)
      tickets.grow(toHold: slot, with: (0, 0))
      tickets[slot] = newcomers[index].ticket
      didPut(tickets[slot], slot)
    }
  }
}
