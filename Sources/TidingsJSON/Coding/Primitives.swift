import Foundation

/// A type that JSON coders treat by themselves, and not through its `Codable` methods. Where one of these gives
/// nil, the user's own coder is asked, and so applies its strategies.
private protocol Primitive: Codable {
  func json(_ coder: Coder) -> JSON?
  static func read(_ json: JSON, _ coder: Coder) throws(Refusal) -> Self?
}

extension JSON {
  /// Its value, if that is of one of the commonest types, which no strategy changes and which need no cast.
  @inline(__always)
  package func plain<Value>(_ type: Value.Type) -> Value? {
    if type == String.self, let string { return unsafeBitCast(string, to: type) }
    if type == Int.self, let integer { return unsafeBitCast(integer, to: type) }
    if type == Bool.self, case .bool(let isTrue) = self { return unsafeBitCast(isTrue, to: type) }
    return nil
  }
}

extension Coder {
  /// Nil unless `value` is a primitive.
  func encodePrimitive<Value: Encodable>(_ value: Value, at path: () -> ModelPath) throws -> JSON? {
    // The commonest types are spared the casts.
    if Value.self == String.self { return .string(unsafeBitCast(value, to: String.self)) }
    if Value.self == Int.self { return JSON(unsafeBitCast(value, to: Int.self)) }
    if Value.self == Bool.self { return .bool(unsafeBitCast(value, to: Bool.self)) }
    if Value.self == JSONValue.self { return try (value as! JSONValue).json.sorted(at: path()) }
    guard Value.self is any Primitive.Type else { return nil }
    if let json = (value as! any Primitive).json(self) { return json }
    // A custom strategy gets an encoder of ours, so that it sees where the value is.
    if let date = value as? Date, case .custom(let encode) = encoder.dateEncodingStrategy {
      return try ValueEncoder.run(self, at: path()) { try encode(date, $0) }
    } else if let data = value as? Data, case .custom(let encode) = encoder.dataEncodingStrategy {
      return try ValueEncoder.run(self, at: path()) { try encode(data, $0) }
    }
    // The oldest systems code no bare number or string.
    guard let text = try? encoder.encode([value]) else {
      throw path().error("JSON can't hold \("\(value)".shortened).")
    }
    let json = try JSON(parsing: Array(text), depthLimit: .max)[.offset(0)]!
    return json.isArray ? .array(Array(json.children)) : json
  }

  /// Nil unless `Value` is a primitive.
  func decodePrimitive<Value: Decodable>(
    _ type: Value.Type, from json: JSON, at path: () -> ModelPath
  ) throws -> Value? {
    if let value = json.plain(type) { return value }
    guard let primitive = type as? any Primitive.Type else { return nil }
    do {
      if let value = try primitive.read(json, self) { return (value as! Value) }
    } catch {
      throw DecodingError.corrupt(error.reason, at: path())
    }
    if type == Date.self, case .custom(let decode) = decoder.dateDecodingStrategy {
      return try decode(ValueDecoder(json, self, at: path())) as? Value
    } else if type == Data.self, case .custom(let decode) = decoder.dataDecodingStrategy {
      return try decode(ValueDecoder(json, self, at: path())) as? Value
    }
    do {
      // Only data can be an array, and a vast one must not be parsed for nothing.
      if type == Data.self || !json.isArray && !json.isObject && (type != String.self) {
        return try decoder.decode([Value].self, from: Data(JSON.array([json]).text()))[0]
      }
    } catch DecodingError.typeMismatch, DecodingError.valueNotFound {
    } catch {
      throw DecodingError.corrupt(
        "The decoder can't read \(json.excerpt) as a \(type).", at: path())
    }
    throw json.mismatch(type, "\(type)", at: path())
  }
}

extension Primitive {
  func json(_ coder: Coder) -> JSON? { nil }
  static func read(_ json: JSON, _ coder: Coder) -> Self? { nil }
}

extension String: Primitive {}
extension URL: Primitive {}
extension Decimal: Primitive {}
extension Data: Primitive {}

extension JSONValue: Primitive {
  fileprivate static func read(_ json: JSON, _ coder: Coder) throws(Refusal) -> JSONValue? {
    JSONValue(json: try json.parsed())
  }
}

extension Bool: Primitive {
  fileprivate static func read(_ json: JSON, _ coder: Coder) -> Bool? {
    if case .bool(let isTrue) = json { isTrue } else { nil }
  }
}

extension Primitive where Self: FixedWidthInteger {
  func json(_ coder: Coder) -> JSON? { .number(description) }

  static func read(_ json: JSON, _ coder: Coder) throws(Refusal) -> Self? {
    guard case .number(let text) = json else { return nil }
    if let number = Self(text) ?? Self(ExactNumber(text).integerText ?? "") { return number }
    throw misfit(text)
  }
}

extension Primitive where Self: BinaryFloatingPoint & LosslessStringConvertible {
  func json(_ coder: Coder) -> JSON? { isFinite ? JSON(floatingPoint: self) : nil }

  static func read(_ json: JSON, _ coder: Coder) throws(Refusal) -> Self? {
    guard case .number(let text) = json else { return nil }
    if let number = Self(text), number.isFinite, number != 0 || ExactNumber(text).isZero {
      return number
    }
    throw misfit(text)
  }
}

private func misfit(_ number: String) -> Refusal {
  Refusal("The number \(number.shortened) doesn't fit its type.")
}

extension Int: Primitive {}
extension Int8: Primitive {}
extension Int16: Primitive {}
extension Int32: Primitive {}
extension Int64: Primitive {}
extension UInt: Primitive {}
extension UInt8: Primitive {}
extension UInt16: Primitive {}
extension UInt32: Primitive {}
extension UInt64: Primitive {}
extension Double: Primitive {}
extension Float: Primitive {}

@available(iOS 18, macOS 15, tvOS 18, watchOS 11, visionOS 2, *)
extension Int128: Primitive {}

@available(iOS 18, macOS 15, tvOS 18, watchOS 11, visionOS 2, *)
extension UInt128: Primitive {}

extension Date: Primitive {
  fileprivate func json(_ coder: Coder) -> JSON? {
    guard case .deferredToDate = coder.encoder.dateEncodingStrategy else { return nil }
    return timeIntervalSinceReferenceDate.json(coder)
  }

  fileprivate static func read(_ json: JSON, _ coder: Coder) throws(Refusal) -> Date? {
    guard case .deferredToDate = coder.decoder.dateDecodingStrategy else { return nil }
    guard let text = json.string else {
      return try Double.read(json, coder).map(Date.init(timeIntervalSinceReferenceDate:))
    }
    if let date = Date(iso8601: text) { return date }
    throw Refusal("\(json.excerpt) is no date in ISO 8601 form.")
  }
}
