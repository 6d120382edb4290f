/// A reference to an object that something else keeps alive. Using it counts no references, which
/// would otherwise be most of the cost of a send.
///
/// Invariant: each place that stores one says what keeps the object alive.
@usableFromInline
package struct Borrowed<Object: AnyObject>: Equatable {
  @usableFromInline let reference: Unmanaged<Object>

  @inlinable @_transparent
  package init(_ object: Object) { reference = .passUnretained(object) }

  @inlinable @_transparent
  init(at address: UnsafeRawPointer) { reference = .fromOpaque(address) }

  /// Borrows the first stored property of a root class, which must have type `Object?`.
  @inlinable @_transparent
  init?(firstFieldOf owner: AnyObject) { self.init(field: firstField(of: owner)) }

  /// The same for a struct.
  @_transparent
  init?<State>(firstFieldAt place: Place<State>) { self.init(field: place.address) }

  @inlinable @_transparent
  init?(field: UnsafeRawPointer) {
    guard let address = field.load(as: UnsafeRawPointer?.self) else { return nil }
    self.init(at: address)
  }

  @inlinable @_transparent
  package static func == (lhs: Self, rhs: Self) -> Bool { lhs.address == rhs.address }

  /// An ordinary, counted reference.
  @inlinable @_transparent
  package var object: Object { reference.takeUnretainedValue() }

  @inlinable @_transparent
  package var address: UInt { UInt(bitPattern: reference.toOpaque()) }

  @inlinable @inline(__always)
  func callAsFunction<Result>(_ body: (Object) -> Result) -> Result {
    reference._withUnsafeGuaranteedRef(body)
  }
}

/// The size of what precedes an object's stored properties: its type and its reference counts.
@inlinable @_transparent
var objectHeaderSize: Int { 2 * MemoryLayout<Int>.size }

/// The address of the first stored property of a root class. Unlike `&object.field`, this opens no
/// exclusive access, so threads can share the field.
@inlinable @_transparent
func firstField(of object: AnyObject) -> UnsafeMutableRawPointer {
  _getUnsafePointerToStoredProperties(object)
}

/// The inverse of `firstField(of:)`.
@_transparent
func object(withFirstField field: UnsafeMutableRawPointer) -> Unmanaged<AnyObject> {
  .fromOpaque(field - objectHeaderSize)
}

/// The identity of `value`, whose type the caller knows to be a class. A cast costs far more.
@inline(__always)
func identifier<Value>(ofObject value: Value) -> ObjectIdentifier {
  assert(Value.self is AnyClass)
  return ObjectIdentifier(unsafeBitCast(value, to: AnyObject.self))
}

/// `object` as the class that the caller knows it to be. Debug builds check that.
@inlinable @_transparent
package func knownObject<Object: AnyObject>(_ object: AnyObject) -> Object {
  unsafeDowncast(object, to: Object.self)
}
