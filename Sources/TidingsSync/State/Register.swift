/// What a merge knows besides the records that it joins.
struct Join {
  let sites: Sites
  /// What the sender had seen. An entry that this covers, and that the sender lacks, was overwritten.
  let context: Vector
  /// The sum of all counts afterwards, which no honest turn exceeds.
  let total: Int64

  /// Keeps what both have, and what one has that the other has not seen.
  @inline(__always)
  func join<Entry>(_ mine: inout Few<Entry>, with theirs: Few<Entry>, dot: (Entry) -> Dot) {
    mine.removeAll { entry in
      context.covers(dot(entry)) && !theirs.contains { dot($0) == dot(entry) }
    }
    for index in theirs.indices where !sites.covers(dot(theirs[index])) {
      mine.append(theirs[index])
    }
  }
}

/// One value, as all the writes that no other has overwritten. One of them wins, and the others are conflicts.
struct Register {
  struct Entry {
    /// In the order in which they beat each other.
    enum Kind: UInt8 {
      /// The winner's value as conflicts were dismissed. Without it, dismissals that cross could leave nothing.
      case dismissal
      /// What a Var held that was never set.
      case initial
      /// What a start has set.
      case start
      case edit
    }

    var kind: Kind
    var stamp: Stamp
    /// Nil for a key or a row that is gone, and where only the edit itself matters.
    var value: JSON?

    /// Starts don't see each other, so their entries are told apart by content, and not by their dots.
    var isCausal: Bool { kind == .edit || kind == .dismissal }

    fileprivate var digest: UInt32 {
      var digest = Digest()
      digest.add(value ?? .null)
      return UInt32(truncatingIfNeeded: digest.value)
    }
  }

  /// Which of two concurrent edits wins, before the clocks are asked.
  enum Bias { case none, present, absent }

  var entries = Few<Entry>()
  /// The digests of the values that starts had set, and that were overwritten. Another start can't bring them back.
  var spent: [UInt32] = []

  var isEmpty: Bool { entries.isEmpty && spent.isEmpty }
  var wasSet: Bool { entries.contains { $0.kind != .initial } }

  func winner(_ sites: Sites, bias: Bias = .none) -> Entry? {
    if entries.count < 2 { return entries.first }
    return entries.max { other, one in
      if one.kind != other.kind { return one.kind.rawValue > other.kind.rawValue }
      if bias != .none && (one.value == nil) != (other.value == nil) {
        return (one.value == nil) == (bias == .absent)
      }
      return sites.beats(one.stamp, other.stamp)
    }
  }

  /// The set values that have lost, and that differ from the winner.
  func losers(_ sites: Sites, bias: Bias = .none) -> [Entry] {
    guard entries.count > 1, let winner = winner(sites, bias: bias) else { return [] }
    return entries.filter {
      ($0.kind == .start || $0.kind == .edit) && !$0.value.isSpelt(like: winner.value)
    }
  }

  func forEachEdit(_ visit: (Dot) -> Void) {
    for entry in entries where entry.kind == .edit { visit(entry.stamp.dot) }
  }

  // MARK: Changing

  mutating func write(_ value: JSON?, in change: Change) {
    overwrite(in: change) { _ in true }
    entries.append(Entry(kind: .edit, stamp: change.next(), value: value))
  }

  mutating func dismiss(_ dots: [Dot], in change: Change, bias: Bias = .none) {
    let value = winner(change.sites, bias: bias)?.value
    overwrite(in: change) { $0.kind == .dismissal || dots.contains($0.stamp.dot) }
    entries.append(Entry(kind: .dismissal, stamp: change.next(), value: value))
  }

  mutating func overwrite(in change: Change, where isMeant: (Entry) -> Bool) {
    entries.removeAll { entry in
      guard isMeant(entry) else { return false }
      if entry.kind == .start { spent.append(entry.digest) }
      if entry.isCausal { change.noteSeen(entry.stamp.dot) }
      return true
    }
  }

  mutating func join(_ other: Register, _ join: Join) {
    if isEmpty && other.entries.count == 1 { return self = other }
    if other.entries.allSatisfy({ $0.isCausal }) && entries.allSatisfy({ $0.isCausal })
      && spent == other.spent
    {
      return join.join(&entries, with: other.entries) { $0.stamp.dot }
    }
    // Mostly one edit overwrites all that is here, and the sender knows of all that is spent.
    if other.entries.count == 1 && other.entries[0].kind == .edit
      && !join.sites.covers(other.entries[0].stamp.dot)
      && spent.allSatisfy(other.spent.contains)
      && entries.allSatisfy({
        $0.isCausal
          ? join.context.covers($0.stamp.dot)
          : $0.kind == .initial || other.spent.contains($0.digest)
      })
    {
      return self = other
    }
    if !other.spent.isEmpty { spent = Set(spent + other.spent).sorted() }
    var seeds = Few<Entry>()
    for entry in (entries + other.entries) where !entry.isCausal {
      if entry.kind == .start && spent.contains(entry.digest) { continue }
      guard
        let twin = seeds.firstIndex(where: {
          $0.kind == entry.kind && $0.value.isSpelt(like: entry.value)
        })
      else {
        seeds.append(entry)
        continue
      }
      if join.sites.replaces(entry.stamp, seeds[twin].stamp) { seeds[twin] = entry }
    }
    entries.removeAll { !$0.isCausal }
    join.join(&entries, with: other.entries.filter(\.isCausal)) { $0.stamp.dot }
    entries += seeds
    guard entries.count > 1 else { return }
    // An initial value that has lost is no conflict, and can never win again.
    let best = wasSet ? nil : initialWinner(join.sites)
    entries.removeAll { $0.kind == .initial && $0.stamp != best }
  }

  private func initialWinner(_ sites: Sites) -> Stamp? {
    let winner = winner(sites)!.stamp
    let tied = entries.first { $0.stamp.time == winner.time && $0.stamp != winner }
    return winner.dot.site == sites.privateStart ? tied?.stamp ?? winner : winner
  }

  /// Drops what the private start says in vain, and tells whether anything of it is left.
  mutating func yield(_ start: Int) -> Bool {
    guard let own = entries.firstIndex(where: { $0.stamp.dot.site == start }) else { return false }
    let isRepeated = entries.contains {
      $0.kind == .edit && $0.value.isSpelt(like: entries[own].value)
    }
    if isRepeated { entries.remove(at: own) }
    return !isRepeated
  }
}
