/// A change on its way through the dependency graph.
package struct Change {
  package enum Kind {
    case variable
    /// A Var took a value that is equal but not the same. That is nobody's edit (V7).
    case equalValue
    /// A registrar's property changed. Unlike a Var, it may be written from any actor.
    case model
    /// An `@Observable` model is about to change, and won't show the writes that follow.
    case hiddenWrites
  }

  package let kind: Kind
  /// Nil if nobody can be credited. Whoever makes the change holds its author.
  package let author: Borrowed<AnyAuthor>?
  /// Where the change's batch runs: its actor, or else its thread. Zero if it is in none.
  let batchHome: UInt

  /// The author as an `Attribution` has it, or zero if the change is nobody's edit.
  @inline(__always)
  var address: UInt { kind == .equalValue ? 0 : author?.address ?? Attribution.unknown }

  @inline(__always)
  package init(_ kind: Kind, by author: Borrowed<AnyAuthor>?, in transaction: Transaction) {
    self.kind = kind
    self.author = author
    // An actor's address is even.
    let thread = UInt(transaction.thread) << 1 | 1
    batchHome = transaction.batchID == 0 ? 0 : transaction.batchActor.map(UInt.init) ?? thread
  }
}

/// What a node has passed on since it was last brought up to date. A change that adds nothing to
/// that stops here, so stale parts of the graph cost later changes nothing.
struct Notice {
  private(set) var isGiven = false
  private var hidesWrites = false
  private var author: UInt = 0
  private var batchHome: UInt = 0

  /// Adds `change`, and says whether it is news: the first change, a second author (V6), or a batch
  /// at whose end other trackers may be due (T2).
  @inline(__always)
  mutating func add(_ change: Change) -> Bool {
    let (address, hidesWrites) = (change.address, change.kind == .hiddenWrites)
    guard isGiven else {
      (isGiven, self.hidesWrites, author, batchHome) = (
        true, hidesWrites, address, change.batchHome
      )
      return true
    }
    var isNews = false
    if address != 0 && address != author && author != Attribution.unknown {
      (author, isNews) = (author == 0 ? address : Attribution.unknown, true)
    }
    if change.batchHome != 0 && change.batchHome != batchHome {
      (batchHome, isNews) = (change.batchHome, true)
    }
    if hidesWrites && !self.hidesWrites { (self.hidesWrites, isNews) = (true, true) }
    return isNews
  }

  @inline(__always)
  mutating func withdraw() { isGiven = false }
}
