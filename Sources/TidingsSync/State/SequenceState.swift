/// A text or a list: its bases, and from its first edit on an order of positions.
class SequenceState: MemberState {
  @exclusivity(unchecked) final var bases: [Base] = []
  @exclusivity(unchecked) final var order: Order?

  /// Makes the order again after the bases have changed, or for the first time.
  func buildOrder() {}

  final func prepareOrder() { if order == nil { buildOrder() } }

  /// The indices of the bases, the one that beats all others first.
  final var rankedBases: [Int] {
    bases.indices.filter { !bases[$0].isWithdrawn }.sorted {
      let (one, other) = (bases[$0], bases[$1])
      if (one.use == .dismissed) != (other.use == .dismissed) { return other.use == .dismissed }
      if one.wasSet != other.wasSet { return one.wasSet }
      // The private start gives way in a tie of initial values, and is withdrawn before anyone hears of it. Its
      // containers are not, so they must rank as they will on every replica.
      if !shape.holdsContainers && !one.wasSet && one.stamp.time == other.stamp.time,
        let own = sites.privateStart,
        (one.stamp.dot.site == own) != (other.stamp.dot.site == own)
      {
        return other.stamp.dot.site == own
      }
      return one.stamp == other.stamp
        ? one.digest < other.digest : sites.beats(one.stamp, other.stamp)
    }
  }

  override var origin: Dot? { rankedBases.first.map { bases[$0].stamp.dot } }
  override var wasSet: Bool { order != nil || bases.contains(where: \.wasSet) }

  /// An empty first value needs no base, unless it was set and so has to beat others.
  final func seed(_ content: Base.Content, wasSet: Bool, by birth: Birth) {
    let base = Base(digest: content.digest, content: content, stamp: birth.stamp, wasSet: wasSet)
    guard wasSet || base.count > 0 else { return }
    if joinBases([base]).hasChanged && order != nil { buildOrder() }
  }

  /// Returns the index here of each of `incoming`, and whether anything changed but a mark.
  final func joinBases(_ incoming: [Base]) -> (indices: Few<Int>, hasChanged: Bool) {
    if bases.isEmpty && incoming.count == 1 && !incoming[0].isWithdrawn {
      bases = incoming
      return (Few(one: 0), true)
    }
    var hasChanged = false
    let indices = incoming.map { base in
      guard let index = bases.firstIndex(where: { $0.digest == base.digest && !$0.isWithdrawn })
      else {
        bases.append(base)
        hasChanged = true
        return bases.count - 1
      }
      let known = bases[index]
      // The private start's base may be withdrawn, so it must not stand for another's.
      let isPrivateList = shape == .elements && known.stamp.dot.site == sites.privateStart
      if !base.isWithdrawn,
        base.wasSet == known.wasSet || isPrivateList
          ? sites.replaces(base.stamp, known.stamp) : base.wasSet
      {
        (bases[index].stamp, bases[index].wasSet) = (base.stamp, base.wasSet)
        if bases.count > 1 { hasChanged = true }
      }
      if base.use.rawValue > known.use.rawValue {
        (bases[index].use, bases[index].mark) = (base.use, base.mark)
        if bases.count > 1 { hasChanged = true }
      }
      return index
    }
    return (Few(indices), hasChanged)
  }

  /// Gives the dots of bases in `record` the numbers that they have here.
  final func renumber(_ record: MemberRecord, _ indices: Few<Int>) {
    if indices.elementsEqual(indices.indices) { return }
    record.renumberBases { dot in
      dot.base.map { Dot(base: indices[$0], offset: dot.counter) } ?? dot
    }
  }

  /// Adds the bases that the other side lacks, or that the record's dots refer to.
  final func exportBases(to record: MemberRecord, _ cut: Cut) {
    guard !bases.isEmpty else { return }
    var indices = Few<Int>()
    func add(_ base: Int) -> Int {
      if let known = indices.firstIndex(of: base) { return known }
      indices.append(base)
      return indices.count - 1
    }
    for (index, base) in bases.enumerated()
    where !base.isWithdrawn && (!cut.covers(base.stamp.dot) || !cut.covers(base.mark)) {
      _ = add(index)
    }
    record.renumberBases { dot in dot.base.map { Dot(base: add($0), offset: dot.counter) } ?? dot }
    record.bases = indices.map { index in
      var base = bases[index]
      if cut.covers(base.stamp.dot) { (base.content, base.stamp) = (.known, .none) }
      if cut.covers(base.mark) { (base.use, base.mark) = (.none, .none) }
      return base
    }
  }

  override func forEachEdit(_ visit: (Dot) -> Void) {
    for base in bases where base.wasSet { visit(base.stamp.dot) }
  }

  final func withdrawBase(at index: Int) {
    (bases[index].content, bases[index].stamp, bases[index].wasSet) = (.known, .none, false)
  }
}

extension MemberRecord {
  fileprivate func renumberBases(_ renumber: (Dot) -> Dot) {
    for index in runs.indices {
      runs[index].id = renumber(runs[index].id)
      if let parent = runs[index].anchor?.parent { runs[index].anchor?.parent = renumber(parent) }
    }
    for index in rows.indices { rows[index].id = renumber(rows[index].id) }
  }
}
