/// A source that sends an `Update` when the result of a closure over tracked models
/// changes.
///
/// ```swift
/// let title = Tracker { document.title }
/// observe(title).notFrom(self).new { title in print(title) }
/// ```
///
/// The closure may read `@Observable` and `@Tracked` properties, Vars, Deriveds and other trackers.
/// Updates go out on the tracker's actor: as the enclosing batch ends if that ran there, and
/// otherwise on the actor's next turn. Changes until then merge into one update.
public final class Tracker<Value>: Messenger<Update<Value>>, ObservableCache {
  @usableFromInline package let computed: Computed<Value>

  /// Makes a tracker on the caller's actor, which it holds weakly. It holds `read` strongly.
  @inlinable
  public convenience init(
    isolation: isolated `an actor: add @MainActor, or use Tracker.manual` = #isolation,
    _ read: @escaping () -> Value
  ) {
    self.init(on: isolation, read)
  }

  /// Makes a tracker that has no actor, and sends only when you call ``flush()``.
  @inlinable
  public static func manual(_ read: @escaping () -> Value) -> Tracker { Tracker(on: nil, read) }

  @inlinable
  init(on actor: (any Actor)?, _ read: @escaping () -> Value) {
    let scope = TrackingScope(on: actor, hasEffects: false)
    computed = Computed(scope.node, equality: .dynamic) {
      var result: Value?
      scope.run { result = read() }
      return result!
    }
    super.init()
    scope.start(self)
  }

  deinit { computed.node.end() }

  /// The current value, even if its update has not been sent yet.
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

  /// Sends the pending update now, if there is one.
  public func flush() { withExtendedLifetime(self) { computed.node.perform(.flush) } }
}
