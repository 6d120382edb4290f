#if DEBUG
  /// Walks from one label to its neighbours, breadth first. It runs no closure of the user's (I2).
  struct GraphBuilder {
    private typealias Graph = Inspector.Graph

    private struct Connection {
      let other: Label
      let isIncoming: Bool
      var link = Graph.Link.read
      var text = ""
      var isObserver = false
    }

    private static var mostNodes: Int { 100 }
    private static var mostNeighbours: Int { 25 }

    private var graph = Graph()
    private var indices: [ObjectIdentifier: Int] = [:]
    /// They are held, so that no other label gets the address of one.
    private var labels: [(label: Label, isObserver: Bool)] = []
    private var drawn: Set<[Int]> = []
    private var leftOut: [ObjectIdentifier: Label] = [:]

    /// `handles` are the observations of `start`, if that is an observer.
    static func graph(from start: Label, owning handles: [ObservationHandle]) -> Inspector.Graph {
      var builder = GraphBuilder()
      builder.add(
        start, isObserver: start.node == nil && start.observations == nil && !handles.isEmpty)
      for handle in handles {
        // The edge is drawn from the source's side.
        if case .trackedBody = handle.debugNote.role {
          let body = Connection(other: handle.debugNote.label, isIncoming: true)
          builder.connect(0, by: body)
        } else if let source = handle.debugNote.source {
          builder.add(source, isObserver: false)
        }
      }
      var next = 0
      while next < builder.labels.count {
        builder.expand(next)
        next += 1
      }
      let count = builder.leftOut.keys.count { builder.indices[$0] == nil }
      if count > 0 { builder.graph.nodes.append(("… \(count) more were left out", .note)) }
      return builder.graph
    }

    @discardableResult
    private mutating func add(_ label: Label, isObserver: Bool, mayBeNew: Bool = true) -> Int? {
      if let index = indices[ObjectIdentifier(label)] { return index }
      guard mayBeNew, labels.count < Self.mostNodes else {
        leftOut[ObjectIdentifier(label)] = label
        return nil
      }
      let node = label.node?.node
      let isHandler = isObserver || node?.debugNote.isHandler == true
      let isComputed = node?.state.isComputed == true || label.origin != nil
      indices[ObjectIdentifier(label)] = labels.count
      labels.append((label, isObserver))
      graph.nodes.append((label.text, isHandler ? .observer : isComputed ? .computed : .source))
      return labels.count - 1
    }

    private mutating func expand(_ index: Int) {
      let (label, isObserver) = labels[index]
      guard !isObserver else { return }
      let start = labels.count
      for connection in Self.connections(of: label) {
        connect(index, by: connection, mayBeNew: labels.count - start < Self.mostNeighbours)
      }
    }

    private mutating func connect(_ index: Int, by connection: Connection, mayBeNew: Bool = true) {
      guard let other = add(connection.other, isObserver: connection.isObserver, mayBeNew: mayBeNew)
      else { return }
      let (from, to) = connection.isIncoming ? (other, index) : (index, other)
      // These are found from both ends.
      if connection.link == .read && !drawn.insert([from, to]).inserted { return }
      if connection.link == .binding && !drawn.insert([min(from, to), max(from, to), 0]).inserted {
        return
      }
      graph.edges.append((from, to, connection.link, connection.text))
    }

    private static func connections(of label: Label) -> [Connection] {
      var all = label.partners.map {
        Connection(other: $0, isIncoming: false, link: .binding, text: "bound")
      }
      for case let origin? in [label.origin, label.branch] {
        all.append(Connection(other: origin, isIncoming: true))
      }
      all += (label.observations?.handles ?? []).compactMap(connection)
      // A registrar's property may be read by trackers of other domains.
      guard let held = label.node, held.node.state.isComputed || !held.node.isShared else {
        return all
      }
      for isIncoming in [true, false] {
        all += neighbours(of: held, upstream: isIncoming).map {
          Connection(other: $0, isIncoming: isIncoming)
        }
      }
      return all
    }

    private static func connection(for handle: ObservationHandle) -> Connection? {
      let note = handle.debugNote
      if case .relay = note.role { return Connection(other: note.label, isIncoming: false) }
      guard let listed = Inspector.Observation(handle) else { return nil }
      return Connection(
        other: note.observer ?? note.site.observer.map { Label($0) } ?? note.label,
        isIncoming: false,
        link: listed.isPaused ? .pausedObservation : .observation,
        text: note.site.text + (listed.isPaused ? " (paused)" : ""), isObserver: true)
    }

    /// The nearest nodes that have labels, through those that have none.
    private static func neighbours(of start: Node.Held, upstream: Bool) -> [Label] {
      var (reached, found) = ([start], [Label]())
      var seen: Set<UInt> = [start.node.vertex.identity]
      var index = 0
      while index < reached.count {
        let node = reached[index].node
        index += 1
        if index > 1, let label = node.debugNote.label {
          found.append(label)
          continue
        }
        let next = upstream ? node.inputs : node.dependents
        reached += next.filter { seen.insert($0.node.vertex.identity).inserted }
      }
      return found
    }
  }

  extension Node {
    fileprivate var inputs: [Held] {
      var inputs: [Held] = []
      walkInputs { node in
        if node != self { inputs.append(Held(node)) }
        return node == self && inputs.isEmpty
      }
      return inputs.reversed()
    }

    fileprivate var dependents: [Held] {
      var dependents: [Held] = []
      vertex.latched { vertex.forEachDependent { dependents.append(Held(Node($0.target))) } }
      return dependents
    }
  }
#endif
