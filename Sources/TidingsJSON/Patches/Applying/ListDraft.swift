/// A list of the model.
final class ListDraft: Draft {
  private let slot: Slot
  private var list: any AnyVarList { slot.source as! any AnyVarList }
  private var former: (count: Int, at: (Int) -> Any)!

  init(_ slot: Slot, _ coder: Coder) {
    self.slot = slot
    super.init(nil, coder)
  }

  override func saved() throws -> JSON { try coder.save(slot)! }

  override func open() throws -> Bool {
    let (field, path, home) = (slot.field, slot.path, ObjectIdentifier(self))
    if field.role == .values { _ = try slot.codableType }
    former = list.elements(in: nil)
    items = Pieces(count: former.count) { [coder, element = former.at] offset in
      let draft =
        field.identifiedType.map {
          ContainerDraft($0.cast(element(offset)), in: field, at: path[offset], coder)
        }
        ?? ValueDraft(element(offset), at: path[offset], coder) as Draft
      draft.home = (home, offset)
      return draft
    }
    return true
  }

  override func isReadAlike(_ json: JSON) throws -> Bool? {
    guard json.isArray, let items = try opened(), case let given = Array(json.children) else {
      return false
    }
    return try given.count == items.count
      && zip(items.items(in: given.indices), given).allSatisfy { try $0.matches($1) }
  }

  override func reconcile(in plan: RestorePlan, at path: ModelPath) throws {
    /// The item's former offset, if it is still one of this list's elements.
    func origin(of item: Draft) -> Int? {
      let isSame = item.editor == nil || (item as? ContainerDraft)?.isItself == true
      return isSame && item.home?.list == ObjectIdentifier(self) ? item.home?.offset : nil
    }
    var (splice, arrivals) = try items!.edit { item, offset in
      guard item.writer == nil, let origin = origin(of: item) else { return nil }
      if item.editor != nil { try item.reconcile(in: plan, at: path[offset]) }
      return origin
    }
    guard !splice.departures.isEmpty || !arrivals.isEmpty, plan.takeEdit(of: slot) else { return }
    for (index, item) in arrivals.enumerated() {
      guard case .entry(let link) = origin(of: item).map(splice.counterpart) else { continue }
      splice.arrivals[index].link = link
    }
    guard slot.field.role == .values else {
      return try reconcile(splice, arrivals, in: plan, at: path)
    }
    let (old, type) = (
      splice.departures.map(former.at), slot.field.elementType as! any Codable.Type
    )
    let new = try zip(splice.arrivals, arrivals).map { arrival, item in
      try arrival.link.map { old[$0] } ?? plan.decode(type, from: item, at: path[arrival.offset])
    }
    plan.add(Edit.editList(ListEdit(splice, old: old, new: new)).prepare(for: list))
  }

  private func reconcile(
    _ splice: Splice, _ items: [Draft], in plan: RestorePlan, at path: ModelPath
  ) throws {
    let kept = try zip(splice.arrivals, items).map {
      try keep($1, isOwn: $0.link != nil, plan, at: path[$0.offset])
    }

    let base = slot.field.identifiedType!
    let departed = splice.departures.map { base.cast(former.at($0)) }
    let leaving = zip(departed, splice.successors).filter { $1 == nil }.map(\.0)
    let matcher = ListMatcher(in: slot, at: path, for: plan, among: leaving)
    if splice.arrivals.contains(where: { $0.link == nil }) {
      let (count, freed) = (counter(for: plan.model), Self.counts(of: departed, base))
      matcher.isTaken = { count($0) > freed[$0] ?? 0 }
    }
    for ((arrival, item), element) in zip(zip(splice.arrivals, items), kept) {
      try element.map { try matcher.keep($0, at: arrival.offset) }
        ?? matcher.add(item.finalJSON(), at: arrival.offset)
    }
    let edit = list.prepareAny(splice)
    matcher.finish { edit(zip(splice.arrivals, $0).map { $0.link == nil ? $1 : nil }) }
  }

  /// The arrival's object, if it is one of the model's that this list saves as its own did.
  private func keep(_ item: Draft, isOwn: Bool, _ plan: RestorePlan, at path: ModelPath) throws -> (
    any VarContainer
  )? {
    guard let draft = item as? ContainerDraft, draft.home != nil, draft.isItself,
      isOwn || slot.field.saves(draft.container, like: draft.holder!),
      plan.pool.claim(draft.container) == .granted || isOwn
    else { return nil }
    if path.depth > draft.path.depth {
      try plan.check(draft.container, at: ModelPath(depth: path.depth))
    }
    try draft.reconcile(in: plan, at: path)
    return draft.container
  }

  /// Counts the elements that have an id. For a long list, the model gets an index, and keeps it.
  private func counter(for model: any VarContainer) -> (AnyHashable) -> Int {
    if former.count > 32, let member = ModelIndex.kept(by: model).member(of: list) {
      return member.count
    }
    let counts = Self.counts(of: slot.containers, slot.field.identifiedType!)
    return { counts[$0] ?? 0 }
  }

  private static func counts(of all: [any VarContainer], _ type: any IdentifiedContainer.Type)
    -> [AnyHashable: Int]
  {
    Dictionary(all.map { (type.id(of: $0), 1) }, uniquingKeysWith: +)
  }
}

extension RestorePlan {
  func decode<Value: Codable>(_ type: Value.Type, from draft: Draft, at path: ModelPath) throws
    -> Any
  {
    try decode(type, from: draft.finalJSON(), at: path)
  }
}
