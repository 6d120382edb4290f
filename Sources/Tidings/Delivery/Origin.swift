/// Who set off the work that is running. Handlers inherit it, so an edit that names no
/// author can be credited to the one who caused it (M3).
///
/// Invariant: the call that named the author holds it, and then the transaction does until it settles.
/// So an origin must not be used after the outermost call in which it began.
@usableFromInline
package struct Origin: Equatable {
  /// What another module has attached to a batch. The transaction only carries it.
  package struct Tag: Equatable {
    package let code: UInt8
    /// Whether the tag and the author hold only for the batch's own code, and not for its handlers.
    let isPrivate: Bool

    package init(_ code: UInt8 = 0, isPrivate: Bool = false) {
      (self.code, self.isPrivate) = (code, isPrivate)
    }
  }

  fileprivate var author: Borrowed<AnyAuthor>?
  fileprivate var tag = Tag()

  package init() {}

  /// Only feeds ask for origins, so none is kept until the process has made one.
  package static func beginKeeping() { AtomicWord(.keepsOrigins).store(1) }

  /// Work that several origins led to is nobody's.
  @inline(__always)
  package mutating func merge(_ other: Origin) { if self != other { self = Origin() } }
}

extension Origin {
  init(author: Borrowed<AnyAuthor>?, tag: Tag) { (self.author, self.tag) = (author, tag) }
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
    tag: outer.tag.isPrivate ? Origin.Tag() : outer.tag)
  return outer
}

/// Whether the author of the message that is being delivered only stands in, as a source does when nobody is named.
@usableFromInline
func namesNobody(_ author: AnyAuthor) -> Bool {
  AtomicWord(.keepsOrigins).value != 0
    && Transaction.current.cause.origin.author != Borrowed(author)
    && author is any MessageSource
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
  /// Whose a change that is made now is, if anyone was named, and the tag that goes with it.
  package var credit: (author: AnyAuthor?, tag: Origin.Tag) {
    let origin = state.cause.origin
    if origin.tag.isPrivate && state.taggedDepth != state.depth { return (nil, Origin.Tag()) }
    return (origin.author?.object, origin.tag)
  }

  func keep(_ author: Borrowed<AnyAuthor>) {
    let count = state.keptAuthors.count
    guard count == 0 || Borrowed(state.keptAuthors[count - 1]) != author else { return }
    state.keptAuthors.append(author.object)
    state.needsSettling = true
  }
}

/// Runs `body` as a batch whose changes carry `tag`.
package func withBatch(
  as author: AnyAuthor?, tagged tag: Origin.Tag, isolation: isolated (any Actor)?,
  _ body: () -> Void
) {
  withBatch(as: author, isolation: isolation) {
    let transaction = Transaction.current
    var origin = Origin(author: transaction.state.cause.origin.author, tag: tag)
    if author == nil && transaction.credit.author == nil { origin.author = nil }
    let outer = exchange(&transaction.state.cause.origin, with: origin)
    let outerDepth = exchange(&transaction.state.taggedDepth, with: transaction.state.depth)
    body()
    (transaction.state.cause.origin, transaction.state.taggedDepth) = (outer, outerDepth)
  }
}
