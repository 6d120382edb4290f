/// Knows where each container of one model is, and hears all of its members, for any number of readers.
///
/// The readers hold it. It holds nothing of the model, and the model holds it only weakly, so either may
/// die first, and on any thread.
package final class ModelIndex {
  package private(set) weak var model: (any VarContainer)?
  package let log = CommitLog()
  package private(set) var root: ModelNode!
  /// What the model's members hold in place of the index.
  private(set) var anchor: WeakBox!
  private let schemas = SchemaFinder(mindsSkipping: false)
  @exclusivity(unchecked) private var nodes: [ObjectIdentifier: ModelNode] = [:]
  private var lastNumber = 0
  private var searchCount = 0
  /// Whether the last search for a route gave up on one.
  private(set) var wasTooDeep = false
  /// Whether any node has had two parents.
  var hasDoubles = false
  /// Whether any Var or list has belonged to two containers.
  package private(set) var hasSharedMembers = false
  /// Whether its lists of containers have rows, which they get with the first reader that needs them.
  private(set) var keepsRows = false

  /// The index of `model`, which is made if it has none. It leaves out what can't be followed.
  private static func of(_ model: any VarContainer) -> ModelIndex {
    let members = firstSource(of: model)?.journals.lazy.compactMap { $0 as? Member }
    return members?.compactMap(\.index).first { $0.model === model } ?? ModelIndex(of: model)
  }

  /// The same for a new reader, which needs to hear all of the model.
  package static func of(_ model: any VarContainer, for reader: some LogReader) throws -> ModelIndex
  {
    try withoutTracking {
      try SchemaFinder(mindsSkipping: true).walk(model, at: ModelPath())
      let index = of(model)
      if reader.needsRows { index.keepRows() }
      index.log.add(reader)
      reader.channel?.subject = WeakBox(model)
      return index
    }
  }

  /// The same for a writer that is no reader. The model holds the index from then on.
  package static func kept(by model: any VarContainer) -> ModelIndex {
    let source = firstSource(of: model)
    for case let keeper as Keeper in source?.journals ?? [] where keeper.index.model === model {
      return keeper.index
    }
    let index = of(model)
    source?.journals.append(Keeper(of: index))
    return index
  }

  private static func firstSource(of container: any VarContainer, at path: ModelPath = ModelPath())
    -> (any MemberSource)?
  {
    guard let (schema, path) = try? SchemaFinder(mindsSkipping: false).enter(container, at: path)
    else { return nil }
    for field in schema.fields {
      guard field.role == .nested else { return field.source(in: container) }
      if let found = firstSource(of: field.containers(in: container)[0], at: path) { return found }
    }
    return nil
  }

  private init(of model: any VarContainer) {
    self.model = model
    anchor = WeakBox(self)
    root = node(for: model, at: 0)
    noteSharing(in: root)
    nameMembers(in: root)
  }

  private func keepRows() {
    guard !exchange(&keepsRows, with: true) else { return }
    for node in nodes.values {
      guard let container = node.container else { continue }
      for field in node.fields where field.holdsContainers && field.role != .nested {
        let rows = field.containers(in: container).compactMap { self.node(of: $0)?.number }
        if !rows.isEmpty { member(of: field.source(in: container))?.rows = RowTable(rows: rows) }
      }
    }
  }

  // MARK: Nodes

  func makeNumber() -> Int {
    lastNumber += 1
    return lastNumber
  }

  /// Nil if the container has never been in the model.
  package func node(of container: AnyObject) -> ModelNode? {
    nodes[ObjectIdentifier(container)].flatMap { $0.container === container ? $0 : nil }
  }

  /// The nodes of `containers`. One that is new gets a node, and so does all that is inside it.
  package func nodes<Element>(for containers: [Element], at depth: Int = 0) -> [ModelNode] {
    makeRoom(for: containers.count)
    guard Element.self is AnyClass else {
      return containers.map { node(for: $0 as! any VarContainer, at: depth) }
    }
    // An object that has a node is neither cast nor retained. A live container at its address can only be that object.
    let addresses = containers.withUnsafeBytes { bytes in
      (0..<containers.count).map {
        bytes.load(fromByteOffset: $0 * MemoryLayout<Element>.stride, as: ObjectIdentifier.self)
      }
    }
    return addresses.enumerated().map { index, address in
      if let known = nodes[address], known.container != nil { return known }
      return node(for: containers[index] as! any VarContainer, at: depth)
    }
  }

  /// The same for one container, whose schema the caller may know.
  @discardableResult
  package func node(for container: any VarContainer, at depth: Int, schema: Schema? = nil)
    -> ModelNode
  {
    var due = Few<(container: any VarContainer, node: ModelNode, depth: Int)>()
    func find(_ container: any VarContainer, at depth: Int, schema: Schema? = nil) -> ModelNode {
      if let known = node(of: container) { return known }
      var schema = schema
      do { schema = try schema ?? schemas.enter(container, at: ModelPath()).schema } catch {
        log.note(error)
      }
      let node = ModelNode(of: container, number: makeNumber(), schema: schema)
      nodes.add(node, for: ObjectIdentifier(container)) { $0.container == nil }
      due.append((container, node, depth))
      if depth > ModelPath.maximumDepth { log.note(ModelPath.tooDeep) }
      return node
    }
    let found = find(container, at: depth, schema: schema)
    while let (container, node, depth) = due.popLast() {
      for field in node.fields {
        let owner = Hop(node: node, field: field)
        let source = field.role == .nested ? nil : field.source(in: container)
        var journals = source?.journals ?? Few()
        if let shared = member(among: journals) {
          shared.add(owner)
          hasSharedMembers = true
          continue
        }
        let member = Member(owner: owner, in: self)
        journals.removeAll { $0.hasEnded }
        journals.append(member)
        source?.journals = journals
        guard field.holdsContainers else { continue }
        let containers = field.containers(in: container)
        makeRoom(for: containers.count)
        let inner = containers.map { find($0, at: depth + 1) }
        if !inner.isEmpty { member.place(Splice(inserting: inner.indices), [], inner, in: self) }
      }
    }
    return found
  }

  /// Call this before making many nodes.
  package func makeRoom(for count: Int) { nodes.makeRoom(for: count) }

  package func member(of source: any MemberSource) -> Member? { member(among: source.journals) }

  private func member(among journals: Few<any Journal>) -> Member? {
    for case let member as Member in journals where member.anchor === anchor {
      return member
    }
    return nil
  }

  /// The Vars and lists of a node's container.
  func members(of node: ModelNode) -> [(member: Member, source: any MemberSource)] {
    guard let container = node.container else { return [] }
    let sources = node.fields.filter { $0.role != .nested }.map { $0.source(in: container) }
    return sources.compactMap { source in member(of: source).map { ($0, source) } }
  }

  /// In debug builds, has traces call the members in and under `node` by their paths.
  func nameMembers(in node: ModelNode) {
    #if DEBUG
      forEach(in: node) { node in
        for (member, source) in members(of: node) {
          if let route = route(to: member) { source.debugLabel.setPath { route.path } }
        }
        return true
      }
    #endif
  }

  /// Visits `node` and those inside it, each once, parents first. `visit` says whether to look inside.
  package func forEach(in node: ModelNode, _ visit: (ModelNode) -> Bool) {
    var (due, seen) = ([node], Set<Int>())
    while let node = due.popLast() {
      guard seen.insert(node.number).inserted, visit(node),
        let container = node.container
      else { continue }
      for field in node.fields.reversed() where field.holdsContainers {
        due += field.containers(in: container).reversed().compactMap(self.node)
      }
    }
  }

  /// Marks the nodes in and under `node` that are in two places of the model.
  func noteSharing(in node: ModelNode) {
    guard hasDoubles else { return }
    forEach(in: node) { node in
      if node.parents.count > 1 && node.parents.count(where: { route(to: $0) != nil }) > 1 {
        node.wasShared = true
      }
      return true
    }
  }

  // MARK: Routes

  package func contains(_ node: ModelNode) -> Bool {
    node === root || route(toHolderOf: node) != nil
  }

  /// The way to the first member of the model that holds `node`, or nil if none does.
  package func route(toHolderOf node: ModelNode) -> [Hop]? {
    for member in node.parents {
      if let route = route(to: member) { return route }
    }
    return nil
  }

  /// Where the container of `node` is in the model's document, or nil if it is not in the model.
  package func path(to node: ModelNode) -> ModelPath? {
    guard let route = node === root ? [] : route(toHolderOf: node) else { return nil }
    return zip(route, route.dropFirst().map(\.node) + [node]).reduce(ModelPath()) { path, step in
      let ((hop, inner), path) = (step, path[step.0.field.key])
      guard hop.field.role == .elements else { return path }
      let list = inner.parents.first {
        $0.containsOwner { $0.node === hop.node && $0.field === hop.field }
      }
      return path[list?.rows?.offset(of: inner.number) ?? 0]
    }
  }

  /// All nodes that `member` is inside, by their numbers. `parents` may stand in for the real ones.
  package func ancestors(of member: Member, parents: (ModelNode) -> [Member] = { $0.parents })
    -> [Int: ModelNode]
  {
    var (found, due) = ([Int: ModelNode](), member.owners)
    while let node = due.popLast()?.node {
      if found.updateValue(node, forKey: node.number) == nil {
        due += parents(node).flatMap(\.owners)
      }
    }
    return found
  }

  /// A way from the root to `member`, or nil if it is not in the model. `parents` may stand in for the
  /// real ones, to ask what would be.
  func route(to member: Member, parents: (ModelNode) -> [Member] = { $0.parents }) -> [Hop]? {
    (searchCount, wasTooDeep) = (searchCount + 1, false)
    var route: [Hop] = []
    func search(_ member: Member, depth: Int) -> Bool {
      member.containsOwner { owner in
        let node = owner.node
        guard node === root || exchange(&node.lastSearch, with: searchCount) != searchCount
        else { return false }
        if depth >= ModelPath.maximumDepth && node !== root {
          wasTooDeep = true
          return false
        }
        guard node === root || parents(node).contains(where: { search($0, depth: depth + 1) })
        else { return false }
        if route.isEmpty { route.reserveCapacity(depth + 1) }
        route.append(owner)
        return true
      }
    }
    return search(member, depth: 0) ? route : nil
  }
}

/// A journal that hears nothing, and holds an index.
private final class Keeper: Journal {
  let index: ModelIndex

  init(of index: ModelIndex) { self.index = index }

  var hasEnded: Bool { index.model == nil }
}
