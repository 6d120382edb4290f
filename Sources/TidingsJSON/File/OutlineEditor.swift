/// Makes and changes the entries of an `Outline`, and holds them back until they fit together.
final class OutlineEditor {
  private let index: ModelIndex
  private let coder: Coder
  private let speller: Speller
  /// Gives an entry as it was last committed.
  private let committed: (Int) -> Outline.Entry?

  /// The entries that have changed since then, and whether they say anything new.
  private var updates: [Int: Outline.Entry] = [:]
  private(set) var hasChanged = false
  /// The nodes that have entries, so that those of dead containers can be dropped.
  private var nodes: [Int: ModelNode] = [:]
  private var sweepCount = 1000
  /// The members whose values can't be saved, and why. They keep their last ones, and the rest is saved.
  var faults: [(member: Member?, error: any Error)] = []
  private var checkedKeys: Set<ObjectIdentifier> = []

  init(for index: ModelIndex, _ speller: Speller, committed: @escaping (Int) -> Outline.Entry?) {
    (self.index, self.speller, coder, self.committed) = (index, speller, speller.coder, committed)
  }

  func hasEntry(for node: ModelNode) -> Bool { nodes[node.number] != nil }
  private func entry(_ number: Int) -> Outline.Entry? { updates[number] ?? committed(number) }

  func commit() -> Outline.Change {
    var dropped: [Int] = []
    if nodes.count > sweepCount {
      dropped = nodes.values.filter { $0.container == nil }.map(\.number)
      for number in dropped { nodes[number] = nil }
      sweepCount = 2 * nodes.count + 1000
    }
    return Outline.Change(
      entries: exchange(&updates, with: [:]), dropped: dropped,
      isNews: exchange(&hasChanged, with: false))
  }

  // MARK: Changing entries

  /// Brings these members up to date.
  func update(_ members: [(hop: Hop, slot: Slot)]) throws {
    // A part may have moved from one value to another, so all that leave are noted before any arrives.
    for (hop, slot) in members where members.count > 1 {
      guard case let old = content(of: hop), case .spelt = old else { continue }
      _ = try? speller.content(of: slot, after: old, isTrial: true)
    }
    for (hop, slot) in members { try update(slot, of: hop) }
  }

  private func content(of hop: Hop) -> Outline.Content? {
    entry(hop.node.number)?.items.first { $0.field == hop.field.index }?.content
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

  /// Makes all entries anew, for a model that has just been restored from `document`.
  func read(_ model: any VarContainer, from document: JSON) throws {
    try add(model, at: ModelPath(), from: document, isReading: true)
  }

  /// Gives a container an entry if it has none, which begins as that of its predecessor.
  func add(_ container: any VarContainer, at path: ModelPath, succeeding predecessor: Int?) throws {
    let json = predecessor.flatMap { number in
      entry(number)?.type == ObjectIdentifier(type(of: container))
        ? try? Outline.json(of: number, entries: entry) : nil
    }
    try add(container, at: path, from: json, isReading: false)
  }

  /// Throws unless a restore would make an object of this class at `path`, which is in `slot`.
  func check(_ container: any VarContainer, in slot: Slot, at path: ModelPath) throws {
    if slot.field.role == .child { try slot.checkClass(ofChild: container) }
    _ = try slot.field.kind(of: container, at: path)
  }

  /// Gives a container an entry, and those inside it too. `json` is what the file has for it. Unless the file is being
  /// read, one that has an entry keeps that.
  @discardableResult
  private func add(
    _ container: any VarContainer, at path: ModelPath, from json: JSON?, isReading: Bool
  ) throws -> Int {
    let node = index.nodes(for: [container])[0]
    guard isReading || !hasEntry(for: node) else { return node.number }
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
        faults.append((index.member(of: slot.source), error))
        return (old, false)
      }
    }
    var json: JSON?
    if case .spelt(let given, _) = old { json = given }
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
