/// Hears each change of one Var or list as it is committed, in a batch too, and before any handler.
///
/// The Var holds its journals, and drops each at the first change after it has ended. So nothing has to
/// reach into a Var from the thread on which a feed dies.
package protocol Journal: AnyObject {
  var hasEnded: Bool { get }

  /// A quiet change stores an equal value that may be told from the old one (V7). It has no author.
  func record<Value>(
    _ update: Update<Value>, of variable: Variable<Value>, isQuiet: Bool, by author: AnyAuthor?)

  /// May run user code, which must not edit the list.
  func record<Element>(
    _ edit: ListEdit<Element>, of list: VarList<Element>, isQuiet: Bool, by author: AnyAuthor?)

  /// Says what the next change of a text will be, or with nil that it is no longer coming.
  func expect(_ text: SplicedText?)

  /// Hears a splice that is about to be made in place, or says that it needs the old text and a `record`.
  func take(_ splice: TextSplice, of variable: Variable<String>) -> Bool

  /// Whether a change that is made now would only extend the last one, and needs no old value (V2).
  var isMerging: Bool { get }

  /// Lets go of the value, so that it can change in place.
  func willChangeInPlace()

  func didChangeInPlace<Value>(to value: Value)
}

/// By default, a journal hears nothing.
extension Journal {
  package func record<Value>(
    _ update: Update<Value>, of variable: Variable<Value>, isQuiet: Bool, by author: AnyAuthor?
  ) {}
  package func record<Element>(
    _ edit: ListEdit<Element>, of list: VarList<Element>, isQuiet: Bool, by author: AnyAuthor?
  ) {}
  package func expect(_ text: SplicedText?) {}
  package func take(_ splice: TextSplice, of variable: Variable<String>) -> Bool { false }
  package var isMerging: Bool { true }
  package func willChangeInPlace() {}
  package func didChangeInPlace<Value>(to value: Value) {}
}

/// A Var or a list.
package protocol Journalled: AnyObject {
  var journals: Few<any Journal> { get set }
  #if DEBUG
    var debugLabel: Label { get }
  #endif
}

extension Variable: Journalled {
  package var journals: Few<any Journal> {
    get { existingLinks?.journals ?? Few() }
    set {
      let links = links
      let old = exchange(&links.journals, with: newValue)
      if links.isUnused { tag.state.links = nil }
      extendLifetime(old)
    }
  }

  /// Calls `write` with each journal that has not ended.
  @inline(__always)
  func withJournals(_ write: (any Journal) -> Void) {
    guard let links = existingLinks else { return }
    var hasEnded = false
    for journal in links.journals {
      if journal.hasEnded { hasEnded = true } else { write(journal) }
    }
    if hasEnded { journals.removeAll(where: \.hasEnded) }
  }

  @usableFromInline
  func writeJournals(_ update: Update<Value>, by author: Borrowed<AnyAuthor>) {
    withJournals { $0.record(update, of: self, isQuiet: false, by: author.object) }
  }

  /// Acts on an equal value that has just been stored in a Var with links.
  @usableFromInline
  func commitQuietly(_ update: Update<Value>) {
    guard !areInterchangeable(update.old, update.new) else { return }
    withJournals { $0.record(update, of: self, isQuiet: true, by: nil) }
    if storage.hasVertex && !storage.tag.hasCustomEquality { markEqualValue(at: storage.vertex) }
    settleIfOutermost()
  }

  @usableFromInline
  func writeJournalsInPlace() { withJournals { $0.didChangeInPlace(to: storage.value) } }

  /// The value, in a read that nothing follows.
  @inlinable
  package var storedValue: Value { withExtendedLifetime(self) { storage.value } }

  /// Whether it has changed since it was made.
  package var wasSet: Bool {
    guard let node else { return storage.tag.attribution.hasAnyChange }
    return node.guarded { node.state.attribution.hasAnyChange }
  }

  /// Whether the Var's `==`, or its `isEqual:`, takes the two for no change.
  package func isNoChange(from old: Value, to new: Value) -> Bool { areEqual(old, new) }
}
