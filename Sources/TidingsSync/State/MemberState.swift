/// What a replica keeps of one Var or list. A subclass has the rules for one `Shape`.
class MemberState {
  /// The document holds both.
  unowned(unsafe) final let owner: ContainerState
  final var key: Key
  final let shape: Shape
  /// The tick of the first merge that the model doesn't show yet.
  final var unshownSince: Int?
  /// Whether that is more than single edits can tell, so that the whole value must be set.
  final var needsWholeValue = false
  /// The field that it is shown in, and what the `Recorder` has to know of that.
  final var binding = MemberBinding()

  required init(_ key: Key, _ shape: Shape, of owner: ContainerState) {
    (self.key, self.shape, self.owner) = (key, shape, owner)
  }

  static func make(_ key: Key, _ shape: Shape, of owner: ContainerState) -> MemberState {
    switch shape {
    case .value: ValueState(key, shape, of: owner)
    case .counter: CounterState(key, shape, of: owner)
    case .set, .dictionary: KeyedState(key, shape, of: owner)
    case .text: TextState(key, shape, of: owner)
    case .values: ValueListState(key, shape, of: owner)
    case .elements, .child: ElementListState(key, shape, of: owner)
    }
  }

  final var document: Document { owner.document }
  final var sites: Sites { owner.document.sites }

  /// The value that has won, as it is saved. Nil for containers.
  var json: JSON? { nil }
  /// Whether anyone has set it.
  var wasSet: Bool { false }
  /// The values that have lost, and that nobody has dealt with.
  var losses: [Loss] { [] }
  /// Whether there may be any.
  var isContested: Bool { false }
  /// The edit that has given it its first value.
  var origin: Dot? { nil }

  /// The site that is taken for the author of its whole value.
  var lastSite: Int {
    var edit: Dot?
    forEachEdit { if sites.isEdit($0) { edit = $0 } }
    return (edit ?? origin ?? owner.definition?.stamp.dot ?? .none).site
  }

  /// Takes a Var's first value.
  func seed(_ json: JSON, wasSet: Bool, by birth: Birth) {}
  /// Says whether the model has something new to show.
  func join(_ record: MemberRecord, _ join: Join) -> Bool { false }
  /// Fills in what the other side lacks, and says whether there is any.
  func export(to record: inout MemberRecord, _ cut: Cut) -> Bool { false }
  /// Visits, at the least, the last edit of each site that still matters here.
  func forEachEdit(_ visit: (Dot) -> Void) {}
  /// Drops what the private start says in vain, and tells whether anything of it is left.
  func yield(_ start: Int) -> Bool { false }
  func dismiss(_ loss: Loss, in change: Change) {}
  /// The whole value, as it would be if `loss` had won.
  func json(with loss: Loss) -> JSON? { loss.value }
}

/// A value that has lost to another.
struct Loss {
  let dot: Dot
  let value: JSON?
  /// Which key, row or base it is about.
  var part: UInt64 = 0
  var isRemoved = false
}

/// A Var whose value is one piece.
class ValueState: MemberState {
  final var register = Register()

  override var json: JSON? { register.winner(sites)?.value }
  override var wasSet: Bool { register.wasSet }
  override var isContested: Bool { register.entries.count > 1 }
  override var origin: Dot? { register.winner(sites)?.stamp.dot }
  override var lastSite: Int { shape == .value ? (origin ?? .none).site : super.lastSite }

  override var losses: [Loss] {
    register.losers(sites).map { Loss(dot: $0.stamp.dot, value: $0.value) }
  }

  override func seed(_ json: JSON, wasSet: Bool, by birth: Birth) {
    register = Register(entries: [birth.entry(json, wasSet: wasSet)], spent: register.spent)
  }

  override func join(_ record: MemberRecord, _ join: Join) -> Bool {
    guard !record.register.isEmpty else { return false }
    let before = register.winner(join.sites)?.value
    register.join(record.register, join)
    return !before.isSpelt(like: register.winner(join.sites)?.value)
  }

  override func export(to record: inout MemberRecord, _ cut: Cut) -> Bool {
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
    _ = count((counts[change.site]?.sum ?? 0) &+ Int64(amount), at: change.next().dot)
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

  override func export(to record: inout MemberRecord, _ cut: Cut) -> Bool {
    record.counts = counts.values.filter { !cut.covers($0.dot) }.sorted {
      $0.dot.site < $1.dot.site
    }
    return super.export(to: &record, cut) || !record.counts.isEmpty
  }

  override func forEachEdit(_ visit: (Dot) -> Void) {
    super.forEachEdit(visit)
    for count in counts.values { visit(count.dot) }
  }
}

extension Register {
  func forEachEdit(_ visit: (Dot) -> Void) {
    for entry in entries where entry.kind == .edit { visit(entry.stamp.dot) }
  }
}
