extension ListSource {
  /// A live list of the elements for which `isIncluded` is true.
  ///
  /// ```swift
  /// let open = cards.filtered { !$0.done.value && $0.title.value.contains(query.value) }
  /// ```
  ///
  /// The closure runs again for an element only when that is replaced, or when what it read changes.
  @inlinable
  public func filtered(_ isIncluded: @escaping (Element) -> Bool) -> LiveList<Element> {
    live(keeping: SlotTable(), of: isIncluded, areSame: { $0 == $1 }) { $1 ? $0 : nil }
  }

  /// A live list of the elements in ascending order of `key`. Ties keep this list's order.
  ///
  /// ```swift
  /// let ranked = cards.sorted(on: { $0.priority.value })
  /// ```
  @inlinable
  public func sorted<Key: Comparable>(on key: @escaping (Element) -> Key) -> LiveList<Element> {
    sorted(on: key, by: { $0 < $1 })
  }

  /// A live list of the elements in the order that `areInOrder` gives their keys. Ties keep this
  /// list's order.
  ///
  /// ```swift
  /// let backwards = cards.sorted(on: { $0.title.value }, by: >)
  /// ```
  ///
  /// When an element's key changes, only that element moves. When a Var that `areInOrder` read
  /// changes, the whole list is sorted again.
  @inlinable @inline(__always)
  public func sorted<Key>(
    on key: @escaping (Element) -> Key, by areInOrder: @escaping (Key, Key) -> Bool
  ) -> LiveList<Element> {
    let keys = SlotTable<Key>()
    return live(
      keeping: keys, of: key, areSame: { haveSameBits($0, $1) },
      ordering: .init(of: keys, by: areInOrder)
    ) { element, _ in element }
  }

  /// A live list of what `transform` makes of each element.
  ///
  /// ```swift
  /// let rows = cards.mapped { card in withoutTracking { RowModel(card) } }
  /// ```
  ///
  /// A result is kept until its element leaves or is replaced, or until what the closure read changes.
  @inlinable
  public func mapped<Mapped>(_ transform: @escaping (Element) -> Mapped) -> LiveList<Mapped> {
    live(keeping: SlotTable(), of: transform, areSame: makeSamenessTest(), isMapping: true) {
      .some($1)
    }
  }

  /// A live list of the first `count` elements, or of all if there are fewer.
  ///
  /// ```swift
  /// let topTen = players.sorted(on: { $0.score.value }, by: >).limited(to: 10)
  /// ```
  public func limited(to count: Int) -> LiveList<Element> {
    checkCount(count, of: "limited(to:)")
    let (origin, outputs) = (RowSource(self), SlotTable<Element>())
    var rule = RowRule(closure: nil) { slot in
      let belongs = origin.rows.order.offset(of: slot) ?? .max < count
      extendLifetime(outputs.replace(at: slot, with: belongs ? origin.elements[slot] : nil))
      return belongs
    }
    rule.limit = count
    return LiveList(from: origin, by: rule, in: outputs)
  }

  /// A live list that keeps the result of `closure` for each row. `output` gives the row's element, or
  /// nil to leave it out. All that touches elements is here, to be specialised for the user's types.
  @inlinable @inline(__always)
  func live<Result, Output>(
    keeping results: SlotTable<Result>, of closure: @escaping (Element) -> Result,
    areSame: @escaping (Result, Result) -> Bool, ordering: RowRule.Ordering? = nil,
    isMapping: Bool = false, output: @escaping (Element, Result) -> Output?
  ) -> LiveList<Output> {
    let (origin, outputs) = (RowSource(self), SlotTable<Output>())
    let inputs = origin.elements
    let closure = RowClosure(
      closure, of: inputs, into: results, isMapping: isMapping, areSame: areSame)
    let rule = RowRule(ordering: ordering, closure: closure) { slot in
      var element: Output?
      if let input = inputs[slot], let result = results[slot] { element = output(input, result) }
      extendLifetime(outputs.replace(at: slot, with: element))
      return element != nil
    }
    return LiveList(from: origin, by: rule, in: outputs)
  }
}

@usableFromInline
func makeSamenessTest<Value>() -> (Value, Value) -> Bool { Comparer().areSame }
