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
  private let computed: ComputedValue<Value>

  /// Makes a tracker on the caller's actor, which it holds weakly. It holds `read` strongly.
  public convenience init(isolation: isolated any Actor = #isolation, _ read: @escaping () -> Value)
  {
    self.init(home: Home(isolation), read)
  }

  /// Makes a tracker that has no actor, and sends only when you call ``flush()``.
  public static func manual(_ read: @escaping () -> Value) -> Tracker { Tracker(home: nil, read) }

  init(home: Home?, _ read: @escaping () -> Value) {
    let scope = TrackingScope(home: home, hasEffects: false)
    let computed = ComputedValue<Value>(scheduler: scope.scheduler) {
      var result: Value?
      scope.run { result = read() }
      return result!
    }
    scope.scheduler.computation = computed.computation
    self.computed = computed
    super.init()
    computed.feed(self)
    if let parent = TrackingScope.current {
      computed.isPostponed = true
      parent.postpone { [weak computed] in computed?.isPostponed = false }
    } else {
      // Running now keeps the first run out of the Observation scope of whoever reads it first.
      computed.computation.refresh(for: computed)
    }
  }

  /// The current value, even if its update has not been sent yet.
  public var value: Value { computed.value }

  /// An update from the current value to itself.
  public var latestMessage: Update<Value> {
    let value = value
    return Update(value, value)
  }

  /// Sends the pending update now, if there is one.
  public func flush() { computed.flush() }
}
