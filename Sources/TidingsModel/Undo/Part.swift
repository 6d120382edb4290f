/// What a step did to one thing that is undone by itself: a value, a key, a count, a text or a row's place.
class Part {
  final let subject: Ledger.Subject
  final let target: Target
  /// Parts that share one of these are reversed together or not at all (U3).
  final var ledgers: [Ledger]
  final var isSkipped = false

  required init(_ subject: Ledger.Subject, of target: Target, _ ledger: Ledger) {
    (self.subject, self.target, ledgers) = (subject, target, [ledger])
  }

  /// Whether reversing it would overwrite someone else's edit.
  func isBlocked(in step: UndoStep) -> Bool { false }
}

/// A Var's whole value, that of one of its keys, or that in one row of a list.
final class ValuePart: Part {
  /// What it was before the step, and what the step left. Nil stands for a key that is not there.
  var old: Any?
  var left: Any?

  /// What it is now. Nil as well for a row that is not in its list.
  var current: Any? {
    switch subject {
    case .key(let key, _): (target.source.anyValue as! any Keyed)[part: key]
    case .content(let row): target.offset(of: row).map(target.list!.elements(in: nil).at)
    default: .some(target.source.anyValue)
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

/// The place of one row in one list. The value in it is a part of its own, so that one author can move an
/// element and another change it.
final class PlacePart: Part {
  private(set) var row = 0
  private(set) var node: ModelNode?
  /// Nil if the step added the row.
  private(set) var origin: UndoStep.Origin?
  /// The element, as it last came or went.
  var element: Any?
  /// Whether the step left the row in the list, and when.
  var isLeftIn = true
  var time = 0

  func begin(row: Int, _ element: Any, from origin: UndoStep.Origin?, _ all: Ledgers) {
    (self.row, self.origin) = (row, origin)
    if target.member.field.holdsContainers {
      node = target.member.index?.node(of: element as AnyObject)
    } else if type(of: element) is AnyClass {
      ledgers.append(all[.object(ObjectIdentifier(element as AnyObject))])
    }
  }

  /// Whether reversing it takes the row out of the list, or puts it in.
  var leaves: Bool { origin == nil && isLeftIn }
  var returns: Bool { origin != nil && !isLeftIn }
  var offset: Int? { target.offset(of: row) }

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
