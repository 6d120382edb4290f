/// A value for some of a list's slots. A value that is replaced is handed back, since its `deinit`
/// must not run during the access.
@usableFromInline
struct SlotTable<Value> {
  @usableFromInline let box: Box<[Value?]>

  @inlinable
  init() { box = Box([]) }

  @inlinable
  var values: [Value?] {
    @_transparent _read { yield box.place.state }
    @_transparent nonmutating _modify { yield &box.place.state }
  }

  @inlinable
  subscript(slot: Int) -> Value? { slot < values.count ? values[slot] : nil }

  @inlinable
  func replace(at slot: Int, with value: Value?) -> Value? {
    values.grow(toHold: slot, with: nil)
    return exchange(&values[slot], with: value)
  }

  // These two are for code that isn't specialised, where each call is dear.

  /// Each of `slots` must have a value.
  func values(at slots: [Int]) -> [Value] {
    let values = values
    var picked: [Value] = []
    picked.reserveCapacity(slots.count)
    for slot in slots { picked.append(values[slot]!) }
    return picked
  }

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
