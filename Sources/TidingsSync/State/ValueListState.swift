/// One row of a list of plain values that has been inserted, moved, replaced or removed. It is named by its first
/// position.
struct ValueRow {
  /// Empty while a base has the value. A removal beats any value.
  var content = Register()
  /// Where its newest move has put it.
  var move: (position: Dot, turn: Int64)?
}

/// A `VarList` of plain values.
final class ValueListState: PlainSequenceState {
  private(set) var rows: [Dot: ValueRow] = [:]
  private var log = ChangeLog<Dot>()
  /// The row of each position that a move has made.
  private var owners: [Dot: Dot] = [:]
  private var contested: Set<Dot> = []
  /// For the rows that a merge has changed, where the model still has them, and with what.
  private var replaced: [Dot: (position: Dot, value: JSON?)] = [:]

  override var json: JSON? { .array(values) }

  var values: [JSON] {
    guard order == nil else { return entries.map(\.value) }
    var all: [JSON] = []
    for base in shownBases {
      all.reserveCapacity(all.count + bases[base].count)
      for case let value? in values(ofBase: base) { all.append(value) }
    }
    return all
  }

  /// The rows that are in the list, each with its piece. The order must be there.
  private var entries: [(piece: Int32, value: JSON)] {
    let order = order!
    let bases = shownBases
    return order.inOrder.compactMap { piece in value(at: order[piece].id, bases).map { (piece, $0) }
    }
  }

  private func values(ofBase index: Int) -> [JSON?] {
    if case .values(let values) = bases[index].content { values } else { [] }
  }

  override func json(ofBase index: Int) -> JSON? { .array(values(ofBase: index).compactMap { $0 }) }

  private func position(of row: Dot) -> Dot { rows[row]?.move?.position ?? row }

  private func value(of row: Dot) -> JSON? {
    if let winner = rows[row]?.content.winner(sites, bias: .absent) { return winner.value }
    guard let base = row.base, case let values = values(ofBase: base), row.counter < values.count
    else { return nil }
    return values[Int(row.counter)]
  }

  private func value(at position: Dot, _ shownBases: Few<Int>) -> JSON? {
    let row = owners[position] ?? position
    return self.position(of: row) == position && row.base.map(shownBases.contains) != false
      ? value(of: row) : nil
  }

  override func seed(_ json: JSON, wasSet: Bool, by birth: Birth) {
    seed(.values(json.children.map { $0 }), wasSet: wasSet, by: birth)
  }

  override func buildOrder() {
    let new = Order(sites)
    for index in orderedBases {
      for offset in 0..<bases[index].count {
        _ = new.addBase(Dot(base: index, offset: Int64(offset)), length: 1, content: -1)
      }
    }
    if let old = order { new.adopt(old) }
    order = new
    showAll(but: [])
  }

  /// Notes that the model shows all `entries`, but for those at these offsets.
  func showAll(but unreadable: Set<Int>) {
    replaced = [:]
    if !unreadable.isEmpty { prepareOrder() }
    guard let all = order?.all else { return }
    for piece in all { order!.show(piece, false) }
    for (offset, entry) in entries.enumerated() where !unreadable.contains(offset) {
      order!.show(entry.piece, true)
    }
  }

  private func edit(_ id: Dot, _ body: (inout ValueRow) -> Void) {
    var row = rows[id] ?? ValueRow()
    body(&row)
    if let former = rows.updateValue(row, forKey: id)?.move { owners[former.position] = nil }
    if let move = row.move { owners[move.position] = id }
    log.note(id, at: sites.tick)
    if row.content.entries.count > 1 {
      contested.insert(id)
    } else if !contested.isEmpty {
      contested.remove(id)
    }
    guard !row.content.isEmpty, let base = id.base, case .values(var values) = bases[base].content,
      id.counter < values.count
    else { return }
    bases[base].content = .known
    values[Int(id.counter)] = nil
    bases[base].content = .values(values)
  }

  // MARK: Local edits

  /// `values` has the value of each arrival that is new or replaced.
  func apply(_ splice: Splice, _ values: [JSON?], in change: Change) {
    beginEdit(in: change)
    let pieces = splice.departures.map { order!.tree.node(at: $0).node }
    var moved =
      replaced.isEmpty ? [:] : Dictionary(replaced.map { ($1.position, $0) }) { first, _ in first }
    let ids = pieces.map { order![$0].id }.map { moved.removeValue(forKey: $0) ?? owners[$0] ?? $0 }
    for ((piece, id), successor) in zip(zip(pieces, ids), splice.successors) {
      order!.show(piece, successor.map { !splice.arrivals[$0].isMoved } ?? false)
      if successor == nil { edit(id) { $0.content.write(nil, in: change) } }
    }
    for (arrival, value) in zip(splice.arrivals, values) {
      var position = arrival.link.map { order![pieces[$0]].id }
      if position == nil || arrival.isMoved {
        let stamp = change.next()
        let piece = order!.insert(stamp.dot, at: order!.anchor(at: arrival.offset), content: -1)
        order!.show(piece, true)
        position = stamp.dot
        edit(arrival.link.map { ids[$0] } ?? stamp.dot) {
          if arrival.link != nil { return $0.move = (stamp.dot, sites.total) }
          $0.content.entries = [.init(kind: .edit, stamp: stamp, value: value)]
        }
      }
      guard let id = arrival.link.map({ ids[$0] }) else { continue }
      if let value { edit(id) { $0.content.write(value, in: change) } }
      if let shown = replaced[id] { replaced[id] = (position!, value ?? shown.value) }
    }
    for (id, successor) in zip(ids, splice.successors) where successor == nil { replaced[id] = nil }
  }

  // MARK: Conflicts

  override var isContested: Bool { bases.count > 1 || !contested.isEmpty }

  override var losses: [Loss] {
    super.losses
      + contested.flatMap { id in
        rows[id]!.content.losers(sites, bias: .absent).map {
          Loss(dot: $0.stamp.dot, value: $0.value, isRemoved: value(of: id) == nil)
        }
      }
  }

  private func row(of loss: Loss) -> Dot? {
    loss.part != 0
      ? nil : contested.first { rows[$0]!.content.entries.contains { $0.stamp.dot == loss.dot } }
  }

  override func dismiss(_ loss: Loss, in change: Change) {
    guard let id = row(of: loss) else { return super.dismiss(loss, in: change) }
    edit(id) { $0.content.dismiss([loss.dot], in: change, bias: .absent) }
  }

  override func json(with loss: Loss) -> JSON? {
    guard let id = row(of: loss), let order else { return loss.value }
    let (position, bases) = (position(of: id), shownBases)
    return .array(
      order.inOrder.compactMap {
        order[$0].id == position ? loss.value : value(at: order[$0].id, bases)
      })
  }

  /// Has a row's lost value win. Returns false if the loss is not a row's.
  func revive(_ loss: Loss, in change: Change) -> Bool {
    guard let id = row(of: loss) else { return false }
    keepShown(id)
    edit(id) { $0.content.write(loss.value, in: change) }
    return true
  }

  // MARK: Merging

  private func keepShown(_ id: Dot) {
    if !needsWholeValue && replaced[id] == nil { replaced[id] = (position(of: id), value(of: id)) }
  }

  override func join(_ record: MemberRecord, _ join: Join) -> Bool {
    joinBases(of: record)
    order?.insert(record.runs) { _, _ in -1 }
    // Only forged data gives one position to two rows.
    for (id, theirs) in record.rows where owners[id] == nil {
      keepShown(id)
      edit(id) { row in
        if !theirs.content.isEmpty { row.content.join(theirs.content, join) }
        guard let (position, claimed) = theirs.move, owners[position] == nil, rows[position] == nil
        else { return }
        let turn = min(claimed, join.total)
        if row.move.map({ $0.turn == turn ? sites.precedes($0.position, position) : $0.turn < turn }
        ) != false {
          row.move = (position, turn)
        }
      }
    }
    return needsWholeValue || !replaced.isEmpty
  }

  /// What the model must do to show the merges so far, with the site of each change. `read` gives nil for a value that
  /// the model can't hold.
  func takeChanges(reading read: (JSON) -> Any?) -> [(site: Int, change: RowChange, new: Any?)] {
    let bases = shownBases
    return exchange(&replaced, with: [:]).compactMap { id, shown in
      let from = order!.find(shown.position).flatMap {
        order!.isShown($0.piece) && shown.value != nil ? $0.piece : nil
      }
      let (position, value) = (position(of: id), value(at: position(of: id), bases))
      var change = RowChange(from: from, to: value == nil ? nil : order!.find(position)?.piece)
      let isNew = from == nil || !value.isSpelt(like: shown.value)
      let new = isNew ? value.flatMap(read) : nil
      if from == nil && new == nil { change.to = nil }
      guard change.from != change.to || change.to != nil && new != nil else { return nil }
      let edit = isNew ? rows[id]?.content.winner(sites, bias: .absent)?.stamp.dot : nil
      return ((edit ?? position).site, change, new)
    }
  }

  override func export(to record: MemberRecord, _ cut: Cut) -> Bool {
    record.runs = order?.positions(after: cut) ?? []
    record.rows = log.keys(since: cut.tick).reversed().compactMap { id in
      var row = rows[id]!
      if !cut.lacks(row.content) { row.content = Register() }
      if row.move.map({ cut.covers($0.position) }) == true { row.move = nil }
      return row.content.isEmpty && row.move == nil ? nil : (id, row)
    }
    exportBases(to: record, cut)
    return !record.runs.isEmpty || !record.rows.isEmpty || !record.bases.isEmpty
  }

  override func forEachEdit(_ visit: (Dot) -> Void) {
    super.forEachEdit(visit)
    for row in rows.values {
      row.content.forEachEdit(visit)
      if let move = row.move { visit(move.position) }
    }
  }
}
