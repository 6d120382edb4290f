/// Keeps the rows of a flattened list. A row's ticket has its slots in the outer and in the inner list.
final class Flattening<Element> {
  let all = GatheredRows<Element>()
  private let closures: RowClosures
  private let lists: SlotTable<RowSource<Element>>
  /// Follows each inner list, apart from the closure that gave it.
  private let readers: NodeTree
  /// By outer slot.
  private let sections = SlotTable<Section>()
  /// The outer slots of the sections that have news.
  private let due = Box([Int]())

  init(_ closures: RowClosures, in lists: SlotTable<RowSource<Element>>) {
    (self.closures, self.lists) = (closures, lists)
    readers = NodeTree { [sections] in
      sections[$0]?.catchUp() == true
    } didChange: { [due] in
      due.content.append($0)
    }
  }

  /// Catches up with the outer list, which must be up to date, and with the inner ones.
  func update() {
    var retired: [Section] = []
    closures.takeChangedSlots { renewSection(at: $0, retiring: &retired) }
    readers.read()
    stopRecordingReads()
    for outer in exchange(&due.content, with: []) { gatherRows(at: outer) }
    guard all.gathering.isTouched else { return }
    let (order, sections) = (closures.origin.order, sections)
    all.apply { outer, inner in
      (order.offset(of: outer) ?? .max, sections[outer]?.rows.order.offset(of: inner) ?? .max)
    } didPut: { ticket, slot in
      sections[ticket.outer]?.wholeSlots[ticket.inner] = Int32(slot)
    }
    extendLifetime(retired)
  }

  /// Releasing a section may run user code, so the caller does that.
  private func renewSection(at outer: Int, retiring retired: inout [Section]) {
    let list = lists[outer]
    if let section = sections[outer], section.rows === list?.rows {
      section.hasMoved = true
      return due.content.append(outer)
    }
    if let old = sections.replace(at: outer, with: list.map { Section($0.rows, read: $0.read) }) {
      for slot in old.wholeSlots where slot >= 0 { all.gathering.takeOut(Int(slot)) }
      retired.append(old)
    }
    if list == nil { readers.clear(outer) } else { readers.force(outer) }
  }

  private func gatherRows(at outer: Int) {
    guard let section = sections[outer] else { return }
    let elements = (knownObject(section.rows) as Rows<Element>).elements
    for (inner, news) in section.takeNews() {
      section.wholeSlots.grow(toHold: inner, with: -1)
      let slot = Int(exchange(&section.wholeSlots[inner], with: -1))
      if slot >= 0 { all.gathering.takeOut(slot) }
      guard let element = elements[inner] else { continue }
      all.put(element, ticket: (outer, inner), formerSlot: slot < 0 ? nil : slot, news: news)
    }
  }
}

/// The part of a flattened list that comes from one outer row.
private final class Section {
  let rows: RowIndex
  private let read: () -> Void
  @exclusivity(unchecked) private var seenVersion: UInt64 = 0
  /// By inner slot, the row's slot in the whole list, or -1.
  @exclusivity(unchecked) var wholeSlots: [Int32] = []
  @exclusivity(unchecked) var hasMoved = false

  init(_ rows: RowIndex, read: @escaping () -> Void) { (self.rows, self.read) = (rows, read) }

  /// Brings the inner list up to date, and says whether it has news.
  func catchUp() -> Bool {
    read()
    return rows.history.version != seenVersion
  }

  /// The rows that have to be placed again.
  func takeNews() -> [(slot: Int, news: RowHistory.News)] {
    let changed = rows.history.news(since: exchange(&seenVersion, with: rows.history.version))
    guard exchange(&hasMoved, with: false) else { return changed }
    let known = Set(changed.map(\.slot))
    return changed + rows.order.slots.filter { !known.contains($0) }.map { ($0, .placed) }
  }
}
