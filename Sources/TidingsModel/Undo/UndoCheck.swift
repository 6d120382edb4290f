/// Marks the parts of a step that can't be reversed now (U2, U3). It asks the index what the tree would be
/// like. Skipping one part may rule out others, so it goes on until none is left to skip.
final class UndoCheck {
  private let step: UndoStep
  private let index: ModelIndex
  private let ledgers: Ledgers
  private let places: [PlacePart]
  private let placesByRow: [Int: [PlacePart]]
  private lazy var companions = findCompanions()
  /// For each list, the identities that will stay in it. It is cleared whenever more may stay.
  private var staying: [ObjectIdentifier: [AnyHashable: Int]] = [:]

  /// The ids that return to each list, with nil for a `.child`.
  private var taken: Set<[AnyHashable?]> = []

  init(of step: UndoStep, in index: ModelIndex, _ ledgers: Ledgers) {
    (self.step, self.index, self.ledgers) = (step, index, ledgers)
    places = step.parts.compactMap { $0 as? PlacePart }
    placesByRow = Dictionary(grouping: places, by: \.row)
  }

  func markSkipped() {
    for part in step.parts where part.isBlocked(in: step) { skip(part) }
    var hasSkipped = true
    while exchange(&hasSkipped, with: false) {
      (staying, taken) = ([:], [])
      for part in step.parts where !part.isSkipped && !isPossible(part) {
        skip(part)
        hasSkipped = true
      }
    }
  }

  private func skip(_ part: Part) {
    var due = [part]
    while let part = due.popLast() {
      guard !exchange(&part.isSkipped, with: true), part is PlacePart else { continue }
      for key in part.ledgers.map(ObjectIdentifier.init) + [ObjectIdentifier(part)] {
        due += companions.removeValue(forKey: key) ?? []
      }
    }
  }

  /// The parts that share each ledger, and for each end of a value's way between two lists, the other.
  private func findCompanions() -> [ObjectIdentifier: [Part]] {
    var found: [ObjectIdentifier: [Part]] = [:]
    var ends: [AnyHashable: (removed: [Part], added: [Part])] = [:]
    for part in places {
      for ledger in part.ledgers { found[ObjectIdentifier(ledger), default: []].append(part) }
      guard part.node == nil, let identity = identity(of: part) else { continue }
      if part.returns { ends[identity, default: ([], [])].removed.append(part) }
      if part.leaves { ends[identity, default: ([], [])].added.append(part) }
    }
    for (removed, added) in ends.values.flatMap(zip) {
      (found[ObjectIdentifier(removed)], found[ObjectIdentifier(added)]) = ([added], [removed])
    }
    return found
  }

  private func identity(of part: PlacePart) -> AnyHashable? {
    part.target.list?.identity(of: part.element!)
  }

  // MARK: The tree as it would be

  private func leaves(_ row: Int, _ member: Member) -> Bool {
    placesByRow[row]?.contains { !$0.isSkipped && $0.leaves && $0.target.member === member } == true
  }

  private func returns(_ row: Int) -> [Member] {
    placesByRow[row]?.filter { !$0.isSkipped && $0.returns }.map(\.target.member) ?? []
  }

  private func futureParents(of node: ModelNode) -> [Member] {
    node.parents.filter { !leaves(node.number, $0) } + returns(node.number)
  }

  // MARK: Rules

  private func isPossible(_ part: Part) -> Bool {
    guard isInModel(part) else { return false }
    if case .content(let row) = part.subject {
      // A value may go with a row that the step added, or come back with one that it removed.
      return part.target.offset(of: row) != nil
        || placesByRow[row]?.contains { !$0.isSkipped } == true
    }
    guard let part = part as? PlacePart else { return true }
    if part.leaves { return !returns(part.row).isEmpty || !wouldTakeOthers(part) }
    return !part.returns || hasRoom(for: part) && !wouldBreakTree(part)
  }

  /// A member counts as in the model if it is, or lies in an element whose place is being reversed. So does one
  /// whose element the step only had in the model for a while.
  private func isInModel(_ part: Part) -> Bool {
    let member = part.target.member
    if index.route(to: member) != nil { return true }
    let above = index.ancestors(of: member) { node in
      node.parents + (placesByRow[node.number]?.filter { !$0.isSkipped }.map(\.target.member) ?? [])
    }
    return above[index.root.number] != nil
      || step.endedOutside.contains(part.target.id)
        && !above.keys.contains { placesByRow[$0] != nil }
  }

  /// Whether the element holds one that someone else has put there since, or one that can't go back.
  private func wouldTakeOthers(_ part: PlacePart) -> Bool {
    guard let node = part.node else { return false }
    var isFound = false
    index.forEach(in: node) { inner in
      if inner !== node, let places = placesByRow[inner.number] {
        isFound = isFound || places.contains { $0.isSkipped && $0.returns }
        if !returns(inner.number).isEmpty { return false }
      }
      for rows in index.members(of: inner).compactMap(\.member.rows) {
        isFound =
          isFound
          || (0..<rows.count).contains { offset in
            ledgers.arrival(of: rows[offset]).map { $0.owner != step.owner && $0.time > part.time }
              == true
          }
      }
      return !isFound
    }
    return isFound
  }

  /// Whether no element that stays in the list takes the place of the one that returns.
  private func hasRoom(for part: PlacePart) -> Bool {
    let (member, key) = (part.target.member, part.target.id)
    let id = member.field.role == .child ? nil : part.node?.id
    guard part.node == nil || taken.insert([key, id]).inserted else { return false }
    guard let rows = member.rows else { return true }
    if member.field.role == .child { return rows.count == 0 || leaves(rows[0], member) }
    if let id {
      guard member.count(of: id) > 0 else { return true }
    } else {
      guard part.element! is any Identifiable || part.ledgers.count > 1 else { return true }
    }
    if staying[key] == nil {
      let (list, element) = (part.target.list!, part.target.list!.elements(in: nil).at)
      let pairs = (0..<rows.count).filter { !leaves(rows[$0], member) }.compactMap { offset in
        list.identity(of: element(offset)).map {
          ($0, ledgers.arrival(of: rows[offset])?.time ?? 0)
        }
      }
      staying[key] = Dictionary(pairs, uniquingKeysWith: max)
    }
    guard let time = identity(of: part).flatMap({ staying[key]?[$0] }) else { return true }
    // A list of values may always have had two of one identity.
    return part.node == nil && time <= part.time
  }

  /// Whether the element would come to hold its own list, or it or one inside it would be in the model twice.
  private func wouldBreakTree(_ part: PlacePart) -> Bool {
    guard let node = part.node else { return false }
    if index.ancestors(of: part.target.member, parents: futureParents)[node.number] != nil {
      return true
    }
    func isDoubled(_ node: ModelNode) -> Bool {
      let parents = futureParents(of: node)
      // One that the model has had in two lists may be meant to be in two again.
      return parents.count > 1 && !node.wasShared
        && parents.count { index.route(to: $0, parents: futureParents) != nil } > 1
    }
    guard index.hasDoubles && !index.contains(node) else { return isDoubled(node) }
    var isFound = false
    index.forEach(in: node) { inner in
      isFound = isFound || isDoubled(inner)
      return !isFound
    }
    return isFound
  }
}
