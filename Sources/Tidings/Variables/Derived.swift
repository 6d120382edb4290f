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
  private let computed: ComputedValue<Value>

  /// Makes a value that `compute` produces. The Derived holds the closure and what it captures.
  public init(_ compute: @escaping () -> Value) {
    computed = ComputedValue(scheduler: nil, compute: compute)
    super.init()
    computed.feed(self)
  }

  /// The current value, also inside a handler or a batch.
  public var value: Value { computed.value }

  /// An update from the current value to itself.
  public var latestMessage: Update<Value> {
    let value = value
    return Update(value, value)
  }
}
