/// One replacement in a text, in UTF-8. In a series, each offset counts in the text that the last one left.
package struct TextSplice {
  package var offset: Int
  package var removed: [UInt8]
  package var inserted: [UInt8]

  package init(offset: Int, removed: [UInt8], inserted: [UInt8]) {
    (self.offset, self.removed, self.inserted) = (offset, removed, inserted)
  }

  /// As in a string, a bound inside a scalar stands for that scalar's start.
  init(replacing range: Range<String.Index>, in text: String, with replacement: String) {
    let bytes = text.utf8
    func offset(of index: String.Index) -> Int {
      var offset = bytes.distance(from: bytes.startIndex, to: index)
      precondition(offset <= bytes.count, "Tidings: the range is out of the text's bounds.")
      while text.isInsideScalar(at: offset) { offset -= 1 }
      return offset
    }
    let start = offset(of: range.lowerBound)
    let count = range.isEmpty ? 0 : offset(of: range.upperBound) - start
    self.init(
      offset: start, removed: count == 0 ? [] : Array(bytes.dropFirst(start).prefix(count)),
      inserted: replacement.isEmpty ? [] : Array(replacement.utf8))
  }

  /// What it replaces. Nil if it doesn't fit `text`, or would cut a scalar in two.
  func range(in text: String) -> Range<String.Index>? {
    let (bytes, end) = (text.utf8, offset + removed.count)
    guard end <= bytes.count else { return nil }
    let start = bytes.index(bytes.startIndex, offsetBy: offset)
    let range = start..<bytes.index(start, offsetBy: removed.count)
    if text.isInsideScalar(at: offset) { return nil }
    return removed.isEmpty || !text.isInsideScalar(at: end) && bytes[range].elementsEqual(removed)
      ? range : nil
  }

  /// Whether it can't leave an equal text, as another spelling of "é" would.
  var isSurelyAChange: Bool {
    removed.isEmpty != inserted.isEmpty
      || removed != inserted && removed.allSatisfy(UTF8.isASCII)
        && inserted.allSatisfy(UTF8.isASCII)
  }

  var insertedText: String { inserted.isEmpty ? "" : String(decoding: inserted, as: UTF8.self) }
}

extension String {
  /// Nil outside the text.
  @inlinable @inline(__always)
  package func byte(at offset: Int) -> UInt8? {
    0..<utf8.count ~= offset ? utf8[utf8.index(startIndex, offsetBy: offset)] : nil
  }

  fileprivate func isInsideScalar(at offset: Int) -> Bool {
    byte(at: offset).map(UTF8.isContinuation) == true
  }
}

extension Collection<TextSplice> {
  /// Nil if the splices don't fit `text`.
  package func applied(to text: String) -> String? {
    if count == 1, let range = first!.range(in: text) {
      var text = text
      text.replaceSubrange(range, with: first!.insertedText)
      return text
    }
    // The text is `done` and then `rest`, so splices that go from front to back copy each byte once.
    var (done, rest) = ([UInt8](), [UInt8](text.utf8)[...])
    for splice in self {
      if splice.offset < done.count { rest = (exchange(&done, with: []) + rest)[...] }
      let kept = splice.offset - done.count
      guard kept <= rest.count, rest.dropFirst(kept).starts(with: splice.removed) else {
        return nil
      }
      done += rest.prefix(kept)
      done += splice.inserted
      rest = rest.dropFirst(kept + splice.removed.count)
    }
    return String(decoding: done + rest, as: UTF8.self)
  }
}

/// A text that is about to be set, and how it was made.
package struct SplicedText {
  let old: String
  let new: String
  let splices: [TextSplice]

  /// Nil if `update` is another change, such as one that a handler of `willChange` has made.
  package func splices(for update: Update<String>) -> [TextSplice]? {
    haveSameBits(update.old, old) && haveSameBits(update.new, new) ? splices : nil
  }
}
