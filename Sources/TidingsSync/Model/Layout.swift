/// How the containers of one class are kept in a document.
final class Layout {
  let schema: Schema
  let fields: [FieldLayout]

  init(of container: any VarContainer, _ schema: Schema, _ coder: Coder, at path: ModelPath) throws
  {
    self.schema = schema
    fields = try schema.fields.map { try FieldLayout(Slot($0, of: container, at: path), $0, coder) }
  }

  func field(for key: Key) -> FieldLayout? { fields.first { $0.key.matches(key) } }
}

/// The same for one of their fields.
final class FieldLayout {
  let field: Field
  let key: Key
  let shape: Shape
  /// For the whole value, and for one value of a list. A field of containers has neither.
  private(set) var codec: Codec!
  private(set) var rowCodec: Codec!

  fileprivate init(_ slot: Slot, _ field: Field, _ coder: Coder) throws {
    (self.field, key) = (field, Key(field.keys.reversed()))
    shape =
      switch field.role {
      case .value:
        !field.hasParts ? .value : field.valueType is any SetAlgebra.Type ? .set : .dictionary
      case .text: .text
      case .counter: .counter
      case .values: .values
      case .elements: .elements
      case .child, .nested: .child
      }
    guard !field.holdsContainers else { return }
    codec = Codec.of(try slot.codableType, coder)
    guard shape == .values, let rowType = field.elementType as? any Codable.Type else { return }
    rowCodec = Codec.of(rowType, coder)
  }
}

/// Turns the values of one type into JSON and back, for code that doesn't know the type.
class Codec {
  private let type: Any.Type

  fileprivate init(of type: Any.Type) { self.type = type }

  fileprivate static func of<Value: Codable>(_ type: Value.Type, _ coder: Coder) -> Codec {
    Typed<Value>(coder)
  }

  func json(of value: Any, at path: @autoclosure () -> ModelPath) throws -> JSON { .null }
  func value(from json: JSON, at path: @autoclosure () -> ModelPath) throws -> Any { json }

  /// Sets a Var of this type.
  final func set(_ source: any MemberSource, to json: JSON, at path: @autoclosure () -> ModelPath)
    throws
  {
    // The commonest types are spared the generic code.
    @inline(__always)
    func set<Value>(_ plain: Value.Type) -> Bool {
      guard type == plain, let value = json.plain(plain) else { return false }
      (knownObject(source) as Variable<Value>).set(value)
      return true
    }
    if set(String.self) || set(Int.self) || set(Bool.self) { return }
    try decode(json, into: source, at: path)
  }

  fileprivate func decode(_ json: JSON, into source: any MemberSource, at path: () -> ModelPath)
    throws
  {}

  /// Sets a list of this type. `skip` is told of each value that can't be read.
  func set(_ list: any MemberSource, toRows rows: [JSON], skip: (_ offset: Int, any Error) -> Void)
  {}

  private final class Typed<Value: Codable>: Codec {
    private let coder: Coder

    init(_ coder: Coder) {
      self.coder = coder
      super.init(of: Value.self)
    }

    @inline(__always)
    private func read(_ json: JSON, at path: () -> ModelPath) throws -> Value {
      if let value = json.plain(Value.self) { return value }
      return try coder.decode(Value.self, from: json, at: path()).value
    }

    override func json(of value: Any, at path: @autoclosure () -> ModelPath) throws -> JSON {
      try coder.save(value as! Value, at: path())
    }

    override func value(from json: JSON, at path: @autoclosure () -> ModelPath) throws -> Any {
      try read(json, at: path)
    }

    override func decode(_ json: JSON, into source: any MemberSource, at path: () -> ModelPath)
      throws
    {
      let value = try read(json, at: path)
      guard source === source.storageVariable else { return source.setAny(value) }
      (knownObject(source) as Variable<Value>).set(value)
    }

    @_specialize(where Value == String)
    override func set(_ list: any MemberSource, toRows rows: [JSON], skip: (Int, any Error) -> Void)
    {
      var values: [Value] = []
      values.reserveCapacity(rows.count)
      for (offset, json) in rows.enumerated() {
        do { values.append(try read(json) { ModelPath() }) } catch { skip(offset, error) }
      }
      (knownObject(list) as VarList<Value>).set(values)
    }
  }
}
