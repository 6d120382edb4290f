extension ListSource {
  /// A live list of the elements of the lists that `inner` gives, one list after the other.
  ///
  /// ```swift
  /// let allCards = lanes.flattened { $0.cards }
  /// ```
  ///
  /// An edit of an inner list doesn't run the closure again. An element that goes from one inner list to another in one
  /// batch has moved.
  public func flattened<Inner: ListSource>(_ inner: @escaping (Element) -> Inner)
    -> LiveList<Inner.Element>
  {
    let (origin, lists) = (RowSource(self), SlotTable<RowSource<Inner.Element>>())
    let closure = RowClosure({ RowSource(inner($0)) }, of: origin.elements, into: lists) {
      $0.rows === $1.rows
    }
    let flattening = Flattening(RowClosures(closure, for: origin.rows), in: lists)
    return LiveList(flattening.all.rows) {
      origin.read()
      flattening.update()
    }
  }
}

/// Keeps the rows of a flattened list. A row's ticket has its slots in the outer and in the inner list.
private final class Flattening<Element> {
  /// The part of the list that comes from one outer row.
  private final class Section {
    let list: RowSource<Element>
    @exclusivity(unchecked) var seenVersion: UInt64 = 0
    /// By inner slot, the row's slot in the whole list, or -1.
    @exclusivity(unchecked) var seats: [Int32] = []
    @exclusivity(unchecked) var isDue = false
    @exclusivity(unchecked) var hasMoved = false

    init(_ list: RowSource<Element>) { self.list = list }
  }

  let all = GatheredRows<Element>()
  private let closures: RowClosures
  private let lists: SlotTable<RowSource<Element>>
  /// Follows each inner list, apart from the closure that gave it.
  private var readers: NodeTree!
  /// By outer slot.
  @exclusivity(unchecked) private var sections: [Section?] = []
  @exclusivity(unchecked) private var due: [Int] = []

  init(_ closures: RowClosures, in lists: SlotTable<RowSource<Element>>) {
    (self.closures, self.lists) = (closures, lists)
    readers = NodeTree { [unowned self] outer in
      guard let section = sections[outer] else { return false }
      section.list.read()
      guard section.list.rows.history.version != section.seenVersion else { return false }
      markAsDue(section, at: outer)
      return true
    }
  }

  /// Catches up with the outer list, which must be up to date, and with the inner ones.
  func update() {
    var retired: [Section] = []
    closures.update()
    closures.takeMarks { marks in
      sections.grow(toHold: marks.news.count - 1, with: nil)
      for outer in marks.slots { renewSection(at: outer, retiring: &retired) }
    }
    readers.read()
    stopRecordingReads()
    for outer in exchange(&due, with: []) { reseatRows(at: outer) }
    if all.isTouched {
      let order = closures.origin.order
      all.apply { outer, inner in
        (
          order.offset(of: outer) ?? .max,
          sections[outer]?.list.rows.order.offset(of: inner) ?? .max
        )
      } didPut: { ticket, slot in
        sections[ticket.outer]?.seats[ticket.inner] = Int32(slot)
      }
    }
    extendLifetime(retired)
  }

  private func markAsDue(_ section: Section, at outer: Int) {
    if !exchange(&section.isDue, with: true) { due.append(outer) }
  }

  private func renewSection(at outer: Int, retiring retired: inout [Section]) {
    let list = lists[outer]
    if let section = sections[outer], section.list.rows === list?.rows {
      section.hasMoved = true
      return markAsDue(section, at: outer)
    }
    if let old = exchange(&sections[outer], with: list.map(Section.init)) {
      for slot in old.seats where slot >= 0 { all.takeOut(Int(slot)) }
      retired.append(old)
    }
    if list == nil { readers.clear(outer) } else { readers.force(outer) }
  }

  private func reseatRows(at outer: Int) {
    guard let section = sections[outer], exchange(&section.isDue, with: false) else { return }
    let rows = section.list.rows
    var changed = rows.history.news(
      since: exchange(&section.seenVersion, with: rows.history.version))
    if exchange(&section.hasMoved, with: false) {
      let known = Set(changed.map(\.slot))
      changed += rows.order.slots.filter { !known.contains($0) }.map { ($0, .placed) }
    }
    for (inner, news) in changed {
      section.seats.grow(toHold: inner, with: -1)
      let slot = Int(exchange(&section.seats[inner], with: -1))
      if slot >= 0 { all.takeOut(slot) }
      guard let element = rows.elements[inner] else { continue }
      all.put(element, ticket: (outer, inner), formerSlot: slot < 0 ? nil : slot, news: news)
    }
  }
}
