/// The assignments that a document or a patch comes to, all decoded before any is made (J3).
final class RestorePlan {
  let codecs: Codecs
  /// Whether an unknown or a missing key is an error, as it is in a patch (J6).
  let isStrict: Bool
  let pool = ElementPool()
  var outline = Outline()
  private(set) var report = RestoreReport()
  /// In a patch, the values whose types may ignore keys.
  private(set) var keyedValues: [(place: Place, offset: Int?, type: any Codable.Type)] = []
  private var assignments: [Assignment] = []
  private var listAssignments: [(depth: Int, assign: Assignment)] = []

  init(_ codecs: Codecs, isStrict: Bool) { (self.codecs, self.isStrict) = (codecs, isStrict) }

  func add(_ assignment: @escaping Assignment) { assignments.append(assignment) }

  func add(forListAt place: Place, _ assignment: @escaping Assignment) {
    listAssignments.append((place.seat.depth, assignment))
  }

  func noteValue(of type: (any Codable.Type)?, at place: Place, offset: Int? = nil) {
    if isStrict, let type { keyedValues.append((place, offset, type)) }
  }

  /// Lists of containers go last, the deepest first. So an element is whole when it enters the tree,
  /// and the tree never passes through a cycle.
  func apply() {
    for assign in assignments { assign() }
    for (_, assign) in listAssignments.sorted(by: { $0.depth > $1.depth }) { assign() }
  }

  /// Call this when all that has a place of its own has been read.
  func finish() throws {
    try pool.settle(for: self)
    report.missingKeys.sort()
    report.unknownKeys.sort()
  }

  /// Throws if a part of the model that no document describes couldn't be saved.
  func check(
    _ container: any VarContainer, at seat: Seat,
    visit: (any VarContainer, Seat) -> Void = { _, _ in }
  ) throws {
    try codecs.surveyor.walk(container, at: seat) { container, layout, seat in
      _ = try codecs.codec(for: layout, at: seat)
      visit(container, seat)
    }
  }

  // MARK: Reading

  /// Reads a container. If it is an element, its id has been read already.
  func read(_ container: any VarContainer, at seat: Seat, from object: ObjectReader) throws {
    let (layout, codec) = try codecs.describe(container, at: seat)
    let hasID = layout.shape.isIdentified && (seat.offset != nil || object.contains(Codec.idKey))
    var used = hasID ? 1 : 0
    var absent: [Codec.Entry] = []
    for entry in codec.entries {
      guard let key = entry.spellings.first(where: object.contains) else {
        absent.append(entry)
        continue
      }
      used += 1
      try read(layout[entry.field], entry, at: seat[entry.field], from: object, key: key)
    }
    // The parts of a patch are not at the depth of their seats.
    if isStrict || outline.mayHave(moreKeysThan: used, at: seat.nesting),
      object.allKeys.count != used
    {
      try noteUnknownKeys(in: object, for: codec, at: seat)
    }
    for entry in absent { try noteAbsence(of: layout[entry.field], entry, at: seat[entry.field]) }
    if layout.shape.isIdentified, seat.offset == nil,
      let fixed = container as? any IdentifiedContainer
    {
      try compareID(of: fixed, at: seat, with: object)
    }
  }

  func read(
    _ member: Member, _ entry: Codec.Entry, at place: Place, from object: ObjectReader,
    key: NamedKey
  ) throws {
    do {
      switch entry.coder {
      case .variable(let coder):
        add(try coder.read(member.object, from: object, key: key, isPlain: outline.isPlain))
        if isStrict { noteValue(of: coder.keyedType, at: place) }
      case .values(let coder):
        add(try coder.read(member.object, from: object, key: key))
        if isStrict { noteValue(of: coder.keyedType, at: place) }
      case .containers(let coder):
        var array = try object.nestedUnkeyedContainer(forKey: key)
        try coder.read(member.object, from: &array, at: place, plan: self)
      case .container:
        let (nested, seat) = try place.children(in: member)[0]
        try read(
          nested, at: seat, from: object.nestedContainer(keyedBy: NamedKey.self, forKey: key))
      }
    } catch {
      throw VarContainerError(error, at: place.steps(), under: object.codingPath)
    }
  }

  func noteAbsence(of member: Member, _ entry: Codec.Entry, at place: Place) throws {
    if case .variable(let coder) = entry.coder,
      let assign = coder.assignmentOfNil(to: member.object)
    {
      return add(assign)
    }
    if isStrict { throw VarContainerError(at: place.steps(), "The key is missing.") }
    report.missingKeys.append(Step.path(of: place.steps()))
    for (child, seat) in try place.children(in: member) { try check(child, at: seat) }
  }

  func noteUnknownKey(_ key: String, at seat: Seat) throws {
    let steps = seat.steps + [.key(key)]
    if isStrict { throw VarContainerError(at: steps, "The model has no such key.") }
    report.unknownKeys.append(Step.path(of: steps))
  }

  private func noteUnknownKeys(in object: ObjectReader, for codec: Codec, at seat: Seat) throws {
    let keys = object.allKeys.map(\.stringValue)
    let own = codec.writtenID == nil ? [] : [Shape.idKey]
    let used = codec.entries.compactMap { $0.spellings.first(where: object.contains)?.stringValue }
    let unknown = Set(keys).subtracting(own + used).sorted()
    if unknown.count == keys.count && !isStrict {
      throw VarContainerError(
        at: seat.steps,
        "None of the object's keys (\(Self.list(keys))) is one of the model's "
          + "(\(Self.list(own + codec.entries.map(\.field.key)))). It is probably another kind of document."
      )
    }
    for key in unknown { try noteUnknownKey(key, at: seat) }
  }

  private static func list(_ keys: [String]) -> String {
    let shown = keys.sorted().prefix(5).map(\.shortened)
    return (shown + (keys.count > shown.count ? ["..."] : [])).joined(separator: ", ")
  }

  /// A container that is in no list can't be exchanged for one with another id.
  private func compareID<Container: IdentifiedContainer>(
    of container: Container, at seat: Seat, with object: ObjectReader
  ) throws {
    if (try? object.decode(Container.ID.self, forKey: Codec.idKey)) == container.id { return }
    if isStrict {
      throw VarContainerError(at: seat.idSteps, "Only an element of a list can get another id.")
    }
    if object.contains(Codec.idKey) { report.unknownKeys.append(Step.path(of: seat.idSteps)) }
  }
}
