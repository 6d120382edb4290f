/// The address of some state inside an object. Using it counts no references and skips Swift's
/// check for overlapping access, either of which costs more than the work on a hot path.
///
/// Invariant: whoever uses one keeps the object alive, and no access to `state` spans user code.
/// A `deinit` is user code, and the optimiser may destroy an unused old value where it lies. So take
/// it out with `exchange`, and pass it to `extendLifetime` afterwards.
@usableFromInline
package struct Place<State> {
  @usableFromInline let address: UnsafeMutablePointer<State>

  /// The stored property that follows `offset` bytes of others in the object at `object`.
  @inlinable @_transparent
  init(inObjectAt object: UnsafeMutableRawPointer, after offset: Int = 0) {
    address = (object + offsetOfProperty(after: offset, alignment: MemoryLayout<State>.alignment))
      .assumingMemoryBound(to: State.self)
  }

  /// The stored property that follows the first one, which has type `First`.
  @inlinable @_transparent
  init<First>(in object: AnyObject, after first: First.Type) {
    self.init(
      inObjectAt: Unmanaged.passUnretained(object).toOpaque(), after: MemoryLayout<First>.size)
  }

  @inlinable
  package var state: State {
    @_transparent unsafeAddress { UnsafePointer(address) }
    @_transparent nonmutating unsafeMutableAddress { address }
  }

  @inlinable @_transparent
  init(at address: UnsafeMutablePointer<State>) { self.address = address }

  /// The place of the state's first stored property, which must have type `First`.
  @inlinable @_transparent
  func firstField<First>() -> Place<First> {
    Place<First>(at: UnsafeMutableRawPointer(address).assumingMemoryBound(to: First.self))
  }

  /// Whether this is the place of `field`. Owners assert it, since they rely on their layout.
  @inlinable
  func holds(_ field: inout State) -> Bool {
    withUnsafeMutablePointer(to: &field) { $0 == address }
  }
}

/// How far into an object the stored property lies that follows `offset` bytes of others.
@inlinable @_transparent
func offsetOfProperty(after offset: Int, alignment: Int) -> Int {
  let mask = alignment &- 1
  return (objectHeaderSize &+ offset &+ mask) & ~mask
}

/// A handle to state that lies in a `Place`.
protocol Placed {
  associatedtype State
  var place: Place<State> { get }
}

extension Placed {
  var state: State {
    @_transparent unsafeAddress { UnsafePointer(place.address) }
    @_transparent nonmutating unsafeMutableAddress { place.address }
  }
}

/// An object that only gives some state a place.
@usableFromInline
final class Box<State> {
  @usableFromInline var content: State

  @inlinable
  init(_ state: State) { content = state }

  @inlinable @inline(__always)
  var place: Place<State> { Place(in: self, after: Void.self) }
}

/// Whether two values are the same bits, and so refer to the same objects. Padding may make it
/// answer false for values that are the same.
@inlinable @_transparent
package func haveSameBits<Value>(_ first: Value, _ second: Value) -> Bool {
  withUnsafeBytes(of: first) { first in
    withUnsafeBytes(of: second) { second in
      if MemoryLayout<Value>.size == MemoryLayout<Int>.size {
        return first.loadUnaligned(as: Int.self) == second.loadUnaligned(as: Int.self)
      }
      return first.elementsEqual(second)
    }
  }
}
