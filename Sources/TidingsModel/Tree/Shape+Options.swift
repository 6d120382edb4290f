extension VarOption {
  /// The index of the property that the option is about.
  func index(among properties: [Property], _ members: [Member?], at seat: Seat) throws -> Int {
    if case .transientProperty(let name) = effect {
      // The storage of another library's property wrapper has an underscore.
      let index =
        properties.lastIndex { $0.name == name } ?? properties.lastIndex { $0.name == "_" + name }
      if let index { return index }
      throw VarContainerError(
        at: seat.steps + [.key(name)], "varOptions names this, but it is no stored property.")
    }
    if let index = members.firstIndex(where: { $0?.object === member }) { return index }
    throw VarContainerError(
      at: seat.steps,
      "varOptions has an option for a \(type(of: member!)) that is not a stored Var, list or nested "
        + "container of this object. For another property, use .transient(named:).")
  }
}

extension Shape {
  convenience init(
    of properties: [Property], options: [(index: Int, effect: VarOption.Effect)],
    isTransient: (Int) -> Bool, isIdentified: Bool, at seat: Seat
  ) throws {
    var (fields, skipped) = ([Field](), [String]())
    var owners = isIdentified ? [Self.idKey: Self.idKey] : [:]
    for (index, property) in properties.enumerated() where !isTransient(index) {
      func fault(_ reason: String) -> VarContainerError {
        VarContainerError(at: seat.steps + [.key(property.name)], reason)
      }
      let isID = isIdentified && property.name == Self.idKey
      switch property.role {
      case .refused(_, let reason): throw fault(reason)
      case .member where isID: throw fault("An id must never change. Declare it with let.")
      case .member: break
      case .plain, .suspect:
        if property.isObserved && !isID { skipped.append(property.name) }
        continue
      }
      var (key, formerKeys) = (property.name, [String]())
      for case (index, .key(let chosen, let formerly)) in options {
        (key, formerKeys) = (chosen ?? key, formerKeys + formerly)
      }
      for key in [key] + formerKeys {
        guard let owner = owners.updateValue(property.name, forKey: key) else { continue }
        throw fault(
          owner == property.name && formerKeys.isEmpty
            ? "A class and its superclass both have this property. Rename one."
            : "The key \"\(key)\" is already one of \(owner)'s. Give each member keys of its own.")
      }
      fields.append(Field(index: index, name: property.name, key: key, formerKeys: formerKeys))
    }
    self.init(fields: fields, isIdentified: isIdentified, skippedProperties: skipped)
  }

  /// `@Observable` gives no way to set a property or to hear its old value, so it can't be a member.
  /// A class that has members too may mean that, and is only reported.
  func checkSkippedProperties(of type: Any.Type, at seat: Seat) throws {
    guard let first = skippedProperties.first else { return }
    let error = VarContainerError(
      at: seat.steps + [.key(first)],
      "The @Observable properties of \(type) (\(skippedProperties.joined(separator: ", "))) can't be "
        + "saved. Use @Tracked or a Var, or leave each out with .transient(named:).")
    if fields.isEmpty { throw error }
    #if DEBUG
      Diagnostics.report(.unsavable, error.description)
    #endif
  }
}
