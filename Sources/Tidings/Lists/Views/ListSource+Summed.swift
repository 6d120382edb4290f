extension ListSource {
  /// The sum of what `amount` gives for each element.
  ///
  /// ```swift
  /// let total = cards.summed { $0.cost.value }
  /// ```
  ///
  /// The closure runs again for an element only when that is replaced, or when what it read changes. Nothing is ever
  /// subtracted, so an amount that has gone, even a huge one or a NaN, leaves no trace.
  @inlinable
  public func summed<Amount: AdditiveArithmetic>(_ amount: @escaping (Element) -> Amount)
    -> Derived<Amount>
  {
    let (origin, sums) = (RowSource(self), SumTree<Amount>())
    let closures = RowClosures(
      RowClosure(amount, of: origin.elements, into: sums.amounts) { haveSameBits($0, $1) },
      for: origin.rows)
    return Derived {
      origin.read()
      closures.takeChangedSlots(sums.invalidate)
      return origin.slotsIfFew.map(sums.sum) ?? sums.total
    }
  }
}

extension RowSource {
  /// The slots in order, if the list is so short that adding all its amounts is cheap. That rounds, and overflows, just
  /// as a plain loop does.
  @usableFromInline
  var slotsIfFew: [Int]? { rows.order.count <= 1000 ? rows.order.slots : nil }
}

/// The sum of an amount for each slot, with the sums of ever larger groups of slots kept for the next time.
@usableFromInline
struct SumTree<Amount: AdditiveArithmetic> {
  @usableFromInline let amounts = SlotTable<Amount>()
  /// For each level, the sums that still hold. One stands for eight of the level below.
  @usableFromInline let levels = Box([[Amount?]]())

  @inlinable
  init() {}

  @inlinable
  func invalidate(_ slot: Int) {
    var index = slot
    for level in 0..<levels.place.state.count {
      index >>= 3
      guard index < levels.place.state[level].count else { continue }
      extendLifetime(levels.place.state[level][index].take())
    }
  }

  @inlinable
  func sum(of slots: [Int]) -> Amount { slots.reduce(.zero) { $0 + (amounts[$1] ?? .zero) } }

  @inlinable
  var total: Amount {
    while amounts.values.count >> (3 * levels.place.state.count) > 0 {
      levels.place.state.append([])
    }
    return sum(at: 0, of: levels.place.state.count - 1)
  }

  @inlinable
  func sum(at index: Int, of level: Int) -> Amount {
    guard index << (3 * level + 3) < amounts.values.count else { return .zero }
    levels.place.state[level].grow(toHold: index, with: nil)
    if let known = levels.place.state[level][index] { return known }
    var total = Amount.zero
    for part in index * 8..<index * 8 + 8 {
      total += level == 0 ? amounts[part] ?? .zero : sum(at: part, of: level - 1)
    }
    levels.place.state[level][index] = total
    return total
  }
}
