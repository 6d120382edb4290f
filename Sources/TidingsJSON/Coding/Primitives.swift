import Foundation

/// A type that JSON coders treat by themselves, and not through its `Codable` methods.
///
/// Unless it says otherwise, the user's own coder does that, and so applies its strategies.
protocol Primitive: Codable {
  func json(_ coder: Coder, at path: () -> ModelPath) throws -> JSON
  init(_ json: JSON, _ coder: Coder, at path: () -> ModelPath) throws
}

extension Primitive {
  func json(_ coder: Coder, at path: () -> ModelPath) throws -> JSON {
    try delegate(to: coder, at: path)
  }

  init(_ json: JSON, _ coder: Coder, at path: () -> ModelPath) throws {
    self = try Self.delegate(json, to: coder, at: path)
  }

  // The oldest systems code no bare number or string, so these two use an array.

  fileprivate func delegate(to coder: Coder, at path: () -> ModelPath) throws -> JSON {
    do {
      return try JSON(parsing: Array(coder.encoder.encode([self])), depthLimit: .max)[.offset(0)]!
        .parsed
    } catch {
      let reason = "JSON can't hold \("\(self)".shortened)."
      throw EncodingError.invalidValue(
        self, .init(codingPath: path().keys, debugDescription: reason, underlyingError: error))
    }
  }

  fileprivate static func delegate(_ json: JSON, to coder: Coder, at path: () -> ModelPath) throws
    -> Self
  {
    do {
      return try coder.decoder.decode([Self].self, from: Data(JSON.array([json]).text()))[0]
    } catch DecodingError.typeMismatch, DecodingError.valueNotFound {
      throw json.mismatch(Self.self, "\(Self.self)", at: path())
    } catch {
      let reason = "The decoder can't read \(json.excerpt) as a \(Self.self)."
      throw DecodingError.dataCorrupted(
        .init(codingPath: path().keys, debugDescription: reason, underlyingError: error))
    }
  }

  fileprivate static func misfit(_ number: String, at path: () -> ModelPath) -> DecodingError {
    .corrupt("The number \(number.shortened) doesn't fit its type.", at: path())
  }
}

extension JSON {
  fileprivate var parsed: JSON { isArray ? .array(Array(children)) : self }
}

extension URL: Primitive {}
extension Decimal: Primitive {}

extension String: Primitive {
  func json(_ coder: Coder, at path: () -> ModelPath) -> JSON { .string(self) }

  init(_ json: JSON, _ coder: Coder, at path: () -> ModelPath) throws {
    guard case .string(let text) = json else {
      throw json.mismatch(Self.self, "String", at: path())
    }
    self = text
  }
}

extension Bool: Primitive {
  func json(_ coder: Coder, at path: () -> ModelPath) -> JSON { .bool(self) }

  init(_ json: JSON, _ coder: Coder, at path: () -> ModelPath) throws {
    guard case .bool(let isTrue) = json else { throw json.mismatch(Self.self, "Bool", at: path()) }
    self = isTrue
  }
}

extension Primitive where Self: FixedWidthInteger {
  func json(_ coder: Coder, at path: () -> ModelPath) -> JSON { .number(description) }

  init(_ json: JSON, _ coder: Coder, at path: () -> ModelPath) throws {
    guard case .number(let text) = json else {
      throw json.mismatch(Self.self, "\(Self.self)", at: path())
    }
    guard let number = Self(text) ?? ExactNumber(text).integerText.flatMap({ Self($0) }) else {
      throw Self.misfit(text, at: path)
    }
    self = number
  }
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

@available(iOS 18, macOS 15, tvOS 18, watchOS 11, visionOS 2, *)
extension Int128: Primitive {}

@available(iOS 18, macOS 15, tvOS 18, watchOS 11, visionOS 2, *)
extension UInt128: Primitive {}

extension Primitive where Self: BinaryFloatingPoint & LosslessStringConvertible {
  func json(_ coder: Coder, at path: () -> ModelPath) throws -> JSON {
    guard isFinite else { return try delegate(to: coder, at: path) }
    let text = description
    return .number(text.hasSuffix(".0") ? String(text.dropLast(2)) : text)
  }

  init(_ json: JSON, _ coder: Coder, at path: () -> ModelPath) throws {
    guard case .number(let text) = json else {
      self = try Self.delegate(json, to: coder, at: path)
      return
    }
    guard let number = Self(text), number.isFinite, number != 0 || ExactNumber(text).isZero else {
      throw Self.misfit(text, at: path)
    }
    self = number
  }
}

extension Double: Primitive {}
extension Float: Primitive {}

// A custom strategy gets a coder of ours, so that it sees where the value is.

extension Data: Primitive {
  func json(_ coder: Coder, at path: () -> ModelPath) throws -> JSON {
    guard case .custom(let encode) = coder.encoder.dataEncodingStrategy else {
      return try delegate(to: coder, at: path)
    }
    return try ValueEncoder.run(coder, at: path()) { try encode(self, $0) }
  }

  init(_ json: JSON, _ coder: Coder, at path: () -> ModelPath) throws {
    if case .custom(let decode) = coder.decoder.dataDecodingStrategy {
      self = try decode(ValueDecoder(json, coder, at: path()))
    } else {
      self = try Self.delegate(json, to: coder, at: path)
    }
  }
}

extension Date: Primitive {
  func json(_ coder: Coder, at path: () -> ModelPath) throws -> JSON {
    switch coder.encoder.dateEncodingStrategy {
    case .deferredToDate: try timeIntervalSinceReferenceDate.json(coder, at: path)
    case .custom(let encode): try ValueEncoder.run(coder, at: path()) { try encode(self, $0) }
    default: try delegate(to: coder, at: path)
    }
  }

  init(_ json: JSON, _ coder: Coder, at path: () -> ModelPath) throws {
    switch (coder.decoder.dateDecodingStrategy, json) {
    case (.deferredToDate, .number):
      self.init(timeIntervalSinceReferenceDate: try Double(json, coder, at: path))
    case (.deferredToDate, .string(let text)):
      guard let date = Date(iso8601: text) else {
        throw DecodingError.corrupt("\(json.excerpt) is no date in ISO 8601 form.", at: path())
      }
      self = date
    case (.custom(let decode), _): self = try decode(ValueDecoder(json, coder, at: path()))
    default: self = try Self.delegate(json, to: coder, at: path)
    }
  }
}
