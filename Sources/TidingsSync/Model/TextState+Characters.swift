extension TextState {
  /// The splices that lead from `old` to `new`, each made to take and give whole characters. So an accent that is typed
  /// after its letter replaces that letter, and nothing that others type can come between the two.
  func fitted(_ splices: [TextSplice], from old: String, to new: String) -> [TextSplice] {
    let splices = splices.filter { $0.removed != $0.inserted }
    guard !splices.isEmpty else { return [] }
    prepareOrder()
    // Only forged data leaves bytes that are no UTF-8, of which the model has a repaired form.
    guard order!.tree.total == old.utf8.count else {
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
