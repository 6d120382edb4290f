/// The properties of a container that are saved, found by reflection.
struct Layout {
  enum Member {
    case variable(any CodableVariable)
    case container(Layout)
  }

  let path: [String]
  /// In order of declaration, a superclass's first.
  private(set) var members: [(name: String, member: Member)] = []

  /// JSON parsers refuse deeper documents, and a file must never be saved that can't be opened.
  private static let maximumDepth = 128

  init(of container: some VarContainer) throws {
    try self.init(of: container, path: [], ancestors: [])
  }

  private init(of container: any VarContainer, path: [String], ancestors: [ObjectIdentifier]) throws
  {
    self.path = path
    if ancestors.contains(ObjectIdentifier(container)) {
      throw VarContainerError(
        at: path, "This container contains itself. Refer back to it through a closure or an ID.")
    }
    if path.count > Self.maximumDepth {
      throw VarContainerError(at: path, "Containers are nested over \(Self.maximumDepth) deep.")
    }
    if container is any CustomReflectable {
      throw VarContainerError(
        at: path, "\(type(of: container)) is CustomReflectable, which hides its stored properties.")
    }
    var names: Set<String> = []
    for (name, value) in Self.storedProperties(in: Mirror(reflecting: container)) {
      guard
        let member = try Self.member(
          for: value, at: path + [name], ancestors: ancestors + [ObjectIdentifier(container)])
      else { continue }
      guard names.insert(name).inserted else {
        throw VarContainerError(
          at: path + [name], "A class and its superclass both have this property. Rename one.")
      }
      members.append((name, member))
    }
  }

  private static func member(
    for value: Any, at path: [String], ancestors: [ObjectIdentifier]
  ) throws -> Member? {
    // A cast would see through an optional, so the type is asked first.
    let type = type(of: value)
    if type is any VariableStorage.Type, let storage = value as? any VariableStorage {
      return try member(for: storage.erasedVariable, holding: storage.valueType, at: path)
    }
    if let list = type as? any AnyVarList.Type {
      return try member(for: value, holding: list.elementType, at: path)
    }
    if type is any VarContainer.Type, let container = value as? any VarContainer {
      return .container(try Layout(of: container, path: path, ancestors: ancestors))
    }
    guard hidesState(value) else { return nil }
    throw VarContainerError(
      at: path,
      "A Var or container inside \(type) can't be restored in place. Store it directly, or keep "
        + "plain Codable values in one Var.")
  }

  private static func member(for variable: Any, holding type: Any.Type, at path: [String]) throws
    -> Member
  {
    guard let variable = variable as? any CodableVariable else {
      throw VarContainerError(
        at: path, "\(type) is not Codable. Conform it, or move the Var elsewhere.")
    }
    return .variable(variable)
  }

  private static func storedProperties(in mirror: Mirror) -> [(name: String, value: Any)] {
    let isObservable = mirror.children.contains { $0.label == "_$observationRegistrar" }
    let own = mirror.children.compactMap { label, value -> (String, Any)? in
      guard let label else { return nil }
      let lazyPrefix = "$__lazy_storage_$_"
      if label.hasPrefix(lazyPrefix) { return (String(label.dropFirst(lazyPrefix.count)), value) }
      // Property wrappers and @Observable put an underscore before the name of the storage.
      let isWrapper = value is any VariableStorage && !(type(of: value) is AnyClass)
      let isRenamed = label.hasPrefix("_") && (isWrapper || isObservable)
      return (isRenamed ? String(label.dropFirst()) : label, value)
    }
    return (mirror.superclassMirror.map(storedProperties) ?? []) + own
  }
}

extension VariableStorage {
  fileprivate var erasedVariable: AnyObject { variable }
  fileprivate var valueType: Any.Type { Value.self }
}
