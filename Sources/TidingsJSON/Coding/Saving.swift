/// Writes containers.
extension Coder {
  /// `holder` is the field that has the container. If `isShallow`, its lists of containers are left empty.
  func save(
    _ container: any VarContainer, in holder: Field? = nil, at path: ModelPath,
    isShallow: Bool = false
  )
    throws -> JSON
  {
    let (schema, path) = try schemas.enter(container, at: path)
    var members: [JSON.Member] = []
    members.reserveCapacity(schema.fields.count + 2)
    if schema.isIdentified {
      members.append((written(Schema.idKey, in: path), try id(of: container, in: holder, at: path)))
    }
    if let kind = try kind(of: container, in: holder, at: path) {
      members.append((written(Schema.kindKey, in: path), .string(kind)))
    }
    for field in schema.fields {
      guard let json = try save(field, of: container, at: path, isShallow: isShallow) else {
        continue
      }
      members.append((written(field.key, in: path), json))
    }
    let object = JSON(sorting: members)
    guard case .object(let sorted) = object,
      let key = zip(sorted, sorted.dropFirst()).first(where: { $0.key == $1.key })?.0.key
    else { return object }
    let field = schema.fields.last { written($0.key, in: path) == key }
    throw path[field?.key ?? key].error(
      "Both this and another member are written as \"\(key)\". Give one another key.")
  }

  func id(of container: AnyObject, in holder: Field?, at path: ModelPath) throws -> JSON {
    func encodeID(of container: some IdentifiedContainer) throws -> JSON {
      try encodeValue(container.id, at: path[Schema.idKey])
    }
    let identified = container as! any IdentifiedContainer
    let id = try encodeID(of: identified)
    if id.isNull && holder?.role == .elements {
      throw path[Schema.idKey].error("The id is missing.")
    }
    return id
  }

  /// The name of an element's class among its list's kinds. Throws if no restore could bring the element back.
  func kind(of container: AnyObject, in holder: Field?, at path: ModelPath) throws -> String? {
    guard let holder, holder.role == .elements, let base = holder.elementType else { return nil }
    let name = holder.kinds?.name(of: type(of: container))
    guard name == nil, type(of: container) != base else { return name }
    throw path.error(
      "This \(type(of: container)) would be restored as a \(base). Name it in the list's .kinds option."
    )
  }

  /// Nil for an optional that is nil, which is left out (J1).
  func save(
    _ field: Field, of container: any VarContainer, at path: ModelPath, isShallow: Bool = false
  ) throws
    -> JSON?
  {
    switch field.role {
    case .nested:
      return try save(
        field.containers(in: container)[0], in: field, at: path[field.key], isShallow: isShallow)
    case .child:
      guard let child = containers(in: field, of: container).first else { return nil }
      let type = type(of: child) as Any.Type
      guard type == field.elementType || type == Swift.type(of: field.makeChild(for: container))
      else {
        throw path[field.key].error(
          "This \(type) would be restored as another class, which the .child option makes.")
      }
      return try save(child, in: field, at: path[field.key])
    case .elements:
      let (elements, path) = (
        isShallow ? [] : containers(in: field, of: container), path[field.key]
      )
      let type = field.elementType as! any IdentifiedContainer.Type
      var seen = Set<AnyHashable>(minimumCapacity: elements.count)
      return .array(
        try elements.enumerated().map { offset, element in
          let (json, id) = (try save(element, in: field, at: path[offset]), type.id(of: element))
          guard seen.insert(id).inserted else { throw path[offset].repeated(id) }
          return json
        })
    default:
      let source = field.source(in: container)
      func save<Value: Codable>(_ type: Value.Type) throws -> JSON? {
        let value =
          pastValue.map { $0(source) as! Value }
          ?? (knownObject(source.storageVariable) as Variable<Value>).value
        return try encode(value, of: field, at: path[field.key])
      }
      if field.valueType == String.self { return try save(String.self) }
      if field.valueType == Int.self { return try save(Int.self) }
      return try save(field.requireCodable(at: path))
    }
  }

  func containers(in field: Field, of container: AnyObject) -> [any VarContainer] {
    guard field.role != .nested else { return field.containers(in: container) }
    let source = field.source(in: container)
    guard let value = pastValue?(source) else {
      source.noteRead()
      return field.containers(in: container)
    }
    return field.role == .elements
      ? value as! [any VarContainer] : (value as? any VarContainer).map { [$0] } ?? []
  }

  /// What a Var or a list of values is saved as, if it holds `value`.
  func encode<Value: Encodable>(
    _ value: Value, of field: Field, at path: @autoclosure () -> ModelPath
  ) throws
    -> JSON?
  {
    if field.isOptional && (value as! any AnyOptional).isNil { return nil }
    let json = try encodeValue(value, at: path())
    guard field.role != .values, wrapsVars else { return json }
    return .object([(written(PathKey.storedValue.stringValue, in: path()), json)])
  }

  /// `value` must be `Encodable`.
  func encodeAny(_ value: Any, at path: ModelPath) throws -> JSON {
    func encodeValue<Value: Encodable>(_ value: Any, as type: Value.Type) throws -> JSON {
      try self.encodeValue(value as! Value, at: path)
    }
    let type = type(of: value) as! any Encodable.Type
    return try encodeValue(value, as: type)
  }

  /// The same as `encode`, with the errors of the model.
  func encodeValue<Value: Encodable>(_ value: Value, at path: @autoclosure () -> ModelPath) throws
    -> JSON
  {
    do {
      guard refusesHiddenVars, Value.self != String.self, !_isPOD(Value.self) else {
        return try encode(value, at: path())
      }
      var result: Result<JSON, any Error>?
      guard Reading.findsRead(in: { result = Result { try encode(value, at: path()) } }) else {
        return try result!.get()
      }
      throw path().error(
        "This \(Value.self) has a Var or a container inside, whose edits nobody would hear. Make it a .child, "
          + "put it in a VarList, or use plain values.")
    } catch {
      throw VarContainerError(error, at: path())
    }
  }
}

extension Field {
  /// The type of what a Var or a list of values holds. `path` is that of its container.
  func requireCodable(at path: ModelPath) throws -> any Codable.Type {
    if let codableType { return codableType }
    let remedy =
      (valueType as? any AnyOptional.Type)?.wrappedType is any VarContainer.Type
      ? "Make it a .child" : "Conform it"
    throw path[key].error(
      "\(elementType ?? valueType) is not Codable. \(remedy), or make the member transient.")
  }
}

extension IdentifiedContainer {
  /// `element` must be of this class.
  static func id(of element: AnyObject) -> AnyHashable { (knownObject(element) as Self).anyID }
}

extension ModelPath {
  /// The error for the element here, whose id an earlier one has.
  func repeated(_ id: AnyHashable) -> VarContainerError {
    self[Schema.idKey].error("The id \("\(id)".shortened) is in this list more than once.")
  }
}
