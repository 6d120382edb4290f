/// The edits that a document or a patch comes to, all decoded before any is made (J3).
final class RestorePlan {
  let coder: Coder
  /// Whether an unknown key is an error, and not only reported (J6).
  let isPatch: Bool
  let pool = ElementPool()
  private(set) var report = RestoreReport()
  private var edits: [() -> Void] = []
  private var moves: [(depth: Int, edit: () -> Void)] = []

  init(_ coder: Coder, isPatch: Bool) { (self.coder, self.isPatch) = (coder, isPatch) }

  func add(_ edit: @escaping () -> Void) { edits.append(edit) }

  /// Adds an edit that changes which containers the member at `path` holds.
  func add(at path: ModelPath, _ edit: @escaping () -> Void) { moves.append((path.depth, edit)) }

  /// Containers move last, the deepest first. So an element is whole when it enters the tree, and the tree never
  /// passes through a cycle.
  func apply() {
    for edit in edits { edit() }
    for (_, edit) in moves.sorted(by: { $0.depth > $1.depth }) { edit() }
  }

  /// Runs `body`, which reads all that has a place of its own, and then finds objects for the rest.
  func fill(_ body: () throws -> Void) throws {
    defer { pool.clear() }
    try body()
    try pool.settle(for: self)
    report.missingKeys.sort()
    report.unknownKeys.sort()
  }

  /// Throws if a part of the model that no document describes couldn't be saved.
  func check(
    _ container: any VarContainer, at path: ModelPath,
    visit: (any VarContainer, ModelPath, Field?) -> Void = { _, _, _ in }
  ) throws {
    try coder.schemas.walk(container, at: path) { container, schema, path, holder in
      for field in schema.fields where !field.holdsContainers {
        _ = try field.requireCodable(at: path)
      }
      visit(container, path, holder)
    }
  }

  // MARK: Reading

  func members(of json: JSON, at path: ModelPath) throws -> [JSON.Member] {
    do { return try coder.members(of: json, at: path) } catch {
      throw VarContainerError(error, at: path)
    }
  }

  /// Reads a container. If `holder` is a list, the id and the kind have been read already.
  func read(
    _ container: any VarContainer, in holder: Field?, from members: [JSON.Member],
    at path: ModelPath
  ) throws {
    let (schema, path) = try coder.schemas.enter(container, at: path)
    var found = [JSON.Member?](repeating: nil, count: schema.fields.count)
    var unknown: [String] = []
    for (given, json) in members {
      if schema.isIdentified && given == Schema.idKey
        || holder?.kinds != nil && given == Schema.kindKey
      {
        continue
      }
      let key = coder.key(forRead: given, in: schema)
      guard let field = schema.fieldsByKey[key] else {
        unknown.append(given)
        continue
      }
      guard let other = exchange(&found[field.index], with: (key, json)) else { continue }
      // The present key wins, and then the first of the former ones.
      let isBetter = ([field.key] + field.formerKeys).first { $0 == key || $0 == other.key } == key
      if !isBetter { found[field.index] = other }
      unknown.append(isBetter ? other.key : key)
    }
    if holder == nil && !isPatch && !unknown.isEmpty && unknown.count == members.count {
      let own = schema.fields.map(\.key) + (schema.isIdentified ? [Schema.idKey] : [])
      throw path.error(
        "None of the object's keys (\(Self.list(unknown))) is one of the model's (\(Self.list(own))). "
          + "It is probably another kind of document.")
    }
    for field in schema.fields {
      try read(field, of: container, from: found[field.index]?.value, at: path)
    }
    for key in unknown.sorted() { try noteUnknownKey(at: path[key]) }
    guard schema.isIdentified, holder?.role != .elements else { return }
    // A container that is in no list can't be exchanged for one with another id.
    let fixed = container as! any IdentifiedContainer
    if (try? type(of: fixed).id(in: members, coder, at: path)) == fixed.anyID { return }
    if isPatch { throw path[Schema.idKey].error("Only an element of a list can get another id.") }
    if members[Schema.idKey] != nil { try noteUnknownKey(at: path[Schema.idKey]) }
  }

  /// Reads one member of the container at `path`. Nil stands for a missing key.
  func read(_ field: Field, of container: any VarContainer, from json: JSON?, at path: ModelPath)
    throws
  {
    if field.role == .child {
      return try readChild(field, of: container, from: json, at: path[field.key])
    }
    guard let json = json ?? (field.isOptional ? .null : nil) else {
      report.missingKeys.append(path[field.key].keys.dotted)
      if !field.holdsContainers { _ = try field.requireCodable(at: path) }
      for (offset, inner) in field.containers(in: container).enumerated() {
        try check(inner, at: field.role == .elements ? path[field.key][offset] : path[field.key])
      }
      return
    }
    switch field.role {
    case .nested:
      let path = path[field.key]
      try read(
        field.containers(in: container)[0], in: field, from: members(of: json, at: path), at: path)
    case .elements:
      try readList(field, of: container, from: json, at: path[field.key])
    default:
      let source = field.source(in: container)
      func read<Value: Codable>(_ type: Value.Type) throws {
        let new = try decode(type, from: json, isVar: field.role != .values, at: path[field.key])
        let variable: Variable<Value> = knownObject(source.storageVariable)
        guard !isUnchanged(from: variable.storedValue, to: new) else { return }
        if field.role == .values { add { source.setAny(new) } } else { add { variable.set(new) } }
      }
      if field.valueType == String.self { return try read(String.self) }
      if field.valueType == Int.self { return try read(Int.self) }
      try read(field.requireCodable(at: path))
    }
  }

  func decode<Value: Codable>(
    _ type: Value.Type, from json: JSON, isVar: Bool = false, at path: @autoclosure () -> ModelPath
  ) throws -> Value {
    let (value, dropped) = try coder.decode(type, from: json, isVar: isVar, at: path())
    for (path, json) in dropped where !(isPatch && json.isNull) { try noteUnknownKey(at: path) }
    return value
  }

  /// A value that is not `Equatable` would always be sent, so it goes by how it is saved.
  private func isUnchanged<Value: Codable>(from old: Value, to new: Value) -> Bool {
    if haveSameBits(old, new) { return true }
    if Value.self == String.self {
      return (old as! String).utf8.elementsEqual((new as! String).utf8)
    }
    if Value.self == [String].self {
      return (old as! [String]).elementsEqual(new as! [String]) { $0.utf8.elementsEqual($1.utf8) }
    }
    guard !(Value.self is any Equatable.Type),
      let old = try? coder.plain.encode(old, at: ModelPath())
    else { return false }
    return (try? coder.plain.encode(new, at: ModelPath()))?.text() == old.text()
  }

  func noteUnknownKey(at path: ModelPath) throws {
    if isPatch { throw path.error("The model has no such key.") }
    report.unknownKeys.append(path.keys.dotted)
  }

  private static func list(_ keys: [String]) -> String {
    let shown = keys.sorted().prefix(5).map(\.shortened)
    return (shown + (keys.count > shown.count ? ["..."] : [])).joined(separator: ", ")
  }

  private func readList(
    _ field: Field, of container: AnyObject, from json: JSON, at path: ModelPath
  ) throws {
    guard json.isArray else {
      throw VarContainerError(json.mismatch([Any].self, "an array", at: path), at: path)
    }
    let matcher = ListMatcher(field, at: path, for: self, among: field.containers(in: container))
    for (offset, element) in json.children.enumerated() { try matcher.add(element, at: offset) }
    matcher.finish()
    add(at: path) {
      let elements = matcher.elements
      guard !elements.elementsEqual(field.containers(in: container), by: ===) else { return }
      field.source(in: container).setAny(elements)
    }
  }

  /// The child that is there stays, unless the document has none, or one with another id.
  private func readChild(
    _ field: Field, of container: any VarContainer, from json: JSON?, at path: ModelPath
  ) throws {
    let (source, present) = (field.source(in: container), field.containers(in: container).first)
    func replace(with child: (any VarContainer)?) {
      add(at: path) { source.setAny(child ?? anyNil) }
    }
    guard let json, !json.isNull else {
      guard let present else { return }
      pool.release(present, at: path)
      return replace(with: nil)
    }
    let (members, type) = (
      try members(of: json, at: path), field.elementType as? any IdentifiedContainer.Type
    )
    let id = members[Schema.idKey] == nil ? nil : try type?.id(in: members, coder, at: path)
    if let present, id == nil || id == type?.id(of: present) {
      switch pool.claim(present, for: isPatch ? nil : json) {
      case .granted: return try read(present, in: field, from: members, at: path)
      case .shared: return
      case .refused: break
      }
    }
    if let present { pool.release(present, at: path) }
    func fill(_ child: any VarContainer) throws {
      try read(child, in: field, from: members, at: path)
      replace(with: child)
    }
    let made = field.makeChild(for: container)
    guard let id, let type = Swift.type(of: made) as? any IdentifiedContainer.Type else {
      return try fill(made)
    }
    pool.wait(for: id, of: type) {
      try fill($0 ?? (type.id(of: made) == id ? made : type.make(id, at: path)))
    }
  }
}
