/// Tells who has changed one thing since a step did: a value, or an element's place (U2).
///
/// The thing's states form a tree. An edit leads to a new child, and an undo or a redo back to a state that
/// has been. So what was changed and changed back by an undo is as if it had never been changed.
final class Ledger: Hashable {
  enum Subject: Hashable {
    case member(ObjectIdentifier)
    case key(AnyHashable, ObjectIdentifier)
    /// The place of a row, and the value in it.
    case row(Int)
    case content(Int)
    /// The place of a plain object, which has another row in each list.
    case object(ObjectIdentifier)
  }

  struct Stamp {
    fileprivate var id = 0
    /// Whose edit led to this state, and the state at which their unbroken run of edits began.
    fileprivate var owner = Ledger.nobody
    fileprivate var base = 0
    /// For a row, who put it in its list, and when.
    var arrival: (owner: Int, time: Int)?

    /// The same for all states between which there are only edits by `owner`.
    fileprivate func region(of owner: Int) -> Int { self.owner == owner ? base : id }
  }

  /// The number of the owner of edits that are in no step.
  static var nobody: Int { 0 }

  var stamp = Stamp()
  private(set) var editCount = 0
  /// For a row, the list that it last came to. For a text, who typed what.
  weak var list: Member?
  var runs: TextRuns?

  func advance(by owner: Int) {
    editCount += 1
    (stamp.id, stamp.owner, stamp.base) = (editCount, owner, stamp.region(of: owner))
  }

  static func == (lhs: Ledger, rhs: Ledger) -> Bool { lhs === rhs }
  func hash(into hasher: inout Hasher) { hasher.combine(ObjectIdentifier(self)) }

  /// Whether only `owner` has changed the thing since `earlier`.
  func isUndisturbed(since earlier: Stamp, for owner: Int) -> Bool {
    stamp.region(of: owner) == earlier.region(of: owner)
  }
}

/// The ledgers of one history.
final class Ledgers {
  private var all: [Ledger.Subject: Ledger] = [:]
  private var limit = 64
  /// Counts the records that the history has read.
  var time = 0

  subscript(subject: Ledger.Subject) -> Ledger {
    if let known = all[subject] { return known }
    let ledger = Ledger()
    all[subject] = ledger
    return ledger
  }

  /// Who put a row where it is, and when, if that was since the history began.
  func arrival(of row: Int) -> (owner: Int, time: Int)? { all[.row(row)]?.stamp.arrival }

  /// Now and then, drops those that no step holds, unless they say who put a row where it still is.
  func sweep() {
    guard all.count > limit else { return }
    var unused: [Ledger.Subject] = []
    var position = all.startIndex
    while position != all.endIndex {
      defer { all.formIndex(after: &position) }
      guard isKnownUniquelyReferenced(&all.values[position]) else { continue }
      let (subject, ledger) = all[position]
      if case .row(let row) = subject, ledger.list?.rows?.offset(of: row) != nil { continue }
      unused.append(subject)
    }
    for subject in unused { all[subject] = nil }
    limit = 2 * all.count + 64
  }
}
