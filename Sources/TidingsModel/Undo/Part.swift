/// What a step did to one thing that is undone by itself: a value, a key, a count, a text or a row's place.
class Part {
  /// The member, and where it was.
  struct Target {
    let member: Member
    let source: any MemberSource
    let route: [Hop]
  }

  final let target: Target
  /// Parts that share one of these are reversed together or not at all (U3).
  final var ledgers: [Ledger]
  /// Whether its member was out of the model once the step had been made.
  final var endedOutside = false
  final var isSkipped = false

  init(of target: Target, _ ledger: Ledger) { (self.target, ledgers) = (target, [ledger]) }

  /// Whether reversing it would overwrite someone else's edit.
  func isBlocked(in step: UndoStep) -> Bool { false }
}

/// A Var's whole value, that of one of its keys, or that in one row of a list.
final class ValuePart: Part {
  let subject: Ledger.Subject
  /// What it was before the step, and what the step left. Nil stands for a key that is not there.
  var old: Any?
  var left: Any?

  init(_ subject: Ledger.Subject, of target: Target, _ ledger: Ledger) {
    self.subject = subject
    super.init(of: target, ledger)
  }

  /// What it is now. Nil as well for a row that is not in its list.
  var current: Any? {
    let value = target.source.anyValue
    switch subject {
    case .key(let key, _): return (value as! any Keyed)[part: key]
    case .content(let row):
      let list = target.source as! any AnyVarList
      return target.member.rows?.offset(of: row).map(list.elements(in: value).at)
    default: return .some(value)
    }
  }

  override func isBlocked(in step: UndoStep) -> Bool {
    !step.isUndisturbed(ledgers[0]) && !areEqual(current, left)
  }
}

/// Whether two values are equal, or are both missing.
func areEqual(_ one: Any?, _ other: Any?) -> Bool {
  guard let one, let other else { return one == nil && other == nil }
  func compare<Value>(as type: Value.Type) -> Bool {
    Comparer().areEqual(one as! Value, other as! Value)
  }
  return type(of: one) == type(of: other) && _openExistential(type(of: one), do: compare)
}

/// Counts add up, so nobody's edit blocks this.
final class CountPart: Part {
  var amount = 0
}

/// The characters themselves are in the `TextRuns` of the ledger, which know this part.
final class TextPart: Part {
  var runs: TextRuns { ledgers[0].runs! }

  override func isBlocked(in step: UndoStep) -> Bool { runs.isOvertaken(self) }
}

/// The place of one row in one list. The value in it is a part of its own, so that one author can move an
/// element and another change it.
final class PlacePart: Part {
  let row: Int
  let node: ModelNode?
  /// The element, as it last came or went.
  var element: Any
  /// An order that the row was in before the step, and its likely offset there. Nil if the step added it.
  var origin: (order: FormerOrder, offset: Int)?
  /// Whether the step left the row in the list, and when.
  var isLeftIn = true
  var time = 0

  init(row: Int, _ element: Any, node: ModelNode?, of target: Target, _ ledger: Ledger) {
    (self.row, self.element, self.node) = (row, element, node)
    super.init(of: target, ledger)
  }

  /// Whether reversing it takes the row out of the list, or puts it in.
  var leaves: Bool { origin == nil && isLeftIn }
  var returns: Bool { origin != nil && !isLeftIn }

  var offset: Int? { target.member.rows?.offset(of: row) }

  override func isBlocked(in step: UndoStep) -> Bool {
    (offset != nil) != isLeftIn
      || ledgers.contains { !step.isUndisturbed($0) || step.isOvertaken($0) }
  }
}

/// The order that a list had when a step first moved or removed one of its rows.
final class FormerOrder {
  let rows: RowTable.Snapshot
  let time: Int

  init(_ rows: RowTable.Snapshot, time: Int) { (self.rows, self.time) = (rows, time) }
}
