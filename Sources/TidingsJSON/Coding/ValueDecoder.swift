extension Coder {
  /// Decodes a value, and gives the keys inside it that are lost by that (J8). `isVar` allows a wrapper (J2).
  package func decode<Value: Codable>(
    _ type: Value.Type, from json: JSON, isVar: Bool = false, at path: @autoclosure () -> ModelPath
  ) throws -> (value: Value, dropped: [(path: ModelPath, json: JSON)]) {
    do {
      let mayBeWrapped = isVar && (json.isObject || expectsWrappers && !json.isNull)
      if !mayBeWrapped, let value = try decodePrimitive(type, from: json, at: path) {
        return (value, [])
      }
      let decoder = ValueDecoder(json, self, at: path())
      let value =
        try mayBeWrapped ? Variable<Value>.decodeValue(from: decoder) : decoder.construct(type)
      return (value, decoder.droppedKeys(of: value))
    } catch {
      throw VarContainerError(error, at: path())
    }
  }
}

/// Gives one value its part of a document, and notes which keys that reads. It is its own container for a single
/// value.
final class ValueDecoder: KeyCountingDecoder, SingleValueDecodingContainer {
  private let json: JSON
  private let coder: Coder
  private let path: ModelPath
  private var type: Any.Type?
  /// An object's members, once they are asked for, and which of them have been read.
  private var members: [JSON.Member] = []
  private var isRead: [Bool] = []
  /// The decoders of the arrays and objects inside, by their position, since a type may read one twice.
  private var inner: [Int: ValueDecoder] = [:]

  init(_ json: JSON, _ coder: Coder, at path: ModelPath) {
    (self.json, self.coder, self.path) = (json, coder, path)
  }

  var codingPath: [any CodingKey] { path.keys }
  var userInfo: [CodingUserInfoKey: Any] { coder.decoder.userInfo }

  func container<Key>(keyedBy _: Key.Type) throws -> KeyedDecodingContainer<Key> {
    let keepsKeys = (type as? any CodableDictionary.Type)?.hasStringKeys == true
    members = try coder.members(of: json, at: path, keepingKeys: keepsKeys)
    if isRead.isEmpty { isRead = Array(repeating: false, count: members.count) }
    return KeyedDecodingContainer(ObjectContainer(self))
  }

  func unkeyedContainer() throws -> any UnkeyedDecodingContainer {
    guard json.isArray else { throw json.mismatch([Any].self, "an array", at: path) }
    return ArrayContainer(self)
  }

  func singleValueContainer() -> any SingleValueDecodingContainer { self }
  func decodeNil() -> Bool { json.isNull }

  func decode<Value: Decodable>(_ type: Value.Type) throws -> Value {
    guard let value = try coder.decodePrimitive(type, from: json, at: { path }) else {
      return try construct(type)
    }
    // A `JSONValue` takes all keys at once.
    isRead = isRead.map { _ in true }
    return value
  }

  fileprivate func construct<Value: Decodable>(_ type: Value.Type) throws -> Value {
    if stackLacksRoom() { throw DecodingError.corrupt(tooDeepForStack, at: path) }
    let (outer, before) = (exchange(&self.type, with: type), (isRead, inner))
    defer { self.type = outer }
    do {
      return try Value(from: self)
    } catch {
      // What a failed attempt has read doesn't count.
      (isRead, inner) = before
      throw error
    }
  }

  private func decoder(of json: JSON, at position: Int, _ key: PathKey) -> ValueDecoder {
    if let known = inner[position] { return known }
    let decoder = ValueDecoder(json, coder, at: path[key])
    if json.isObject || json.isArray { inner[position] = decoder }
    return decoder
  }

  // MARK: Keys that are dropped

  private var unreadKeys: [(path: ModelPath, json: JSON)] {
    var (unread, due) = ([(path: ModelPath, json: JSON)](), [self])
    while let decoder = due.popLast() {
      for (member, isRead) in zip(decoder.members, decoder.isRead) where !isRead {
        unread.append((decoder.path[member.key], member.value))
      }
      due += decoder.inner.values
    }
    return unread
  }

  /// A key that `value` writes without reading it, such as a constant's, is not lost.
  fileprivate func droppedKeys(of value: Any) -> [(path: ModelPath, json: JSON)] {
    let unread = isRead.isEmpty && inner.isEmpty ? [] : unreadKeys
    guard !unread.isEmpty, let value = value as? any Encodable,
      let written = try? coder.plain.encode(value, at: ModelPath())
    else { return unread }
    var (paths, due) = (Set<[PathKey]>(), [(path.keys, written)])
    while let (keys, json) = due.popLast() {
      paths.insert(keys)
      if case .object(let members) = json { due += members.map { (keys + [.key($0)], $1) } }
      if case .array(let elements) = json {
        due += elements.enumerated().map { (keys + [.offset($0)], $1) }
      }
    }
    return unread.filter { !paths.contains($0.path.keys) }
  }

  func dropsNoKey<Value: Decodable>(reading type: Value.Type) -> Bool {
    let trial = ValueDecoder(json, coder, at: path)
    return (try? trial.droppedKeys(of: trial.decode(type)).isEmpty) ?? false
  }

  // MARK: Containers

  private struct ObjectContainer<Key: CodingKey>: KeyedDecodingContainerProtocol {
    private let decoder: ValueDecoder
    private let keyed: KeyedList<String, JSON>

    init(_ decoder: ValueDecoder) { (self.decoder, keyed) = (decoder, KeyedList(decoder.members)) }

    private var members: [JSON.Member] { keyed.all }
    var codingPath: [any CodingKey] { decoder.codingPath }
    var allKeys: [Key] { members.compactMap { Key(stringValue: $0.key) } }

    private func read(_ key: some CodingKey) throws -> Int {
      guard let index = keyed.index(of: key.stringValue) else {
        throw DecodingError.keyNotFound(
          key, .init(codingPath: codingPath, debugDescription: "The key is missing."))
      }
      if decoder.isRead.isEmpty { decoder.isRead = Array(repeating: false, count: members.count) }
      decoder.isRead[index] = true
      return index
    }

    private func inner(at index: Int) -> ValueDecoder {
      decoder.decoder(of: members[index].value, at: index, .key(members[index].key))
    }

    func contains(_ key: Key) -> Bool { keyed.index(of: key.stringValue) != nil }
    func decodeNil(forKey key: Key) throws -> Bool { members[try read(key)].value.isNull }

    func decode<Value: Decodable>(_ type: Value.Type, forKey key: Key) throws -> Value {
      let index = try read(key)
      return try decoder.coder.decodePrimitive(type, from: members[index].value) {
        decoder.path[members[index].key]
      }
        ?? inner(at: index).construct(type)
    }

    func nestedContainer<Nested>(keyedBy type: Nested.Type, forKey key: Key) throws
      -> KeyedDecodingContainer<Nested>
    {
      try inner(at: read(key)).container(keyedBy: type)
    }

    func nestedUnkeyedContainer(forKey key: Key) throws -> any UnkeyedDecodingContainer {
      try inner(at: read(key)).unkeyedContainer()
    }

    private func superDecoder(_ key: PathKey) -> any Decoder {
      (try? inner(at: read(key))) ?? ValueDecoder(.null, decoder.coder, at: decoder.path[key])
    }

    func superDecoder() -> any Decoder { superDecoder(.key("super")) }
    func superDecoder(forKey key: Key) -> any Decoder { superDecoder(.key(key.stringValue)) }
  }

  private struct ArrayContainer: UnkeyedDecodingContainer {
    private let decoder: ValueDecoder
    private var rest: JSON.Children
    private var next: JSON?
    private(set) var currentIndex = 0
    /// Counting means parsing, so it waits until it is asked for.
    private let counted = Count()

    private final class Count { var value: Int? }

    init(_ decoder: ValueDecoder) {
      (self.decoder, rest) = (decoder, decoder.json.children)
      next = rest.next()
    }

    var codingPath: [any CodingKey] { decoder.codingPath }
    var isAtEnd: Bool { next == nil }

    var count: Int? {
      counted.value = counted.value ?? decoder.json.children.count { _ in true }
      return counted.value
    }

    /// Moves on only if `body` succeeds, since a type may try again with another.
    private mutating func advance<Result>(_ body: (JSON, Int, ValueDecoder) throws -> Result) throws
      -> Result
    {
      guard let json = next else {
        let path = decoder.path[currentIndex].keys
        throw DecodingError.valueNotFound(
          Result.self, .init(codingPath: path, debugDescription: "The array is too short."))
      }
      let result = try body(json, currentIndex, decoder)
      (next, currentIndex) = (rest.next(), currentIndex + 1)
      return result
    }

    private mutating func nested<Result>(_ body: (ValueDecoder) throws -> Result) throws -> Result {
      try advance { try body($2.decoder(of: $0, at: $1, .offset($1))) }
    }

    mutating func decodeNil() throws -> Bool {
      guard next?.isNull != false else { return false }
      return try advance { _, _, _ in true }
    }

    mutating func decode<Value: Decodable>(_ type: Value.Type) throws -> Value {
      try advance { json, index, outer in
        try outer.coder.decodePrimitive(type, from: json) { outer.path[index] }
          ?? outer.decoder(of: json, at: index, .offset(index)).construct(type)
      }
    }

    mutating func nestedContainer<Nested>(keyedBy type: Nested.Type) throws
      -> KeyedDecodingContainer<Nested>
    {
      try nested { try $0.container(keyedBy: type) }
    }

    mutating func nestedUnkeyedContainer() throws -> any UnkeyedDecodingContainer {
      try nested { try $0.unkeyedContainer() }
    }

    mutating func superDecoder() throws -> any Decoder { try nested { $0 } }
  }
}
