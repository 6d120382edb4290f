/// A value that user code may change where it lies, with a `Tag` of the owner's beside it.
///
/// Changing it in place is the one access to a `Place` that spans user code. A flag makes any
/// overlapping access trap, as Swift's own check would, but that check costs a third of a set.
@usableFromInline
struct GuardedValue<Value, Tag> {
  @usableFromInline
  struct Fields {
    /// A vertex, or zero. Threads that only read the value may race to set it, so it is atomic.
    @usableFromInline var vertex: UInt64 = 0
    @usableFromInline var tag: Tag
    @usableFromInline var isBeingChanged = false
    @usableFromInline var value: Value

    @inlinable
    init(_ value: Value, tag: Tag) {
      self.tag = tag
      self.value = value
    }
  }

  @usableFromInline let place: Place<Fields>

  @inlinable @_transparent
  init(_ place: Place<Fields>) { self.place = place }

  @inlinable
  var value: Value {
    @_transparent get {
      if place.state.isBeingChanged { trapOnOverlappingAccess(to: Value.self) }
      return place.state.value
    }
    @_transparent nonmutating _modify {
      if place.state.isBeingChanged { trapOnOverlappingAccess(to: Value.self) }
      place.state.isBeingChanged = true
      defer { place.state.isBeingChanged = false }
      yield &place.state.value
    }
  }

  @inlinable
  var tag: Tag {
    @_transparent _read { yield place.state.tag }
    @_transparent nonmutating _modify { yield &place.state.tag }
  }

  @inlinable @_transparent
  var vertex: VertexSlot { VertexSlot(address: UnsafeMutableRawPointer(place.address)) }

  /// Whether there is a vertex. Only a writer may ask, since it has the value to itself.
  @inlinable @_transparent
  var hasVertex: Bool { place.state.vertex != 0 }
}

extension Place {
  /// The tag of the `GuardedValue` that is the second stored property of `object`. Generic code would take longer to look
  /// up that type than to use the tag.
  ///
  /// Invariant: the tag follows the vertex, and only the value can need more alignment than that.
  @inline(__always)
  init<First, Value>(ofTagIn object: AnyObject, after first: First.Type, beside value: Value.Type) {
    let alignment = max(MemoryLayout<UInt64>.alignment, MemoryLayout<Value>.alignment)
    let vertex =
      Unmanaged.passUnretained(object).toOpaque()
      + offsetOfProperty(after: MemoryLayout<First>.size, alignment: alignment)
    self.init(at: (vertex + MemoryLayout<UInt64>.size).assumingMemoryBound(to: State.self))
  }
}

/// Where a value keeps its vertex, which must always have the same `State`.
@usableFromInline
struct VertexSlot {
  @usableFromInline let address: UnsafeMutableRawPointer

  @inlinable @_transparent
  init(address: UnsafeMutableRawPointer) { self.address = address }

  @_transparent
  func load<State>() -> Vertex<State>? { Vertex(bits: AtomicWord(at: address).value) }

  /// Stores `vertex`, or ends it if another thread was first.
  func fill<State>(with vertex: Vertex<State>) {
    if !AtomicWord(at: address).replace(0, with: UInt64(vertex.identity)) { vertex.end() }
  }
}

@usableFromInline
func trapOnOverlappingAccess(to type: Any.Type) -> Never {
  fatalError(
    "Tidings: a Var<\(type)> was read or set while it was being changed in place. Inside modify "
      + "or an inout call, use the value that you were handed.")
}
