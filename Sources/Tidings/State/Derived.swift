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
  @usableFromInline package let computed: Computed<Value>
  /// The one object that another module keeps with this Derived.
  package var attachment: AnyObject?

  @inlinable @inline(__always)
  init(equality: Equality<Value>, compute: @escaping () -> Value) {
    computed = Computed(Node(.derived), equality: equality, compute: compute)
    super.init()
    #if DEBUG
      computed.node.setLabel(debugLabel)
    #endif
  }

  deinit { computed.node.end() }

  override func didMake(_ channel: Channel) {
    computed.outlet.connect(channel, of: self, scheduler: nil)
  }

  /// Makes a value that `compute` produces. The Derived holds the closure and what it captures.
  @inlinable
  public convenience init(_ compute: @escaping () -> Value) {
    self.init(equality: .dynamic, compute: compute)
  }

  /// Makes a value that `compute` produces. The Derived holds the closure and what it captures.
  @inlinable
  public convenience init(_ compute: @escaping () -> Value) where Value: Equatable {
    self.init(equality: Equality { $0 == $1 }, compute: compute)
  }

  /// Makes a value that `compute` produces, and takes a result for no change if `isEqual` says so.
  ///
  /// ```swift
  /// let ratio = Derived(isEqual: { abs($0 - $1) < 0.01 }) { width.value / height.value }
  /// ```
  ///
  /// Such a result becomes the ``value``, but nothing is sent, and nothing that read the Derived runs
  /// again. It is compared with the last one that was a change, so small steps add up.
  @inlinable
  public convenience init(
    isEqual: @escaping (Value, Value) -> Bool, _ compute: @escaping () -> Value
  ) {
    self.init(equality: Equality(isCustom: true, isEqual), compute: compute)
  }

  /// The current value, also inside a handler or a batch.
  @inlinable
  public var value: Value {
    defer { withExtendedLifetime(self) {} }
    return computed.value
  }

  /// An update from the current value to itself.
  public var latestMessage: Update<Value> {
    let value = value
    return Update(value, value)
  }
}
