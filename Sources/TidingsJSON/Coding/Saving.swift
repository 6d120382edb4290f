/// Writes containers, and the values of their members.
extension Coder {
  /// `holder` is the field that has the container.
  func save(_ container: any VarContainer, in holder: Field?, at path: ModelPath) throws
    -> JSON
  {
    let (schema, path) = try schemas.enter(container, at: path)
    var members: [JSON.Member] = []
    members.reserveCapacity(schema.fields.count + 2)
    if let id = try schema.identified?.saveID(of: container, self, at: path) {
      if id.isNull && holder?.role == .elements {
        throw path[Schema.idKey].error("The id is missing.")
      }
      members.append((written(Schema.idKey, in: path), id))
    }
    if let kind = try holder?.kind(of: container, at: path) {
      members.append((written(Schema.kindKey, in: path), .string(kind)))
    }
    for field in schema.fields {
      guard let json = try save(Slot(field, of: container, at: path)) else { continue }
      members.append((written(field.key, in: path), json))
    }
    members.sortByKey()
    for (one, other) in zip(members, members.dropFirst()) where one.key == other.key {
      throw path.error("Two members are written as \"\(one.key)\". Give one another key.")
    }
    return .object(members)
  }

  /// Nil for an optional that is nil, which is left out (J1).
  func save(_ slot: Slot) throws -> JSON? {
    guard slot.field.holdsContainers else {
      if slot.field.valueType == String.self { return try save(String.self, in: slot) }
      if slot.field.valueType == Int.self { return try save(Int.self, in: slot) }
      return try save(slot.codableType, in: slot)
    }
    let (field, inner, path) = (slot.field, containers(in: slot), slot.path)
    guard field.role == .elements, let type = field.identifiedType else {
      if field.role == .child { try slot.checkClass(ofChild: inner.first) }
      return try inner.first.map { try save($0, in: field, at: path) }
    }
    var seen = Set<AnyHashable>(minimumCapacity: inner.count)
    return .array(
      try inner.enumerated().map { offset, element in
        let (json, id) = (try save(element, in: field, at: path[offset]), type.id(of: element))
        guard seen.insert(id).inserted else { throw path[offset].repeated(id) }
        return json
      })
  }

  func containers(in slot: Slot) -> [any VarContainer] {
    guard slot.field.role != .nested else { return slot.containers }
    guard let value = pastValue?(slot.source) else {
      slot.source.noteRead()
      return slot.containers
    }
    return value as? [any VarContainer] ?? (value as? any VarContainer).map { [$0] } ?? []
  }

  private func save<Value: Codable>(_ type: Value.Type, in slot: Slot) throws -> JSON? {
    let source = slot.source
    if let pastValue { return try save(pastValue(source) as! Value, in: slot) }
    return try save((knownObject(source.storageVariable) as Variable<Value>).value, in: slot)
  }

  /// What a Var or a list of values is saved as, if it holds `value`.
  func save(_ value: some Encodable, in slot: Slot) throws -> JSON? {
    if slot.field.isOptional && (value as! any AnyOptional).isNil { return nil }
    let json = try save(value, at: slot.path)
    guard slot.field.role != .values, wrapsVars else { return json }
    return .object([(written(PathKey.storedValue.stringValue, in: slot.path), json)])
  }

  /// `value` must be `Encodable`.
  func save(any value: Any, at path: ModelPath) throws -> JSON {
    func open<Value: Encodable>(_ type: Value.Type) throws -> JSON {
      try save(value as! Value, at: path)
    }
    let type = type(of: value) as! any Encodable.Type
    return try open(type)
  }

  package func save<Value: Encodable>(_ value: Value, at path: @autoclosure () -> ModelPath) throws
    -> JSON
  {
    do {
      if !schemas.refusesUnheardParts || Value.self == String.self || _isPOD(Value.self) {
        return try encode(value, at: path())
      }
      return try encodeRefusingVars(value, at: path())
    } catch {
      throw VarContainerError(error, at: path())
    }
  }

  /// However a type encodes a Var inside it, it has to read that.
  private func encodeRefusingVars<Value: Encodable>(_ value: Value, at path: ModelPath) throws
    -> JSON
  {
    var result: Result<JSON, any Error>?
    let hasVars = Reading.findsRead { result = Result { try encode(value, at: path) } }
    guard hasVars else { return try result!.get() }
    throw path.error(
      "This \(Value.self) has a Var or a container inside, whose edits nobody would hear. Make it a "
        + ".child, put it in a VarList, or use plain values.")
  }
}

extension Field {
  /// The name of an element's class among the list's kinds. Throws if no restore could bring the element back.
  package func kind(of element: AnyObject, at path: ModelPath) throws -> String? {
    let name = kinds?.name(of: type(of: element))
    guard role == .elements, name == nil, type(of: element) != elementType else { return name }
    throw path.error(
      "This \(type(of: element)) would be restored as a \(elementType!). Name it in the list's .kinds."
    )
  }

  /// Whether both this list and `other` can hold `element`, and give it the same kind.
  func saves(_ element: AnyObject, like other: Field) -> Bool {
    let kinds = try? [self, other].map { try $0.kind(of: element, at: ModelPath()) }
    return kinds.map { $0[0] == $0[1] } ?? false
  }
}
