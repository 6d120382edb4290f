/// One vertex's read of another. It is in two lists: the target's inputs, in the order they were
/// read, and the source's dependents.
///
/// Invariant: the target owns it, and it retains the source's memory. The links among dependents,
/// and the keeper, are guarded by the source's latch.
struct Edge<State>: Equatable {
  fileprivate let address: UnsafeMutableRawPointer

  @_transparent
  fileprivate init?(_ address: UnsafeMutableRawPointer?) {
    guard let address else { return nil }
    self.address = address
  }

  @_transparent
  fileprivate var fields: UnsafeMutablePointer<EdgeFields> {
    address.assumingMemoryBound(to: EdgeFields.self)
  }

  @_transparent var source: Vertex<State> { Vertex(at: fields.pointee.source) }
  @_transparent var target: Vertex<State> { Vertex(at: fields.pointee.target) }
  @_transparent var nextInput: Edge? { Edge(fields.pointee.nextInput) }

  /// The version of the source that the target saw. Setting it puts the edge in lane 0.
  var version: UInt64 {
    @_transparent get { fields.pointee.versionAndLane >> 6 }
    @_transparent nonmutating set { fields.pointee.versionAndLane = newValue << 6 }
  }

  /// The bit of its lane in a `NodeTree`. Only the target's domain may ask.
  @_transparent var laneBit: UInt64 { 1 &<< fields.pointee.versionAndLane }
}

private struct EdgeFields {
  let source: UnsafeMutableRawPointer
  let target: UnsafeMutableRawPointer
  var nextInput: UnsafeMutableRawPointer?
  var previous: UnsafeMutableRawPointer?
  var next: UnsafeMutableRawPointer?
  /// They share a word, since one more would put the edge in the allocator's next size.
  var versionAndLane: UInt64 = 0
  var keeper: AnyObject?
}

/// A vertex's inputs. A run that reads what the last one did reuses every edge.
extension Vertex {
  @_transparent var firstInput: Edge<State>? { Edge(header.pointee.firstInput) }

  /// The edge by which a check came to this vertex, and so its way back.
  var caller: Edge<State>? {
    @_transparent get { Edge(header.pointee.caller) }
    @_transparent nonmutating set { header.pointee.caller = newValue?.address }
  }

  @_transparent
  private var firstUnread: Edge<State>? {
    get {
      guard let last = Edge<State>(header.pointee.lastRead) else { return firstInput }
      return last.nextInput
    }
    nonmutating set {
      if let last = Edge<State>(header.pointee.lastRead) {
        last.fields.pointee.nextInput = newValue?.address
      } else {
        header.pointee.firstInput = newValue?.address
      }
    }
  }

  @_transparent
  func beginReading() { header.pointee.lastRead = nil }

  /// The edge for the run's next read.
  @_transparent
  func read(_ source: Vertex) -> Edge<State> {
    var edge = firstUnread
    if _slowPath(edge?.source != source) { edge = insertInput(source) }
    header.pointee.lastRead = edge.unsafelyUnwrapped.address
    return edge.unsafelyUnwrapped
  }

  @inline(never)
  private func insertInput(_ source: Vertex) -> Edge<State>? {
    // Skipping one input must not cost new edges for all that follow it.
    if let skipped = firstUnread, let edge = skipped.nextInput, edge.source == source {
      firstUnread = edge
      skipped.unlink()
      return edge
    }
    let fields = UnsafeMutablePointer<EdgeFields>.allocate(capacity: 1)
    fields.initialize(
      to: EdgeFields(source: source.address, target: address, nextInput: firstUnread?.address))
    firstUnread = Edge(fields)
    _ = object(withFirstField: source.address).retain()
    source.latched {
      fields.pointee.previous = source.header.pointee.lastDependent
      source.setDependent(after: fields.pointee.previous, to: fields)
      source.header.pointee.lastDependent = UnsafeMutableRawPointer(fields)
    }
    return Edge(fields)
  }

  @_transparent
  func dropUnreadInputs() {
    while let edge = firstUnread {
      firstUnread = edge.nextInput
      edge.unlink()
    }
  }

  /// The input that follows `previous`, or the first.
  @_transparent
  func input(after previous: Edge<State>?) -> Edge<State>? {
    previous == nil ? firstInput : previous.unsafelyUnwrapped.nextInput
  }

  /// Has what `read` reads take the place of the inputs after `previous` and through `last`, which is nil if there are
  /// none. Returns the last of the new ones.
  @_transparent
  func replaceInputs(
    after previous: Edge<State>?, through last: Edge<State>?, inLane lane: Int, by read: () -> Void
  ) -> Edge<State>? {
    assert(0..<64 ~= lane)
    keepInputs(through: last ?? previous)
    let rest = firstUnread
    firstUnread = nil
    keepInputs(through: previous)
    read()
    dropUnreadInputs()
    var (next, end) = (input(after: previous), Edge<State>?.none)
    while let edge = next {
      edge.fields.pointee.versionAndLane |= UInt64(truncatingIfNeeded: lane)
      (end, next) = (edge, edge.nextInput)
    }
    firstUnread = rest
    return end
  }

  /// Has the inputs up to `last` count as read.
  @_transparent
  func keepInputs(through last: Edge<State>?) { header.pointee.lastRead = last?.address }

  /// Has each input hold `keeper`, until that input or this vertex ends.
  func haveInputsHold(_ keeper: AnyObject) {
    var next = firstInput
    while let edge = next {
      edge.source.latched { if !edge.source.hasEnded { edge.fields.pointee.keeper = keeper } }
      next = edge.nextInput
    }
  }
}

extension Edge {
  /// Frees an edge that has left its target's list.
  @inline(never)
  fileprivate func unlink() {
    let source = source
    source.latched {
      source.setDependent(after: fields.pointee.previous, to: fields.pointee.next)
      if let next = Edge(fields.pointee.next) {
        next.fields.pointee.previous = fields.pointee.previous
      } else {
        source.header.pointee.lastDependent = fields.pointee.previous
      }
    }
    fields.deinitialize(count: 1).deallocate()
    object(withFirstField: source.address).release()
  }
}

/// A vertex's dependents.
extension Vertex {
  @_transparent var hasDependents: Bool { firstDependent.value != 0 }

  @_transparent
  fileprivate func setDependent(
    after previous: UnsafeMutableRawPointer?, to edge: UnsafeMutableRawPointer?
  ) {
    if let previous = Edge<State>(previous) {
      previous.fields.pointee.next = edge
    } else {
      firstDependent.store(UInt64(UInt(bitPattern: edge)))
    }
  }

  /// Visits the edges of this vertex's dependents. The caller holds the latch.
  @_transparent
  func forEachDependent(_ visit: (Edge<State>) -> Void) {
    var next = Edge<State>(UnsafeMutableRawPointer(bitPattern: UInt(firstDependent.value)))
    while let edge = next {
      visit(edge)
      next = Edge(edge.fields.pointee.next)
    }
  }

  /// The caller holds the latch.
  func takeKeepers() -> [AnyObject] {
    var keepers: [AnyObject] = []
    forEachDependent { edge in
      guard let keeper = edge.fields.pointee.keeper else { return }
      keepers.append(keeper)
      edge.fields.pointee.keeper = nil
    }
    return keepers
  }

  /// Visits the edges to dependents breadth first, under latches, and goes on through the targets for which `visit`
  /// returns true. It may do that once for each, and only for vertices of the caller's domain.
  @_transparent
  func walkDependents(_ visit: (Edge<State>) -> Bool) {
    var (current, last) = (self, self)
    latch.latch()
    while true {
      current.forEachDependent { edge in
        let target = edge.target
        guard visit(edge), target.hasDependents else { return }
        // The latch keeps it from being freed while it waits in line.
        target.latch.latch()
        last.header.pointee.nextInWalk = target.address
        last = target
      }
      if current == last { return current.latch.unlatch() }
      let next = Vertex(at: current.header.pointee.nextInWalk.unsafelyUnwrapped)
      current.latch.unlatch()
      current = next
    }
  }

  /// Whether each of the vertex's edges is in the right place in both of its lists.
  var isWellLinked: Bool {
    var isSound = true
    latched {
      var previous: UnsafeMutableRawPointer?
      forEachDependent { edge in
        if edge.source != self || edge.fields.pointee.previous != previous { isSound = false }
        previous = edge.address
      }
      if header.pointee.lastDependent != previous { isSound = false }
    }
    for edge in sequence(state: firstInput, next: { exchange(&$0, with: $0?.nextInput) }) {
      var count = 0
      edge.source.latched { edge.source.forEachDependent { if $0 == edge { count += 1 } } }
      if edge.target != self || count != 1 { isSound = false }
    }
    return isSound
  }
}

/// For each of a vertex's 64 lanes, its last input.
///
/// Invariant: a lane is in `0..<64`, and whoever drops an edge clears its place here.
struct LaneEnds<State>: ~Copyable {
  private let ends = UnsafeMutablePointer<Edge<State>?>.allocate(capacity: 64)

  init() { ends.initialize(repeating: nil, count: 64) }

  deinit { ends.deallocate() }

  subscript(lane: Int) -> Edge<State>? {
    @_transparent get { ends[lane & 63] }
    @_transparent nonmutating set { ends[lane & 63] = newValue }
  }
}
