extension TextState {
  /// Only forged data leaves bytes that are no UTF-8, of which the model has a repaired form.
  func fits(_ text: String) -> Bool {
    prepareOrder()
    return order!.tree.total == text.utf8.count
  }

  /// Records a splice that is about to be made in `text`.
  func apply(_ splice: TextSplice, to text: String, in change: Change) {
    guard !splice.endsAmongASCII(in: text) else {
      return apply(CollectionOfOne(splice), in: change)
    }
    apply(fitted([splice], from: text, to: [splice].applied(to: text)!), in: change)
  }

  /// The splices that lead from `old` to `new`, each made to take and give whole characters. So an accent that is typed
  /// after its letter replaces that letter, and nothing that others type can come between the two.
  func fitted(_ splices: [TextSplice], from old: String, to new: String) -> [TextSplice] {
    let splices = splices.filter { $0.removed != $0.inserted }
    guard !splices.isEmpty else { return [] }
    guard fits(old) else {
      return [
        TextSplice(
          offset: 0, removed: .init(repeating: 0, count: order!.tree.total),
          inserted: Array(new.utf8))
      ]
    }
    var before = old
    return splices.enumerated().map { index, splice in
      let after = index == splices.count - 1 ? new : [splice].applied(to: before)!
      defer { before = after }
      if splice.endsAmongASCII(in: before) { return splice }
      var (start, extra) = (splice.offset, 0)
      while !before[...].hasBoundary(at: start) || !after[...].hasBoundary(at: start) { start -= 1 }
      let ends = (splice.offset + splice.removed.count, splice.offset + splice.inserted.count)
      while !before[...].hasBoundary(at: ends.0 + extra)
        || !after[...].hasBoundary(at: ends.1 + extra)
      { extra += 1 }
      guard start < splice.offset || extra > 0 else { return splice }
      return TextSplice(
        offset: start, removed: Array(before.utf8.prefix(ends.0 + extra).dropFirst(start)),
        inserted: Array(after.utf8.prefix(ends.1 + extra).dropFirst(start)))
    }
  }
}

extension TextSplice {
  /// If so, it takes and gives whole characters, since no two of ASCII but a CR and an LF make one.
  fileprivate func endsAmongASCII(in text: String) -> Bool {
    func isPlain(_ byte: UInt8?) -> Bool { byte.map { $0 < 0x80 && $0 != 0x0D } ?? true }
    return isPlain(text.byte(at: offset - 1)) && isPlain(text.byte(at: offset + removed.count))
      && isPlain(removed.first) && isPlain(removed.last) && isPlain(inserted.first)
      && isPlain(inserted.last)
  }
}
