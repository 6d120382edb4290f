/// One place of a container in a model's tree. An object that is in two lists has two.
///
/// It holds nothing of the model but ids.
package final class Seat {
  /// JSON parsers refuse deeper documents, and a file must never be saved that can't be opened.
  package static var maximumDepth: Int { 128 }

  /// Nil for the root.
  package let place: Place?
  package let depth: Int
  /// For an element, its offset when the seat was made.
  package let offset: Int?
  let object: ObjectIdentifier

  /// What a feed knows of an element: its id, and its row in an order that the feed keeps up to date.
  package var row: (id: any Encodable, order: RowOrder, slot: Int)?
  /// The number of the action that removed the element.
  var departure: Int?

  package init(root: any VarContainer) {
    (place, depth, offset, object) = (nil, 0, nil, ObjectIdentifier(root))
  }

  fileprivate init(of container: AnyObject, in place: Place, at offset: Int?) {
    (self.place, depth, self.offset) = (place, place.seat.depth + 1, offset)
    object = ObjectIdentifier(container)
  }

  /// This seat and those above it.
  package var ancestry: some Sequence<Seat> { sequence(first: self) { $0.place?.seat } }

  /// Whether it is in the tree, and not in an element that has been removed.
  var isPresent: Bool { departure == nil && place?.seat.isPresent != false }

  /// Whether an action before the one with this number removed it, or an element around it.
  func hasLeft(before action: Int) -> Bool {
    departure ?? .max < action || place?.seat.hasLeft(before: action) == true
  }

  func isInside(_ container: AnyObject) -> Bool {
    object == ObjectIdentifier(container) || place?.seat.isInside(container) == true
  }

  /// The number of its steps.
  package var nesting: Int { place.map { $0.seat.nesting + (offset == nil ? 1 : 2) } ?? 0 }

  package var steps: [Step] {
    ancestry.reversed().flatMap { seat -> [Step] in
      guard let place = seat.place else { return [] }
      return [.key(place.field.key)] + (seat.offset.map { [.offset($0)] } ?? [])
    }
  }

  /// The place of one of the container's members.
  package subscript(field: Field) -> Place { Place(seat: self, field: field) }
}

package typealias Seated = (container: any VarContainer, seat: Seat)

/// One place of a member in a model's tree.
package struct Place {
  package let seat: Seat
  package let field: Field

  /// The property names that lead to it, with the ids that a feed knows.
  var path: String {
    let names = seat.ancestry.reversed().compactMap { seat in
      seat.place.map { $0.field.name + (seat.row.map { "[\($0.id)]" } ?? "") }
    }
    return (names + [field.name]).joined(separator: ".")
  }

  package func steps(to offset: Int? = nil) -> [Step] {
    seat.steps + [.key(field.key)] + (offset.map { [.offset($0)] } ?? [])
  }

  /// The seat of the nested container that is here, or of an element of the list that is.
  package func seat(of container: AnyObject, at offset: Int? = nil) throws -> Seat {
    if seat.isInside(container) {
      throw VarContainerError(
        at: steps(to: offset),
        "This container contains itself. Refer back to it by its id, or make the reference transient."
      )
    }
    if seat.depth >= Seat.maximumDepth {
      throw VarContainerError(
        at: steps(to: offset), "Containers are nested over \(Seat.maximumDepth) deep.")
    }
    return Seat(of: container, in: self, at: offset)
  }
}
