/// What it takes to reverse one commit, or a group of them. It has one part for each thing, however often that
/// was edited.
///
/// Reversing a step makes edits too, which fill the step that reverses it again (U4).
final class UndoStep {
  /// The states of a ledger before and after the step.
  private struct Claim {
    var before: Ledger.Stamp
    var after: Ledger.Stamp
    /// Whether someone else changed the thing in the middle of the step. `before` is then their state.
    var isOvertaken = false
  }

  let owner: Int
  private let ledgers: Ledgers
  /// In the order of their first edits.
  private(set) var parts: [Part] = []
  /// The members that were out of the model once the step had edited them.
  var endedOutside: Set<ObjectIdentifier> = []
  private var partsByKey: [Pair: Part] = [:]
  private var claims: [Ledger: Claim] = [:]
  /// For each list, the order that the step's edits began from, for as long as nobody else edits the list.
  private var orders: [Ledger: (order: FormerOrder?, editCount: Int)] = [:]

  private struct Pair: Hashable {
    let member: ObjectIdentifier
    let ledger: Ledger
  }

  init(owner: Int, _ ledgers: Ledgers) { (self.owner, self.ledgers) = (owner, ledgers) }

  // MARK: Filling

  func part<Kind: Part>(_ subject: Ledger.Subject, of target: Target) -> Kind {
    let key = Pair(member: target.id, ledger: ledgers[subject])
    if let known = partsByKey[key] { return knownObject(known) }
    let part = Kind(subject, of: target, key.ledger)
    partsByKey[key] = part
    parts.append(part)
    return part
  }

  /// Notes a change of what `ledger` follows. Returns whether the state before it is the one to go back to.
  @discardableResult
  private func claim(_ ledger: Ledger) -> Bool {
    let (isFirst, known) = (!isUndisturbed(ledger), claims[ledger])
    var claim = known ?? Claim(before: ledger.stamp, after: ledger.stamp)
    if isFirst { (claim.before, claim.isOvertaken) = (ledger.stamp, known != nil) }
    ledger.advance(by: owner)
    claim.after = ledger.stamp
    claims[ledger] = claim
    return isFirst
  }

  func add(_ edit: Edit, of record: Record) {
    let target = record.target
    switch edit {
    case .set(let old, let new):
      note(.member(target.id), from: .some(old), to: .some(new), of: target)
    case .setKeys(let edits):
      for edit in edits {
        note(.key(edit.key, target.id), from: edit.old, to: edit.new, of: target)
      }
    case .add(let amount):
      (part(.member(target.id), of: target) as CountPart).amount &+= amount
    case .spliceText(let splices):
      (part(.member(target.id), of: target) as TextPart).add(splices, to: record.values!.old)
    case .editList(let edit):
      add(edit, record.rows!, of: target)
    }
  }

  func note(_ subject: Ledger.Subject, from old: Any?, to new: Any?, of target: Target) {
    let part: ValuePart = part(subject, of: target)
    if claim(part.ledgers[0]) { part.old = old }
    part.left = new
  }

  private func add(_ edit: ListEdit<Any>, _ rows: Record.Rows, of target: Target) {
    let (splice, list) = (edit.splice, ledgers[.member(target.id)])
    let order = formerOrder(of: target, or: rows.order)
    list.advance(by: owner)
    orders[list] = (order, list.editCount)
    var stays = [Bool](repeating: false, count: splice.arrivals.count)
    for (number, successor) in splice.successors.enumerated() {
      let (row, element) = (rows.departed[number], edit.old[number])
      // Another container with the same id is another element.
      let next = successor.flatMap { rows.arrived[$0] == row ? $0 : nil }
      if next.map({ splice.arrivals[$0].isMoved }) ?? true {
        let origin = order.map { ($0, splice.departures[number]) }
        notePlace(of: row, element, from: origin, of: target).isLeftIn = next != nil
      }
      guard let next else { continue }
      stays[next] = true
      guard splice.arrivals[next].isReplaced else { continue }
      note(.content(row), from: element, to: edit.new[next], of: target)
    }
    for (number, row) in rows.arrived.enumerated() where !stays[number] {
      let ledger = notePlace(of: row, edit.new[number], from: nil, of: target).ledgers[0]
      (ledger.list, ledger.stamp.arrival) = (target.member, (owner, ledgers.time))
      claims[ledger]?.after = ledger.stamp
    }
  }

  func formerOrder(of target: Target, or rows: RowTable.Snapshot?) -> FormerOrder? {
    let list = ledgers[.member(target.id)]
    if case (let order?, list.editCount)? = orders[list] { return order }
    orders[list] = (rows.map { FormerOrder($0, time: ledgers.time) }, list.editCount)
    return orders[list]?.order
  }

  /// Notes that a row came, went or moved. Only its first `origin` counts.
  @discardableResult
  func notePlace(of row: Int, _ element: Any, from origin: Origin?, of target: Target) -> PlacePart
  {
    let part: PlacePart = part(.row(row), of: target)
    if part.element == nil { part.begin(row: row, element, from: origin, ledgers) }
    (part.element, part.time, part.isLeftIn) = (element, ledgers.time, true)
    for ledger in part.ledgers { claim(ledger) }
    return part
  }

  /// An order that a row was in before the step, and its likely offset there.
  typealias Origin = (order: FormerOrder, offset: Int)

  // MARK: Reversing

  /// Whether nobody else's change of the thing has come since the step's last one.
  func isUndisturbed(_ ledger: Ledger) -> Bool {
    claims[ledger].map { ledger.isUndisturbed(since: $0.after, for: owner) } ?? false
  }

  func isOvertaken(_ ledger: Ledger) -> Bool { claims[ledger]?.isOvertaken == true }

  /// Notes that the edits of `reverse` have put the thing back as it was before this step.
  func rewind(_ ledger: Ledger, by reverse: UndoStep) {
    let isDone = reverse.claims[ledger] == nil || reverse.isUndisturbed(ledger)
    guard isDone, let before = claims[ledger]?.before else { return }
    ledger.stamp = before
    reverse.claims[ledger]?.after = before
  }
}
