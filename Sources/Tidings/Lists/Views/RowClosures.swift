/// Runs a closure for each row of a list, and again when the row's element or what the closure read changes. It gathers
/// the rows that its owner has to look at again.
@usableFromInline
final class RowClosures {
  /// What has happened to rows since the owner last looked.
  struct Marks {
    private(set) var slots: [Int] = []
    /// By slot.
    private(set) var news: [RowHistory.News] = []

    @inline(__always)
    mutating func add(_ new: RowHistory.News, to slot: Int) {
      news.grow(toHold: slot, with: .none)
      if news[slot] == .none { slots.append(slot) }
      news[slot] = max(news[slot], new)
    }

    fileprivate mutating func clear() {
      for slot in slots { news[slot] = .none }
      slots.removeAll(keepingCapacity: slots.capacity <= 64)
    }
  }

  let origin: RowIndex
  private let rule: RowClosure?
  private let tree: NodeTree?
  private let marks = Box(Marks())
  @exclusivity(unchecked) private var seenVersion: UInt64 = 0
  @exclusivity(unchecked) private var hasLostOrder = false

  /// Only one node may call `update`. With no closure, it only passes on the origin's news.
  @usableFromInline
  init(_ rule: RowClosure?, for origin: RowIndex) {
    (self.rule, self.origin) = (rule, origin)
    let news: RowHistory.News = rule?.isMapping == true ? .replaced : .placed
    tree = rule.map { [marks] in
      NodeTree(evaluate: $0.evaluate) { marks.place.state.add(news, to: $0) }
    }
  }

  func markAsPlaced(_ slots: [Int]) {
    for slot in slots { marks.place.state.add(.placed, to: slot) }
  }

  /// Catches up with the origin, which must be up to date.
  func update() {
    if exchange(&hasLostOrder, with: false) { markAsPlaced(origin.order.slots) }
    if seenVersion != origin.history.version { takeNews() }
    tree?.read()
  }

  func isMarked(_ slot: Int) -> Bool {
    slot < marks.place.state.news.count && marks.place.state.news[slot] != .none
  }

  /// Updates, and visits the marked rows, for an owner that needs to know no more.
  @usableFromInline
  func takeChangedSlots(_ visit: (Int) -> Void) {
    update()
    takeMarks { for slot in $0.slots { visit(slot) } }
  }

  /// Hands the marks to `body`, if there are any, and then forgets them.
  @inline(__always)
  func takeMarks(_ body: (Marks) -> Void) {
    if !marks.place.state.slots.isEmpty {
      var taken = exchange(&marks.place.state, with: Marks())
      body(taken)
      taken.clear()
      marks.place.state = taken
    }
    // A closure that changed the origin has left no sure order to go by. The owner is stale again.
    if origin.history.version != seenVersion { hasLostOrder = true }
  }

  private func takeNews() {
    let seen = exchange(&seenVersion, with: origin.history.version)
    let (order, isMapping, forget) = (origin.order, rule?.isMapping == true, rule?.forget)
    for (slot, news) in origin.history.news(since: seen) {
      marks.place.state.add(isMapping && news == .replaced ? .placed : news, to: slot)
      if order.offset(of: slot) == nil {
        tree?.clear(slot)
        forget?(slot)
      } else if news >= .replaced {
        tree?.force(slot)
      }
    }
  }
}

/// The user's closure, as a function of a row's slot.
@usableFromInline
struct RowClosure {
  /// Whether the owner's element changes with the closure's result, and not with the origin's element.
  let isMapping: Bool
  /// Runs the closure, and says whether the result has changed.
  let evaluate: (Int) -> Bool
  /// Drops the result.
  let forget: (Int) -> Void

  @usableFromInline
  init(isMapping: Bool, evaluate: @escaping (Int) -> Bool, forget: @escaping (Int) -> Void) {
    (self.isMapping, self.evaluate, self.forget) = (isMapping, evaluate, forget)
  }

  /// Keeps what `closure` makes of each of `inputs` in `results`. It is specialised for the user's types.
  @inlinable @inline(__always)
  init<Input, Result>(
    _ closure: @escaping (Input) -> Result, of inputs: SlotTable<Input>,
    into results: SlotTable<Result>, isMapping: Bool = false,
    areSame: @escaping (Result, Result) -> Bool
  ) {
    self.init(isMapping: isMapping) { slot in
      guard let input = inputs[slot] else { return false }
      let new = closure(input)
      stopRecordingReads()
      guard let old = results.replace(at: slot, with: new) else { return true }
      defer { extendLifetime(old) }
      return !areSame(old, new)
    } forget: { slot in
      extendLifetime(results.replace(at: slot, with: nil))
    }
  }
}
