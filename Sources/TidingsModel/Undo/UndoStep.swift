/// What it takes to reverse one commit, or a group of them. It has one part for each thing, however often that
/// was edited.
///
/// Reversing a step makes edits too, which fill the step that reverses it again (U4).
final class UndoStep {
  /// The states of a ledger before and after the step.
  private struct Claim {
    let ledger: Ledger
    var before: Ledger.Stamp
    var after: Ledger.Stamp
    /// Whether someone else changed the thing in the middle of the step. `before` is then their state.
    var isOvertaken = false
  }

  private struct Key: Hashable {
    let member: ObjectIdentifier
    let ledger: ObjectIdentifier
  }

  let owner: Int
  /// In the order of their first edits.
  private(set) var parts: [Part] = []
  private var partsByKey: [Key: Part] = [:]
  private var claims: [ObjectIdentifier: Claim] = [:]
  /// For each list, the order that the step's edits began from, for as long as nobody else edits the list.
  private var orders: [ObjectIdentifier: (order: FormerOrder?, list: Ledger, editCount: Int)] = [:]

  init(owner: Int) { self.owner = owner }

  // MARK: Filling

  /// Notes a change of what `ledger` follows. Returns whether the state before it is the one to go back to.
  @discardableResult
  func claim(_ ledger: Ledger) -> Bool {
    let key = ObjectIdentifier(ledger)
    let isContinued = isUndisturbed(ledger)
    var claim = claims[key] ?? Claim(ledger: ledger, before: ledger.stamp, after: ledger.stamp)
    if !isContinued { (claim.before, claim.isOvertaken) = (ledger.stamp, claims[key] != nil) }
    ledger.advance(by: owner)
    claim.after = ledger.stamp
    claims[key] = claim
    return !isContinued
  }

  func part<Kind: Part>(of target: Part.Target, _ ledger: Ledger, or make: () -> Kind) -> Kind {
    let key = Key(member: ObjectIdentifier(target.member), ledger: ObjectIdentifier(ledger))
    if let known = partsByKey[key] { return knownObject(known) }
    let part = make()
    partsByKey[key] = part
    parts.append(part)
    return part
  }

  /// Adds what `record` did, and returns the parts that it is in.
  func add(_ edit: Edit, of record: Record, _ ledgers: Ledgers, _ index: ModelIndex) -> [Part] {
    let target = Part.Target(member: record.member, source: record.source, route: record.route)
    let member = ObjectIdentifier(record.member)
    switch edit {
    case .set(let old, let new):
      return [noteValue(.member(member), from: .some(old), to: .some(new), of: target, ledgers)]
    case .setKeys(let edits):
      return edits.map {
        noteValue(.key($0.key, of: member), from: $0.old, to: $0.new, of: target, ledgers)
      }
    case .add(let amount):
      let ledger = ledgers[.member(member)]
      let part = part(of: target, ledger) { CountPart(of: target, ledger) }
      part.amount &+= amount
      return [part]
    case .spliceText(let splices):
      let ledger = ledgers[.member(member)]
      let part = part(of: target, ledger) { TextPart(of: target, ledger) }
      let length = (record.values?.old as! String).utf8.count
      // The runs miss what was typed while no step had them.
      if ledger.runs?.length != length { ledger.runs = TextRuns(length: length) }
      for splice in splices { part.runs.apply(splice, by: part) }
      return [part]
    case .editList(let edit):
      return add(edit, rows: record.rows!, of: target, ledgers, index)
    }
  }

  @discardableResult
  func noteValue(
    _ subject: Ledger.Subject, from old: Any?, to new: Any?, of target: Part.Target,
    _ ledgers: Ledgers
  ) -> Part {
    let ledger = ledgers[subject]
    let part = part(of: target, ledger) { ValuePart(subject, of: target, ledger) }
    if claim(ledger) { part.old = old }
    part.left = new
    return part
  }

  private func add(
    _ edit: ListEdit<Any>, rows: Record.Rows, of target: Part.Target, _ ledgers: Ledgers,
    _ index: ModelIndex
  ) -> [Part] {
    let (splice, list) = (edit.splice, ledgers[.member(ObjectIdentifier(target.member))])
    let order = formerOrder(of: list, or: rows.order, at: ledgers.time)
    list.advance(by: owner)
    orders[ObjectIdentifier(list)] = (order, list, list.editCount)
    var (parts, stays) = ([Part](), [Bool](repeating: false, count: splice.arrivals.count))
    for (number, successor) in splice.successors.enumerated() {
      let row = rows.departed[number]
      // Another container with the same id is another element.
      let next = successor.flatMap { rows.arrived[$0] == row ? $0 : nil }
      if let next { stays[next] = true }
      if next.map({ splice.arrivals[$0].isMoved }) ?? true {
        let origin = order.map { ($0, splice.departures[number]) }
        let part = notePlace(of: row, edit.old[number], from: origin, of: target, ledgers, index)
        part.isLeftIn = next != nil
        parts.append(part)
      }
      guard let next, splice.arrivals[next].isReplaced else { continue }
      parts.append(
        noteValue(.content(row), from: edit.old[number], to: edit.new[next], of: target, ledgers))
    }
    for (number, row) in rows.arrived.enumerated() where !stays[number] {
      let part = notePlace(of: row, edit.new[number], from: nil, of: target, ledgers, index)
      let ledger = part.ledgers[0]
      (part.isLeftIn, ledger.list, ledger.stamp.arrival) = (
        true, target.member, (owner, ledgers.time)
      )
      claims[ObjectIdentifier(ledger)]?.after = ledger.stamp
      parts.append(part)
    }
    return parts
  }

  func formerOrder(of list: Ledger, or rows: @autoclosure () -> RowTable.Snapshot?, at time: Int)
    -> FormerOrder?
  {
    let known = orders[ObjectIdentifier(list)]
    if let order = known?.order, known?.editCount == list.editCount { return order }
    let order = rows().map { FormerOrder($0, time: time) }
    orders[ObjectIdentifier(list)] = (order, list, list.editCount)
    return order
  }

  /// Notes that a row came, went or moved. Only its first `origin` counts.
  @discardableResult
  func notePlace(
    of row: Int, _ element: Any, from origin: (FormerOrder, Int)?, of target: Part.Target,
    _ ledgers: Ledgers, _ index: ModelIndex
  ) -> PlacePart {
    let (ledger, holdsContainers) = (ledgers[.row(row)], target.member.field.holdsContainers)
    let object = holdsContainers || type(of: element) is AnyClass ? element as AnyObject : nil
    let part: PlacePart = part(of: target, ledger) {
      let node = holdsContainers ? object.flatMap(index.node) : nil
      let part = PlacePart(row: row, element, node: node, of: target, ledger)
      if let object, !holdsContainers {
        part.ledgers.append(ledgers[.object(ObjectIdentifier(object))])
      }
      part.origin = origin
      return part
    }
    (part.element, part.time) = (element, ledgers.time)
    for ledger in part.ledgers { claim(ledger) }
    return part
  }

  // MARK: Reversing

  /// Whether nobody else's change of the thing has come since the step's last one.
  func isUndisturbed(_ ledger: Ledger) -> Bool {
    guard let claim = claims[ObjectIdentifier(ledger)] else { return false }
    return ledger.isUndisturbed(since: claim.after, for: owner)
  }

  func isOvertaken(_ ledger: Ledger) -> Bool {
    claims[ObjectIdentifier(ledger)]?.isOvertaken == true
  }

  /// Notes that the edits of `reverse` have put the thing back as it was before this step.
  func rewind(_ ledger: Ledger, by reverse: UndoStep) {
    let key = ObjectIdentifier(ledger)
    guard let before = claims[key]?.before,
      reverse.claims[key] == nil || reverse.isUndisturbed(ledger)
    else { return }
    ledger.stamp = before
    reverse.claims[key]?.after = before
  }
}
