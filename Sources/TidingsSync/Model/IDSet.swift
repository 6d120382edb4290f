/// Keeps two elements from coming into a list with ids that are saved differently, but that their class reads as one.
///
/// It holds only hashes, since `AnyHashable` is several times slower.
struct IDSet {
  /// Nil if there is at most one element.
  private let type: (any IdentifiedContainer.Type)?
  private var hashes: Set<Int> = []

  init(for field: Field, count: Int) {
    type = count > 1 ? field.identifiedType : nil
    if type != nil { hashes.reserveCapacity(count) }
  }

  /// Says whether its id is new. `earlier` has the objects that have been let in.
  mutating func insert(_ object: any VarContainer, after earlier: [some Any]) -> Bool {
    guard let type, !hashes.insert(type.hashOfID(of: object)).inserted else { return true }
    let id = type.id(of: object)
    return !earlier.contains { ($0 as? any VarContainer).map(type.id) == id }
  }
}
