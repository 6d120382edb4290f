/// The members of one container. Saving, restoring, feeds and patches all go by this description.
package struct Layout {
  package let shape: Shape
  /// One for each stored property.
  let members: [Member?]

  package subscript(field: Field) -> Member { members[field.index]! }
}

/// What the layouts of a class's instances have in common.
package final class Shape {
  /// The key of an `IdentifiedContainer`'s id.
  package static var idKey: String { "id" }

  /// In order of declaration, a superclass's first.
  package let fields: [Field]
  package let isIdentified: Bool
  /// The properties that `@Observable` tracks, and that are neither members nor transient.
  let skippedProperties: [String]
  /// What a coder has worked out about the shape.
  package var note: AnyObject?

  init(fields: [Field], isIdentified: Bool, skippedProperties: [String]) {
    (self.fields, self.isIdentified) = (fields, isIdentified)
    self.skippedProperties = skippedProperties
  }
}

/// A stored property that is a member.
package final class Field {
  let index: Int
  let name: String
  package let key: String
  package let formerKeys: [String]

  init(index: Int, name: String, key: String, formerKeys: [String]) {
    (self.index, self.name, self.key, self.formerKeys) = (index, name, key, formerKeys)
  }
}

package enum Member {
  /// A Var, or a list whose elements are not containers.
  case values(any Journalled)
  case containers(any ContainerList)
  case container(any VarContainer)

  /// Nil for a nested container.
  var source: (any Journalled)? {
    switch self {
    case .values(let source): source
    case .containers(let list): list
    case .container: nil
    }
  }

  package var object: AnyObject {
    switch self {
    case .values(let source): source
    case .containers(let list): list
    case .container(let container): container
    }
  }
}

package protocol ContainerList: Journalled {
  /// The elements, in a read that nothing follows.
  var containers: [any IdentifiedContainer] { get }
}

extension VarList: ContainerList where Element: IdentifiedContainer {
  package var containers: [any IdentifiedContainer] { storedElements.map { $0 } }
}
