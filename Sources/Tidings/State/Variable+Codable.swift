/// How a Var appears in a document. Set it as a coder's `userInfo[.varFormat]` to force one form.
///
/// Without it, Vars are written plain, and read in either form.
public enum VarFormat: Sendable {
  /// The bare value, as in a model without Vars.
  case plain
  /// `{"storedValue": value}`, as SwiftObserver writes it.
  case wrapped
}

extension CodingUserInfoKey {
  /// The key for a ``VarFormat`` in an encoder's or decoder's `userInfo`.
  public static let varFormat: CodingUserInfoKey = CodingUserInfoKey(rawValue: "Tidings.varFormat")!
}

/// A coding key with any name, or an offset: one step of the way into a document.
package enum PathKey: CodingKey, Hashable {
  case key(String)
  case offset(Int)

  package var stringValue: String {
    switch self {
    case .key(let key): key
    case .offset(let offset): String(offset)
    }
  }

  package var intValue: Int? { if case .offset(let offset) = self { offset } else { nil } }

  package init(stringValue: String) { self = .key(stringValue) }
  package init(intValue: Int) { self = .offset(intValue) }

  package static let storedValue = PathKey.key("storedValue")
}

/// A decoder that can tell whether a type makes use of all that the document has.
package protocol KeyCountingDecoder: Decoder {
  func dropsNoKey<Value: Decodable>(reading type: Value.Type) -> Bool
}

package var tooDeepForStack: String {
  "This is nested too deeply for the stack of this thread. Use a thread with a larger stack."
}

extension Variable: Encodable where Value: Encodable {
  /// Encodes the bare value, unless ``VarFormat/wrapped`` is forced.
  public func encode(to encoder: any Encoder) throws {
    if stackLacksRoom() {
      throw EncodingError.invalidValue(
        self,
        EncodingError.Context(codingPath: encoder.codingPath, debugDescription: tooDeepForStack))
    }
    // Going through a container lets the encoder apply its strategies for dates, data and URLs.
    if encoder.userInfo[.varFormat] as? VarFormat == .wrapped {
      var container = encoder.container(keyedBy: PathKey.self)
      try container.encode(value, forKey: .storedValue)
    } else {
      var container = encoder.singleValueContainer()
      try container.encode(value)
    }
  }
}

extension Variable: Decodable where Value: Decodable {
  /// Decodes a bare or wrapped value. It throws if the document could mean either.
  public convenience init(from decoder: any Decoder) throws {
    self.init(try Self.decodeValue(from: decoder))
  }

  package static func decodeValue(from decoder: any Decoder) throws -> Value {
    if stackLacksRoom() {
      throw DecodingError.dataCorrupted(
        DecodingError.Context(codingPath: decoder.codingPath, debugDescription: tooDeepForStack))
    }
    let plain = { try decoder.singleValueContainer().decode(Value.self) }
    let object = { try decoder.container(keyedBy: PathKey.self) }
    switch decoder.userInfo[.varFormat] as? VarFormat {
    case .plain: return try plain()
    case .wrapped: return try object().decode(Value.self, forKey: .storedValue)
    case nil: break
    }
    guard let wrapper = try? object(), wrapper.contains(.storedValue), wrapper.allKeys.count == 1
    else { return try plain() }
    let wrapped = Result { try wrapper.decode(Value.self, forKey: .storedValue) }
    guard case .success(let bare) = Result(catching: plain) else { return try wrapped.get() }
    guard case .success = wrapped else { return bare }
    if (decoder as? any KeyCountingDecoder)?.dropsNoKey(reading: Value.self) == true { return bare }
    throw DecodingError.dataCorrupted(
      DecodingError.Context(
        codingPath: decoder.codingPath,
        debugDescription:
          "This object is a valid \(Value.self) both as it stands and as a \"storedValue\" wrapper. "
          + "Set the decoder's userInfo[.varFormat] to VarFormat.plain or VarFormat.wrapped."))
  }
}

extension ObservableVar: Encodable where Value: Encodable {
  /// Encodes the property as its Var.
  public func encode(to encoder: any Encoder) throws { try projectedValue.encode(to: encoder) }
}

extension ObservableVar: Decodable where Value: Decodable {
  /// Decodes the property as its Var.
  public init(from decoder: any Decoder) throws {
    self.init(wrappedValue: try Variable.decodeValue(from: decoder))
  }
}

// Synthesised Codable conformances pick these overloads, which treat a Var of an optional like the
// optional itself (J1).

extension KeyedEncodingContainer {
  /// Encodes a Var of an optional, and leaves the key out if it holds nil.
  public mutating func encode<Wrapped: Encodable>(_ variable: Variable<Wrapped?>, forKey key: Key)
    throws
  {
    try encodeIfPresent(variable.value == nil ? nil : variable, forKey: key)
  }

  /// Encodes an optional property, and leaves the key out if it is nil.
  public mutating func encode<Wrapped: Encodable>(
    _ property: ObservableVar<Wrapped?>, forKey key: Key
  ) throws {
    try encode(property.projectedValue, forKey: key)
  }
}

extension KeyedDecodingContainer {
  /// Decodes a Var of an optional, which holds nil if the key is missing.
  public func decode<Wrapped: Decodable>(
    _ type: Variable<Wrapped?>.Type, forKey key: Key
  ) throws -> Variable<Wrapped?> {
    try decodeIfPresent(type, forKey: key) ?? Variable()
  }

  /// Decodes an optional property, which is nil if the key is missing.
  public func decode<Wrapped: Decodable>(
    _ type: ObservableVar<Wrapped?>.Type, forKey key: Key
  ) throws -> ObservableVar<Wrapped?> {
    try decodeIfPresent(type, forKey: key) ?? ObservableVar(wrappedValue: nil)
  }
}
