/// A value that is computed from Vars, and sends an ``Update`` when the result changes.
///
/// ```swift
/// let fullName = Derived { "\(firstName.value) \(lastName.value)" }
/// ```
///
/// It follows the Vars and Deriveds that it read last time, and computes only when it is read or
/// observed. An update carries the author of the change, or the Derived itself if it merges the
/// changes of several. `Derived { score.value }` is a read-only view of a Var.
public final class Derived<Value>: Messenger<Update<Value>>, ObservableCache {
  @usableFromInline let cell: ValueCell<Value>
  @usableFromInline let source: ComputedSource

  @inlinable
  init(areEqual: @escaping Equality<Value>, compute: @escaping () -> Value) {
    cell = ValueCell(areEqual: areEqual)
    source = cell.makeSource(scheduler: nil, compute: compute)
    super.init()
    source.feed(self)
  }

  /// Makes a value that `compute` produces. The Derived holds the closure and what it captures.
  @inlinable
  public convenience init(_ compute: @escaping () -> Value) {
    self.init(areEqual: dynamicEquality(of: Value.self), compute: compute)
  }

  /// Makes a value that `compute` produces. The Derived holds the closure and what it captures.
  @inlinable
  public convenience init(_ compute: @escaping () -> Value) where Value: Equatable {
    self.init(areEqual: { $0 == $1 }, compute: compute)
  }

  /// The current value, also inside a handler or a batch.
  @inlinable
  public var value: Value { cell.value(from: source) }

  /// An update from the current value to itself.
  public var latestMessage: Update<Value> {
    let value = value
    return Update(value, value)
  }
}
