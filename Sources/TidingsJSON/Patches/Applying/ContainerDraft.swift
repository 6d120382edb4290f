/// A container of the model.
final class ContainerDraft: Draft {
  let container: any VarContainer
  let holder: Field?
  /// Where it was before the patch.
  let path: ModelPath
  private var inside: (schema: Schema, path: ModelPath)!

  init(_ container: any VarContainer, in holder: Field?, at path: ModelPath, _ coder: Coder) {
    (self.container, self.holder, self.path) = (container, holder, path)
    super.init(nil, coder)
  }

  /// Whether no operation has touched its id or its kind.
  var isItself: Bool {
    !members.all.contains { key, draft in
      draft?.isTouched ?? true
        && inside.schema.reservedKeys(in: holder).contains { coder.written($0, in: path) == key }
    }
  }

  private func field(for key: String) -> Field? {
    coder.field(writtenAs: key, in: inside.schema, at: path)
  }

  override func saved() throws -> JSON { try coder.save(container, in: holder, at: path) }

  override func open() throws -> Bool {
    inside = try coder.schemas.enter(container, at: path)
    return true
  }

  /// A former key stands for the present one.
  override func key(for token: String) -> String {
    inside.schema.hasFormerKeys
      ? field(for: token).map { coder.written($0.key, in: path) } ?? token : token
  }

  override func makeMember(_ key: String) throws -> Draft? {
    guard let field = field(for: key) else {
      if key == coder.written(Schema.idKey, in: path), let type = inside.schema.identified {
        return Draft(try type.saveID(of: container, coder, at: path), coder)
      }
      guard key == coder.written(Schema.kindKey, in: path) else { return nil }
      return try holder?.kind(of: container, at: path).map { Draft(.string($0), coder) }
    }
    let slot = Slot(field, of: container, at: inside.path)
    if field.role == .values || field.role == .elements { return ListDraft(slot, coder) }
    if let inner = slot.containers.first {
      return ContainerDraft(inner, in: field, at: slot.path, coder)
    }
    return DictionaryDraft(ifOneIsIn: slot, coder) ?? VarDraft(slot, coder)
  }

  /// A member that `json` lacks must be nil, or as it is in a new element.
  override func isReadAlike(_ json: JSON) throws -> Bool? {
    guard let given = try json.members() else { return false }
    for (key, json) in given where try child(key)?.matches(json) != true { return false }
    _ = try opened()
    let keys = Set(given.map { key(for: $0.key) })
    let missing = try self.json().members()!.filter { !keys.contains($0.key) }
    guard !missing.isEmpty, let type = inside.schema.identified else { return missing.isEmpty }
    let fresh = try type.make(type.id(of: container), at: path)
    return try missing.allSatisfy { key, json in
      guard let field = field(for: key), !field.isOptional else { return false }
      return try coder.save(Slot(field, of: fresh, at: path))?.isEqual(to: json) == true
    }
  }

  override func reconcile(in plan: RestorePlan, at path: ModelPath) throws {
    guard editor != nil else { return }
    let path = path === self.path ? inside.path : try path.entering(container)
    var touched = touchedMembers
    if touched.count > 1 {
      touched.sort {
        (field(for: $0.key)?.index ?? -1, $0.key) < (field(for: $1.key)?.index ?? -1, $1.key)
      }
    }
    for (key, draft) in touched {
      guard let slot = field(for: key).map({ Slot($0, of: container, at: path) }) else {
        if draft != nil { try plan.noteUnknownKey(at: path[key]) }
        continue
      }
      if draft == nil && !slot.field.isOptional { throw slot.path.error("The key is missing.") }
      guard let draft, draft.writer == nil, (draft as? ContainerDraft)?.isItself != false else {
        try plan.read(slot, from: draft?.finalJSON())
        continue
      }
      try draft.reconcile(in: plan, at: slot.path)
    }
  }
}
