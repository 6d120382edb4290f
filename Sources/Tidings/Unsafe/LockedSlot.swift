/// An optional value that threads share. A value that leaves the slot is handed to the caller, so
/// that it is never released under the lock (L4).
///
/// Invariant for Sendable: `content` is guarded by this object's lock. Where the value is not
/// `Sendable` itself, its user says why that is safe.
package final class LockedSlot<Value>: @unchecked Sendable {
  private var content: Value?

  package init(_ content: Value? = nil) { self.content = content }

  var value: Value? { withLock(self) { content } }

  @discardableResult
  func replace(with new: Value?) -> Value? { withLock(self) { exchange(&content, with: new) } }

  package func take() -> Value? { replace(with: nil) }
}
