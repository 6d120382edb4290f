/// One member of one container, at the place where it is being saved or read.
package struct Slot {
  let field: Field
  let container: any VarContainer
  /// The path of the container.
  let outer: ModelPath

  package init(_ field: Field, of container: any VarContainer, at outer: ModelPath) {
    (self.field, self.container, self.outer) = (field, container, outer)
  }

  var path: ModelPath { outer[field.key] }
  var source: any MemberSource { field.source(in: container) }
  var containers: [any VarContainer] { field.containers(in: container) }

  /// The type of what a Var or a list of values holds.
  package var codableType: any Codable.Type {
    get throws {
      if let type = field.codableType { return type }
      throw path.error(
        "\(field.elementType ?? field.valueType) is not Codable. Conform it, or make the member transient "
          + "or, if it holds a container, a .child.")
    }
  }
}

/// The ids of containers. Each `element` must be of this class.
extension IdentifiedContainer {
  static func cast(_ element: Any) -> any VarContainer { element as! Self }

  package static func saveID(of element: AnyObject, _ coder: Coder, at path: ModelPath) throws
    -> JSON
  {
    try coder.save((knownObject(element) as Self).id, at: path[Schema.idKey])
  }

  package static func readID(in members: [JSON.Member], _ coder: Coder, at path: ModelPath) throws
    -> AnyHashable
  {
    if let json = members[Schema.idKey] {
      let id = try coder.decode(ID.self, from: json, at: path[Schema.idKey]).value
      if !json.isNull { return id }
    }
    throw path[Schema.idKey].error("The id is missing.")
  }

  package static func make(withID json: JSON, _ coder: Coder, at path: ModelPath) throws
    -> any VarContainer
  {
    if let id = json.plain(ID.self) { return try make(id: id, at: path) }
    return try make(readID(in: [(Schema.idKey, json)], coder, at: path), at: path)
  }

  package static func make(_ id: AnyHashable, at path: ModelPath) throws -> any VarContainer {
    try make(id: id.base as! ID, at: path)
  }

  private static func make(id: ID, at path: ModelPath) throws -> any VarContainer {
    let element = Self(id: id)
    if element.id == id { return element }
    throw path[Schema.idKey].error(
      "\(self)(id:) made an element with another id than it was given.")
  }
}

extension ModelPath {
  /// The error for the element here, whose id an earlier one has.
  func repeated(_ id: AnyHashable) -> VarContainerError {
    self[Schema.idKey].error("The id \("\(id)".shortened) is in this list more than once.")
  }
}
