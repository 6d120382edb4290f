/// Who set off the work that is running, and to what end. Handlers inherit it, so an edit that names no
/// author can be credited to the one who caused it (M3).
///
/// Invariant: the call that named the author holds it, and then the transaction does until it settles.
/// So an origin must not be used after the outermost call in which it began.
@usableFromInline
package struct Origin: Equatable {
  package enum Purpose {
    case edit, undo, redo, restore, patch

    /// Whether the edits come from elsewhere, so that what answers them is the model's own.
    var isImport: Bool { self == .restore || self == .patch }
  }

  fileprivate var author: Borrowed<AnyAuthor>?
  fileprivate var purpose = Purpose.edit

  package init() {}

  /// Only feeds ask for origins, so none is kept until the process has made one.
  package static func beginKeeping() { AtomicWord(.keepsOrigins).store(1) }

  /// Work that several origins led to is nobody's.
  @inline(__always)
  package mutating func merge(_ other: Origin) { if self != other { self = Origin() } }
}

extension Origin {
  fileprivate init(author: Borrowed<AnyAuthor>?, purpose: Purpose) {
    (self.author, self.purpose) = (author, purpose)
  }

  /// The origin of what is done in answer to a feed's message. It is a new action (M2).
  init(answering purpose: Purpose, by author: AnyAuthor) {
    self.init(author: Borrowed(author), purpose: purpose.isImport ? purpose : .edit)
  }
}

/// Makes `author` the origin of what follows, unless it names nobody. Pass the result to `leave`.
@inlinable @inline(__always)
func enterOrigin(_ author: AnyAuthor?, for source: AnyObject?) -> Origin? {
  guard author != nil, author !== source else { return nil }
  return enterOrigin(Borrowed(author!))
}

@usableFromInline
func enterOrigin(_ author: Borrowed<AnyAuthor>) -> Origin? {
  guard _slowPath(AtomicWord(.keepsOrigins).value != 0) else { return nil }
  let transaction = Transaction.current
  let outer = transaction.state.cause.origin
  if author == outer.author { return nil }
  transaction.state.cause.origin = Origin(
    author: author(isDying) ? Borrowed(DepartedAuthor.shared) : author,
    purpose: outer.purpose.isImport ? .edit : outer.purpose)
  return outer
}

extension Origin {
  /// Puts this origin back. The caller still holds the author that replaced it.
  @usableFromInline
  func leave() {
    let transaction = Transaction.current
    let inner = exchange(&transaction.state.cause.origin, with: self)
    if let author = inner.author, transaction.state.holds > 0 || transaction.state.needsSettling {
      transaction.keep(author)
    }
  }
}

extension Transaction {
  /// Whose an edit that is made now is, and what it is for. Nil stands for the model.
  package var credit: (author: AnyAuthor?, purpose: Origin.Purpose) {
    let origin = state.cause.origin
    if origin.purpose.isImport && state.importDepth != state.depth { return (nil, .edit) }
    return (origin.author?.object, origin.purpose)
  }

  func keep(_ author: Borrowed<AnyAuthor>) {
    guard state.keptAuthors.last.map(Borrowed.init) != author else { return }
    state.keptAuthors.append(author.object)
    state.needsSettling = true
  }
}

/// Runs `body` as a batch whose edits are made for `purpose`.
package func withBatch(
  as author: AnyAuthor?, for purpose: Origin.Purpose, isolation: isolated (any Actor)?,
  _ body: () -> Void
) {
  withBatch(as: author, isolation: isolation) {
    let transaction = Transaction.current
    var origin = Origin(author: transaction.state.cause.origin.author, purpose: purpose)
    if author == nil && transaction.credit.author == nil { origin.author = nil }
    let outer = exchange(&transaction.state.cause.origin, with: origin)
    let outerDepth = exchange(&transaction.state.importDepth, with: transaction.state.depth)
    body()
    (transaction.state.cause.origin, transaction.state.importDepth) = (outer, outerDepth)
  }
}
