/// Tells who has changed one thing since a step did: a Var's value, or an element's place (U2).
///
/// The thing's states form a tree. An edit leads to a new child, and an undo or a redo back to a state that
/// has been. So what was changed and changed back by an undo is as if it had never been changed.
class Ledger {
  struct Stamp {
    fileprivate var id = 0
    /// Whose edit led to this state, and the state at which their unbroken run of edits began.
    fileprivate var owner = Ledger.nobody
    fileprivate var base = 0
    /// For a place, how many more times the element is in a list than it was at first.
    fileprivate var copies = 0

    /// The same for all states between which there are only edits by `owner`.
    fileprivate func region(of owner: Int) -> Int { self.owner == owner ? base : id }
  }

  /// The number of the owner of edits that are in no step.
  static var nobody: Int { 0 }

  final var stamp = Stamp()
  private var stateCount = 0

  final func advance(by owner: Int, copies: Int) {
    stateCount += 1
    stamp = Stamp(
      id: stateCount, owner: owner, base: stamp.region(of: owner), copies: stamp.copies + copies)
  }

  /// Whether only `owner` has changed the thing since `earlier`, and has neither added nor removed it.
  final func isUndisturbed(since earlier: Stamp, for owner: Int) -> Bool {
    stamp.region(of: owner) == earlier.region(of: owner) && stamp.copies == earlier.copies
  }
}

/// The ledgers of the elements that are objects, whose places are followed from list to list (U3).
final class ObjectLedgers {
  /// It lives for as long as a step holds it.
  final class Entry: Ledger {
    /// Holding it keeps its address from being used again.
    let object: AnyObject
    private let table: ObjectLedgers

    fileprivate init(of object: AnyObject, in table: ObjectLedgers) {
      (self.object, self.table) = (object, table)
    }

    deinit { table.entries[ObjectIdentifier(object)] = nil }
  }

  private var entries: [ObjectIdentifier: Unowned<Entry>] = [:]

  var isEmpty: Bool { entries.isEmpty }

  func ledger(of object: AnyObject) -> Entry {
    if let known = entries[ObjectIdentifier(object)] { return known.object }
    let entry = Entry(of: object, in: self)
    entries[ObjectIdentifier(object)] = Unowned(object: entry)
    return entry
  }
}

/// An entry of a table that its object removes as it dies.
struct Unowned<Object: AnyObject> {
  unowned let object: Object
}
