/// The reader behind a `ModelTree`. It files the containers that are in the model by class and id, and tells
/// those who have asked about one when that comes, goes or moves.
final class Catalog: LogReader {
  private(set) var index: ModelIndex!
  private var filed: Set<Int> = []
  /// By class, and then by the hash of the id. The oldest are first.
  private var shelves: [(type: Any.Type, nodes: [Int: [ModelNode]])] = []
  /// By a part of the hash of an id or an object, so that their number is bounded.
  private var signals: [UInt16: Signal] = [:]
  var listings: [WeakBox] = []

  init(of model: any VarContainer) throws {
    index = try ModelIndex.of(model, for: self)
    index.forEach(in: index.root) { node in
      if node !== index.root { file(node, isPresent: true) }
      return true
    }
  }

  var channel: Channel? { nil }
  var needs: CommitLog.Needs { .nothing }

  func actionDidEnd(_ commits: Few<(commit: Commit, moment: UInt64)>, _ replay: Replay) {}

  func element<Element: IdentifiedContainer>(_ type: Element.Type, id: Element.ID) -> Element? {
    let id = AnyHashable(id)
    follow(id)
    let found = shelves.lazy.filter { $0.type is Element.Type }.compactMap { shelf in
      shelf.nodes[id.hashValue]?.first { $0.id == id }
    }
    return found.min { $0.number < $1.number }?.container as? Element
  }

  func followPlace(of container: AnyObject) { follow(ObjectIdentifier(container)) }

  private func follow(_ subject: some Hashable) {
    guard Signal.isFollowed else { return }
    let key = UInt16(truncatingIfNeeded: subject.hashValue)
    signals[key] = signals[key] ?? Signal()
    signals[key]?.read()
  }

  func didRearrange(_ nodes: [ModelNode], by author: AnyAuthor?) {
    let listings: [Listing] = listings.compactMap { $0.object.map(knownObject) }
    var due: [Signal] = []
    func mark(_ subject: some Hashable) {
      if !signals.isEmpty, let signal = signals[UInt16(truncatingIfNeeded: subject.hashValue)] {
        due.append(signal)
      }
    }
    for moved in nodes {
      index.forEach(in: moved) { node in
        guard let container = node.container, node !== index.root else { return false }
        let isPresent = index.contains(node)
        let isNews = isPresent != filed.contains(node.number)
        if isNews { file(node, isPresent: isPresent) }
        if isNews, let id = node.id { mark(id) }
        if isNews || node === moved || node.parents.count > 1 { mark(ObjectIdentifier(container)) }
        for listing in listings where listing.note(node, container, isPresent: isPresent) {
          if due.last !== listing.signal { due.append(listing.signal) }
        }
        return isNews || isPresent && (!listings.isEmpty || index.hasDoubles)
      }
    }
    for signal in due { signal.mark(by: author) }
  }

  private func file(_ node: ModelNode, isPresent: Bool) {
    if isPresent { filed.insert(node.number) } else { filed.remove(node.number) }
    guard let hash = node.id?.hashValue, let type = node.container.map({ type(of: $0) as Any.Type })
    else { return }
    let shelf = shelves.firstIndex { $0.type == type } ?? shelves.count
    if shelf == shelves.count { shelves.append((type, [:])) }
    if isPresent { return shelves[shelf].nodes[hash, default: []].append(node) }
    shelves[shelf].nodes[hash]?.removeAll { $0 === node }
    if shelves[shelf].nodes[hash]?.isEmpty == true { shelves[shelf].nodes[hash] = nil }
  }
}

/// Keeps the containers of one class in the order of the tree, for a live list.
final class Listing {
  let signal = Signal()
  private let catalog: Catalog
  private let includes: (AnyObject) -> Bool
  private let rows = RowTable()
  private var nodes: [Int: ModelNode] = [:]
  /// Those that have come, gone or moved since the last revision.
  private var changed: [Int: ModelNode] = [:]

  init(in catalog: Catalog, including includes: @escaping (AnyObject) -> Bool) {
    (self.catalog, self.includes) = (catalog, includes)
    catalog.listings.append(WeakBox(self)) { $0.object == nil }
    let index = catalog.index!
    index.forEach(in: index.root) { node in
      if node !== index.root, let container = node.container {
        note(node, container, isPresent: true)
      }
      return true
    }
  }

  /// Returns whether the container is one of this list's.
  @discardableResult
  fileprivate func note(_ node: ModelNode, _ container: AnyObject, isPresent: Bool) -> Bool {
    guard includes(container) else { return false }
    changed[node.number] = isPresent || nodes[node.number] != nil ? node : nil
    return true
  }

  /// The edit since the last call, and the containers that arrive in it.
  func revise() -> (Splice, [any VarContainer]) {
    signal.read()
    let changed = exchange(&changed, with: [:]).values
    let departures = changed.compactMap { rows.offset(of: $0.number) }.sorted()
    for node in changed { nodes[node.number] = nil }
    rows.apply(Splice(departures: departures), arriving: [])
    let coming = changed.compactMap { node in
      position(of: node).flatMap { position in node.container.map { (position, node, $0) } }
    }.sorted { $0.0.lexicographicallyPrecedes($1.0) }
    let arrivals = coming.enumerated().map { count, item in
      let before = partition(0..<rows.count) {
        nodes[rows[$0]].flatMap(position)?.lexicographicallyPrecedes(item.0) == true
      }
      return Splice.Arrival(offset: before + count)
    }
    for (_, node, _) in coming { nodes[node.number] = node }
    rows.apply(Splice(arrivals: arrivals), arriving: coming.map(\.1.number))
    return (Splice(departures: departures, arrivals: arrivals), coming.map(\.2))
  }

  /// The field and the offset at each level on the way to `node`, or nil if it is not in the model.
  private func position(of node: ModelNode) -> [Int]? {
    guard let route = catalog.index.route(toHolderOf: node) else { return nil }
    return zip(route, route.dropFirst().map(\.node) + [node]).flatMap { hop, inner in
      let member = inner.parents.first {
        $0.containsOwner { $0.node === hop.node && $0.field === hop.field }
      }
      return [hop.field.index, member?.rows?.offset(of: inner.number) ?? 0]
    }
  }
}
