/// Works out what a patched document means for the model. It follows only what the patch touched, and has the new
/// values there read as a restore would read them.
final class Reconciler {
  private let model: any VarContainer
  private let plan: RestorePlan
  private var coder: Coder { plan.coder }
  /// The lists and Vars that have their edit. An object that is in two places must not get it twice.
  private var edited: Set<ObjectIdentifier> = []

  init(_ model: any VarContainer, for plan: RestorePlan) { (self.model, self.plan) = (model, plan) }

  func reconcile(_ root: Draft) throws {
    let path = ModelPath()
    if root.writer == nil && isStillTheContainer(root) { return try reconcile(root, at: path) }
    try plan.read(model, in: nil, from: plan.members(of: json(of: root), at: path), at: path)
  }

  private func json(of draft: Draft) throws -> JSON {
    let json = try draft.json()
    // A part of a value may have been moved deeper without being opened.
    if draft.editor != nil && json.extent.height > PatchLimits.depth { throw PatchLimits.tooDeep }
    return json
  }

  private func decode<Value: Codable>(_ type: Value.Type, from draft: Draft, at path: ModelPath)
    throws -> Any
  {
    try plan.decode(type, from: json(of: draft), at: path)
  }

  /// Whether it is a container of the model whose id and kind no operation has touched.
  private func isStillTheContainer(_ draft: Draft) -> Bool {
    guard case .container(_, let holder) = draft.source else { return false }
    guard draft.isRearranged || draft.editor != nil,
      case .container(let schema, let path) = draft.content
    else { return true }
    let keys =
      (schema.isIdentified ? [Schema.idKey] : []) + (holder?.kinds == nil ? [] : [Schema.kindKey])
    return keys.allSatisfy {
      draft.members[coder.written($0, in: path)].map { $0?.isTouched == false } ?? true
    }
  }

  /// Follows the edits inside a container that is still itself.
  private func reconcile(_ draft: Draft, at path: ModelPath) throws {
    guard draft.editor != nil, case .container(let container, _) = draft.source else { return }
    let (schema, path) = try coder.schemas.enter(container, at: path)
    let touched = draft.members.filter { $0.value?.isTouched ?? true }
      .map { (key: $0, draft: $1, field: coder.field(writtenAs: $0, in: schema, at: path)) }
    for (key, child, field) in touched.sorted(by: {
      ($0.field?.index ?? -1, $0.key) < ($1.field?.index ?? -1, $1.key)
    }) {
      if let field {
        try reconcile(field, of: container, with: child, at: path)
      } else if child != nil {
        try plan.noteUnknownKey(at: path[key])
      }
    }
  }

  private func reconcile(
    _ field: Field, of container: any VarContainer, with draft: Draft?, at path: ModelPath
  ) throws {
    guard let draft else {
      guard field.isOptional else { throw path[field.key].error("The key is missing.") }
      return try plan.read(field, of: container, from: nil, at: path)
    }
    if draft.writer == nil && isStillTheContainer(draft) {
      return try reconcile(draft, at: path[field.key])
    }
    guard draft.writer == nil, case .member = draft.source else {
      return try plan.read(field, of: container, from: json(of: draft), at: path)
    }
    let source = field.source(in: container)
    guard edited.insert(ObjectIdentifier(source)).inserted else { return }
    switch draft.content {
    case .array(let pieces) where field.role != .value:
      try reconcile(
        list: source as! any AnyVarList, field, with: draft, pieces, at: path[field.key])
    case .dictionary(let dictionary):
      let valueType = type(of: dictionary).valueType
      let edits = try draft.members.filter { $0.value?.isTouched ?? true }.map { token, value in
        let path = path[field.key][token]
        guard let key = dictionary.key(for: token) else {
          throw path.error("The key must be a whole number.")
        }
        let new = try value.map { try decode(valueType, from: $0, at: path) }
        return KeyEdit(key, dictionary[part: key], new)
      }
      plan.add(Edit.setKeys(edits).prepare(for: source))
    default:
      try reconcile(
        field.requireCodable(at: path), in: source, field, with: draft, at: path[field.key])
    }
  }

  /// Sets a value that the patch has changed in part. If a handler changes it first, the operations are made again.
  private func reconcile<Value: Codable>(
    _ type: Value.Type, in source: any MemberSource, _ field: Field, with draft: Draft,
    at path: ModelPath
  ) throws {
    let (variable, operations) = (knownObject(source) as Variable<Value>, draft.operations)
    let (old, new) = (
      variable.storedValue, try plan.decode(type, from: json(of: draft), isVar: true, at: path)
    )
    let blank = Draft(.null, in: draft)
    plan.add { [coder] in
      guard !haveSameBits(old, variable.storedValue),
        let json = try? coder.encode(variable.storedValue, of: field, at: path)
      else { return variable.set(new) }
      let document = PatchedDocument(Draft(json, in: blank), coder)
      for operation in operations { try? document.perform(operation, 0) }
      variable.set(
        (try? coder.decode(type, from: document.root.json(), isVar: true, at: path).value) ?? new)
    }
  }

  // MARK: Lists

  /// The elements outside the runs of `pieces` depart, and its single items arrive.
  private func reconcile(
    list: any AnyVarList, _ field: Field, with draft: Draft, _ pieces: Pieces<Draft>,
    at path: ModelPath
  )
    throws
  {
    var (splice, items, former, offset) = (Splice(), [Draft](), 0, 0)
    for piece in pieces.all {
      switch piece {
      case .run(let run):
        splice.departures += former..<run.lowerBound
        former = run.upperBound
      case .item(let item):
        splice.arrivals.append(Splice.Arrival(offset: offset))
        items.append(item)
      }
      offset += piece.count
    }
    splice.departures += former..<pieces.formerCount
    for (index, item) in items.enumerated() {
      guard let home = item.home, home.list == ObjectIdentifier(draft),
        field.role == .values ? item.editor == nil : isStillTheContainer(item),
        case .entry(let link) = splice.counterpart(of: home.offset)
      else { continue }
      splice.arrivals[index].link = link
    }
    let old = splice.departures.map(list.elements(in: list.anyValue).at)
    guard field.role == .values else {
      return try reconcile(list, field, splice, old, items, draft.isRearranged, at: path)
    }
    let type = field.elementType as! any Codable.Type
    let new = try zip(splice.arrivals, items).map { arrival, item -> Any in
      if let link = arrival.link {
        old[link]
      } else {
        try decode(type, from: item, at: path[arrival.offset])
      }
    }
    plan.add(Edit.editList(ListEdit(splice, old: old, new: new)).prepare(for: list))
  }

  private func reconcile(
    _ list: any AnyVarList, _ field: Field, _ splice: Splice, _ old: [Any], _ items: [Draft],
    _ isRearranged: Bool,
    at path: ModelPath
  ) throws {
    let kept = try zip(splice.arrivals, items).map {
      try keep($1, in: field, isOwn: $0.link != nil, at: path[$0.offset])
    }
    guard isRearranged || kept.contains(where: { $0 == nil }) else { return }
    let (departed, base) = (
      old.map { $0 as! any VarContainer }, field.elementType as! any IdentifiedContainer.Type
    )
    let leaving = splice.successors.enumerated().filter { $1 == nil }.map(\.offset)
    let matcher = ListMatcher(
      field, at: path, for: plan, among: leaving.map { departed[$0] },
      offsets: leaving.map { splice.departures[$0] })
    let freed = Dictionary(departed.map { (base.id(of: $0), 1) }, uniquingKeysWith: +)
    let count =
      splice.arrivals.contains { $0.link == nil } ? counter(ofIDsIn: list, of: base) : { _ in 0 }
    for ((arrival, item), element) in zip(zip(splice.arrivals, items), kept) {
      if let element {
        try matcher.keep(element, at: arrival.offset) { count($0) > freed[$0] ?? 0 }
      } else {
        try matcher.add(json(of: item), at: arrival.offset) { count($0) > freed[$0] ?? 0 }
      }
    }
    matcher.finish()
    let edit = list.prepareAny(splice)
    plan.add(at: path) {
      edit(zip(splice.arrivals, matcher.elements).map { $0.link == nil ? $1 : nil })
    }
  }

  /// Counts the elements of a list that have an id. For a long list, the model gets an index, and keeps it.
  private func counter(ofIDsIn list: any AnyVarList, of base: any IdentifiedContainer.Type) -> (
    AnyHashable
  ) -> Int {
    let (count, element) = list.elements(in: list.anyValue)
    if count > 32, case let index = ModelIndex.of(model), let member = index.member(of: list) {
      index.keepForLife()
      return member.count
    }
    let ids = (0..<count).map { base.id(of: element($0) as AnyObject) }
    let counts = Dictionary(ids.map { ($0, 1) }, uniquingKeysWith: +)
    return { counts[$0] ?? 0 }
  }

  /// The arrival's object, if it is one of the model's that this list saves as its own did.
  private func keep(_ draft: Draft, in field: Field, isOwn: Bool, at path: ModelPath) throws -> (
    any VarContainer
  )? {
    guard draft.home != nil, isStillTheContainer(draft),
      case .container(let container, let holder) = draft.source
    else { return nil }
    if !isOwn {
      guard coder.savesAlike(container, in: holder, and: field) else { return nil }
      if path.depth > draft.path.depth {
        try plan.check(container, at: ModelPath(depth: path.depth))
      }
    }
    plan.pool.claim(container)
    try reconcile(draft, at: path)
    return container
  }
}

extension Coder {
  /// Whether both lists can hold `element`, and give it the same kind.
  func savesAlike(_ element: AnyObject, in one: Field?, and other: Field) -> Bool {
    let kinds = try? [one, other].map { try kind(of: element, in: $0, at: ModelPath()) }
    return kinds.map { $0[0] == $0[1] } ?? false
  }
}
