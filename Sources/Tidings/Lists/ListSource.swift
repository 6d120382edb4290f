/// A list that sends a ``ListChange`` whenever it changes: a ``VarList`` or a ``LiveList``.
///
/// Deriveds and trackers follow every read of it. It is not a `Collection`, since a source's `map`
/// and `filter` work on its messages. Its ``value`` is one.
public protocol ListSource<Element>: ObservableCache where Message == ListChange<Element> {
  /// What the list holds.
  associatedtype Element

  /// The current elements. A type of your own must compute them from Vars or other lists.
  var value: [Element] { get }

  /// The number of elements.
  var count: Int { get }

  /// The element at `offset`, which must be in range.
  subscript(offset: Int) -> Element { get }
}

extension ListSource {
  /// The number of elements.
  public var count: Int { value.count }

  /// Whether the list has no elements.
  public var isEmpty: Bool { count == 0 }

  /// The element at `offset`, which must be in range.
  public subscript(offset: Int) -> Element { value[offset] }

  /// A reset that inserts all of the current elements.
  public var latestMessage: ListChange<Element> { ListChange(resettingTo: value) }
}

/// Traps with the list's own words, before anything has changed.
@usableFromInline
func checkOffset(_ offset: Int, count: Int, allowingEnd: Bool = false) {
  guard offset < 0 || offset > count || offset == count && !allowingEnd else { return }
  fatalError("Tidings: offset \(offset) is out of range for a list of \(count) elements.")
}
