/// What a class of containers has: its members, with their keys and options. It is found once for each
/// class, and again only for an instance whose options, or the types of whose values, are different.
///
/// Invariant for Sendable: nothing changes after `init`, except `searched`, which this object's lock guards.
package final class Schema: @unchecked Sendable {
  package static var idKey: String { "id" }
  /// The key that names an element's kind.
  package static var kindKey: String { "type" }

  /// In order of declaration, a superclass's first.
  package private(set) var fields: [Field] = []
  private var fieldsByKey: [String: Field] = [:]
  let type: Any.Type
  /// The same, if its containers have ids.
  package let identified: (any IdentifiedContainer.Type)?
  /// The properties that `@Observable` tracks, and that are neither members nor transient.
  private(set) var skippedProperties: [String] = []
  /// The name of a member that could be given another Var, list or container.
  private(set) var replaceableMember: String?

  /// Each option, with the way to the member that it is about.
  private var options: [(effect: VarOption.Effect, access: Field.Access?)] = []
  /// The properties that may hold another type than they declare, with the type that was found.
  private var varying: [(property: StoredProperty, type: Any.Type)] = []
  /// The plain properties whose type doesn't rule out a Var inside, and the objects that have none there.
  private var suspects: [StoredProperty] = []
  private var searched: [ObjectIdentifier: WeakAuthor] = [:]

  init(of container: any VarContainer, options given: [VarOption], at path: ModelPath) throws {
    type = Swift.type(of: container)
    identified = type as? any IdentifiedContainer.Type
    if container is any CustomReflectable {
      throw path.error(
        "\(type) is CustomReflectable, which hides its stored properties.")
    }
    let properties = try Self.properties(of: container, without: given, at: path)
    let types = properties.map { findType(of: $0, in: container) }
    let accesses = zip(properties, types).map(Field.Access.init)
    var effects = properties.map { _ in [VarOption.Effect]() }
    for option in given {
      let index = accesses.firstIndex { $0 != nil && $0?.object(in: container) === option.member }
      if let member = option.member, index == nil {
        throw path.error(
          "varOptions has an option for a \(Swift.type(of: member)) that is not a stored Var, list or "
            + "nested container of this object. For another property, use .transient(named:).")
      }
      options.append((option.effect, index.flatMap { accesses[$0] }))
      if let index { effects[index].append(option.effect) }
    }
    for (index, property) in properties.enumerated() where !effects[index].contains(.transient) {
      if let access = accesses[index] {
        let field = Field(property.name, index: fields.count, access, effects: effects[index])
        try add(field, at: path[property.name])
        if property.isReplaceable { replaceableMember = replaceableMember ?? property.name }
      } else if holdsState(types[index]) {
        throw Self.hidden(in: types[index], property, at: path)
      } else {
        if property.isStrong && !isPlain(types[index]) { suspects.append(property) }
        if property.isObserved && !(identified != nil && property.name == Self.idKey) {
          skippedProperties.append(property.name)
        }
      }
    }
  }

  /// The stored properties, but for those that are transient by name, which are never read.
  private static func properties(
    of container: any VarContainer, without options: [VarOption], at path: ModelPath
  ) throws -> [StoredProperty] {
    var properties = StoredProperty.all(of: container)
    var names: Set<String> = []
    for case .transientProperty(let name) in options.map(\.effect) where names.insert(name).inserted
    {
      // The storage of another library's property wrapper has an underscore.
      guard
        let index = properties.lastIndex(where: { $0.name == name })
          ?? properties.lastIndex(where: { $0.name == "_" + name })
      else { throw path[name].error("varOptions names this, but it is no stored property.") }
      properties.remove(at: index)
    }
    return properties
  }

  private func findType(of property: StoredProperty, in container: AnyObject) -> Any.Type {
    guard property.isStrong, Field.Access(to: property, holding: property.type) == nil
    else { return property.type }
    let type = Swift.type(of: property.value(in: container))
    if type != property.type || type is AnyClass { varying.append((property, type)) }
    return type
  }

  private func add(_ field: Field, at path: ModelPath) throws {
    if identified != nil && field.name == Self.idKey {
      throw path.error("An id must never change. Declare it with let.")
    }
    if field.role == .values, let type = field.elementType, isContainer(type) {
      throw path.error(
        "The elements of a list need ids, and one class. Make \(type) a class that conforms to "
          + "IdentifiedContainer, or make the list transient.")
    }
    if let type = field.kinds?.repeatedType {
      throw path.error("\(type) has two names among the kinds. Give it one.")
    }
    for key in field.keys {
      let other = fieldsByKey.updateValue(field, forKey: key)?.name
      guard let owner = identified != nil && key == Self.idKey ? key : other else { continue }
      throw path.error(
        owner == field.name && field.keys.count == 1
          ? "A class and its superclass both have this property. Rename one."
          : "The key \"\(key)\" is already one of \(owner)'s. Give each member keys of its own.")
    }
    fields.append(field)
  }

  /// The field that has this key, now or formerly.
  package func field(for key: String) -> Field? { fieldsByKey[key] }

  package var hasFormerKeys: Bool { fieldsByKey.count > fields.count }

  /// Whether this describes `container`, which is of the class that it was made for.
  func fits(_ container: AnyObject, options given: [VarOption]) -> Bool {
    given.count == options.count
      && varying.allSatisfy { Swift.type(of: $0.property.value(in: container)) == $0.type }
      && zip(given, options).allSatisfy {
        $0.effect == $1.effect && $0.member === $1.access?.object(in: container)
      }
  }

  /// Throws if a plain property holds a Var or a container. It looks only once at each object.
  func searchPlainProperties(of container: AnyObject, at path: ModelPath) throws {
    let key = ObjectIdentifier(container)
    guard !suspects.isEmpty, withLock(self, { searched[key] })?.matches(container) != true
    else { return }
    for property in suspects {
      let value = property.value(in: container)
      if hidesState(value) { throw Self.hidden(in: Swift.type(of: value), property, at: path) }
    }
    // Dropping the dead briefly holds the living, whose deinit must not run under the lock (L4).
    let entry = WeakAuthor(container)
    var living: [AnyObject] = []
    withLock(self) {
      searched.add(entry, for: key) { $0.object.map { living.append($0) } == nil }
    }
    extendLifetime(living)
  }

  private static func hidden(in type: Any.Type, _ property: StoredProperty, at path: ModelPath)
    -> VarContainerError
  {
    path[property.name].error(
      "A Var or container inside \(type) can't be restored in place. Store it directly, in a VarList "
        + "or as a .child, or leave it out with .transient(named: \"\(property.name)\").")
  }
}

extension Dictionary {
  /// Sets a value. A full dictionary first drops what has ended, so that it grows only with what lives.
  package mutating func add(
    _ value: Value, for key: Key, droppingWhenFull hasEnded: (Value) -> Bool
  ) {
    if count == capacity {
      self = filter { !hasEnded($0.value) }
      // Room to spare keeps the sweeps rare.
      reserveCapacity(count * 2)
    }
    self[key] = value
  }

  /// Grows once for `added` new values, if they outnumber those that it has.
  @inlinable @inline(__always)
  package mutating func makeRoom(for added: Int) {
    if added > count { reserveCapacity(count + added + 1) }
  }
}
