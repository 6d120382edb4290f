/// Makes the edits that take back a step's parts. They are ordinary ones, and the history files them in `reverse`.
///
/// A part that is already as it should be makes no edit, so `reverse` is also given each part directly.
struct Reversal {
  let reverse: UndoStep
  let log: CommitLog

  /// All elements leave before any comes, so the tree never passes through a cycle.
  func apply(_ parts: [Part]) {
    let members = parts.grouped(by: \.target.id).reversed()
    let lists = members.map { $0.compactMap { $0 as? PlacePart } }
    for leaving in lists.map({ $0.filter(\.leaves) }) {
      commit(leaving) { (Splice(departures: leaving.compactMap(\.offset).sorted()), []) }
    }
    for parts in lists {
      let byTime = Dictionary(grouping: parts.filter { $0.origin != nil }) { $0.origin!.order.time }
      for time in byTime.keys.sorted(by: >) { putBack(byTime[time]!) }
    }
    for edit in members.map(prepareValues) { edit() }
    log.catchUp()
  }

  /// Edits the list of `parts`. The rows must be up to date before the edit is planned.
  private func commit(_ parts: [Part], _ plan: () -> (Splice, [Any?])) {
    guard let target = parts.first?.target else { return }
    target.member.field.commit(to: target.source) {
      log.catchUp()
      target.member.returningRows = []
      return plan()
    }
    log.catchUp()
    target.member.returningRows = nil
  }

  /// Puts each row after the nearest of its former predecessors that is in the list (U3).
  private func putBack(_ parts: [PlacePart]) {
    let (target, former) = (parts[0].target, parts[0].origin!.order.rows)
    let offsets = former.offsets(of: parts.map { ($0.row, $0.origin!.offset) })
    let sorted = zip(parts, offsets).sorted { $0.1 < $1.1 }
    commit(parts) {
      var (anchor, scanned, placed) = (-1, 0, [(anchor: Int, origin: Int?)]())
      for (part, offset) in sorted {
        let before = (min(scanned, offset)..<offset).reversed().lazy.map { former[$0] }
        (anchor, scanned) = (before.compactMap(target.offset).first ?? anchor, offset + 1)
        placed.append((anchor, part.offset))
        guard let origin = part.offset else { continue }
        let order = reverse.formerOrder(of: target, or: target.member.rows?.snapshot)!
        reverse.notePlace(of: part.row, part.element!, from: (order, origin), of: target)
      }
      let (splice, order) = Splice.placing(placed)
      let returning = order.map { placed[$0].origin == nil ? sorted[$0].0 : nil }
      target.member.returningRows = returning.compactMap { $0?.row }
      return (splice, returning.map { $0?.element })
    }
  }

  /// Returns a function that sets the values of one member back.
  private func prepareValues(_ parts: [Part]) -> () -> Void {
    let target = parts[0].target
    var (edit, keys, contents) = (Edit?.none, [KeyEdit](), [(row: Int, value: Any?)]())
    if let count = parts[0] as? CountPart { edit = .add(count.amount).inverted }
    if let text = parts[0] as? TextPart { edit = text.reverse(into: reverse) }
    for case let part as ValuePart in parts {
      let current = part.current
      switch part.subject {
      case .key(let key, _): keys.append(KeyEdit(key, part.old, current))
      case .content where current == nil: continue
      case .content(let row): contents.append((row, part.old))
      default: edit = .set(old: part.old!, new: current!).inverted
      }
      reverse.note(part.subject, from: current, to: part.old, of: target)
    }
    if !keys.isEmpty { edit = .setKeys(keys).inverted }
    return edit?.prepare(for: target.source) ?? {
      commit(contents.isEmpty ? [] : parts) {
        var found = contents.compactMap { row, value in target.offset(of: row).map { ($0, value) } }
        found.sort { $0.0 < $1.0 }
        return (Splice(replacing: found.map(\.0)), found.map(\.1))
      }
    }
  }
}
