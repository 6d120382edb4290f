/// Makes the edits that take back a step's parts. They are ordinary ones, and the history files them in `reverse`.
///
/// A part that is already as it should be makes no edit, so `reverse` is also given each part directly.
struct Reversal {
  let step: UndoStep
  let reverse: UndoStep
  let recorder: UndoRecorder

  /// All elements leave before any comes, so the tree never passes through a cycle.
  func apply() {
    var (groups, indices) = ([[Part]](), [ObjectIdentifier: Int]())
    for part in step.parts where !part.isSkipped {
      let index = indices[ObjectIdentifier(part.target.member)] ?? groups.count
      if index == groups.count { groups.append([]) }
      indices[ObjectIdentifier(part.target.member)] = index
      groups[index].append(part)
    }
    groups.reverse()
    let lists = groups.map { $0.compactMap { $0 as? PlacePart } }.filter { !$0.isEmpty }
    for parts in lists { takeOut(parts.filter(\.leaves)) }
    for parts in lists {
      let orders = Dictionary(grouping: parts.filter { $0.origin != nil }) {
        ObjectIdentifier($0.origin!.order)
      }
      for parts in orders.values.sorted(by: { $0[0].origin!.order.time > $1[0].origin!.order.time })
      {
        putBack(parts)
      }
    }
    for edit in groups.compactMap(prepareValues) { edit() }
    recorder.index.log.catchUp()
  }

  /// Edits the list of `parts`. The rows must be up to date before the edit is planned.
  private func commit(to parts: [Part], _ plan: () -> (Splice, [Any?])) {
    guard let target = parts.first?.target else { return }
    target.member.commit(to: target.source) {
      recorder.index.log.catchUp()
      target.member.returningRows = []
      return plan()
    }
    recorder.index.log.catchUp()
    target.member.returningRows = nil
  }

  private func takeOut(_ parts: [PlacePart]) {
    commit(to: parts) { (Splice(departures: parts.compactMap(\.offset).sorted()), []) }
  }

  /// Puts each row after the nearest of its former predecessors that is in the list (U3).
  private func putBack(_ parts: [PlacePart]) {
    let (target, former) = (parts[0].target, parts[0].origin!.order.rows)
    let misplaced = parts.contains {
      $0.origin!.offset >= former.count || former[$0.origin!.offset] != $0.row
    }
    let offsets = Dictionary((misplaced ? 0..<former.count : 0..<0).map { (former[$0], $0) }) {
      a, _ in a
    }
    let sorted = parts.map {
      (part: $0, offset: offsets[$0.row] ?? min($0.origin!.offset, former.count))
    }
    .sorted { $0.offset < $1.offset }
    commit(to: parts) {
      let (rows, ledgers) = (target.member.rows, recorder.ledgers)
      var (anchor, scanned) = (-1, 0)
      let placed = sorted.map { part, offset in
        let nearer = (min(scanned, offset)..<offset).reversed().lazy.compactMap {
          rows?.offset(of: former[$0])
        }
        (anchor, scanned) = (nearer.first ?? anchor, offset + 1)
        return (anchor: anchor, origin: part.offset)
      }
      for case (let (part, _), (_, let origin?)) in zip(sorted, placed) {
        let list = ledgers[.member(ObjectIdentifier(target.member))]
        let order = reverse.formerOrder(of: list, or: rows?.snapshot, at: ledgers.time)
        reverse.notePlace(
          of: part.row, part.element, from: order.map { ($0, origin) }, of: target, ledgers,
          recorder.index)
      }
      let (splice, order) = Splice.placing(placed)
      target.member.returningRows = order.filter { placed[$0].origin == nil }.map {
        sorted[$0].part.row
      }
      return (splice, order.map { placed[$0].origin == nil ? .some(sorted[$0].part.element) : nil })
    }
  }

  /// Returns a function that sets the values of one member back.
  private func prepareValues(_ parts: [Part]) -> (() -> Void)? {
    let target = parts[0].target
    if let count = parts[0] as? CountPart {
      return Edit.add(count.amount).inverted.prepare(for: target.source)
    }
    if let text = parts[0] as? TextPart {
      let twin = reverse.part(of: target, text.ledgers[0]) { TextPart(of: target, text.ledgers[0]) }
      let splices = text.runs.reverse(text, in: target.source.anyValue as! String, as: twin)
      recorder.passOver(textOf: target.member)
      return Edit.spliceText(splices).prepare(for: target.source)
    }
    var (whole, keys, contents) = (Edit?.none, [KeyEdit](), [(row: Int, part: ValuePart)]())
    for case let part as ValuePart in parts {
      let current = part.current
      switch part.subject {
      case .key(let key, _): keys.append(KeyEdit(key, part.old, current))
      case .content where current == nil: continue
      case .content(let row): contents.append((row, part))
      default: whole = .set(old: part.old!, new: current!)
      }
      reverse.noteValue(part.subject, from: current, to: part.old, of: target, recorder.ledgers)
    }
    if let edit = keys.isEmpty ? whole : .setKeys(keys) {
      return edit.inverted.prepare(for: target.source)
    }
    return {
      commit(to: contents.map(\.part)) {
        let changes = contents.compactMap { row, part in
          target.member.rows?.offset(of: row).map { ($0, part.old) }
        }
        .sorted { $0.0 < $1.0 }
        return (Splice(replacing: changes.map(\.0)), changes.map(\.1))
      }
    }
  }
}
