/// What a step did to one Var, or to one element of one list.
class Part {
  /// The Var or list.
  final let member: AnyObject
  final let hearing: Record.Hearing
  /// Parts that share one of these are reversed together or not at all (U3).
  final var ledgers: [Ledger]
  final var isSkipped = false

  init(of member: AnyObject, ledgers: [Ledger], _ hearing: Record.Hearing) {
    (self.member, self.ledgers, self.hearing) = (member, ledgers, hearing)
  }

  /// Whether reversing it would overwrite someone else's edit.
  func isBlocked(in step: UndoStep) -> Bool { !ledgers.allSatisfy(step.isUndisturbed) }

  /// The objects that reversing it takes out of the list, and puts in.
  var exchange: (leaving: AnyObject?, returning: AnyObject?) { (nil, nil) }

  /// The identity of a value that the step only removed from the list, or only added.
  var crossing: (identity: AnyHashable, wasRemoved: Bool)? { nil }

  /// Called once `isSkipped` is final. It gives `reverse` its own part, whether or not anything will change.
  /// Returns the ledgers that go back, and whether some edit is left as it is.
  func prepare(in step: UndoStep, for reverse: UndoStep) -> (ledgers: [Ledger], isPartial: Bool) {
    ([], true)
  }

  /// Sets a Var back. Elements are put back by their `ListParts`.
  func restoreValue() {}
}

/// What a step did to one Var.
final class VarPart<Value>: Part {
  private let variable: Variable<Value>
  var old: Value

  init(_ variable: Variable<Value>, old: Value, ledger: Ledger, _ hearing: Record.Hearing) {
    (self.variable, self.old) = (variable, old)
    super.init(of: variable, ledgers: [ledger], hearing)
  }

  override func prepare(in step: UndoStep, for reverse: UndoStep) -> (
    ledgers: [Ledger], isPartial: Bool
  ) {
    if isSkipped { return ([], true) }
    reverse.noteChange(of: variable, from: variable.storedValue, hearing)
    return (ledgers, step.isOvertaken(ledgers[0]))
  }

  override func restoreValue() { if !isSkipped { variable.set(old) } }
}
