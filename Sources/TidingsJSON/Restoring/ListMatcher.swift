/// Finds the object for each element that a document has in one list (J4).
final class ListMatcher {
  private let field: Field
  private let base: any IdentifiedContainer.Type
  private let path: ModelPath
  /// The plan holds this matcher.
  private unowned let plan: RestorePlan
  /// The list's own elements that the document may mean. Those it does become nil.
  private var candidates: [(any VarContainer)?]
  /// Their offsets, unless they are the whole list.
  private let offsets: [Int]?
  /// Made when an element is first not where it used to be.
  private var candidatesByID: [AnyHashable: Int]?
  private var seen: Set<AnyHashable> = []
  /// Nil where the pool has yet to decide.
  private var found: [(any VarContainer)?] = []

  init(
    _ field: Field, at path: ModelPath, for plan: RestorePlan, among candidates: [any VarContainer],
    offsets: [Int]? = nil
  ) {
    (self.field, base) = (field, field.elementType as! any IdentifiedContainer.Type)
    (self.path, self.plan, self.candidates, self.offsets) = (path, plan, candidates, offsets)
    seen.reserveCapacity(candidates.count)
  }

  /// What has been added, once the pool has settled.
  var elements: [any VarContainer] { found.map { $0! } }

  /// Adds an element that needs no reading. `isTaken` says whether an untouched one has an id.
  func keep(_ element: any VarContainer, at offset: Int, isTaken: (AnyHashable) -> Bool) throws {
    let id = base.id(of: element)
    guard seen.insert(id).inserted, !isTaken(id) else { throw path[offset].repeated(id) }
    found.append(element)
  }

  func add(_ json: JSON, at offset: Int, isTaken: (AnyHashable) -> Bool = { _ in false }) throws {
    let (path, index) = (path[offset], found.count)
    let members = try plan.members(of: json, at: path)
    let (id, type) = (
      try base.id(in: members, plan.coder, at: path), try type(in: members, at: path)
    )
    guard seen.insert(id).inserted, !isTaken(id) else { throw path.repeated(id) }
    found.append(takeCandidate(with: id, of: type))
    if let own = found[index] {
      switch plan.pool.claim(own, for: plan.isPatch ? nil : json) {
      case .granted: return try plan.read(own, in: field, from: members, at: path)
      case .shared: return
      case .refused: break
      }
    }
    plan.pool.wait(for: id, of: type) { [self] offered in
      let element = try offered ?? type.make(id, at: path)
      found[index] = element
      try plan.read(element, in: field, from: members, at: path)
    }
  }

  /// Lets the elements that the document lacks leave.
  func finish() {
    for case (let index, let element?) in candidates.enumerated() {
      plan.pool.release(element, at: path[offsets?[index] ?? index])
    }
    (candidates, candidatesByID, seen) = ([], nil, [])
  }

  private func type(in members: [JSON.Member], at path: ModelPath) throws
    -> any IdentifiedContainer.Type
  {
    guard let kinds = field.kinds, let name = members[Schema.kindKey] else { return base }
    if let type = name.string.flatMap({ kinds.types[$0] }) { return type }
    throw path[Schema.kindKey].error(
      "\(name.excerpt) is not one of the list's kinds (\(kinds.types.keys.sorted().joined(separator: ", ")))."
    )
  }

  private func takeCandidate(with id: AnyHashable, of type: Any.Type) -> (any VarContainer)? {
    var index = Optional(found.count)
    if found.count >= candidates.count || candidates[found.count].map(base.id) != id {
      candidatesByID =
        candidatesByID
        ?? Dictionary(
          candidates.enumerated().compactMap { index, element in
            element.map { (base.id(of: $0), index) }
          }
        ) { first, _ in first }
      index = candidatesByID?[id]
    }
    guard let index, let element = candidates[index], Swift.type(of: element) == type else {
      return nil
    }
    candidates[index] = nil
    return element
  }
}

extension IdentifiedContainer {
  /// The id of the object at `path`.
  static func id(in members: [JSON.Member], _ coder: Coder, at path: ModelPath) throws
    -> AnyHashable
  {
    if let json = members[Schema.idKey] {
      let id = try coder.decode(ID.self, from: json, at: path[Schema.idKey]).value
      if !json.isNull { return id }
    }
    throw path[Schema.idKey].error("The id is missing.")
  }

  static func make(_ id: AnyHashable, at path: ModelPath) throws -> any VarContainer {
    let element = Self(id: id.base as! ID)
    if element.anyID == id { return element }
    throw path[Schema.idKey].error(
      "\(Self.self)(id:) made an element with another id than it was given.")
  }
}
