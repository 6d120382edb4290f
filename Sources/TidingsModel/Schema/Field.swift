/// A stored property that is a member of its container, and how it is treated.
package final class Field {
  package enum Role {
    /// A Var, or a list of plain values.
    case value, text, counter, values
    /// A list of containers, a Var that holds one, or a container that is stored directly.
    case elements, child, nested
  }

  /// What the type of a property says about it.
  struct Access {
    let role: Role
    /// What a Var holds, or a list's array.
    var valueType: Any.Type = Void.self
    var elementType: Any.Type?
    var source: ((AnyObject) -> any MemberSource)?
    var containers: ((AnyObject) -> [any VarContainer])?
    var setElements: ((AnyObject, [any VarContainer]) -> Void)?

    /// Nil if a value of `type` is no member. A cast of the value would see through an optional.
    init?(to property: StoredProperty, holding type: Any.Type) {
      guard
        let access = (type as? any VariableStorage.Type)?.access(to: property)
          ?? (type as? any ContainerList.Type)?.accessToElements(in: property)
          ?? (type as? any AnyVarList.Type)?.access(to: property)
          ?? (type as? any VarContainer.Type)?.access(to: property)
      else { return nil }
      self = access
    }

    fileprivate init(_ role: Role) { self.role = role }

    /// The Var, list or container itself.
    func object(in container: AnyObject) -> AnyObject {
      source?(container) ?? containers!(container)[0]
    }
  }

  /// Its position among the fields of its schema.
  package let index: Int
  package let name: String
  /// The key that it is saved under, and then its former keys.
  package let keys: [String]
  package let role: Role
  /// The class of a list's elements or of a child, or the type of a list's values.
  package let elementType: Any.Type?
  package let identifiedType: (any IdentifiedContainer.Type)?
  package private(set) var kinds: Kinds?
  /// Whether it is a Var of a set or a dictionary (M5).
  package let hasParts: Bool
  package let codableType: (any Codable.Type)?
  package let isOptional: Bool
  private let access: Access

  init(_ name: String, index: Int, _ access: Access, effects: [VarOption.Effect]) {
    var (role, keys) = (access.role, [name])
    for effect in effects {
      if case .key(let key, let formerly) = effect {
        keys = [key ?? keys[0]] + keys[1...] + formerly
      }
      if case .role(let chosen) = effect { role = chosen }
      if case .kinds(let chosen) = effect { kinds = chosen }
    }
    (self.name, self.index, self.access, self.role, self.keys) = (name, index, access, role, keys)
    let (type, optional) = (access.valueType, access.valueType as? any AnyOptional.Type)
    (codableType, isOptional, hasParts) = (
      type as? any Codable.Type, optional != nil, type is any Keyed.Type
    )
    elementType = role == .child ? optional?.wrappedType : access.elementType
    identifiedType = elementType as? any IdentifiedContainer.Type
  }

  package var key: String { keys[0] }
  package var valueType: Any.Type { access.valueType }

  package var holdsContainers: Bool { role == .elements || role == .child || role == .nested }

  /// The Var or list. A nested container has none.
  package func source(in container: AnyObject) -> any MemberSource { access.source!(container) }

  /// The containers that the member holds directly, in a read that nothing follows.
  package func containers(in container: AnyObject) -> [any VarContainer] {
    guard role == .child else { return access.containers?(container) ?? [] }
    return (source(in: container).anyValue as? any VarContainer).map { [$0] } ?? []
  }

  /// Sets a list of containers, or a child. They must be of its class.
  package func setContainers(_ containers: [any VarContainer], in container: AnyObject) {
    guard role == .child else { return access.setElements!(container, containers) }
    source(in: container).setAny(containers.first ?? anyNil)
  }
}

extension VariableStorage {
  fileprivate static func access(to property: StoredProperty) -> Field.Access {
    var (access, read) = (Field.Access(.value), property.reader(as: Self.self))
    (access.valueType, access.source) = (Value.self, { [read] in read($0).variable })
    return access
  }
}

extension AnyVarList {
  fileprivate static func access(to property: StoredProperty, role: Field.Role = .values)
    -> Field.Access
  {
    var (access, read) = (Field.Access(role), property.reader(as: Self.self))
    (access.valueType, access.elementType) = ([Element].self, Element.self)
    access.source = { [read] in read($0) }
    return access
  }
}

extension VarContainer {
  fileprivate static func access(to property: StoredProperty) -> Field.Access {
    var (access, read) = (Field.Access(.nested), property.reader(as: Self.self))
    access.containers = { [read] in [read($0)] }
    return access
  }
}

private protocol ContainerList {
  static func accessToElements(in property: StoredProperty) -> Field.Access
}

extension VarList: ContainerList where Element: IdentifiedContainer {
  fileprivate static func accessToElements(in property: StoredProperty) -> Field.Access {
    var (access, read) = (access(to: property, role: .elements), property.reader(as: VarList.self))
    access.containers = { [read] in read($0).storedElements.map { $0 } }
    access.setElements = { [read] in read($0).set($1.map { knownObject($0) }) }
    return access
  }
}
