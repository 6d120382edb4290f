extension Array {
  /// Adds copies of `filler` until `index` is valid.
  @inlinable @inline(__always)
  mutating func grow(toHold index: Int, with filler: @autoclosure () -> Element) {
    if index >= count { append(contentsOf: repeatElement(filler(), count: index + 1 - count)) }
  }

  /// Appends `element`. A full array first drops what has ended, so that it grows only with what lives.
  package mutating func append(_ element: Element, droppingWhenFull hasEnded: (Element) -> Bool) {
    if count == capacity {
      removeAll(where: hasEnded)
      // Room to spare keeps the sweeps rare.
      reserveCapacity(count * 2)
    }
    append(element)
  }
}
