/// A Var of a set or a dictionary, with a register for each key.
///
/// A register's value is the collection as it is saved with that one key. A key that is gone leaves only its
/// identity behind.
final class KeyedState: MemberState {
  private(set) var keys: [UInt64: Register] = [:]
  private(set) var log = ChangeLog<UInt64>()
  /// The empty collection, and whether any first value was set. If one was, the keys of the others don't count.
  private var first = Register()
  /// The values of the keys that a merge has changed, as the model still has them.
  var replaced: [UInt64: JSON?] = [:]

  private var bias: Register.Bias { shape == .set ? .present : .none }

  /// A dictionary is saved as an object, or as an array of keys and values in turn.
  static func identity(ofPart json: JSON) -> UInt64 {
    json.children.first { _ in true }?.identity ?? 0
  }

  func winner(of identity: UInt64) -> Register.Entry? {
    keys[identity]?.winner(sites, bias: bias).flatMap {
      $0.kind == .initial && first.wasSet ? nil : $0
    }
  }

  /// In the same order on every replica.
  var parts: [JSON] { keys.keys.sorted().compactMap { winner(of: $0)?.value } }

  override var json: JSON? { joined(parts) }
  override var origin: Dot? { first.winner(sites)?.stamp.dot }
  override var wasSet: Bool { first.wasSet || keys.values.contains(where: \.wasSet) }

  override func json(with loss: Loss) -> JSON? {
    joined(keys.keys.sorted().compactMap { $0 == loss.part ? loss.value : winner(of: $0)?.value })
  }

  private func joined(_ parts: [JSON]) -> JSON? {
    guard let sample = parts.first ?? first.winner(sites)?.value else { return nil }
    return sample.isObject
      ? .object(parts.flatMap { (try? $0.members()) ?? [] }) : .array(parts.flatMap(\.children))
  }

  // MARK: Conflicts

  private var contested: Set<UInt64> = []

  override var isContested: Bool { !contested.isEmpty }

  override var losses: [Loss] {
    contested.flatMap { identity in
      keys[identity]!.losers(sites).map { Loss(dot: $0.stamp.dot, value: $0.value, part: identity) }
    }
  }

  override func dismiss(_ loss: Loss, in change: Change) {
    edit(loss.part) { $0.dismiss([loss.dot], in: change) }
  }

  // MARK: Changing

  private func edit(_ identity: UInt64, _ body: (inout Register) -> Void) {
    var register = keys[identity] ?? Register()
    body(&register)
    keys[identity] = register
    log.note(identity, at: sites.tick)
    if shape == .dictionary && register.entries.count > 1 {
      contested.insert(identity)
    } else if !contested.isEmpty {
      contested.remove(identity)
    }
  }

  override func seed(_ json: JSON, wasSet: Bool, by birth: Birth) {
    first = Register(entries: [
      birth.entry(json.isObject ? .object([]) : .array([]), wasSet: wasSet)
    ])
    let (children, width) = (Array(json.children), shape == .set ? 1 : 2)
    for start in stride(from: 0, to: children.count, by: width) {
      let part: JSON =
        json.isObject
        ? .object([(children[start].string ?? "", children[start + 1])])
        : .array(Array(children[start...].prefix(width)))
      edit(Self.identity(ofPart: part)) { $0.entries = [birth.entry(part, wasSet: wasSet)] }
    }
  }

  func write(_ part: JSON?, for identity: UInt64, in change: Change) {
    edit(identity) { $0.write(part, in: change) }
    replaced[identity] = nil
  }

  override func join(_ record: MemberRecord, _ join: Join) -> Bool {
    let (wasEmpty, wasSet) = (first.isEmpty, first.wasSet)
    if !record.register.isEmpty { first.join(record.register, join) }
    if first.wasSet != wasSet || first.isEmpty != wasEmpty { needsWholeValue = true }
    for (identity, register) in record.keys {
      if !needsWholeValue && replaced[identity] == nil {
        replaced[identity] = .some(winner(of: identity)?.value)
      }
      edit(identity) { $0.join(register, join) }
    }
    return needsWholeValue || !replaced.isEmpty
  }

  override func export(to record: MemberRecord, _ cut: Cut) -> Bool {
    if cut.lacks(first) { record.register = first }
    record.keys = log.keys(since: cut.tick).reversed().compactMap { identity in
      keys[identity].flatMap { cut.lacks($0) ? (identity, $0) : nil }
    }
    return !record.register.isEmpty || !record.keys.isEmpty
  }

  override func forEachEdit(_ visit: (Dot) -> Void) {
    for register in keys.values { register.forEachEdit(visit) }
  }

  override func yield(_ start: Int) -> Bool {
    var isLeft = first.yield(start)
    for identity in Array(keys.keys) {
      if winner(of: identity) == nil && keys[identity]?.entries.first?.stamp.dot.site == start {
        keys[identity] = nil
      } else if keys[identity]!.yield(start) {
        isLeft = true
      }
    }
    return isLeft
  }
}
