/// Answers questions about the containers of a model, and moves and removes them, wherever they are.
///
/// ```swift
/// let tree = try ModelTree(outline)
/// let open = tree.all(Node.self).filtered { !$0.isDone.value }
/// if let node = tree.element(Node.self, id: "a") { try tree.move(node, to: outline.nodes, at: 0) }
/// ```
///
/// Deriveds and trackers follow what they read from it. It holds the model weakly, so the model may own it.
public final class ModelTree {
  private let catalog: Catalog
  private var lists: [ObjectIdentifier: AnyObject] = [:]
  private var index: ModelIndex { catalog.index }

  /// Makes a tree of `model`, in time proportional to the model's size.
  ///
  /// - Throws: A ``VarContainerError`` if the model has a part that no feed could hear.
  public init(_ model: some VarContainer) throws { catalog = try Catalog(of: model) }

  /// Every container of this class or a subclass, at any depth below the model itself. Each comes once, after
  /// its parent and before its parent's next sibling.
  public func all<Container: VarContainer>(_ type: Container.Type) -> LiveList<Container> {
    if let known = lists[ObjectIdentifier(type)] { return knownObject(known) }
    let listing = Listing(in: catalog) { $0 is Container }
    let list = LiveList<Container>(revising: {
      let (splice, containers) = listing.revise()
      return (splice, containers.map { $0 as! Container })
    })
    lists[ObjectIdentifier(type)] = list
    return list
  }

  /// The container of this class, or a subclass, that has this id, or nil if the model has none.
  ///
  /// If several lists have one, it is the one that has been in the model longest.
  public func element<Element: IdentifiedContainer>(_ type: Element.Type, id: Element.ID)
    -> Element?
  {
    catalog.element(type, id: id)
  }

  /// The container that holds `container`, or nil if that is the model itself or not in it.
  public func parent(of container: some VarContainer) -> (any VarContainer)? {
    catalog.followPlace(of: container)
    return index.node(of: container).flatMap(index.route(toHolderOf:))?.last?.node.container
  }

  /// Takes `element` from where it is, and puts it in `list` so that it ends up at `offset`, in one batch.
  ///
  /// - Throws: A ``VarContainerError`` if the element would be inside itself, if it or the list is not in the
  ///   model, if another element there has its id, if the offset is out of range, or if containers would
  ///   nest too deeply. Nothing has changed.
  public func move<Element: IdentifiedContainer>(
    _ element: Element, to list: VarList<Element>, at offset: Int, as author: AnyAuthor? = nil,
    isolation: isolated (any Actor)? = #isolation
  ) throws {
    guard let member = index.member(of: list), let route = index.route(to: member) else {
      throw ModelPath().error("The list to move the element to is not in the model.")
    }
    let path = ModelPath()[route.path]
    guard let node = index.node(of: element), index.contains(node) else {
      throw path.error("The element to move is not in the model. Insert it instead.")
    }
    if index.ancestors(of: member)[node.number] != nil {
      throw path.error("An element can't be moved into itself.")
    }
    if !node.parents.contains(where: { index.route(to: $0)?.count ?? 0 >= route.count }) {
      try withoutTracking {
        try SchemaFinder(mindsSkipping: false).walk(element, at: ModelPath(depth: route.count))
      }
    }
    let from = member.rows?.offset(of: node.number)
    if from == nil && member.count(of: element.id) > 0 {
      throw path.error("Another element of this list has the id \(element.id).")
    }
    let last = list.storedElements.count - (from == nil ? 0 : 1)
    guard 0...last ~= offset else {
      throw path.error("The offset is \(offset), but it must be from 0 to \(last).")
    }
    if let from {
      return withBatch(as: author, isolation: isolation) { list.move(from: from, to: offset) }
    }
    try withBatch(as: author, isolation: isolation) {
      guard remove(element) else {
        throw path.error("The element is stored directly, so it can't move.")
      }
      list.insert(element, at: min(offset, list.storedElements.count))
    }
  }

  /// Takes `container` out of each list and `.child` of the model that holds it, in one batch.
  ///
  /// - Returns: Whether any did.
  @discardableResult
  public func remove(
    _ container: some VarContainer, as author: AnyAuthor? = nil,
    isolation: isolated (any Actor)? = #isolation
  ) -> Bool {
    guard let node = index.node(of: container) else { return false }
    let sources = node.parents.compactMap { member -> (Member, any MemberSource)? in
      guard member.field.role != .nested, let owner = index.route(to: member)?.last,
        let parent = owner.node.container
      else { return nil }
      return (member, owner.field.source(in: parent))
    }
    withBatch(as: author, isolation: isolation) {
      for (member, source) in sources {
        member.field.commit(to: source) {
          (Splice(departures: member.rows?.offset(of: node.number).map { [$0] } ?? []), [])
        }
      }
    }
    return !sources.isEmpty
  }
}

extension Field {
  /// Makes the edit that `plan` gives in this field's list, or in its `.child` as a list of at most one.
  package func commit(to source: any MemberSource, _ plan: () -> (splice: Splice, new: [Any?])) {
    if role != .child { return (source as! any AnyVarList).commitAny(plan) }
    let (splice, new) = plan()
    if let child = new.first.flatMap({ $0 }) {
      source.setAny(child)
    } else if new.isEmpty && !splice.departures.isEmpty {
      source.setAny(anyNil)
    }
  }
}
