extension Coder {
  func encode<Value: Encodable>(_ value: Value, at path: @autoclosure () -> ModelPath) throws
    -> JSON
  {
    if let json = try encodePrimitive(value, at: path) { return json }
    let json = try ValueEncoder.run(self, at: path(), for: Value.self, value.encode)
    return json.inFixedOrder(ifOf: Value.self)
  }
}

/// Gathers what one value encodes. It is its own container for a single value.
final class ValueEncoder: Encoder, SingleValueEncodingContainer {
  fileprivate enum Part {
    case done(JSON)
    case open(ValueEncoder)
  }

  private let coder: Coder
  private let path: ModelPath
  private let type: Any.Type?
  private var single: JSON?
  private var isArray = false
  /// An array's have no keys.
  private var parts: [(key: String, part: Part)] = []

  private init(_ coder: Coder, at path: ModelPath, for type: Any.Type? = nil) {
    (self.coder, self.path, self.type) = (coder, path, type)
  }

  static func run(
    _ coder: Coder, at path: ModelPath, for type: Any.Type? = nil,
    _ body: (any Encoder) throws -> Void
  ) throws -> JSON {
    let encoder = ValueEncoder(coder, at: path, for: type)
    try DocumentLimits.checkDepth(at: path)
    try body(encoder)
    return try encoder.finish()
  }

  private func finish() throws -> JSON {
    if let single { return single }
    try DocumentLimits.checkDepth(at: path)
    func json(_ part: Part) throws -> JSON {
      switch part {
      case .done(let json): json
      case .open(let encoder): try encoder.finish()
      }
    }
    if isArray { return .array(try parts.map { try json($0.part) }) }
    // Of two values for one key, the later counts.
    var members: [JSON.Member] = try parts.map { ($0, try json($1)) }
    members.sortByKey()
    for index in members.indices.dropFirst().reversed()
    where members[index].key == members[index - 1].key {
      members.remove(at: index - 1)
    }
    return .object(members)
  }

  var codingPath: [any CodingKey] { path.keys }
  var userInfo: [CodingUserInfoKey: Any] { coder.encoder.userInfo }

  func container<Key>(keyedBy _: Key.Type) -> KeyedEncodingContainer<Key> {
    let keepsKeys = (type as? any CodableDictionary.Type)?.hasStringKeys == true
    return KeyedEncodingContainer(ObjectContainer(encoder: self, keepsKeys: keepsKeys))
  }

  func unkeyedContainer() -> any UnkeyedEncodingContainer {
    isArray = true
    return ArrayContainer(encoder: self)
  }

  func singleValueContainer() -> any SingleValueEncodingContainer { self }
  func encodeNil() { single = .null }
  func encode(_ value: some Encodable) throws { single = try coder.encode(value, at: path) }

  private func nest(at key: PathKey, as written: String = "") -> ValueEncoder {
    if !isArray, case .open(let known) = parts.last(where: { $0.key == written })?.part {
      return known
    }
    let nested = ValueEncoder(coder, at: path[key])
    parts.append((written, .open(nested)))
    return nested
  }

  private struct ObjectContainer<Key: CodingKey>: KeyedEncodingContainerProtocol {
    let encoder: ValueEncoder
    let keepsKeys: Bool

    var codingPath: [any CodingKey] { encoder.codingPath }

    private func written(_ key: String) -> String {
      keepsKeys ? key : encoder.coder.written(key, in: encoder.path)
    }
    private func nest(_ key: String) -> ValueEncoder {
      encoder.nest(at: .key(key), as: written(key))
    }

    func encodeNil(forKey key: Key) {
      encoder.parts.append((written(key.stringValue), .done(.null)))
    }

    func encode(_ value: some Encodable, forKey key: Key) throws {
      let json = try encoder.coder.encode(value, at: encoder.path[key.stringValue])
      encoder.parts.append((written(key.stringValue), .done(json)))
    }

    func nestedContainer<Nested>(keyedBy type: Nested.Type, forKey key: Key)
      -> KeyedEncodingContainer<Nested>
    {
      nest(key.stringValue).container(keyedBy: type)
    }

    func nestedUnkeyedContainer(forKey key: Key) -> any UnkeyedEncodingContainer {
      nest(key.stringValue).unkeyedContainer()
    }

    func superEncoder() -> any Encoder { nest("super") }
    func superEncoder(forKey key: Key) -> any Encoder { nest(key.stringValue) }
  }

  private struct ArrayContainer: UnkeyedEncodingContainer {
    let encoder: ValueEncoder

    var codingPath: [any CodingKey] { encoder.codingPath }
    var count: Int { encoder.parts.count }

    func encodeNil() { encoder.parts.append(("", .done(.null))) }

    func encode(_ value: some Encodable) throws {
      let json = try encoder.coder.encode(value, at: encoder.path[count])
      encoder.parts.append(("", .done(json)))
    }

    func nestedContainer<Nested>(keyedBy type: Nested.Type) -> KeyedEncodingContainer<Nested> {
      superEncoder().container(keyedBy: type)
    }

    func nestedUnkeyedContainer() -> any UnkeyedEncodingContainer {
      superEncoder().unkeyedContainer()
    }
    func superEncoder() -> any Encoder { encoder.nest(at: .offset(count)) }
  }
}
