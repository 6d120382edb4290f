/// The classes that a list may hold, by their names.
package struct Kinds: Equatable {
  package let types: [String: any IdentifiedContainer.Type]

  package func name(of type: Any.Type) -> String? { types.first { $0.value == type }?.key }

  var repeatedType: Any.Type? { types.first { name(of: $0.value) != $0.key }?.value }

  package static func == (lhs: Kinds, rhs: Kinds) -> Bool {
    lhs.types.count == rhs.types.count && lhs.types.allSatisfy { rhs.types[$0.key] == $0.value }
  }
}
