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
  private let coding = ValueCoding<Value>.best

  var keyedType: (any Codable.Type)? { coding.isScalar ? nil : Variable<Value>.self }

  private func variable(_ member: AnyObject) -> Variable<Value> { knownObject(member) }

  func holdsNil(_ member: AnyObject) -> Bool { optional?.isNil(variable(member).value) ?? false }

  func encodable(_ member: AnyObject) -> any Encodable { variable(member) }

  func write(_ member: AnyObject, to object: inout ObjectWriter, key: NamedKey) throws {
    try coding.write(variable: member, to: &object, key: key)
  }

  func read(_ member: AnyObject, from object: ObjectReader, key: NamedKey, isPlain: Bool) throws
    -> Assignment
  {
    if let assignment = assignmentOfNil(to: member), try object.decodeNil(forKey: key) {
      return assignment
    }
    if isPlain { return try coding.read(variable: member, from: object, key: key) }
    return try readEitherForm(member, from: object, key: key)
  }

  @inline(never)
  private func readEitherForm(_ member: AnyObject, from object: ObjectReader, key: NamedKey) throws
    -> Assignment
  {
    let (variable, value) = (variable(member), try object.decode(Decoded.self, forKey: key).value)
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

/// In both functions `Same` is the optional type itself, which the caller can't name.
protocol AnyOptional {
  static func isNil<Same>(_ value: Same) -> Bool
  static func none<Same>(as type: Same.Type) -> Same
}

extension Optional: AnyOptional {
  static func isNil<Same>(_ value: Same) -> Bool { value as! Self == nil }
  static func none<Same>(as type: Same.Type) -> Same { Self.none as! Same }
}
