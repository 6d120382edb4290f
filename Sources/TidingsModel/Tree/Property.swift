/// A stored property of a container's class, as far as its label and the type of its value tell.
struct Property {
  enum Role {
    case member((Any) -> Member)
    case plain
    /// A plain property that can't be told from its type to hold no Var.
    case suspect
    /// A member that can't be one, unless it is transient.
    case refused((Any) -> Member, reason: String)
  }

  let name: String
  let type: Any.Type
  let role: Role
  /// Whether `@Observable` tracks it.
  let isObserved: Bool

  /// The stored properties of the object that `mirror` shows, a superclass's first.
  static func all(in mirror: Mirror) -> [Property] {
    let registrar = "_$observationRegistrar"
    let isObservable = mirror.children.contains { $0.label == registrar }
    let own = mirror.children.map { label, value in
      Property(label ?? "", value, isObservable: isObservable && label != registrar)
    }
    return (mirror.superclassMirror.map(all) ?? []) + own
  }

  private init(_ label: String, _ value: Any, isObservable: Bool) {
    type = Swift.type(of: value)
    role = Self.role(of: type)
    let lazyPrefix = "$__lazy_storage_$_"
    // Property wrappers and @Observable put an underscore before the name of the storage.
    let isWrapper = type is any VariableStorage.Type && !(type is AnyClass)
    let isRenamed = label.hasPrefix("_") && (isWrapper || isObservable)
    name = String(
      label.dropFirst(label.hasPrefix(lazyPrefix) ? lazyPrefix.count : isRenamed ? 1 : 0))
    isObserved = isRenamed && isObservable
  }

  /// A cast of the value would see through an optional, so this goes by the type.
  private static func role(of type: Any.Type) -> Role {
    if let storage = type as? any VariableStorage.Type { return .member(storage.reader) }
    if let list = type as? any ContainerList.Type { return .member(list.reader) }
    if let container = type as? any VarContainer.Type { return .member(container.reader) }
    guard let list = type as? any AnyVarList.Type else {
      return mayHideState(type) ? .suspect : .plain
    }
    guard isContainer(list.elementType) else { return .member(list.reader) }
    return .refused(
      list.reader,
      reason:
        "The elements of a list need ids, and one class. Make \(list.elementType) a class that "
        + "conforms to IdentifiedContainer, or make the list transient.")
  }
}

/// A list of any type.
package protocol AnyVarList: Journalled {
  static var elementType: Any.Type { get }
}

extension VarList: AnyVarList {
  package static var elementType: Any.Type { Element.self }
}

// A cast to a known type is several times faster than one to a protocol.

extension VariableStorage {
  fileprivate static var reader: (Any) -> Member { { .values(($0 as! Self).variable) } }
}

extension AnyVarList {
  fileprivate static var reader: (Any) -> Member { { .values($0 as! Self) } }
}

extension ContainerList {
  fileprivate static var reader: (Any) -> Member { { .containers($0 as! Self) } }
}

extension VarContainer {
  fileprivate static var reader: (Any) -> Member { { .container($0 as! Self) } }
}
