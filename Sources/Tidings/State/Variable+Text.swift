extension Variable where Value == String {
  /// Replaces a part of the text, and sends at most one update.
  ///
  /// ```swift
  /// notes.replaceSubrange(selection, with: "x", as: ann)
  /// ```
  ///
  /// If the Var is a model's `.text`, this says exactly what changed, which an assignment leaves to a guess.
  @inlinable
  public func replaceSubrange(
    _ range: some RangeExpression<String.Index>, with replacement: some StringProtocol,
    as author: AnyAuthor? = nil
  ) {
    let range = range.relative(to: value)
    replace(range, with: String(replacement), as: author)
  }

  @usableFromInline
  func replace(_ range: Range<String.Index>, with replacement: String, as author: AnyAuthor?) {
    apply(TextSplice(replacing: range, in: storage.value, with: replacement), as: author)
  }

  /// Makes a splice, unless it doesn't fit.
  package func apply(_ splice: TextSplice, as author: AnyAuthor? = nil) {
    guard !applyInPlace(splice, as: author), let text = [splice].applied(to: storedValue) else {
      return
    }
    set(text, madeBy: [splice], as: author)
  }

  /// Spares a long text its copy, if nobody needs the old value and there is nothing to compare.
  private func applyInPlace(_ splice: TextSplice, as author: AnyAuthor?) -> Bool {
    let links = existingLinks
    guard splice.isSurelyAChange, !storage.tag.hasCustomEquality,
      !storage.hasVertex, existingChannel?.isObserved != true,
      links.map({ $0.hasOnlyJournals && $0.journals.count == 1 }) != false,
      let range = splice.range(in: storage.value)
    else { return false }
    let (origin, transaction) = (enterOrigin(author, for: self), Transaction.current)
    transaction.hold()
    defer {
      transaction.releaseHold()
      origin?.leave()
      extendLifetime(author)
    }
    guard links?.journals[0].take(splice, of: self) != false else { return false }
    #if DEBUG
      noteValueBeforeChange()
    #endif
    storage.value.replaceSubrange(range, with: splice.insertedText)
    commit(nil, as: author)
    return true
  }

  /// Sets the text, and tells the journals which splices led to it.
  package func set(_ text: String, madeBy splices: [TextSplice], as author: AnyAuthor? = nil) {
    let journals = journals
    for journal in journals {
      journal.expect(SplicedText(old: storedValue, new: text, splices: splices))
    }
    set(text, as: author)
    for journal in journals { journal.expect(nil) }
  }
}
