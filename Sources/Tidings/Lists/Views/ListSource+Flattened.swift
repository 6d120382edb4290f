extension ListSource {
  /// A live list of the elements of the lists that `inner` gives, one list after the other.
  ///
  /// ```swift
  /// let allCards = lanes.flattened { $0.cards }
  /// ```
  ///
  /// An edit of an inner list doesn't run the closure again. An element that goes from one inner list to another in one
  /// batch has moved.
  public func flattened<Inner: ListSource>(_ inner: @escaping (Element) -> Inner)
    -> LiveList<Inner.Element>
  {
    let (origin, lists) = (RowSource(self), SlotTable<RowSource<Inner.Element>>())
    let closure = RowClosure({ RowSource(inner($0)) }, of: origin.elements, into: lists) {
      $0.rows === $1.rows
    }
    let flattening = Flattening(RowClosures(closure, for: origin.rows), in: lists)
    return LiveList(flattening.all.rows) {
      origin.read()
      flattening.update()
    }
  }
}
