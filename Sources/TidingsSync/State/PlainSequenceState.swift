/// A text or a list of plain values. Its first content is one value, so of several bases one wins, unless others
/// have been edited.
class PlainSequenceState: SequenceState {
  /// The indices of the bases that count.
  final var shownBases: Few<Int> {
    if bases.count < 2 { return bases.isEmpty || bases[0].isWithdrawn ? Few() : Few(one: 0) }
    let edited = bases.indices.filter { bases[$0].use == .edited }
    return edited.isEmpty ? Few(rankedBases.prefix(1)) : Few(edited)
  }

  /// In the same order on every replica.
  final var orderedBases: [Int] {
    bases.indices.filter { bases[$0].count > 0 }.sorted { bases[$0].digest < bases[$1].digest }
  }

  /// A base's content, as it is saved.
  func json(ofBase index: Int) -> JSON? { nil }

  override var isContested: Bool { bases.count > 1 }

  override var losses: [Loss] {
    let shown = shownBases
    return bases.indices.filter {
      bases[$0].wasSet && bases[$0].use == .none && !shown.contains($0)
    }
    .map { Loss(dot: bases[$0].stamp.dot, value: json(ofBase: $0), part: bases[$0].digest) }
  }

  override func dismiss(_ loss: Loss, in change: Change) {
    for index in bases.indices where bases[index].digest == loss.part {
      (bases[index].use, bases[index].mark) = (.dismissed, change.nextDot())
    }
  }

  /// Call this before a local edit. It keeps what is being edited from losing, and settles what has lost.
  final func beginEdit(in change: Change) {
    prepareOrder()
    guard bases.contains(where: { $0.use == .none }) else { return }
    let shown = shownBases
    for index in bases.indices where !bases[index].isWithdrawn {
      let use: Base.Use = shown.contains(index) ? .edited : .dismissed
      if bases[index].use.rawValue < use.rawValue {
        (bases[index].use, bases[index].mark) = (use, change.nextDot())
      }
    }
  }

  /// Joins the record's bases, and has the order ready if it will be needed.
  final func joinBases(of record: MemberRecord) {
    let isEdit = !record.runs.isEmpty || !record.rows.isEmpty
    guard !record.bases.isEmpty else {
      if isEdit { prepareOrder() }
      return
    }
    let (shown, count) = (shownBases, bases.count)
    let (indices, hasChanged) = joinBases(record.bases)
    if hasChanged && (count == 0 || !shownBases.elementsEqual(shown)) { needsWholeValue = true }
    if bases.count > count && order != nil { needsWholeValue = true }
    if order == nil ? isEdit : bases.count > count { buildOrder() }
    renumber(record, indices)
  }

  override func yield(_ start: Int) -> Bool {
    guard let own = bases.firstIndex(where: { !$0.isWithdrawn && $0.stamp.dot.site == start })
    else { return false }
    if bases[own].wasSet || shownBases.contains(own) { return true }
    withdrawBase(at: own)
    if order != nil {
      buildOrder()
      needsWholeValue = true
    }
    return false
  }
}
