/// A value that the model's actor and the disk's thread share.
///
/// Invariant for Sendable: this object's lock guards `value`. What is done under it runs no user code and takes no
/// other lock.
package final class Locked<Value: Sendable>: @unchecked Sendable {
  private var value: Value

  package init(_ value: Value) { self.value = value }

  @discardableResult
  package func callAsFunction<Result>(_ body: (inout Value) -> Result) -> Result {
    withLock(self) { body(&value) }
  }
}
