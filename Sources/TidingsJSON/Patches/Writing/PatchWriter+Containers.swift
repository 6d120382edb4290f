/// The operations that move, add and remove containers.
extension PatchWriter {
  func writeRearrangement() throws {
    var sources = Dictionary(grouping: leaving.filter { $0.field.role == .elements }) {
      ObjectIdentifier($0.container)
    }
    var (moved, children) = (Set<ObjectIdentifier>(), coming.filter { $0.field.role == .child })
    coming.removeAll { $0.field.role == .child }
    while !coming.isEmpty {
      let round = exchange(&coming, with: [])
      var waiting: [Entry] = []
      for entry in round {
        let (key, found) = (
          ObjectIdentifier(entry.container), sources[ObjectIdentifier(entry.container)] ?? []
        )
        let number = found.firstIndex {
          $0.field === entry.field || $0.field.saves($0.container, like: entry.field)
        }
        guard let number, case let source = found[number].spot else {
          try insert(entry) { sources[ObjectIdentifier($0)] != nil }
          continue
        }
        // A parent that goes into its child waits until the child has come out.
        guard !entry.spot.isInside(source) else {
          waiting.append(entry)
          continue
        }
        sources[key] = found.count > 1 ? found.filter { $0.spot !== source } : nil
        moved.insert(ObjectIdentifier(source))
        try move(entry, from: source)
      }
      // The child may never come out, if it is in an element that goes and has been added elsewhere too.
      if waiting.count == round.count { try insert(waiting.removeLast()) { _ in false } }
      coming += waiting
    }
    // What goes is tested whole, so that nothing goes which the sender had not seen. Inner ones go first, since an
    // outer one is tested as the commit left it.
    var changes: [(spot: Spot, old: Entry?, new: Entry?)] = []
    for entry in leaving.reversed() where !moved.contains(ObjectIdentifier(entry.spot)) {
      let next =
        entry.field.role != .child
        ? nil
        : children.lastIndex {
          $0.field === entry.field && $0.spot.place?.parent === entry.spot.place?.parent
        }
      changes.append((entry.spot, entry, next.map { children.remove(at: $0) }))
    }
    changes += children.map { ($0.spot, nil, $0) }
    for (spot, old, new) in changes.sorted(by: { $0.spot.depth > $1.spot.depth }) {
      replace(try old.map(save), with: try new.map(save), at: spot.pointer)
      spot.mark(isPresent: false)
    }
  }

  private func save(_ entry: Entry) throws -> JSON {
    try coder.save(entry.container, in: entry.field, at: ModelPath(depth: entry.spot.depth))
  }

  private func move(_ entry: Entry, from source: Spot) throws {
    let (target, depth) = (entry.spot, entry.spot.depth)
    if depth > source.depth { try coder.schemas.walk(entry.container, at: ModelPath(depth: depth)) }
    var from = source.pointer
    source.mark(isPresent: false)
    let path = target.pointer
    // Once the element is out, its next sibling has its path. The RFC takes a move into that for one into itself.
    if path != from && path.tokens.starts(with: from.tokens) {
      let behind = Pointer(tokens: from.tokens.dropLast())[Int(from.tokens.last!)! + 1]
      add(.move(from: exchange(&from, with: behind)), at: behind)
    }
    if from != path { add(.move(from: from), at: path) }
    target.mark(isPresent: true)
    source.place = target.place
  }

  /// Adds a new element. If it is around some that move, its lists start empty and are filled in turn.
  private func insert(_ entry: Entry, isMoving: (AnyObject) -> Bool) throws {
    var json = try save(entry)
    let inner = leaving.isEmpty ? [] : try elements(in: entry.container, at: entry.spot)
    var due = inner
    while let last = due.last, !isMoving(last.container) {
      due.removeLast()
      due += try elements(in: last.container, at: last.spot)
    }
    if !due.isEmpty {
      let (past, emptied) = (coder.pastValue!, Set(inner.map(\.list)))
      coder.pastValue = { emptied.contains(ObjectIdentifier($0)) ? [any VarContainer]() : past($0) }
      defer { coder.pastValue = past }
      json = try save(entry)
      coming += inner.map { ($0.container, $0.spot, $0.field) }
    }
    add(.add(json), at: entry.spot.pointer)
    entry.spot.mark(isPresent: true)
  }

  /// The elements of the container's lists, and of those of its nested containers, as arrivals there.
  private func elements(in container: any VarContainer, at spot: Spot) throws -> [Inner] {
    let (schema, path) = try coder.schemas.enter(container, at: ModelPath())
    return try schema.fields.filter { $0.role == .elements || $0.role == .nested }.flatMap {
      field in
      let slot = Slot(field, of: container, at: path)
      let inner = coder.containers(in: slot)
      let list = field.role == .elements ? ListState(Splice(inserting: inner.indices)) : nil
      return try inner.enumerated().flatMap { offset, inner in
        let spot = Spot((spot, key(field.key), list, .arrival(offset)))
        return list == nil
          ? try elements(in: inner, at: spot)
          : [(inner, spot, field, ObjectIdentifier(slot.source))]
      }
    }
  }

  private typealias Inner = (
    container: any VarContainer, spot: Spot, field: Field, list: ObjectIdentifier
  )
}
