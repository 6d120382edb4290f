/// The operations that move, add and remove containers.
extension PatchWriter {
  func writeRearrangement() throws {
    var sources = Dictionary(grouping: leaving.filter { $0.field.role == .elements }) {
      ObjectIdentifier($0.container)
    }
    var (moved, children) = (Set<ObjectIdentifier>(), [Entry]())
    while !coming.isEmpty {
      let round = exchange(&coming, with: [])
      var waiting: [Entry] = []
      for entry in round {
        let (container, target, field) = entry
        let key = ObjectIdentifier(container)
        if field.role == .child {
          children.append(entry)
        } else if let number = sources[key]?.firstIndex(where: {
          coder.savesAlike(container, in: $0.field, and: field)
        }) {
          // A parent that goes into its child waits until the child has come out.
          guard !target.isInside(sources[key]![number].spot) else {
            waiting.append(entry)
            continue
          }
          let source = sources[key]!.remove(at: number).spot
          if sources[key]!.isEmpty { sources[key] = nil }
          moved.insert(ObjectIdentifier(source))
          try move(container, from: source, to: target)
        } else {
          try insert(entry, around: sources)
        }
      }
      guard waiting.count < round.count else { throw Refusal("A container is inside itself.") }
      coming += waiting
    }
    try writeRemovals(
      of: leaving.filter { !moved.contains(ObjectIdentifier($0.spot)) }, andAdd: children)
  }

  private func move(_ container: any VarContainer, from source: Spot, to target: Spot) throws {
    if target.depth > source.depth {
      try coder.schemas.walk(container, at: ModelPath(depth: target.depth))
    }
    var from = source.pointer
    source.place?.list?.mark(source.place!.row, isPresent: false)
    let path = target.pointer
    // Once the element is out, its next sibling has its path. The RFC takes a move into that for one into itself.
    if path.tokens.count > from.tokens.count && path.tokens.starts(with: from.tokens) {
      let behind = Pointer(tokens: from.tokens.dropLast())[
        Int(from.tokens[from.tokens.count - 1])! + 1]
      add(.move(from: exchange(&from, with: behind)), at: behind)
    }
    if from != path { add(.move(from: from), at: path) }
    target.place?.list?.mark(target.place!.row, isPresent: true)
    source.place = target.place
  }

  /// Adds a new element. If it is around some that come from elsewhere, its lists start empty and are filled in turn.
  private func insert(_ entry: Entry, around sources: [ObjectIdentifier: [Entry]]) throws {
    let (container, spot, field) = entry
    let path = ModelPath(depth: spot.depth)
    func lists(of container: any VarContainer, at spot: Spot, _ path: ModelPath) throws -> [Entry] {
      let (schema, path) = try coder.schemas.enter(container, at: path)
      return try schema.fields.filter { $0.role == .elements || $0.role == .nested }.flatMap {
        field in
        let inner = coder.containers(in: field, of: container)
        let list = field.role == .elements ? ListState(Splice(inserting: inner.indices)) : nil
        return try inner.enumerated().flatMap { offset, inner in
          let target = Spot()
          target.place = (spot, key(field.key), list, .arrival(offset))
          return list == nil ? try lists(of: inner, at: target, path) : [(inner, target, field)]
        }
      }
    }
    let whole = try coder.save(container, in: field, at: path)
    var (due, isAround) = (sources.isEmpty ? [] : [entry], false)
    while !isAround, let (container, spot, _) = due.popLast() {
      let inner = try lists(of: container, at: spot, path)
      isAround = inner.contains { sources[ObjectIdentifier($0.container)] != nil }
      due += inner
    }
    add(
      .add(isAround ? try coder.save(container, in: field, at: path, isShallow: true) : whole),
      at: spot.pointer)
    spot.place?.list?.mark(spot.place!.row, isPresent: true)
    if isAround { coming += try lists(of: container, at: spot, path) }
  }

  /// Each is tested whole, so that nothing goes which the sender had not seen. Inner ones go first, since an outer
  /// one is tested as the commit left it.
  private func writeRemovals(of leaving: [Entry], andAdd children: [Entry]) throws {
    struct Slot: Hashable {
      let parent: ObjectIdentifier?
      let key: String?

      init(_ spot: Spot) {
        (parent, key) = (spot.place.map { ObjectIdentifier($0.parent) }, spot.place?.key)
      }
    }
    func json(_ entry: Entry?) throws -> JSON? {
      try entry.map {
        try coder.save($0.container, in: $0.field, at: ModelPath(depth: $0.spot.depth))
      }
    }
    var successors = Dictionary(children.map { (Slot($0.spot), $0) }) { first, _ in first }
    var changes: [(spot: Spot, old: Entry?, new: Entry?)] = leaving.reversed().map {
      ($0.spot, $0, $0.field.role == .child ? successors.removeValue(forKey: Slot($0.spot)) : nil)
    }
    changes += children.filter { successors[Slot($0.spot)] != nil }.map { ($0.spot, nil, $0) }
    for (spot, old, new) in changes.sorted(by: { $0.spot.depth > $1.spot.depth }) {
      replace(try json(old), with: try json(new), at: spot.pointer)
      spot.place?.list?.mark(spot.place!.row, isPresent: false)
    }
  }
}
