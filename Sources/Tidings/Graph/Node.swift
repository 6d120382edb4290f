/// One node of the dependency graph: a value that can be read, or a closure that reads others.
///
/// A change pushes only staleness to dependents (`Node+Marking`). They pull values later, by
/// comparing versions (`Node+Refreshing`). A node is a bare address, and its maker must `end` it.
@usableFromInline
package struct Node: Equatable, Placed {
  @usableFromInline
  package enum Kind {
    /// These two belong to one isolation domain.
    case variable, derived
    /// These two are *shared*: models change on any thread, so the latch guards their state. All
    /// that reads a shared node is shared too.
    case property, tracker
  }

  struct State {
    /// Advances when readers must run again.
    var version: UInt64 = 0
    /// Who changed this node, and everything upstream of it as of its last refresh.
    var attribution: Attribution
    var notice = Notice()
    /// The vertex keeps it alive.
    var watcher: Borrowed<Watcher>?
    /// In a `NodeTree`, the lanes by which changes have come.
    var dueLanes: UInt64 = 0
    var isStale: Bool
    /// Whether the closure must run even if no input has a new version.
    var mustRun: Bool
    /// Whether anything waits for the result. If not, changes schedule nothing.
    var isWatched = false
    /// Used only in the node's domain, even if it is shared.
    var isRefreshing = false
    /// What debug builds have found out about a Derived's reads (T9).
    var readsModels = false
    var hasMutedReads = false
    let isShared: Bool
    let isComputed: Bool
  }

  let vertex: Vertex<State>

  @_transparent var place: Place<State> { vertex.place }

  @_transparent
  init(_ vertex: Vertex<State>) { self.vertex = vertex }

  @inline(__always)
  init?(in slot: VertexSlot) {
    guard let vertex: Vertex<State> = slot.load() else { return nil }
    self.vertex = vertex
  }

  @usableFromInline
  package init(_ kind: Kind) {
    let isComputed = kind == .derived || kind == .tracker
    vertex = Vertex(
      State(
        attribution: Attribution(), isStale: isComputed, mustRun: isComputed,
        isShared: kind == .property || kind == .tracker, isComputed: isComputed))
  }

  /// Gives a computed node its body, which it holds until it ends.
  @usableFromInline
  package func setBody(_ body: @escaping (Request) -> Bool) { vertex.setBody(body) }

  /// Leaves the graph, on any thread.
  @usableFromInline
  package func end() { vertex.end() }

  /// Holding this object makes it safe to use the node after it has ended, when it does nothing.
  package var memory: AnyObject { vertex.memory }

  package var isShared: Bool { state.isShared }
  package var isStale: Bool { guarded { state.isStale } }

  /// Runs `body` under the latch if the node is shared.
  @inline(__always)
  func guarded<Result>(_ body: () -> Result) -> Result {
    if _slowPath(state.isShared) { vertex.latched(body) } else { body() }
  }

  /// Has the body act on `request`, unless the node has ended.
  @inline(__always)
  package func perform(_ request: Request) {
    guard vertex.lease() else { return }
    _ = vertex.perform(request)
    vertex.endLease()
  }

  /// Visits this node and what it reads, directly or not, for as long as `visit` returns true.
  func walkInputs(_ visit: (Node) -> Bool) {
    guard vertex.lease() else { return }
    var stack = [self]
    while let node = stack.popLast() {
      var next = visit(node) ? node.vertex.firstInput : nil
      while let edge = next {
        if edge.source.lease() { stack.append(Node(edge.source)) }
        next = edge.nextInput
      }
      node.vertex.endLease()
    }
  }
}
