/// The elements of a list that have one key. It stays the same object for as long as it has any.
public final class ListGroup<Key: Hashable, Element>: Identifiable {
  /// What the elements have in common.
  public let key: Key

  /// The elements, in the order of the whole list. Once the group has left its list, they are none for good.
  public let elements: LiveList<Element>

  /// The key.
  public var id: Key { key }

  init(key: Key, elements: LiveList<Element>) { (self.key, self.elements) = (key, elements) }
}

extension ListSource {
  /// A live list of groups, one for each key that an element has, in ascending order of their keys.
  ///
  /// ```swift
  /// let sections = cards.grouped(by: { $0.lane.value })
  /// for section in sections.value { print(section.key, section.elements.count) }
  /// ```
  ///
  /// The list sends when groups come and go. Each group's ``ListGroup/elements`` sends its own changes.
  @inlinable
  public func grouped<Key: Hashable & Comparable>(by key: @escaping (Element) -> Key)
    -> LiveList<ListGroup<Key, Element>>
  {
    grouped(by: key, order: { $0 < $1 })
  }

  /// A live list of groups, one for each key that an element has, in the order that `areInOrder` gives the keys.
  @inlinable
  public func grouped<Key: Hashable>(
    by key: @escaping (Element) -> Key, order areInOrder: @escaping (Key, Key) -> Bool
  ) -> LiveList<ListGroup<Key, Element>> {
    groups(of: { Few(one: key($0)) }, order: areInOrder)
  }

  /// A live list of groups, in ascending order of their keys. An element is once in the group of each of its keys.
  ///
  /// ```swift
  /// let index = cards.grouped(byEach: { $0.tags.value })
  /// ```
  @inlinable
  public func grouped<Keys: Sequence>(byEach keys: @escaping (Element) -> Keys)
    -> LiveList<ListGroup<Keys.Element, Element>> where Keys.Element: Hashable & Comparable
  {
    grouped(byEach: keys, order: { $0 < $1 })
  }

  /// A live list of groups, in the order that `areInOrder` gives their keys. An element is once in the group of each of
  /// its keys.
  @inlinable
  public func grouped<Keys: Sequence>(
    byEach keys: @escaping (Element) -> Keys,
    order areInOrder: @escaping (Keys.Element, Keys.Element) -> Bool
  ) -> LiveList<ListGroup<Keys.Element, Element>> where Keys.Element: Hashable {
    groups(of: { Few(keys($0)) }, order: areInOrder)
  }

  @inlinable @inline(__always)
  func groups<Key: Hashable>(
    of keys: @escaping (Element) -> Few<Key>, order areInOrder: @escaping (Key, Key) -> Bool
  ) -> LiveList<ListGroup<Key, Element>> {
    let (origin, results) = (RowSource(self), SlotTable<Few<Key>>())
    let closure = RowClosure(keys, of: origin.elements, into: results) { $0.elementsEqual($1) }
    return makeGroups(of: origin, by: closure, in: results, order: areInOrder)
  }
}

@usableFromInline
func makeGroups<Key, Element>(
  of origin: RowSource<Element>, by closure: RowClosure, in keys: SlotTable<Few<Key>>,
  order areInOrder: @escaping (Key, Key) -> Bool
) -> LiveList<ListGroup<Key, Element>> {
  let grouping = Grouping(origin, by: closure, in: keys)
  let buckets = LiveList(grouping.buckets.rows, update: grouping.update)
  return buckets.sorted(on: \.key, by: areInOrder).mapped { bucket in
    let elements = LiveList(bucket.members.rows, changedBy: buckets)
    bucket.list = elements
    return ListGroup(key: bucket.key, elements: elements)
  }
}
