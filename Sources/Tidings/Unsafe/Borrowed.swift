/// A reference to an object that something else keeps alive. Using it counts no references, which
/// would otherwise be most of the cost of a send.
///
/// Invariant: each place that stores one says what keeps the object alive.
@usableFromInline
package struct Borrowed<Object: AnyObject> {
  @usableFromInline let reference: Unmanaged<Object>

  @inlinable @inline(__always)
  package init(_ object: Object) { reference = .passUnretained(object) }

  @inline(__always)
  init(at address: UnsafeMutableRawPointer) { reference = .fromOpaque(address) }

  /// An ordinary, counted reference.
  @inlinable @inline(__always)
  package var object: Object { reference.takeUnretainedValue() }

  var address: UInt { UInt(bitPattern: reference.toOpaque()) }

  @inlinable @inline(__always)
  func callAsFunction<Result>(_ body: (Object) -> Result) -> Result {
    reference._withUnsafeGuaranteedRef(body)
  }
}

/// The address of the first stored property of a root class, which must have type `Field`.
///
/// Unlike `&object.field`, this opens no exclusive access, so threads can share the field.
@inline(__always)
func firstField<Field>(of object: AnyObject, as type: Field.Type) -> UnsafeMutablePointer<Field> {
  _getUnsafePointerToStoredProperties(object).assumingMemoryBound(to: type)
}

/// The inverse of `firstField(of:as:)`.
@inline(__always)
func object<Object: AnyObject>(withFirstField field: UnsafeMutableRawPointer) -> Unmanaged<Object> {
  // An object's header is its type and its reference counts, one word each.
  .fromOpaque(field - 2 * MemoryLayout<Int>.size)
}
