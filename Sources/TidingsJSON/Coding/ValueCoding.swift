/// Writes and reads values of one type under a key: alone, as a Var's, or as a list's.
class ValueCoding<Value: Codable> {
  /// Coders have far faster methods for the commonest types.
  static var best: ValueCoding {
    let scalars: [AnyObject] = [
      ScalarCoding<String>(), ScalarCoding<Int>(), ScalarCoding<Bool>(), ScalarCoding<Double>(),
    ]
    return scalars.lazy.compactMap { $0 as? ValueCoding }.first ?? ValueCoding()
  }

  var isScalar: Bool { false }

  func write(_ value: Value, to object: inout ObjectWriter, key: NamedKey) throws {
    try object.encode(value, forKey: key)
  }

  func read(from object: ObjectReader, key: NamedKey) throws -> Value {
    try object.decode(Value.self, forKey: key)
  }

  func write(all values: [Value], to object: inout ObjectWriter, key: NamedKey) throws {
    try object.encode(values, forKey: key)
  }

  func readAll(from object: ObjectReader, key: NamedKey) throws -> [Value] {
    try object.decode([Value].self, forKey: key)
  }

  @_specialize(where Value == String)
  @_specialize(where Value == Int)
  @_specialize(where Value == Bool)
  @_specialize(where Value == Double)
  func write(variable: AnyObject, to object: inout ObjectWriter, key: NamedKey) throws {
    try write((knownObject(variable) as Variable<Value>).value, to: &object, key: key)
  }

  @_specialize(where Value == String)
  @_specialize(where Value == Int)
  @_specialize(where Value == Bool)
  @_specialize(where Value == Double)
  func read(variable: AnyObject, from object: ObjectReader, key: NamedKey) throws -> Assignment {
    let (variable, value) = (
      knownObject(variable) as Variable<Value>, try read(from: object, key: key)
    )
    return { variable.set(value) }
  }
}

private final class ScalarCoding<Value: Scalar>: ValueCoding<Value> {
  override var isScalar: Bool { true }

  override func write(_ value: Value, to object: inout ObjectWriter, key: NamedKey) throws {
    try value.write(to: &object, key: key)
  }

  override func read(from object: ObjectReader, key: NamedKey) throws -> Value {
    try Value.read(from: object, key: key)
  }

  override func write(all values: [Value], to object: inout ObjectWriter, key: NamedKey) throws {
    var array = object.nestedUnkeyedContainer(forKey: key)
    for value in values { try value.write(to: &array) }
  }

  @_specialize(where Value == String)
  @_specialize(where Value == Int)
  override func readAll(from object: ObjectReader, key: NamedKey) throws -> [Value] {
    var (array, values) = (try object.nestedUnkeyedContainer(forKey: key), [Value]())
    while !array.isAtEnd { values.append(try Value.read(from: &array)) }
    return values
  }
}

/// Each conformance has the same text, in which the compiler picks the overloads for that type.
private protocol Scalar: Codable {
  func write(to object: inout ObjectWriter, key: NamedKey) throws
  func write(to array: inout any UnkeyedEncodingContainer) throws
  static func read(from object: ObjectReader, key: NamedKey) throws -> Self
  static func read(from array: inout any UnkeyedDecodingContainer) throws -> Self
}

extension String: Scalar {
  fileprivate func write(to object: inout ObjectWriter, key: NamedKey) throws {
    try object.encode(self, forKey: key)
  }
  fileprivate func write(to array: inout any UnkeyedEncodingContainer) throws {
    try array.encode(self)
  }
  fileprivate static func read(from object: ObjectReader, key: NamedKey) throws -> Self {
    try object.decode(Self.self, forKey: key)
  }
  fileprivate static func read(from array: inout any UnkeyedDecodingContainer) throws -> Self {
    try array.decode(Self.self)
  }
}

extension Int: Scalar {
  fileprivate func write(to object: inout ObjectWriter, key: NamedKey) throws {
    try object.encode(self, forKey: key)
  }
  fileprivate func write(to array: inout any UnkeyedEncodingContainer) throws {
    try array.encode(self)
  }
  fileprivate static func read(from object: ObjectReader, key: NamedKey) throws -> Self {
    try object.decode(Self.self, forKey: key)
  }
  fileprivate static func read(from array: inout any UnkeyedDecodingContainer) throws -> Self {
    try array.decode(Self.self)
  }
}

extension Bool: Scalar {
  fileprivate func write(to object: inout ObjectWriter, key: NamedKey) throws {
    try object.encode(self, forKey: key)
  }
  fileprivate func write(to array: inout any UnkeyedEncodingContainer) throws {
    try array.encode(self)
  }
  fileprivate static func read(from object: ObjectReader, key: NamedKey) throws -> Self {
    try object.decode(Self.self, forKey: key)
  }
  fileprivate static func read(from array: inout any UnkeyedDecodingContainer) throws -> Self {
    try array.decode(Self.self)
  }
}

extension Double: Scalar {
  fileprivate func write(to object: inout ObjectWriter, key: NamedKey) throws {
    try object.encode(self, forKey: key)
  }
  fileprivate func write(to array: inout any UnkeyedEncodingContainer) throws {
    try array.encode(self)
  }
  fileprivate static func read(from object: ObjectReader, key: NamedKey) throws -> Self {
    try object.decode(Self.self, forKey: key)
  }
  fileprivate static func read(from array: inout any UnkeyedDecodingContainer) throws -> Self {
    try array.decode(Self.self)
  }
}
