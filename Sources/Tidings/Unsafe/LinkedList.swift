/// An object that can be in one `LinkedList` at a time.
@usableFromInline
package class Link {
  @exclusivity(unchecked) fileprivate final var next: Unmanaged<Link>?
}

/// A list that is threaded through its elements, so it allocates nothing.
///
/// Invariant: it retains each element, and is empty when it goes. A position is an element that is
/// still in the list, or nil for the place before the first.
struct LinkedList<Element: Link> {
  typealias Position = Borrowed<Element>?

  private var first: Unmanaged<Link>?
  private(set) var last: Position = nil

  @_transparent var isEmpty: Bool { first == nil }

  @_transparent
  func element(after position: Position) -> Position {
    guard let next = link(after: position) else { return nil }
    return Borrowed(at: next.toOpaque())
  }

  @_transparent
  mutating func insert(_ element: Element, after position: Position) {
    element.next = link(after: position)
    setLink(after: position, to: .passRetained(element))
    if position == last { last = Borrowed(element) }
  }

  @_transparent
  mutating func append(_ element: Element) { insert(element, after: last) }

  @_transparent
  mutating func remove(after position: Position) -> Element? {
    guard let element = element(after: position) else { return nil }
    setLink(after: position, to: link(after: element))
    if element == last { last = position }
    return element.reference.takeRetainedValue()
  }

  @_transparent
  private func link(after position: Position) -> Unmanaged<Link>? {
    guard let position else { return first }
    return position { $0.next }
  }

  @_transparent
  private mutating func setLink(after position: Position, to link: Unmanaged<Link>?) {
    if let position { position { $0.next = link } } else { first = link }
  }
}
