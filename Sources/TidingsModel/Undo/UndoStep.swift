/// What it takes to reverse one change set, or a group of them. It has one part for each Var and each
/// element, however often that was edited.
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

  let owner: Int
  let objects: ObjectLedgers
  /// In the order of their first edits.
  private(set) var parts: [Part] = []
  private(set) var lists: [any AnyListParts] = []
  /// A Var's part or a list's parts, by the member.
  private var members: [ObjectIdentifier: AnyObject] = [:]
  private var claims: [ObjectIdentifier: Claim] = [:]

  init(owner: Int, objects: ObjectLedgers) { (self.owner, self.objects) = (owner, objects) }

  // MARK: Filling

  /// Notes a change of what `ledger` follows. Returns whether the state before it is the one to go back to.
  @discardableResult
  func claim(_ ledger: Ledger, copies: Int = 0) -> Bool {
    let key = ObjectIdentifier(ledger)
    let isContinued = isUndisturbed(ledger)
    var claim = claims[key] ?? Claim(ledger: ledger, before: ledger.stamp, after: ledger.stamp)
    if !isContinued { (claim.before, claim.isOvertaken) = (ledger.stamp, claims[key] != nil) }
    ledger.advance(by: owner, copies: copies)
    claim.after = ledger.stamp
    claims[key] = claim
    return !isContinued
  }

  func add(_ part: Part) { parts.append(part) }

  func noteChange<Value>(of variable: Variable<Value>, from old: Value, _ hearing: Record.Hearing) {
    let ledger = hearing.tap.ledger ?? Ledger()
    hearing.tap.ledger = ledger
    guard claim(ledger) else { return }
    if let known = members[ObjectIdentifier(variable)] {
      return (knownObject(known) as VarPart<Value>).old = old
    }
    let part = VarPart(variable, old: old, ledger: ledger, hearing)
    members[ObjectIdentifier(variable)] = part
    add(part)
  }

  func parts<Element>(of list: VarList<Element>, roster: Roster<Element>) -> ListParts<Element> {
    if let known = members[ObjectIdentifier(list)] { return knownObject(known) }
    let parts = ListParts(of: list, roster: roster)
    members[ObjectIdentifier(list)] = parts
    lists.append(parts)
    return parts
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
    guard let before = claims[key]?.before, reverse.isUndisturbed(ledger) else { return }
    ledger.stamp = before
    reverse.claims[key]?.after = before
  }
}

/// A record of any type.
protocol UndoableRecord: Record {
  func add(to step: UndoStep)
}

extension VarRecord: UndoableRecord {
  func add(to step: UndoStep) { step.noteChange(of: variable, from: old, hearing) }
}

extension ListRecord: UndoableRecord {
  func add(to step: UndoStep) {
    let roster: Roster<Element> =
      hearing.tap.ledger.map(knownObject) ?? Roster(count: oldCount, comparer: list.comparer)
    hearing.tap.ledger = roster
    step.parts(of: list, roster: roster).note(result!.edit, hearing, in: step)
  }
}
