/// A Var or a list of any Codable type.
protocol CodableVariable: Encodable {
  /// Whether it holds an optional that is nil, and so is left out of the document (J1).
  var holdsNil: Bool { get }

  /// Decodes a value, and returns the function that stores it.
  func assignment(from container: KeyedDecodingContainer<NamedKey>, key: NamedKey) throws -> () ->
    Void

  /// The function that stores nil, if the Var holds an optional.
  var assignmentOfNil: (() -> Void)? { get }
}

extension Variable: CodableVariable where Value: Codable {
  var holdsNil: Bool { (Value.self as? any AnyOptional.Type)?.isNil(value) ?? false }

  func assignment(
    from container: KeyedDecodingContainer<NamedKey>, key: NamedKey
  ) throws -> () -> Void {
    if let assignmentOfNil, try container.decodeNil(forKey: key) { return assignmentOfNil }
    let decoded = try container.decode(Decoded.self, forKey: key)
    return { self.set(decoded.value) }
  }

  var assignmentOfNil: (() -> Void)? {
    guard let optional = Value.self as? any AnyOptional.Type else { return nil }
    return { self.set(optional.none(as: Value.self)) }
  }

  fileprivate struct Decoded: Decodable {
    let value: Value

    init(from decoder: any Decoder) throws { value = try Variable.decodeValue(from: decoder) }
  }
}

extension VarList: CodableVariable where Element: Codable {
  var holdsNil: Bool { false }
  var assignmentOfNil: (() -> Void)? { nil }

  func assignment(
    from container: KeyedDecodingContainer<NamedKey>, key: NamedKey
  ) throws -> () -> Void {
    let decoded = try container.decode(Variable<[Element]>.Decoded.self, forKey: key)
    return { self.set(decoded.value) }
  }
}

/// A list of any type.
protocol AnyVarList {
  static var elementType: Any.Type { get }
}

extension VarList: AnyVarList {
  static var elementType: Any.Type { Element.self }
}

/// In both functions `Same` is the optional type itself, which the caller can't name.
private protocol AnyOptional {
  static func isNil<Same>(_ value: Same) -> Bool
  static func none<Same>(as type: Same.Type) -> Same
}

extension Optional: AnyOptional {
  fileprivate static func isNil<Same>(_ value: Same) -> Bool { value as! Self == nil }
  fileprivate static func none<Same>(as type: Same.Type) -> Same { Self.none as! Same }
}
