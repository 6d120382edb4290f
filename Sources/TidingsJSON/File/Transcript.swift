/// Keeps an `Outline` in step with a model, in time that follows the edits.
final class Transcript {
  private let index: ModelIndex
  private let coder: Coder
  private let speller: Speller
  /// Gives an entry as it was last committed.
  private let committed: (Int) -> Outline.Entry?

  /// The entries that have changed since then.
  private var updates: [Int: Outline.Entry] = [:]
  /// Whether they say anything new.
  private var hasChanged = false
  /// The nodes that have entries, so that those of dead containers can be dropped.
  private var nodes: [Int: ModelNode] = [:]
  private var sweepCount = 1000

  /// The members that have been edited, and the containers that have come, gone or moved.
  private var edited = KeyedList<ObjectIdentifier, Member>()
  private var moved = KeyedList<Int, ModelNode>()
  /// The same for those inside a removed element, which count when that returns.
  private var parked: (members: [ObjectIdentifier: Member], nodes: [Int: ModelNode]) = ([:], [:])
  /// For a new container, the entry of the one whose place it has taken.
  private var predecessors: [Int: Int] = [:]
  /// The document that the entries have yet to be made from.
  private var unread: JSON?
  /// Why a value can't be saved. Its member keeps its last one, and the rest is saved.
  private(set) var valueFault: (any Error)?
  private var checkedKeys: Set<ObjectIdentifier> = []

  init(of index: ModelIndex, _ speller: Speller, committed: @escaping (Int) -> Outline.Entry?) {
    (self.index, self.speller, coder, self.committed) = (index, speller, speller.coder, committed)
  }

  /// Whether the model has something that is not committed.
  var isBehind: Bool { hasChanged || unread != nil || !edited.all.isEmpty || !moved.all.isEmpty }

  /// Has all entries made anew, for a model that has just been restored from `document`.
  func begin(from document: JSON) { (unread, edited, moved) = (document, KeyedList(), KeyedList()) }

  func note(_ member: Member) { edited.set(member, for: ObjectIdentifier(member)) }
  private func note(_ node: ModelNode) { moved.set(node, for: node.number) }

  /// Notes the containers that one action has moved. A new one that has the id of one that left is the same element.
  func note(rearranged nodes: [ModelNode]) {
    nodes.forEach(note)
    guard nodes.contains(where: \.parents.isEmpty), nodes.contains(where: { !$0.parents.isEmpty })
    else { return }
    let leavers = Dictionary(nodes.filter(\.parents.isEmpty).map { ($0.id, $0.number) }) { $1 }
    for node in nodes where !node.parents.isEmpty && self.nodes[node.number] == nil {
      guard node.id != nil, let leaver = leavers[node.id] else { continue }
      predecessors[node.number] = predecessors[leaver] ?? leaver
    }
  }

  private func entry(_ number: Int) -> Outline.Entry? { updates[number] ?? committed(number) }

  /// Hands over the entries that have changed, and the numbers of those that are no longer needed.
  func commit() -> (updates: [Int: Outline.Entry], dropped: [Int], hasChanged: Bool) {
    guard unread == nil else { return ([:], [], false) }
    var dropped: [Int] = []
    if nodes.count > sweepCount {
      dropped = nodes.values.filter { $0.container == nil }.map(\.number)
      for number in dropped { nodes[number] = nil }
      sweepCount = 2 * nodes.count + 1000
    }
    return (exchange(&updates, with: [:]), dropped, exchange(&hasChanged, with: false))
  }

  // MARK: Following edits

  /// Brings the entries up to date. It throws if the model's structure can't be saved, and then they must not be committed.
  func catchUp() throws {
    valueFault = nil
    if let unread, let model = index.model {
      try add(model, at: ModelPath(), from: unread, isReading: true)
      self.unread = nil
    }
    if !moved.all.isEmpty {
      let (members, nodes) = exchange(&parked, with: ([:], [:]))
      members.values.forEach(note)
      nodes.values.forEach(note)
      try addArrivals()
    }
    var due: [(hop: Hop, slot: Slot)] = []
    for (key, member) in edited.all {
      for hop in member.owners {
        guard let container = hop.node.container else { continue }
        if let path = index.path(to: hop.node) {
          due.append((hop, Slot(hop.field, of: container, at: path)))
        } else {
          parked.members[key] = member
        }
      }
    }
    // A part may have moved from one value to another, so all that leave are noted before any arrives.
    for (hop, slot) in due where due.count > 1 {
      guard case .spelt = content(of: hop) else { continue }
      _ = try? speller.content(of: slot, after: content(of: hop), isTrial: true)
    }
    let all = exchange(&edited, with: KeyedList())
    do {
      for (hop, slot) in due { try update(slot, of: hop) }
    } catch {
      edited = all
      throw error
    }
  }

  private func content(of hop: Hop) -> Outline.Content? {
    entry(hop.node.number)?.items.first { $0.field == hop.field.index }?.content
  }

  private func addArrivals() throws {
    for (number, node) in moved.all {
      guard let container = node.container, !node.parents.isEmpty else { continue }
      guard let path = index.path(to: node) else {
        parked.nodes[number] = node
        continue
      }
      for hop in node.parents.map(\.owner) where index.contains(hop.node) {
        guard let owner = hop.node.container else { continue }
        try check(
          container, in: Slot(hop.field, of: owner, at: index.path(to: hop.node)!), at: path)
      }
      let predecessor = predecessors[number].flatMap {
        entry($0)?.type == ObjectIdentifier(type(of: container)) ? $0 : nil
      }
      let json = predecessor.flatMap { try? Outline.json(of: $0, entries: entry) }
      try add(container, at: path, from: json, isReading: false)
    }
    (moved, predecessors) = (KeyedList(), [:])
  }

  /// Throws unless a restore would make an object of this class at `path`, which is in `slot`.
  private func check(_ container: any VarContainer, in slot: Slot, at path: ModelPath) throws {
    if slot.field.role == .child { try slot.checkClass(ofChild: container) }
    _ = try slot.field.kind(of: container, at: path)
  }

  private func update(_ slot: Slot, of hop: Hop) throws {
    guard var entry = entry(hop.node.number) else { return }
    let (new, isChange) = try content(of: slot, after: content(of: hop), isReading: false)
    guard isChange else { return }
    try set(new, for: slot, in: &entry.items)
    (updates[hop.node.number], hasChanged) = (entry, true)
  }

  private func set(_ content: Outline.Content?, for slot: Slot, in items: inout [Outline.Item])
    throws
  {
    let field = slot.field
    guard let place = items.firstIndex(where: { $0.field == field.index }) else {
      if let content { items.add([try item(content, for: slot)], by: \.key) }
      return
    }
    if let content {
      items[place].content = content
    } else if items.contains(where: { $0.field == nil && field.keys.contains($0.key) }) {
      // Without this key, a former one would count.
      items[place].content = .spelt(.null)
    } else {
      items.remove(at: place)
    }
  }

  // MARK: Making entries

  /// Gives a container an entry, and those inside it too. `json` is what the file has for it. Unless the file is being
  /// read, one that has an entry keeps that.
  @discardableResult
  private func add(
    _ container: any VarContainer, at path: ModelPath, from json: JSON?, isReading: Bool
  ) throws -> Int {
    let node = index.nodes(for: [container])[0]
    guard isReading || entry(node.number) == nil else { return node.number }
    let (schema, path) = try coder.schemas.enter(container, at: path)
    var (items, hasID) = try items(of: json, schema, at: path)
    if !hasID, let id = try schema.identified?.saveID(of: container, coder, at: path) {
      if id.isNull && node.parents.contains(where: { $0.field.role == .elements }) {
        throw path[Schema.idKey].error("The id is missing.")
      }
      items.add([.init(key: coder.written(Schema.idKey, in: path), content: .plain(id))], by: \.key)
    }
    for field in schema.fields {
      let slot = Slot(field, of: container, at: path)
      let old = items.first { $0.field == field.index }?.content
      let (new, isChange) = try content(of: slot, after: old, isReading: isReading, isNew: true)
      try set(new, for: slot, in: &items)
      // A key that the file lacks is no reason to write it.
      if isChange && old != nil { hasChanged = true }
    }
    updates[node.number] = Outline.Entry(type: ObjectIdentifier(type(of: container)), items: items)
    nodes[node.number] = node
    return node.number
  }

  /// The members of the file's object. One that a field has been read from gets that field's present key.
  private func items(of json: JSON?, _ schema: Schema, at path: ModelPath) throws -> (
    items: [Outline.Item], hasID: Bool
  ) {
    guard let members = json?.spelledMembers else { return ([], false) }
    let keys = try coder.members(of: .object(members), at: path).map {
      coder.key(forRead: $0.key, in: schema)
    }
    var items = members.map { Outline.Item(key: $0, content: .spelt($1)) }
    for field in schema.fields {
      guard let place = field.keys.lazy.compactMap(keys.firstIndex).first else { continue }
      items[place].field = field.index
      if keys[place] != field.key { items[place].key = coder.written(field.key, in: path) }
    }
    return (items, keys.contains(Schema.idKey))
  }

  private func item(_ content: Outline.Content, for slot: Slot) throws -> Outline.Item {
    let key = coder.written(slot.field.key, in: slot.outer)
    if speller.hasStrategies && !checkedKeys.contains(ObjectIdentifier(slot.field)) {
      let schema = try coder.schemas.enter(slot.container, at: ModelPath()).schema
      let read = try coder.members(of: .object([(key, .null)]), at: slot.outer)[0].key
      guard coder.key(forRead: read, in: schema) == slot.field.key else {
        throw slot.path.error(
          "The decoder doesn't read the key \"\(key)\", which the encoder writes.")
      }
      checkedKeys.insert(ObjectIdentifier(slot.field))
    }
    return Outline.Item(key: key, field: slot.field.index, content: content)
  }

  /// What an entry is to have for a member, in place of `old`, and whether that says anything new.
  private func content(
    of slot: Slot, after old: Outline.Content?, isReading: Bool, isNew: Bool = false
  ) throws -> (content: Outline.Content?, isChange: Bool) {
    let field = slot.field
    guard field.holdsContainers else {
      do { return try speller.content(of: slot, after: old) } catch {
        valueFault = valueFault ?? error
        index.member(of: slot.source).map(note)
        return (old, false)
      }
    }
    var json: JSON?
    if case .spelt(let given) = old { json = given }
    guard field.role == .elements else {
      guard let inner = slot.containers.first else {
        return json?.isNull == true || old == nil ? (old, false) : (nil, true)
      }
      try check(inner, in: slot, at: slot.path)
      let number = try add(inner, at: slot.path, from: json, isReading: isReading)
      if case .container(let former) = old { return (.container(number), former != number) }
      return (.container(number), json?.isObject != true)
    }
    let member = index.member(of: slot.source)
    // Saving the list names the id.
    if member?.hasRepeatedIDs == true { _ = try coder.save(slot) }
    if isNew { try addElements(in: slot, from: json, isReading: isReading) }
    let kinds = field.kinds.map { kinds in
      Outline.Kinds(
        key: coder.written(Schema.kindKey, in: slot.path[0]),
        names: Dictionary(uniqueKeysWithValues: kinds.types.map { (ObjectIdentifier($1), $0) }))
    }
    return (.elements(member?.rows?.snapshot, kinds), !isNew)
  }

  private func addElements(in slot: Slot, from json: JSON?, isReading: Bool) throws {
    let (type, path, given) = (slot.field.identifiedType!, slot.path, json?.spelledValues ?? [])
    func id(at offset: Int) -> AnyHashable? {
      try? type.readID(
        in: coder.members(of: given[offset].readable, at: path), coder, at: path)
    }
    lazy var offsets = Dictionary(given.indices.map { (id(at: $0), $0) }, uniquingKeysWith: min)
    for (offset, element) in slot.containers.enumerated() {
      try check(element, in: slot, at: path[offset])
      let own = type.id(of: element)
      let source = offset < given.count && id(at: offset) == own ? offset : offsets[own]
      try add(element, at: path[offset], from: source.map { given[$0] }, isReading: isReading)
    }
  }
}
