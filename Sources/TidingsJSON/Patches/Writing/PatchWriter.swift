/// Writes the operations for one commit (J5, J7).
///
/// It goes by what each member was before the commit and is after it. First come the tests and the edits of values, at
/// the places that containers had. Then containers move and come, and last they go. So an element that changes lists
/// is one `move`, in whatever order its two edits were made.
final class PatchWriter {
  /// A container that has left a place, or is to come to one.
  typealias Entry = (container: any VarContainer, spot: Spot, field: Field)

  let coder: Coder
  private let commit: Commit
  private let index: ModelIndex
  private var operations: [JSON] = []
  private var changesAnything = false
  /// The commit's edit of each list of containers and each child, and where each node departs in those.
  private var edits: [ObjectIdentifier: ListEdit<Any>] = [:]
  private var departures: [Int: [(member: Member, index: Int)]] = [:]
  /// By node, the places that it had before the commit.
  private var spots: [Int: [Spot]] = [:]
  private let root = Spot(nil)
  var (leaving, coming) = ([Entry](), [Entry]())

  /// The coder must give the values that the commit left.
  init(of commit: Commit, in index: ModelIndex, _ coder: Coder) {
    (self.commit, self.index, self.coder) = (commit, index, coder)
  }

  /// Empty if the document is as it was. Throws if it can't be saved.
  func write() throws -> [JSON] {
    operations.reserveCapacity(4)
    let records = Record.mergedByMember(commit.records)
    for record in records where record.member.field.holdsContainers {
      guard let edit = record.listEdit else { continue }
      edits[record.target.id] = edit
      for (number, element) in edit.old.enumerated() {
        departures[index.nodes(for: [element])[0].number, default: []].append(
          (record.member, number))
      }
    }
    for record in records {
      for owner in record.member.owners {
        guard let container = owner.node.container else { continue }
        for spot in try spots(of: owner.node) {
          try write(
            record, in: Slot(owner.field, of: container, at: ModelPath(depth: spot.depth + 1)),
            at: spot)
        }
      }
    }
    if !leaving.isEmpty || !coming.isEmpty { try writeRearrangement() }
    return changesAnything ? operations : []
  }

  func add(_ kind: PatchOperation.Kind, at path: Pointer, expecting: Expectation = .init()) {
    operations.append(PatchOperation(kind: kind, path: path, expects: expecting).json)
    if case .test = kind { return }
    changesAnything = true
  }

  /// Nil stands for a key that is not there.
  func replace(_ old: JSON?, with new: JSON?, at path: @autoclosure () -> Pointer) {
    guard let old else {
      return new.map { add(.add($0), at: path(), expecting: .init(isAbsent: true)) } ?? ()
    }
    guard new?.isSpelt(like: old) != true, case let path = path() else { return }
    add(.test(old), at: path)
    add(new.map { .replace($0) } ?? .remove, at: path)
  }

  func key(_ key: String) -> String { coder.written(key, in: ModelPath()) }

  // MARK: Places

  private func spots(of node: ModelNode, depth: Int = 0) throws -> [Spot] {
    if node === index.root { return [root] }
    // What has left the model may be inside itself, or at any depth.
    if let known = spots[node.number] ?? (depth < ModelPath.maximumDepth ? nil : []) {
      return known
    }
    spots[node.number] = []
    var found: [Spot] = []
    func add(in member: Member, at row: ListState.Row) throws {
      for owner in member.owners {
        let type = owner.field.role == .elements ? owner.field.identifiedType : nil
        for parent in try spots(of: owner.node, depth: depth + 1) {
          let list = type == nil ? nil : state(of: member, at: parent)
          found.append(Spot((parent, key(owner.field.key), list, row)))
          found.last!.id = try node.container.flatMap {
            try type?.saveID(of: $0, coder, at: ModelPath())
          }
        }
      }
    }
    for (member, offset) in commit.places(of: node) {
      // A place that it has come to in the commit is none that it had.
      let arrivals = edits.isEmpty ? [] : edits[ObjectIdentifier(member)]?.splice.arrivals ?? []
      let count = partition(arrivals.indices) { arrivals[$0].offset <= offset }
      if count > 0 && arrivals[count - 1].offset == offset { continue }
      try add(in: member, at: .untouched(offset - count))
    }
    for (member, index) in departures[node.number] ?? [] {
      try add(in: member, at: .departure(index))
    }
    spots[node.number] = found
    return found
  }

  private func state(of member: Member, at spot: Spot) -> ListState {
    guard !edits.isEmpty, let splice = edits[ObjectIdentifier(member)]?.splice else {
      return ListState()
    }
    let state = spot.lists[ObjectIdentifier(member)] ?? ListState(splice)
    spot.lists[ObjectIdentifier(member)] = state
    return state
  }

  /// Tests the id of each element on the way to `spot`, and returns the path of one of its members.
  func reach(_ slot: Slot, at spot: Spot) -> Pointer {
    func testIDs(down spot: Spot) {
      if let parent = spot.place?.parent { testIDs(down: parent) }
      if let id = spot.id.take() { add(.test(id), at: spot.pointer[key(Schema.idKey)]) }
    }
    testIDs(down: spot)
    return spot.pointer[key(slot.field.key)]
  }

  // MARK: Members

  private func write(_ record: Record, in slot: Slot, at spot: Spot) throws {
    if slot.field.role == .values { return try writeValues(of: record, in: slot, at: spot) }
    if slot.field.holdsContainers { return try noteRearrangement(by: record, in: slot, at: spot) }
    if slot.field.hasParts, try writeKeys(of: record, in: slot, at: spot) { return }
    func write<Value: Codable>(_ type: Value.Type) throws {
      let (old, new) = record.values!
      let saved = (try coder.save(old as! Value, in: slot), try coder.save(new as! Value, in: slot))
      replace(saved.0, with: saved.1, at: reach(slot, at: spot))
    }
    try slot.field.valueType == String.self ? write(String.self) : write(slot.codableType)
  }

  /// Returns false for a set, and if a dictionary is saved as an array or a key is spelt anew. Those are replaced whole.
  private func writeKeys(of record: Record, in slot: Slot, at spot: Spot) throws -> Bool {
    guard let type = slot.field.valueType as? any CodableDictionary.Type, !coder.wrapsVars,
      case .setKeys(let edits) = record.edit
    else { return false }
    var changes: [String: (old: JSON?, new: JSON?)] = [:]
    for edit in edits {
      let saved = try [edit.old, edit.new].map { value in
        try value.flatMap {
          try coder.save(any: type.with($0, for: edit.key), at: slot.path).members()?.first
        }
      }
      guard let key = (saved[0] ?? saved[1])?.key, changes[key] == nil else { return false }
      changes[key] = (saved[0]?.value, saved[1]?.value)
    }
    for (key, change) in changes.sorted(by: { $0.key < $1.key }) {
      replace(change.old, with: change.new, at: reach(slot, at: spot)[key])
    }
    return true
  }

  private func noteRearrangement(by record: Record, in slot: Slot, at spot: Spot) throws {
    guard let edit = edits[record.target.id] else { return }
    if record.leavesRepeatedIDs { throw Refusal("An id is in a list more than once.") }
    let (field, path) = (slot.field, reach(slot, at: spot))
    let list = field.role == .elements ? state(of: record.member, at: spot) : nil
    if list != nil {
      try testNeighbours(in: FormerList(edit, of: record.target.source, coder), of: slot, at: path)
    }
    for (number, element) in edit.old.enumerated() {
      let own = try spots(of: index.nodes(for: [element])[0]).first {
        $0.place?.row == .departure(number) && $0.place?.parent === spot
          && $0.place?.key == path.tokens.last
      }
      guard let own else { throw Refusal("An element has no place.") }
      leaving.append((element as! any VarContainer, own, field))
    }
    for (number, element) in edit.new.enumerated() {
      coming.append(
        (element as! any VarContainer, Spot((spot, key(field.key), list, .arrival(number))), field))
    }
  }

  private func writeValues(of record: Record, in slot: Slot, at spot: Spot) throws {
    guard let edit = record.listEdit else { return }
    _ = try slot.codableType
    func save(_ value: Any) throws -> JSON { try coder.save(any: value, at: slot.outer) }
    var (splice, old, new) = (edit.splice, try edit.old.map(save), try edit.new.map(save))
    let before = FormerList(edit, of: record.target.source, coder)
    if try before.isSpeltAlikeAfterwards(save) { return }
    let path = reach(slot, at: spot)
    try testValues(of: before, at: path, save)
    for (number, arrival) in splice.arrivals.enumerated() {
      guard let link = arrival.link, !old[link].isSpelt(like: new[number]) else { continue }
      add(.replace(new[number]), at: path[splice.departures[link]])
    }
    if let kept = splice.dropUnchanged(isSame: { _, _ in true }) {
      (old, new) = ([], kept.arrivals.map { new[$0] })
    }
    let state = ListState(splice)
    func take(_ departure: Int) -> Pointer {
      defer { state.mark(.departure(departure), isPresent: false) }
      return path[state.offset(of: .departure(departure))]
    }
    for (number, next) in splice.successors.enumerated().reversed() where next == nil {
      add(.remove, at: take(number))
    }
    for (number, arrival) in splice.arrivals.enumerated() {
      let from = arrival.link.map(take)
      add(
        from.map { .move(from: $0) } ?? .add(new[number]),
        at: path[state.offset(of: .arrival(number))])
      state.mark(.arrival(number), isPresent: true)
    }
  }
}
