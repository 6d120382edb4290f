/// A container's entry in its model's index. It stays with the container for life, so an element that
/// moves, or that leaves and comes back, needs no visit inside.
///
/// A node points only upward, to the members that hold its container.
package final class ModelNode {
  /// Never used again in its index.
  package let number: Int
  package let id: AnyHashable?
  package private(set) weak var container: (any VarContainer)?
  /// Empty if the container can't be followed.
  let fields: [Field]
  /// One for each place that it has, in the model or in an element that has left.
  @exclusivity(unchecked) package internal(set) var parents: [Member] = []
  /// The member that it last left in the action that is under way, through which it is still heard (M1).
  var formerParents: [Member] = []
  /// Whether an action has ever ended with it in two places of the model.
  var wasShared = false
  /// The last search that passed it.
  var lastSearch = 0

  init(of container: any VarContainer, number: Int, schema: Schema?) {
    (self.container, self.number, fields) = (container, number, schema?.fields ?? [])
    id =
      schema == nil
      ? (container as? any IdentifiedContainer)?.anyID : schema!.identified?.id(of: container)
  }
}

/// One member of one container. A series of them leads from the root to any member.
package struct Hop {
  package let node: ModelNode
  package let field: Field
}

extension [Hop] {
  /// The property names, with ids in lists, such as `cards[7].title`.
  var path: String {
    indices.map { index in
      let id =
        self[index].field.role == .elements && index + 1 < count ? self[index + 1].node.id : nil
      return self[index].field.name + (id.map { "[\($0)]" } ?? "")
    }.joined(separator: ".")
  }
}
