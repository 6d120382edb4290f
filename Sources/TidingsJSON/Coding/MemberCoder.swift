typealias Assignment = () -> Void

/// Knows the type of a member, and so how to write and read it.
enum MemberCoder {
  case variable(any VariableCoder)
  case values(any ValueListCoder)
  case containers(any ContainerListCoder)
  case container

  init(for member: Member, at place: Place) throws {
    switch member {
    case .container:
      self = .container
    case .containers(let list):
      self = .containers((type(of: list) as! any HasContainerListCoder.Type).containerListCoder)
    case .values(let source):
      guard let type = type(of: source) as? any HasCoder.Type else {
        let held = (source as? any AnyVarList).map { type(of: $0).elementType }
        throw VarContainerError(
          at: place.steps(),
          "\(held ?? (source as! any VariableStorage).valueType) is not Codable. Conform it, or make "
            + "the member transient.")
      }
      self = type.coder
    }
  }
}

private protocol HasCoder {
  static var coder: MemberCoder { get }
}

private protocol HasContainerListCoder {
  static var containerListCoder: any ContainerListCoder { get }
}

extension Variable: HasCoder where Value: Codable {
  fileprivate static var coder: MemberCoder { .variable(CoderOfVariable<Value>()) }
}

extension VarList: HasCoder where Element: Codable {
  fileprivate static var coder: MemberCoder { .values(CoderOfValues<Element>()) }
}

extension VarList: HasContainerListCoder where Element: IdentifiedContainer {
  fileprivate static var containerListCoder: any ContainerListCoder { CoderOfContainers<Element>() }
}

extension VariableStorage {
  fileprivate var valueType: Any.Type { Value.self }
}

// MARK: Vars

protocol VariableCoder: AnyObject {
  /// The type that a patch's value for the Var is, unless that can have no keys.
  var keyedType: (any Codable.Type)? { get }

  /// Whether it holds an optional that is nil, and so is left out of the document (J1).
  func holdsNil(_ member: AnyObject) -> Bool
  func encodable(_ member: AnyObject) -> any Encodable
  func write(_ member: AnyObject, to object: inout ObjectWriter, key: NamedKey) throws
  /// `isPlain` says that the value is known not to be wrapped.
  func read(_ member: AnyObject, from object: ObjectReader, key: NamedKey, isPlain: Bool) throws
    -> Assignment
  /// Nil unless the Var holds an optional.
  func assignmentOfNil(to member: AnyObject) -> Assignment?
  /// Whether the key was absent before an edit, and the value after it, unless it is absent then.
  func change(in record: Record) -> (wasNil: Bool, new: (any Encodable)?)
}

private final class CoderOfVariable<Value: Codable>: VariableCoder {
  private let optional = Value.self as? any AnyOptional.Type
  private let coding = ValueCoding<Value>()

  var keyedType: (any Codable.Type)? { coding.isScalar ? nil : Variable<Value>.self }

  private func variable(_ member: AnyObject) -> Variable<Value> { knownObject(member) }

  func holdsNil(_ member: AnyObject) -> Bool { optional?.isNil(variable(member).value) ?? false }

  func encodable(_ member: AnyObject) -> any Encodable { variable(member) }

  func write(_ member: AnyObject, to object: inout ObjectWriter, key: NamedKey) throws {
    try coding.write(variable(member).value, &object, key)
  }

  func read(_ member: AnyObject, from object: ObjectReader, key: NamedKey, isPlain: Bool) throws
    -> Assignment
  {
    if let assignment = assignmentOfNil(to: member), try object.decodeNil(forKey: key) {
      return assignment
    }
    let variable = variable(member)
    let value =
      try isPlain ? coding.read(object, key) : object.decode(Decoded.self, forKey: key).value
    return { variable.set(value) }
  }

  func assignmentOfNil(to member: AnyObject) -> Assignment? {
    guard let optional else { return nil }
    return { [variable = variable(member)] in variable.set(optional.none(as: Value.self)) }
  }

  func change(in record: Record) -> (wasNil: Bool, new: (any Encodable)?) {
    let update = (knownObject(record) as VarRecord<Value>).update
    let new = optional?.isNil(update.new) == true ? nil : Variable(update.new) { _, _ in false }
    return (optional?.isNil(update.old) == true, new)
  }

  private struct Decoded: Decodable {
    let value: Value

    init(from decoder: any Decoder) throws { value = try Variable.decodeValue(from: decoder) }
  }
}

/// Writes and reads a value under a key. Coders have far faster methods for the commonest types.
struct ValueCoding<Value: Codable> {
  private(set) var isScalar = false
  private(set) var write: (Value, inout ObjectWriter, NamedKey) throws -> Void = {
    try $1.encode($0, forKey: $2)
  }
  private(set) var read: (ObjectReader, NamedKey) throws -> Value = {
    try $0.decode(Value.self, forKey: $1)
  }

  init() {
    use(String.self) {
      try $1.encode($0, forKey: $2)
    } read: {
      try $0.decode(String.self, forKey: $1)
    }
    use(Int.self) {
      try $1.encode($0, forKey: $2)
    } read: {
      try $0.decode(Int.self, forKey: $1)
    }
    use(Bool.self) {
      try $1.encode($0, forKey: $2)
    } read: {
      try $0.decode(Bool.self, forKey: $1)
    }
    use(Double.self) {
      try $1.encode($0, forKey: $2)
    } read: {
      try $0.decode(Double.self, forKey: $1)
    }
  }

  private init(
    write: @escaping (Value, inout ObjectWriter, NamedKey) throws -> Void,
    read: @escaping (ObjectReader, NamedKey) throws -> Value
  ) {
    (isScalar, self.write, self.read) = (true, write, read)
  }

  private mutating func use<Scalar: Codable>(
    _ type: Scalar.Type, write: @escaping (Scalar, inout ObjectWriter, NamedKey) throws -> Void,
    read: @escaping (ObjectReader, NamedKey) throws -> Scalar
  ) {
    if Value.self == type { self = ValueCoding<Scalar>(write: write, read: read) as! Self }
  }
}

/// In both functions `Same` is the optional type itself, which the caller can't name.
protocol AnyOptional {
  static func isNil<Same>(_ value: Same) -> Bool
  static func none<Same>(as type: Same.Type) -> Same
}

extension Optional: AnyOptional {
  static func isNil<Same>(_ value: Same) -> Bool { value as! Self == nil }
  static func none<Same>(as type: Same.Type) -> Same { Self.none as! Same }
}
