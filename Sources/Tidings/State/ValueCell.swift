/// The typed half of a computed value. It is inlinable, so that it is specialised for each value
/// type, while the untyped half, `ComputedSource`, is compiled once.
///
/// It belongs to one isolation domain, and no access to its properties spans a call.
@usableFromInline
package final class ValueCell<Value> {
  @usableFromInline @exclusivity(unchecked) var latest: Value?
  /// What observers last heard, or started from. Nil while there are none.
  @usableFromInline @exclusivity(unchecked) var announced: Value?
  @usableFromInline let areEqual: Equality<Value>

  @inlinable
  package init(areEqual: @escaping Equality<Value>) { self.areEqual = areEqual }

  /// Makes the source that fills this cell with the results of `compute`.
  @inlinable
  package func makeSource(
    scheduler: (any ComputationScheduler)?, compute: @escaping () -> Value
  ) -> ComputedSource {
    ComputedSource(
      of: Value.self, scheduler: scheduler,
      recompute: { self.store(compute()) },
      announce: { source, isNews in
        guard let update = self.takeUpdate(isNews: isNews) else { return }
        if !source.deliverNow(update) { source.sendLater(update) }
      },
      forgetAnnounced: { self.announced = nil })
  }

  /// The current value, as a dependency of whatever computation is running.
  @inlinable
  package func value(from source: ComputedSource) -> Value {
    source.prepareForRead()
    return latest!
  }

  /// Keeps a new result, and says whether it differs from the last.
  @inlinable
  func store(_ new: Value) -> Bool {
    // Neither `==` nor the old value's `deinit` is part of the closure.
    stopRecordingReads()
    guard let old = exchange(&latest, with: new) else { return true }
    return !areEqual(old, new)
  }

  @inlinable
  func takeUpdate(isNews: Bool) -> Update<Value>? {
    guard let new = latest, let old = exchange(&announced, with: new), isNews, !areEqual(old, new)
    else { return nil }
    return Update(old, new)
  }
}
