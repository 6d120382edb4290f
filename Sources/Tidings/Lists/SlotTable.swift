/// A value for some of a list's slots. A value that is replaced is handed back, since its `deinit`
/// must not run during the access.
@usableFromInline
struct SlotTable<Value> {
  @usableFromInline let box: Box<[Value?]>
  /// The values at some slots, each of which must have one. It is a closure, so that it is specialised with `init`.
  @usableFromInline let picking: ([Int]) -> [Value]

  @inlinable
  init() {
    let box = Box<[Value?]>([])
    self.box = box
    picking = { slots in slots.map { box.place.state[$0]! } }
  }

  @inlinable
  var values: [Value?] {
    @_transparent _read { yield box.place.state }
    @_transparent nonmutating _modify { yield &box.place.state }
  }

  @inlinable
  subscript(slot: Int) -> Value? { slot < values.count ? values[slot] : nil }

  @inlinable @inline(__always)
  func replace(at slot: Int, with value: Value?) -> Value? {
    values.grow(toHold: slot, with: nil)
    return exchange(&values[slot], with: value)
  }

  /// For code that isn't specialised, where each call is dear.
  func replace(clearing cleared: [Int], filling filled: [Int], with new: [Value]) -> [Value] {
    var (values, old) = (exchange(&values, with: []), [Value]())
    values.grow(toHold: filled.max() ?? -1, with: nil)
    for slot in cleared { if let value = values[slot].take() { old.append(value) } }
    for (index, slot) in filled.enumerated() {
      if let value = exchange(&values[slot], with: new[index]) { old.append(value) }
    }
    self.values = values
    return old
  }
}
