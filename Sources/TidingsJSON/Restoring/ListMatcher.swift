/// Finds the object for each element that a document has in one list (J4).
final class ListMatcher {
  private let field: Field
  private let base: any IdentifiedContainer.Type
  private let path: ModelPath
  /// The plan holds this matcher.
  private unowned let plan: RestorePlan
  /// The list's own elements that the document may mean. Those it does become nil.
  private var candidates: [(any VarContainer)?]
  /// Made when an element is first not where it used to be.
  private var candidatesByID: [AnyHashable: Int] = [:]
  private var seen: Set<AnyHashable> = []
  /// Nil where the pool has yet to decide.
  private var found: [(any VarContainer)?] = []
  /// Whether an element that a patch has not touched has an id.
  var isTaken: (AnyHashable) -> Bool = { _ in false }

  init(
    in slot: Slot, at path: ModelPath, for plan: RestorePlan, among candidates: [any VarContainer]
  ) {
    (field, base, self.path) = (slot.field, slot.field.identifiedType!, path)
    (self.plan, self.candidates) = (plan, candidates)
    seen.reserveCapacity(candidates.count)
  }

  /// Adds an element that needs no reading.
  func keep(_ element: any VarContainer, at offset: Int) throws {
    try note(base.id(of: element), at: offset)
    found.append(element)
  }

  func add(_ json: JSON, at offset: Int) throws {
    let (path, index) = (path[offset], found.count)
    let members = try plan.members(of: json, at: path)
    let id = try base.readID(in: members, plan.coder, at: path)
    let type = try type(named: field.kinds == nil ? nil : members[Schema.kindKey], at: path)
    try note(id, at: offset)
    found.append(takeCandidate(with: id, of: type))
    if let own = found[index],
      try plan.claimAndRead(own, in: field, from: (json, members), at: path)
    {
      return
    }
    plan.pool.wait(for: id, of: type) { [self] offered in
      let element = try offered ?? type.make(id, at: path)
      found[index] = element
      try plan.read(element, in: field, from: members, at: path)
    }
  }

  /// Lets the elements that the document lacks leave, and has `assign` called with the result.
  func finish(_ assign: @escaping ([any VarContainer]) -> Void) {
    for case (let index, let element?) in candidates.enumerated() {
      plan.pool.release(element, at: path[index])
    }
    (candidates, candidatesByID, seen, isTaken) = ([], [:], [], { _ in false })
    plan.add(at: path) { assign(self.found.map { $0! }) }
  }

  private func note(_ id: AnyHashable, at offset: Int) throws {
    if !seen.insert(id).inserted || isTaken(id) { throw path[offset].repeated(id) }
  }

  private func type(named name: JSON?, at path: ModelPath) throws -> any IdentifiedContainer.Type {
    guard let name, let kinds = field.kinds?.types else { return base }
    if let type = name.string.flatMap({ kinds[$0] }) { return type }
    let names = kinds.keys.sorted().joined(separator: ", ")
    throw path[Schema.kindKey].error("\(name.excerpt) is not one of the list's kinds (\(names)).")
  }

  private func takeCandidate(with id: AnyHashable, of type: Any.Type) -> (any VarContainer)? {
    let isUsual =
      found.count < candidates.count
      && candidates[found.count].map { base.id(of: $0) == id } == true
    if !isUsual && candidatesByID.isEmpty {
      for case (let index, let element?) in candidates.enumerated().reversed() {
        candidatesByID[base.id(of: element)] = index
      }
    }
    guard let index = isUsual ? found.count : candidatesByID[id], let element = candidates[index]
    else { return nil }
    return Swift.type(of: element) == type ? candidates[index].take() : nil
  }
}
