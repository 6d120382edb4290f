/// One place of a container in the document that a patch is being written for. An object that is in two lists has two.
final class Spot {
  /// Nil for the root. An element has a row in a list, and any other container only a key.
  var place: (parent: Spot, key: String, list: ListState?, row: ListState.Row)?
  /// An element's id, until that has been tested.
  var id: JSON?
  /// The lists of the container that the commit has changed.
  var lists: [ObjectIdentifier: ListState] = [:]

  init(_ place: (Spot, String, ListState?, ListState.Row)?) { self.place = place }

  /// How many containers it is inside.
  var depth: Int { place.map { $0.parent.depth + 1 } ?? 0 }

  /// Where it is, once the operations so far have been made.
  var pointer: Pointer {
    guard let (parent, key, list, row) = place else { return Pointer() }
    var pointer = parent.pointer
    pointer.tokens.reserveCapacity(4)
    pointer.tokens.append(key)
    if let offset = list?.offset(of: row) { pointer.tokens.append(String(offset)) }
    return pointer
  }

  func isInside(_ other: Spot) -> Bool { self === other || place?.parent.isInside(other) == true }

  func mark(isPresent: Bool) { place?.list?.mark(place!.row, isPresent: isPresent) }
}
