/// The edits that a document or a patch comes to, all decoded before any is made (J3).
final class RestorePlan {
  let model: any VarContainer
  let coder: Coder
  /// Whether an unknown key is an error, and not only reported (J6).
  let isPatch: Bool
  let pool = ElementPool()
  private(set) var report = RestoreReport()
  private var edited: Set<ObjectIdentifier> = []
  private var edits: [() -> Void] = []
  private var moves: [(depth: Int, edit: () -> Void)] = []

  /// `fill` reads all that has a place of its own. The pool then finds objects for the rest.
  init(
    for model: any VarContainer, _ coder: Coder, isPatch: Bool, fill: (RestorePlan) throws -> Void
  ) throws {
    (self.model, self.coder, self.isPatch) = (model, coder, isPatch)
    defer { pool.clear() }
    try fill(self)
    try pool.settle(for: self)
    report.missingKeys.sort()
    report.unknownKeys.sort()
  }

  /// The plan that makes `model` what a whole document says.
  static func restoring(_ model: any VarContainer, from document: JSON, _ coder: Coder) throws
    -> RestorePlan
  {
    try withoutTracking {
      try RestorePlan(for: model, coder, isPatch: false) { plan in
        try plan.readModel(from: document)
        // A cycle is refused wherever it is, and reading has followed only what stays in its place.
        if plan.pool.hasReleased { try plan.check(model, at: ModelPath()) }
      }
    }
  }

  /// True only once for each member, so that one which is in two places doesn't get a patch's edit twice.
  func takeEdit(of slot: Slot) -> Bool { edited.insert(ObjectIdentifier(slot.source)).inserted }

  func add(_ edit: @escaping () -> Void) { edits.append(edit) }

  /// Adds an edit that changes which containers the member at `path` holds.
  func add(at path: ModelPath, _ edit: @escaping () -> Void) { moves.append((path.depth, edit)) }

  /// Containers move last, the deepest first. So an element is whole when it enters the tree, and the tree never
  /// passes through a cycle.
  func apply() {
    for edit in edits { edit() }
    for (_, edit) in moves.sorted(by: { $0.depth > $1.depth }) { edit() }
  }

  /// Throws if a part of the model that no document describes couldn't be saved.
  func check(_ container: any VarContainer, at path: ModelPath, visit: SchemaFinder.Visit? = nil)
    throws
  {
    try coder.schemas.walk(container, at: path) { container, schema, path, holder in
      for field in schema.fields where !field.holdsContainers {
        _ = try Slot(field, of: container, at: path).codableType
      }
      try visit?(container, schema, path, holder)
    }
  }

  // MARK: Reading containers

  func members(of json: JSON, at path: ModelPath) throws -> [JSON.Member] {
    do { return try coder.members(of: json, at: path, limit: DocumentLimits.keys) } catch {
      throw VarContainerError(error, at: path)
    }
  }

  func readModel(from json: JSON) throws {
    try read(model, in: nil, from: members(of: json, at: ModelPath()), at: ModelPath())
  }

  /// Reads a container into the object that is in its place. Returns false if another place has taken that.
  func claimAndRead(
    _ container: any VarContainer, in holder: Field, from text: (JSON, [JSON.Member]),
    at path: ModelPath
  ) throws -> Bool {
    let claim = pool.claim(container, for: isPatch ? nil : text.0)
    if claim == .granted { try read(container, in: holder, from: text.1, at: path) }
    return claim != .refused
  }

  /// If `holder` is a list, the id and the kind have been read already.
  func read(
    _ container: any VarContainer, in holder: Field?, from members: [JSON.Member],
    at path: ModelPath
  ) throws {
    let (schema, path) = try coder.schemas.enter(container, at: path)
    var (found, unknown) = ([JSON.Member?](repeating: nil, count: schema.fields.count), [String]())
    for (given, json) in members {
      let key = coder.key(forRead: given, in: schema)
      if let field = schema.field(for: key) {
        guard let other = exchange(&found[field.index], with: (key, json)) else { continue }
        // The present key wins, and then the first of the former ones.
        let isBetter = field.keys.first { $0 == key || $0 == other.key } == key
        if !isBetter { found[field.index] = other }
        unknown.append(isBetter ? other.key : key)
      } else if !schema.reservedKeys(in: holder).contains(key) {
        unknown.append(key)
      }
    }
    if holder == nil && !isPatch && !unknown.isEmpty && unknown.count == members.count {
      let own = schema.fields.map(\.key) + schema.reservedKeys(in: nil)
      throw path.error(
        "None of the object's keys (\(Self.list(unknown))) is one of the model's (\(Self.list(own))). "
          + "It is probably another kind of document.")
    }
    for field in schema.fields {
      try read(Slot(field, of: container, at: path), from: found[field.index]?.value)
    }
    for key in unknown { try noteUnknownKey(at: path[key]) }
    // A container that is in no list can't be exchanged for one with another id.
    guard holder?.role != .elements, let type = schema.identified,
      (try? type.readID(in: members, coder, at: path)) != type.id(of: container)
    else { return }
    if isPatch { throw path[Schema.idKey].error("Only an element of a list can get another id.") }
    if members[Schema.idKey] != nil { try noteUnknownKey(at: path[Schema.idKey]) }
  }

  func noteUnknownKey(at path: ModelPath) throws {
    if isPatch { throw path.error("The model has no such key.") }
    report.unknownKeys.append(path.keys.dotted)
  }

  private static func list(_ keys: [String]) -> String {
    let shown = keys.sorted().prefix(5).map(\.shortened)
    return (shown + (keys.count > shown.count ? ["..."] : [])).joined(separator: ", ")
  }

  // MARK: Reading members

  /// Nil stands for a missing key.
  func read(_ slot: Slot, from json: JSON?) throws {
    let field = slot.field
    if field.role == .child { return try readChild(in: slot, from: json) }
    guard let json = json ?? (field.isOptional ? .null : nil) else {
      report.missingKeys.append(slot.path.keys.dotted)
      if !field.holdsContainers { _ = try slot.codableType }
      for (offset, inner) in slot.containers.enumerated() {
        try check(inner, at: field.role == .elements ? slot.path[offset] : slot.path)
      }
      return
    }
    switch field.role {
    case .nested:
      try read(slot.containers[0], in: field, from: members(of: json, at: slot.path), at: slot.path)
    case .elements: try readList(in: slot, from: json)
    case _ where field.valueType == String.self: try read(String.self, in: slot, from: json)
    case _ where field.valueType == Int.self: try read(Int.self, in: slot, from: json)
    default: try read(slot.codableType, in: slot, from: json)
    }
  }

  private func readList(in slot: Slot, from json: JSON) throws {
    let path = slot.path
    guard json.isArray else {
      throw VarContainerError(json.mismatch([Any].self, "an array", at: path), at: path)
    }
    let matcher = ListMatcher(in: slot, at: path, for: self, among: slot.containers)
    for (offset, element) in json.children.enumerated() { try matcher.add(element, at: offset) }
    matcher.finish { if !$0.elementsEqual(slot.containers, by: ===) { slot.source.setAny($0) } }
  }

  private func read<Value: Codable>(_ type: Value.Type, in slot: Slot, from json: JSON) throws {
    let (source, isVar) = (slot.source, slot.field.role != .values)
    let variable: Variable<Value> = knownObject(source.storageVariable)
    let new = try decode(type, from: json, isVar: isVar, at: slot.path)
    if isUnchanged(from: variable.storedValue, to: new) { return }
    add { isVar ? variable.set(new) : source.setAny(new) }
  }

  func decode<Value: Codable>(
    _ type: Value.Type, from json: JSON, isVar: Bool = false, at path: @autoclosure () -> ModelPath
  ) throws -> Value {
    let (value, dropped) = try coder.decode(type, from: json, isVar: isVar, at: path())
    for (path, json) in dropped where !(isPatch && json.isNull) { try noteUnknownKey(at: path) }
    return value
  }

  /// Setting what is there would cost time, and a value that is not `Equatable` would be sent.
  private func isUnchanged<Value: Codable>(from old: Value, to new: Value) -> Bool {
    func isSame(_ old: String, _ new: String) -> Bool { old.utf8.elementsEqual(new.utf8) }
    if haveSameBits(old, new) { return true }
    if Value.self == String.self { return isSame(old as! String, new as! String) }
    if Value.self == [String].self {
      return (old as! [String]).elementsEqual(new as! [String], by: isSame)
    }
    guard !(Value.self is any Equatable.Type) else { return false }
    let texts = try? [old, new].map { try coder.plain.encode($0, at: ModelPath()).text() }
    return texts.map { $0[0] == $0[1] } ?? false
  }
}

extension Schema {
  /// The keys that a container in `holder` has besides its members.
  func reservedKeys(in holder: Field?) -> ArraySlice<String> {
    identified == nil ? [] : Self.ownKeys.prefix(holder?.kinds == nil ? 1 : 2)
  }

  private static let ownKeys = [idKey, kindKey]
}
