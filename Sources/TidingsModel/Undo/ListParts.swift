/// A `ListParts` of any type. Each method makes the edits of one kind, and adds them to `reverse`.
protocol AnyListParts: AnyObject {
  func takeOut(for reverse: UndoStep, in historian: Historian)
  func putBack(for reverse: UndoStep, in historian: Historian)
}

/// What a step did to one list (U3).
final class ListParts<Element>: AnyListParts {
  private typealias Row = Roster<Element>.Row

  private let list: VarList<Element>
  private let roster: Roster<Element>
  private var parts: [RowPart<Element>] = []
  private var partsBySlot: [Int: RowPart<Element>] = [:]
  /// The order that the step's edits began from, until someone else edits the list in between.
  private var past: Roster<Element>.Past?
  private var lastEdit = -1

  init(of list: VarList<Element>, roster: Roster<Element>) {
    (self.list, self.roster) = (list, roster)
  }

  // MARK: Filling

  func part(for row: Roster<Element>.Row, _ hearing: Record.Hearing, in step: UndoStep)
    -> RowPart<Element>
  {
    if let known = partsBySlot[row.slot] { return known }
    let part = RowPart(row, of: list, hearing)
    partsBySlot[row.slot] = part
    parts.append(part)
    step.add(part)
    return part
  }

  func note(
    _ edit: ListEdit<Element>, coming: [Roster<Element>.Row]? = nil, _ hearing: Record.Hearing,
    in step: UndoStep
  ) {
    let splice = edit.splice
    var successors = [Int?](repeating: nil, count: splice.departures.count)
    for (index, arrival) in splice.arrivals.enumerated() {
      if let link = arrival.link { successors[link] = index }
    }
    let isDisplaced = successors.map { $0.map { splice.arrivals[$0].isMoved } ?? true }
    if lastEdit != roster.time { past = nil }
    if past == nil && isDisplaced.contains(true) { past = roster.present }
    let hasOffsets = past?.time == roster.time
    let (departed, arrived) = roster.apply(edit, coming: coming)
    lastEdit = roster.time

    for (index, row) in departed.enumerated() {
      let (part, successor) = (part(for: row, hearing, in: step), successors[index])
      if isDisplaced[index], let past {
        let offset = hasOffsets ? splice.departures[index] : nil
        part.origin = part.origin ?? .row(in: past, offset: offset)
        part.claim(row, copies: successor == nil ? -1 : 0, in: step)
      }
      let isReplaced = successor.map { splice.arrivals[$0].isReplaced } ?? true
      part.note(edit.old[index], copies: isReplaced ? -1 : 0, in: step)
      if isReplaced, let successor { part.note(edit.new[successor], copies: 1, in: step) }
    }
    for (index, row) in arrived.enumerated() where splice.arrivals[index].link == nil {
      let part = part(for: row, hearing, in: step)
      part.origin = part.origin ?? .outside
      part.claim(row, copies: 1, in: step)
      part.note(edit.new[index], copies: 1, in: step)
    }
  }

  // MARK: Reversing

  /// Removes what the step added, and gives what it replaced its old element.
  func takeOut(for reverse: UndoStep, in historian: Historian) {
    let added = parts.filter { $0.wasAdded && !$0.isSkipped }
    commit(added, for: reverse, in: historian) { elements in
      (ListEdit(removing: added.compactMap(\.row.offset).sorted(), from: elements), nil)
    }
    let replaced = parts.filter { $0.restoresElement && $0.former != nil && $0.row.offset != nil }
    commit(replaced, for: reverse, in: historian) { elements in
      let changes = replaced.compactMap { part in part.row.offset.map { ($0, part.former!) } }
        .sorted { $0.0 < $1.0 }
      let offsets = changes.map(\.0)
      return (
        ListEdit(replacing: offsets.map { elements[$0] }, at: offsets, with: changes.map(\.1)), nil
      )
    }
  }

  /// Puts what the step moved or removed after the nearest of its former predecessors that is there.
  func putBack(for reverse: UndoStep, in historian: Historian) {
    var groups: [(past: Roster<Element>.Past, parts: [(part: RowPart<Element>, offset: Int?)])] = []
    var indices: [ObjectIdentifier: Int] = [:]
    for part in parts where !part.isSkipped {
      guard case .row(let past, let offset) = part.origin else { continue }
      let index = indices[ObjectIdentifier(past)] ?? groups.count
      if index == groups.count { groups.append((past, [])) }
      indices[ObjectIdentifier(past)] = index
      groups[index].parts.append((part, offset))
    }
    for (past, parts) in groups.sorted(by: { $0.past.time > $1.past.time }) {
      let returning = Self.inFormerOrder(parts, in: past)
      commit(returning.map(\.part), for: reverse, in: historian) { elements in
        edit(returning: returning, to: past, in: elements)
      }
    }
  }

  private static func inFormerOrder(
    _ parts: [(part: RowPart<Element>, offset: Int?)], in past: Roster<Element>.Past
  ) -> [(part: RowPart<Element>, offset: Int)] {
    var known = parts.compactMap { part, offset in offset.map { (part: part, offset: $0) } }
    if known.count < parts.count {
      let sought = Dictionary(
        uniqueKeysWithValues: parts.lazy.filter { $0.offset == nil }.map {
          ($0.part.row.slot, $0.part)
        })
      let range = sought.keys.min()!...sought.keys.max()!
      for (offset, slot) in past.order.slots.enumerated() where range.contains(slot) {
        if let part = sought[slot] { known.append((part, offset)) }
      }
    }
    return known.sorted { $0.offset < $1.offset }
  }

  private func edit(
    returning: [(part: RowPart<Element>, offset: Int)], to past: Roster<Element>.Past,
    in elements: [Element]
  ) -> (ListEdit<Element>, [Row]?) {
    // Each goes after a row that stays, or -1, and after those of `returning` that go there before it.
    var (anchor, scanned) = (-1, 0)
    var placed: [(anchor: Int, row: Row, element: Element)] = []
    for (part, offset) in returning {
      guard let element = part.row.offset.map({ elements[$0] }) ?? part.former else { continue }
      let nearer = (scanned..<offset).reversed().lazy.compactMap { [roster] in
        roster.offset(ofRowAt: $0, in: past)
      }
      (anchor, scanned) = (nearer.first ?? anchor, offset + 1)
      placed.append((anchor, part.row, element))
    }
    placed.sort { $0.anchor < $1.anchor }
    let departures = placed.compactMap(\.row.offset).sorted()
    func departureCount(before offset: Int) -> Int {
      partition(departures.indices) { departures[$0] < offset }
    }
    let arrivals = placed.enumerated().map { index, item in
      Splice.Arrival(
        offset: item.anchor + 1 - departureCount(before: item.anchor) + index,
        link: item.row.offset.map(departureCount), isMoved: true)
    }
    let edit = ListEdit(
      Splice(departures: departures, arrivals: arrivals), old: departures.map { elements[$0] },
      new: placed.map(\.element))
    return (edit, placed.map(\.row))
  }

  /// The list may report the edit in other terms, or not at all if equal elements only change places. So
  /// the roster hears the edit as it was planned, and the record of it is passed over.
  private func commit(
    _ parts: [RowPart<Element>], for reverse: UndoStep, in historian: Historian,
    plan: ([Element]) -> (edit: ListEdit<Element>, coming: [Row]?)
  ) {
    guard let hearing = parts.first?.hearing else { return }
    var planned: (edit: ListEdit<Element>, coming: [Row]?)?
    let isAsPlanned = list.commit { elements in
      historian.catchUp()
      planned = plan(elements)
      return planned!.edit
    }
    historian.catchUp(passingOver: isAsPlanned ? list : nil)
    guard isAsPlanned, let (edit, coming) = planned else { return }
    reverse.parts(of: list, roster: roster).note(edit, coming: coming, hearing, in: reverse)
  }
}
