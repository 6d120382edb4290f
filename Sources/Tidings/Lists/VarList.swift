/// A list that you edit, and that sends a ``ListChange`` for each edit.
///
/// ```swift
/// let names = VarList(["Ann"])
/// observer.observe(names) { change in print(change.insertions) }
/// names.append("Bob", as: ann)
/// ```
///
/// Authors and batches work as they do for a ``Variable``. An offset that is out of range traps
/// before anything has changed.
public final class VarList<Element>: Messenger<ListChange<Element>>, ListSource {
  /// Holds the elements, and is the list's place in the dependency graph. Nothing observes it.
  @usableFromInline package let variable: Variable<[Element]>
  /// Counts the edits, which shows whether user code has made one in the middle of another.
  @usableFromInline @exclusivity(unchecked) var revision: UInt = 0
  @exclusivity(unchecked) var existingAudience: Audience?

  /// Makes a list that holds `elements`.
  public init(_ elements: [Element]) {
    variable = Variable(elements) { _, _ in false }
    super.init()
    #if DEBUG
      (variable.debugLabel, variable.isInList) = (debugLabel, true)
    #endif
  }

  /// Makes a list that holds `elements`.
  public convenience init(_ elements: some Sequence<Element>) { self.init(Array(elements)) }

  /// Makes an empty list.
  public override convenience init() { self.init([]) }

  /// The current elements. Setting them sends the difference, by the default author.
  @inlinable
  public var value: [Element] {
    get { variable.value }
    set { set(newValue) }
  }

  /// The element at `offset`. Setting one of the same identity is an update. Any other is a removal
  /// and an insertion.
  public subscript(offset: Int) -> Element {
    @inlinable get {
      let elements = value
      checkOffset(offset, count: elements.count)
      return elements[offset]
    }
    set {
      perform(as: nil) { elements in
        checkOffset(offset, count: elements.count)
        return ListEdit(replacing: [elements[offset]], at: [offset], with: [newValue])
      }
    }
  }

  /// Replaces all elements, and sends the difference by identity, with the fewest moves.
  public func set(_ newElements: [Element], as author: AnyAuthor? = nil) {
    guard isFollowed else { return replaceUnseen(with: newElements, as: author) }
    perform(as: author) { ListEdit(from: $0, to: newElements, by: audience.comparer) }
  }

  /// Adds `element` at the end.
  @inlinable
  public func append(_ element: Element, as author: AnyAuthor? = nil) {
    add(element, at: nil, as: author)
  }

  /// Adds `newElements` at the end, in one change.
  public func append(contentsOf newElements: some Sequence<Element>, as author: AnyAuthor? = nil) {
    let added = Array(newElements)
    perform(as: author) { ListEdit(inserting: added, at: $0.count) }
  }

  /// Adds `element` at `offset`, which may be the end.
  @inlinable
  public func insert(_ element: Element, at offset: Int, as author: AnyAuthor? = nil) {
    add(element, at: offset, as: author)
  }

  /// Removes the element at `offset`, and returns it.
  @inlinable @discardableResult
  public func remove(at offset: Int, as author: AnyAuthor? = nil) -> Element {
    guard canSendAtOnce else { return perform(removingAt: offset, as: author) }
    checkOffset(offset, count: variable.storage.value.count)
    let element = variable.storage.value.remove(at: offset)
    sendAtOnce(ListChange(removals: [(offset, element)], insertions: []), as: author)
    return element
  }

  /// Removes the elements at `offsets`, in one change. They may be in any order, as SwiftUI's `onDelete` gives them.
  public func remove(atOffsets offsets: some Sequence<Int>, as author: AnyAuthor? = nil) {
    let offsets = Set(offsets).sorted()
    perform(as: author) { elements in
      for offset in offsets { checkOffset(offset, count: elements.count) }
      return ListEdit(removing: offsets, from: elements)
    }
  }

  /// Removes every element, in one change.
  public func removeAll(as author: AnyAuthor? = nil) { set([], as: author) }

  /// Removes the elements for which `shouldRemove` is true, in one change. If that throws, nothing
  /// has changed. It may read the list, but not edit it.
  public func removeAll(as author: AnyAuthor? = nil, where shouldRemove: (Element) throws -> Bool)
    rethrows
  {
    try perform(as: author) { elements in
      let offsets = try elements.indices.filter { try shouldRemove(elements[$0]) }
      return ListEdit(removing: offsets, from: elements)
    }
  }

  /// Moves the element at `offset`, so that it ends up at `finalOffset`.
  public func move(from offset: Int, to finalOffset: Int, as author: AnyAuthor? = nil) {
    perform(as: author) { elements in
      checkOffset(offset, count: elements.count)
      checkOffset(finalOffset, count: elements.count)
      let splice = Splice(departures: [offset], arrivals: [.init(offset: finalOffset, link: 0)])
      return ListEdit(splice, old: [elements[offset]], new: [elements[offset]])
    }
  }

  /// Moves the elements at `offsets`, in their present order, to just before the one that is now at `destination`, which
  /// may be the end. That is what SwiftUI's `onMove` means by the two.
  public func move(
    fromOffsets offsets: some Sequence<Int>, toOffset destination: Int, as author: AnyAuthor? = nil
  ) {
    let offsets = Set(offsets).sorted()
    perform(as: author) { elements in
      for offset in offsets { checkOffset(offset, count: elements.count) }
      checkOffset(destination, count: elements.count, allowingEnd: true)
      let (start, moved) = (
        destination - offsets.count { $0 < destination }, elements.picking(offsets)
      )
      let arrivals = offsets.indices.map { Splice.Arrival(offset: start + $0, link: $0) }
      return ListEdit(Splice(departures: offsets, arrivals: arrivals), old: moved, new: moved)
    }
  }

  /// Sorts the elements, with ties kept in order, and sends the fewest moves. If `areInOrder` throws,
  /// nothing has changed. It may read the list, but not edit it.
  public func sort(as author: AnyAuthor? = nil, by areInOrder: (Element, Element) throws -> Bool)
    rethrows
  {
    try perform(as: author) { elements in
      let order = try elements.indices.sorted { try areInOrder(elements[$0], elements[$1]) }
      let arrivals = order.enumerated().map { Splice.Arrival(offset: $0, link: $1) }
      let splice = Splice(departures: Array(elements.indices), arrivals: arrivals)
      return ListEdit(splice, old: elements, new: elements.picking(order))
    }
  }
}

/// Replaces a list's elements: `names <- ["Ann", "Bob"]`.
public func <- <Element>(list: VarList<Element>, elements: [Element]) { list.set(elements) }

extension VarList: Encodable where Element: Encodable {
  /// Encodes the elements as a Var of an array does.
  public func encode(to encoder: any Encoder) throws { try variable.encode(to: encoder) }
}

extension VarList: Decodable where Element: Decodable {
  /// Decodes the elements as a Var of an array does.
  public convenience init(from decoder: any Decoder) throws {
    self.init(try Variable<[Element]>.decodeValue(from: decoder))
  }
}
