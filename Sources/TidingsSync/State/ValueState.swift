/// A Var whose value is one piece.
class ValueState: MemberState {
  @exclusivity(unchecked) final var register = Register()

  override var json: JSON? { register.winner(sites)?.value }
  override var wasSet: Bool { register.wasSet }
  override var isContested: Bool { register.entries.count > 1 }
  override var origin: Dot? { register.winner(sites)?.stamp.dot }
  override var lastSite: Int { shape == .value ? (origin ?? .none).site : super.lastSite }

  override var losses: [Loss] {
    register.losers(sites).map { Loss(dot: $0.stamp.dot, value: $0.value) }
  }

  override func seed(_ json: JSON, wasSet: Bool, by birth: Birth) {
    register = Register(entries: Few(one: birth.entry(json, wasSet: wasSet)), spent: register.spent)
  }

  override func join(_ record: MemberRecord, _ join: Join) -> Bool {
    guard !record.register.isEmpty else { return false }
    // What the model has yet to be given is not compared.
    guard owner.binding.layout != nil else {
      register.join(record.register, join)
      return true
    }
    let before = register.winner(join.sites)?.value
    register.join(record.register, join)
    return !before.isSpelt(like: register.winner(join.sites)?.value)
  }

  override func export(to record: MemberRecord, _ cut: Cut) -> Bool {
    if cut.lacks(register) { record.register = register }
    return !record.register.isEmpty
  }

  override func forEachEdit(_ visit: (Dot) -> Void) { register.forEachEdit(visit) }
  override func yield(_ start: Int) -> Bool { register.yield(start) }
  override func dismiss(_ loss: Loss, in change: Change) {
    register.dismiss([loss.dot], in: change)
  }
}

/// A `.counter`: its first value, and the sum of each site's changes.
final class CounterState: ValueState {
  /// By site.
  private(set) var counts: [Int: (dot: Dot, sum: Int64)] = [:]
  private var total: Int64 = 0
  /// What merges have added and the model doesn't show yet, by site.
  var unshown: [Int: Int64] = [:]

  override var json: JSON? { json(from: super.json) }
  override var wasSet: Bool { register.wasSet || !counts.isEmpty }
  override func json(with loss: Loss) -> JSON? { json(from: loss.value) }

  private func json(from first: JSON?) -> JSON? {
    guard let first else { return counts.isEmpty ? nil : .number(String(total)) }
    return first.integer.map { .number(String(Int64($0) &+ total)) } ?? first
  }

  func add(_ amount: Int, in change: Change) {
    let lost = register.losers(sites).map(\.stamp.dot)
    if !lost.isEmpty { register.dismiss(lost, in: change) }
    _ = count((counts[change.site]?.sum ?? 0) &+ Int64(amount), at: change.nextDot())
  }

  private func count(_ sum: Int64, at dot: Dot) -> Int64 {
    let added = sum &- (counts.updateValue((dot, sum), forKey: dot.site)?.sum ?? 0)
    total &+= added
    return added
  }

  override func join(_ record: MemberRecord, _ join: Join) -> Bool {
    if super.join(record, join) { needsWholeValue = true }
    for (dot, sum) in record.counts where dot.counter > counts[dot.site]?.dot.counter ?? 0 {
      unshown[dot.site, default: 0] &+= count(sum, at: dot)
    }
    return needsWholeValue || !unshown.isEmpty
  }

  override func export(to record: MemberRecord, _ cut: Cut) -> Bool {
    record.counts = counts.values.filter { !cut.covers($0.dot) }.sorted {
      $0.dot.site < $1.dot.site
    }
    return super.export(to: record, cut) || !record.counts.isEmpty
  }

  override func forEachEdit(_ visit: (Dot) -> Void) {
    super.forEachEdit(visit)
    for count in counts.values { visit(count.dot) }
  }
}
