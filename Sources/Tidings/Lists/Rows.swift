/// A list as its live lists see it, apart from the elements. A row keeps one slot along a whole chain
/// of live lists, so each of them can keep what it knows about the row under that number.
@usableFromInline
class RowIndex {
  typealias Placement = RowOrder.Placement

  final let order = RowOrder()
  @exclusivity(unchecked) final var history = RowHistory()

  /// Call this before any element is replaced, and what it returns after a change, if there was one.
  func beginEdit(removing leaving: [Placement]) -> ([Splice.Arrival], [Placement]) -> Void {
    { _, _ in }
  }

  /// Makes an edit of the first list of a chain, which hands out the slots.
  fileprivate final func apply(_ splice: Splice) -> (freed: [Int], filled: [Int]) {
    let (freed, filled) = order.apply(splice)
    for slot in freed { history.note(.placed, in: slot) }
    for (arrival, slot) in zip(splice.arrivals, filled) {
      history.note(arrival.link == nil ? .born : arrival.isReplaced ? .replaced : .placed, in: slot)
    }
    return (freed, filled)
  }
}

/// The rows of a list, with their elements.
@usableFromInline
final class Rows<Element>: RowIndex {
  let elements: SlotTable<Element>
  /// The edits that observers have not heard of. Nil while there are no observers.
  @exclusivity(unchecked) var unannounced: MergeStack<ListEdit<Element>>?
  private(set) lazy var comparer = Comparer<Element>()
  @exclusivity(unchecked) private var array: [Element]?

  init(_ elements: SlotTable<Element>) { self.elements = elements }

  subscript(offset: Int) -> Element { elements[order.slot(at: offset)]! }

  var value: [Element] {
    let value = array ?? elements.picking(order.slots)
    array = value
    return value
  }

  override func beginEdit(removing leaving: [Placement]) -> ([Splice.Arrival], [Placement]) -> Void
  {
    guard unannounced != nil else { return { _, _ in self.didChange(by: nil) } }
    let old = elements.picking(leaving.map(\.slot))
    return { [self] arrivals, coming in
      let splice = Splice(departures: leaving.map(\.offset), arrivals: arrivals)
      didChange(by: ListEdit(splice, old: old, new: elements.picking(coming.map(\.slot))))
    }
  }

  /// Makes an edit of the first list of a chain.
  func apply(_ edit: ListEdit<Element>, giving newArray: [Element]? = nil) {
    guard !edit.isEmpty else { return }
    let (freed, filled) = apply(edit.splice)
    let replaced = elements.replace(clearing: freed, filling: filled, with: edit.new)
    didChange(by: edit, to: newArray)
    extendLifetime(replaced)
  }

  private func didChange(by edit: ListEdit<Element>?, to newArray: [Element]? = nil) {
    let old = exchange(&array, with: newArray)
    if let edit { extendLifetime(unannounced?.append(edit)) }
    extendLifetime(old)
  }
}
