/// What a text or a list held when it came into a document. It is named by a digest of that, so two devices that
/// begin with the same have the same positions, and get it once.
struct Base {
  enum Content {
    /// The other side has it.
    case known
    /// Nil once a byte is deleted. The text's pieces have the rest.
    case text(String?, length: Int)
    /// Nil where a value has been overwritten.
    case values([JSON?])
    case elements([UInt64])

    var isWhole: Bool {
      switch self {
      case .known, .text(nil, _): false
      case .values(let values): values.allSatisfy { $0 != nil }
      default: true
      }
    }

    /// It must be whole.
    var digest: UInt64 {
      var digest = Digest()
      switch self {
      case .known: break
      case .text(let text, _): digest.add(text!)
      case .values(let values): for value in values { digest.add(value!) }
      case .elements(let names): for name in names { digest.add(name) }
      }
      return digest.value
    }
  }

  /// What has been done with it, in the order in which they beat each other.
  enum Use: UInt8 { case none, dismissed, edited }

  var digest: UInt64
  var content: Content
  var stamp = Stamp.none
  var wasSet = false
  var use = Use.none
  /// An edit that gave it that use.
  var mark = Dot.none

  var count: Int {
    switch content {
    case .known: 0
    case .text(_, let length): length
    case .values(let values): values.count
    case .elements(let names): names.count
    }
  }

  /// Whether it was the private start's, and has given way. It keeps its index, which dots refer to.
  var isWithdrawn: Bool { stamp == .none }
}

/// A text or a list: its bases, and from its first edit on an order of positions.
class SequenceState: MemberState {
  final var bases: [Base] = []
  final var order: Order?

  /// Makes the order again after the bases have changed, or for the first time.
  func buildOrder() {}

  final func prepareOrder() { if order == nil { buildOrder() } }

  /// The indices of the bases, the one that beats all others first.
  final var rankedBases: [Int] {
    bases.indices.filter { !bases[$0].isWithdrawn }.sorted {
      let (one, other) = (bases[$0], bases[$1])
      if (one.use == .dismissed) != (other.use == .dismissed) { return other.use == .dismissed }
      if one.wasSet != other.wasSet { return one.wasSet }
      // The private start gives way in a tie of initial values, and is withdrawn before anyone hears of it.
      if !one.wasSet && one.stamp.time == other.stamp.time, let own = sites.privateStart,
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
  final func joinBases(_ incoming: [Base]) -> (indices: [Int], hasChanged: Bool) {
    if bases.isEmpty && incoming.count == 1 && !incoming[0].isWithdrawn {
      bases = incoming
      return ([0], true)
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
      if !base.isWithdrawn,
        base.wasSet == known.wasSet ? sites.replaces(base.stamp, known.stamp) : base.wasSet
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
    return (indices, hasChanged)
  }

  /// `record`, with the dots of bases as they are numbered here.
  final func renumbered(_ record: MemberRecord, _ indices: [Int]) -> MemberRecord {
    if indices.elementsEqual(indices.indices) { return record }
    func local(_ dot: Dot) -> Dot {
      dot.base.map { Dot(base: indices[$0], offset: dot.counter) } ?? dot
    }
    var record = record
    record.renumberBases(local)
    return record
  }

  /// Adds the bases that the other side lacks, or that the record's dots refer to.
  final func exportBases(to record: inout MemberRecord, _ cut: Cut) {
    var indices: [Int] = []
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
  fileprivate mutating func renumberBases(_ renumber: (Dot) -> Dot) {
    for index in runs.indices {
      runs[index].id = renumber(runs[index].id)
      if let parent = runs[index].anchor?.parent { runs[index].anchor?.parent = renumber(parent) }
    }
    for index in rows.indices { rows[index].id = renumber(rows[index].id) }
  }
}

/// A text or a list of plain values. Its first content is one value, so of several bases one wins, unless others
/// have been edited.
class PlainSequenceState: SequenceState {
  /// The indices of the bases that count.
  final var shownBases: [Int] {
    if bases.count == 1 { return bases[0].isWithdrawn ? [] : [0] }
    let edited = bases.indices.filter { bases[$0].use == .edited }
    return edited.isEmpty ? Array(rankedBases.prefix(1)) : edited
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
      (bases[index].use, bases[index].mark) = (.dismissed, change.next().dot)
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
        (bases[index].use, bases[index].mark) = (use, change.next().dot)
      }
    }
  }

  /// Joins the record's bases, has the order ready if it will be needed, and returns the record to join the rest of.
  final func joinBases(of record: MemberRecord) -> MemberRecord {
    let isEdit = !record.runs.isEmpty || !record.rows.isEmpty
    guard !record.bases.isEmpty else {
      if isEdit { prepareOrder() }
      return record
    }
    let (shown, count) = (bases.isEmpty ? [] : shownBases, bases.count)
    let (indices, hasChanged) = joinBases(record.bases)
    if hasChanged && (count == 0 || shownBases != shown) { needsWholeValue = true }
    if bases.count > count && order != nil { needsWholeValue = true }
    if order == nil ? isEdit : bases.count > count { buildOrder() }
    return renumbered(record, indices)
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
