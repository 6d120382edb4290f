/// An array that mostly has one element, and needs no memory of its own for that.
@usableFromInline
package struct Few<Element>: RandomAccessCollection, MutableCollection, RangeReplaceableCollection,
  ExpressibleByArrayLiteral
{
  @usableFromInline var head: Element?
  /// Nil or empty unless there is a head.
  @usableFromInline var tail: [Element]?
  /// Asking whether a large `head` is nil would copy it.
  @usableFromInline package internal(set) var count = 0

  @inlinable package init() {}
  @inlinable package init(one: Element) { (head, count) = (one, 1) }
  @inlinable package init(arrayLiteral elements: Element...) { self.init(elements) }

  @inlinable package var startIndex: Int { 0 }
  @inlinable package var endIndex: Int { count }
  @inlinable package var isEmpty: Bool { count == 0 }
  @inlinable package var first: Element? { head }

  @inlinable
  package subscript(index: Int) -> Element {
    @inline(__always) get { index == 0 ? head! : tail![index - 1] }
    @inline(__always) set { if index == 0 { head = newValue } else { tail![index - 1] = newValue } }
  }

  /// Changes an element where it lies, which the subscript doesn't.
  @inlinable @inline(__always)
  package mutating func withElement<Result>(at index: Int, _ change: (inout Element) -> Result)
    -> Result
  {
    index == 0 ? change(&head!) : change(&tail![index - 1])
  }

  @usableFromInline
  package struct Iterator: IteratorProtocol {
    @usableFromInline var rest: Few
    @usableFromInline var index = 0

    @inlinable @inline(__always) init(_ all: Few) { rest = all }

    @inlinable @inline(__always)
    package mutating func next() -> Element? {
      guard index < rest.count else { return nil }
      index += 1
      return index == 1 ? rest.head.take() : rest.tail![index - 2]
    }
  }

  @inlinable @inline(__always)
  package __consuming func makeIterator() -> Iterator { Iterator(self) }

  @inlinable @inline(__always)
  package func contains(where isMeant: (Element) throws -> Bool) rethrows -> Bool {
    try count > 0 && (isMeant(head!) || count > 1 && tail!.contains(where: isMeant))
  }

  @inlinable @inline(__always)
  package func allSatisfy(_ test: (Element) throws -> Bool) rethrows -> Bool {
    try !contains { try !test($0) }
  }

  @inlinable @inline(__always)
  package mutating func append(_ element: Element) {
    if isEmpty { head = element } else { appendToTail(element) }
    count += 1
  }

  @inlinable
  mutating func appendToTail(_ element: Element) {
    if tail == nil {
      tail = []
      tail!.reserveCapacity(3)
    }
    tail!.append(element)
  }

  @inlinable
  package mutating func append(contentsOf elements: some Sequence<Element>) {
    for element in elements { append(element) }
  }

  @inlinable
  package mutating func popLast() -> Element? {
    guard count > 0 else { return nil }
    count -= 1
    return count == 0 ? head.take() : tail!.removeLast()
  }

  @inlinable @inline(__always)
  package mutating func removeAll(where isMeant: (Element) throws -> Bool) rethrows {
    guard count > 0 else { return }
    if count > 1 {
      try tail!.removeAll(where: isMeant)
      count = 1 + tail!.count
    }
    guard try isMeant(head!) else { return }
    count -= 1
    head = count > 0 ? tail!.removeFirst() : nil
  }

  @inlinable
  package mutating func replaceSubrange(_ range: Range<Int>, with new: some Collection<Element>) {
    let old = exchange(&self, with: Few())
    for index in 0..<range.lowerBound { append(old[index]) }
    append(contentsOf: new)
    for index in range.upperBound..<old.endIndex { append(old[index]) }
  }

  @inlinable @inline(__always)
  package func sorted(by areInOrder: (Element, Element) -> Bool) -> Few {
    if count < 2 { return self }
    var all = Array(self)
    all.sort(by: areInOrder)
    return Few(all)
  }

  /// Visits the elements that have each key, the lowest key first.
  @inlinable
  package func forEachGroup(by key: (Element) -> Int, _ visit: (Int, Few) -> Void) {
    guard let head else { return }
    let first = key(head)
    if tail?.allSatisfy({ key($0) == first }) != false { return visit(first, self) }
    for (key, group) in Dictionary(grouping: self, by: key).sorted(by: { $0.key < $1.key }) {
      visit(key, Few(group))
    }
  }
}

extension Few: Sendable where Element: Sendable {}
