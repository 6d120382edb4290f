/// A first-in, first-out queue that gives its memory back when it runs empty.
struct Queue<Element> {
  private var slots: [Element?] = []
  private var head = 0

  @inline(__always) var isEmpty: Bool { slots.isEmpty }

  mutating func append(_ element: Element) { slots.append(element) }

  mutating func popFirst() -> Element? {
    guard head < slots.count else { return nil }
    let element = slots[head].take()
    head += 1
    if head == slots.count {
      slots.removeAllKeepingModestCapacity()
      head = 0
    }
    return element
  }
}

extension Array {
  /// Empties the array. A small buffer stays for reuse; one left over from a burst is freed.
  mutating func removeAllKeepingModestCapacity() {
    if count == 1 && capacity <= 64 {
      removeLast()
    } else {
      removeAll(keepingCapacity: capacity <= 64)
    }
  }
}
