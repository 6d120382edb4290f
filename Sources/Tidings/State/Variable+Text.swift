extension Variable where Value == String {
  /// Replaces a part of the text, and sends at most one update.
  ///
  /// ```swift
  /// notes.replaceSubrange(selection, with: "x", as: ann)
  /// ```
  ///
  /// If the Var is a model's `.text`, this says exactly what changed, which an assignment leaves to a guess.
  public func replaceSubrange(
    _ range: some RangeExpression<String.Index>, with replacement: some StringProtocol,
    as author: AnyAuthor? = nil
  ) {
    var text = value
    let range = range.relative(to: text)
    let splice = TextSplice(
      offset: text[..<range.lowerBound].utf8.count, removed: Array(text[range].utf8),
      inserted: Array(replacement.utf8))
    text.replaceSubrange(range, with: replacement)
    set(text, madeBy: [splice], as: author)
  }

  /// Sets the text, and tells the journals which splices led to it.
  package func set(_ text: String, madeBy splices: [TextSplice], as author: AnyAuthor? = nil) {
    withJournals { $0.expect(splices) }
    set(text, as: author)
    withJournals { $0.expect(nil) }
  }
}

/// One replacement in a text, in UTF-8. In a series, each offset counts in the text that the last one left.
package struct TextSplice {
  package var offset: Int
  package var removed: [UInt8]
  package var inserted: [UInt8]

  package init(offset: Int, removed: [UInt8], inserted: [UInt8]) {
    (self.offset, self.removed, self.inserted) = (offset, removed, inserted)
  }
}
