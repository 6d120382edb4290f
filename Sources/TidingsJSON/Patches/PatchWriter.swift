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
  private let replay: Replay
  let index: ModelIndex
  var operations: [PatchOperation] = []
  private var tested: Set<Pointer> = []

  private let records: [Record]
  /// The commit's edit of each list of containers and each child, and where each node departs in those.
  private var edits: [ObjectIdentifier: ListEdit<Any>] = [:]
  private var departures: [Int: [(member: Member, index: Int)]] = [:]
  /// By node, the places that it had before the commit.
  private var spots: [Int: [Spot]] = [:]
  var leaving: [Entry] = []
  var coming: [Entry] = []

  init(of commit: Commit, _ replay: Replay, in index: ModelIndex, _ coder: Coder) {
    (self.commit, self.replay, self.index, self.coder) = (commit, replay, index, coder)
    records = Record.mergedByMember(commit.records[...])
  }

  /// Empty if the document is as it was. Throws if it can't be saved.
  func write() throws -> [PatchOperation] {
    for record in records where record.member.field.holdsContainers {
      guard case .editList(let edit) = record.edit, !edit.isEmpty else { continue }
      edits[ObjectIdentifier(record.member)] = edit
      for (number, element) in edit.old.enumerated() {
        departures[index.node(of: element as AnyObject)!.number, default: []].append(
          (record.member, number))
      }
    }
    for record in records {
      for owner in record.member.owners {
        for spot in try spots(of: owner.node) { try write(record, owner.field, at: spot) }
      }
    }
    if !leaving.isEmpty || !coming.isEmpty { try writeRearrangement() }
    return operations.contains { if case .test = $0.kind { false } else { true } } ? operations : []
  }

  func add(
    _ kind: PatchOperation.Kind, at path: Pointer, expecting: PatchOperation.Expectation = .init()
  ) {
    operations.append(PatchOperation(kind: kind, path: path, expects: expecting))
  }

  func key(_ key: String) -> String { coder.written(key, in: ModelPath()) }

  // MARK: Places

  private func spots(of node: ModelNode, depth: Int = 0) throws -> [Spot] {
    if let known = spots[node.number] { return known }
    // What has left the model may be inside itself, or at any depth.
    spots[node.number] = node === index.root ? [Spot()] : []
    guard node !== index.root, depth < ModelPath.maximumDepth else { return spots[node.number]! }
    var found: [Spot] = []
    func add(in member: Member, _ row: (ListState) -> ListState.Row) throws {
      for owner in member.owners {
        for parent in try spots(of: owner.node, depth: depth + 1) {
          let (spot, list) = (Spot(), state(of: member, at: parent))
          if case .arrival = row(list) { continue }
          let isElement = owner.field.role == .elements
          spot.place = (parent, key(owner.field.key), isElement ? list : nil, row(list))
          if isElement, let container = node.container {
            spot.id = (
              key(Schema.idKey), try coder.id(of: container, in: owner.field, at: ModelPath())
            )
          }
          found.append(spot)
        }
      }
    }
    for (member, offset) in commit.places(of: node) {
      try add(in: member) { $0.row(endingAt: offset) }
    }
    for (member, index) in departures[node.number] ?? [] {
      try add(in: member) { _ in .departure(index) }
    }
    spots[node.number] = found
    return found
  }

  private func state(of member: Member, at spot: Spot) -> ListState {
    guard let edit = edits[ObjectIdentifier(member)] else { return ListState() }
    let state = spot.lists[ObjectIdentifier(member)] ?? ListState(edit.splice)
    spot.lists[ObjectIdentifier(member)] = state
    return state
  }

  /// Tests the id of each element on the way to `spot`, and returns the path of one of its members.
  private func reach(_ field: Field, at spot: Spot) -> Pointer {
    for spot in sequence(first: spot, next: { $0.place?.parent }).reversed() {
      if let (key, id) = spot.id, case let path = spot.pointer[key], tested.insert(path).inserted {
        add(.test(id), at: path)
      }
    }
    return spot.pointer[key(field.key)]
  }

  // MARK: Members

  private func write(_ record: Record, _ field: Field, at spot: Spot) throws {
    let path = ModelPath(depth: spot.depth + 1)
    switch field.role {
    case .elements, .child:
      guard let edit = edits[ObjectIdentifier(record.member)] else { return }
      if record.leavesRepeatedIDs { throw Refusal("An id is in a list more than once.") }
      try noteRearrangement(edit, of: record, field, at: spot, reach(field, at: spot))
    case .values:
      guard case .editList(let edit) = record.edit, !edit.isEmpty else { return }
      try writeValues(edit, of: record, at: spot, field, path)
    default:
      let (old, new) = record.values!
      if let type = field.valueType as? any CodableDictionary.Type, !coder.wrapsVars,
        case .setKeys(let edits) = record.edit,
        try writeKeys(edits, of: type, at: spot, field, path)
      {
        return
      }
      func encode<Value: Codable>(_ value: Any, as type: Value.Type) throws -> JSON? {
        try coder.encode(value as! Value, of: field, at: path)
      }
      let type = try field.requireCodable(at: path)
      replace(
        try encode(old, as: type), with: try encode(new, as: type), at: reach(field, at: spot))
    }
  }

  /// Nil stands for a key that is not there.
  func replace(_ old: JSON?, with new: JSON?, at path: @autoclosure () -> Pointer) {
    guard old?.text() != new?.text() else { return }
    let path = path()
    guard let old else { return add(.add(new!), at: path, expecting: .init(isAbsent: true)) }
    add(.test(old), at: path)
    add(new.map { .replace($0) } ?? .remove, at: path)
  }

  /// Returns false if the dictionary must be replaced whole, since it is saved as an array or a key is spelt anew.
  private func writeKeys(
    _ edits: [KeyEdit], of type: any CodableDictionary.Type, at spot: Spot, _ field: Field,
    _ path: ModelPath
  )
    throws -> Bool
  {
    var changes: [(key: String, old: JSON?, new: JSON?)] = []
    for edit in edits {
      let saved = try [edit.old, edit.new].map {
        try $0.map { try coder.encodeValue(type.with($0, for: edit.key), at: path) }
      }
      let (old, new) = (try saved[0]?.members()?.first, try saved[1]?.members()?.first)
      guard let key = (old ?? new)?.key else { return false }
      changes.append((key, old?.value, new?.value))
    }
    guard Set(changes.map(\.key)).count == changes.count else { return false }
    for (key, old, new) in changes.sorted(by: { $0.key < $1.key }) {
      replace(old, with: new, at: reach(field, at: spot)[key])
    }
    return true
  }

  // MARK: Lists

  /// The list as it was before `edit`, and the offsets in that around which the edit touches it.
  private func before(_ edit: ListEdit<Any>, of record: Record) -> (
    count: Int, at: (Int) -> Any, sites: [Int]
  ) {
    let list = record.source as! any AnyVarList
    let (after, splice) = (
      list.elements(in: replay.value(of: list, after: commit.time)), edit.splice
    )
    let (state, count) = (ListState(splice), after.count - edit.new.count + edit.old.count)
    let gaps = splice.arrivals.indices.map { state.offset(of: .arrival($0)) }
    let sites = Set(
      splice.departures.flatMap { [$0 - 1, $0, $0 + 1] } + gaps.flatMap { [$0 - 1, $0] })
    func element(at offset: Int) -> Any {
      switch splice.counterpart(of: offset) {
      case .entry(let index): edit.old[index]
      case .untouched(let offset): after.at(offset)
      }
    }
    return (count, element, sites.filter((0..<count).contains).sorted())
  }

  /// Ids are unique, so the neighbours of each change and the length rule out any other edit that wouldn't commute.
  private func noteRearrangement(
    _ edit: ListEdit<Any>, of record: Record, _ field: Field, at spot: Spot, _ path: Pointer
  ) throws {
    let (list, key) = (state(of: record.member, at: spot), key(field.key))
    if field.role == .elements {
      let (count, element, sites) = before(edit, of: record)
      if count == 0 { add(.test(.array([])), at: path) }
      for offset in sites {
        let path = path[offset][self.key(Schema.idKey)]
        guard tested.insert(path).inserted || offset == sites[0] else { continue }
        let id = try coder.id(of: element(offset) as AnyObject, in: field, at: ModelPath())
        add(.test(id), at: path, expecting: .init(count: offset == sites[0] ? count : nil))
      }
    }
    for (number, element) in edit.old.enumerated() {
      let container = element as! any VarContainer
      let own = try spots(of: index.node(of: container)!).first {
        guard case .departure(number) = $0.place?.row else { return false }
        return $0.place?.parent === spot && $0.place?.key == key
      }
      guard let own else { throw Refusal("An element has no place.") }
      leaving.append((container, own, field))
    }
    for (number, element) in edit.new.enumerated() {
      let target = Spot()
      target.place = (spot, key, field.role == .elements ? list : nil, .arrival(number))
      coming.append((element as! any VarContainer, target, field))
    }
  }

  /// Values may repeat, so neighbours prove less. A short list is tested whole. In a long one, a digest covers 32
  /// values from each change on, or all the rest if two of those are equal.
  private func writeValues(
    _ edit: ListEdit<Any>, of record: Record, at spot: Spot, _ field: Field, _ path: ModelPath
  ) throws {
    _ = try field.requireCodable(at: path)
    func json(_ value: Any) throws -> JSON { try coder.encodeAny(value, at: path) }
    let (old, new) = (try edit.old.map(json), try edit.new.map(json))
    let (count, element, sites) = before(edit, of: record)
    if record.isQuiet(replay),
      try (sites.first!...sites.last!).allSatisfy({
        [list = record.source as! any AnyVarList] offset in
        try json(element(offset)).text()
          == json(list.elements(in: replay.value(of: list, after: commit.time)).at(offset)).text()
      })
    {
      return
    }
    let pointer = reach(field, at: spot)
    if count <= 8 { add(.test(.array(try (0..<count).map { try json(element($0)) })), at: pointer) }
    var covered = count <= 8 ? count : 0
    for start in sites where start >= covered {
      var values = try (start..<min(start + 32, count)).map { try json(element($0)) }
      if Set(values.map { $0.text() }).count < values.count {
        values += try (start + values.count..<count).map { try json(element($0)) }
      }
      add(
        .test(values[0]), at: pointer[start],
        expecting: .init(count: count, digest: JSON.array(values).digest, span: values.count))
      covered = start + values.count
    }
    var splice = edit.splice
    for (number, arrival) in splice.arrivals.enumerated() {
      guard let link = arrival.link, old[link].text() != new[number].text() else { continue }
      add(.replace(new[number]), at: pointer[splice.departures[link]])
    }
    let kept = splice.dropUnchanged { _, _ in true }?.arrivals ?? Array(new.indices)
    let state = ListState(splice)
    for (number, successor) in splice.successors.enumerated().reversed() where successor == nil {
      add(.remove, at: pointer[state.offset(of: .departure(number))])
      state.mark(.departure(number), isPresent: false)
    }
    for (number, arrival) in splice.arrivals.enumerated() {
      let from = arrival.link.map { pointer[state.offset(of: .departure($0))] }
      if let link = arrival.link { state.mark(.departure(link), isPresent: false) }
      add(
        from.map { .move(from: $0) } ?? .add(new[kept[number]]),
        at: pointer[state.offset(of: .arrival(number))])
      state.mark(.arrival(number), isPresent: true)
    }
  }
}
