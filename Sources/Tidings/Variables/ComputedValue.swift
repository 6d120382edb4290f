/// The value behind a `Derived` or a tracker, and the updates that it owes its observers.
///
/// It belongs to one isolation domain, and no access to its properties spans a call.
package final class ComputedValue<Value>: ComputationOwner {
  private struct OwedUpdate {
    let update: Update<Value>
    let author: AnyAuthor?
    let moment: UInt64
  }

  package let computation: Computation
  private let areEqual: Equality<Value>
  @exclusivity(unchecked) private var compute: (() -> Value)?
  @exclusivity(unchecked) private var latest: Value?
  /// What observers last heard, or started from. Nil while there are none.
  @exclusivity(unchecked) private var announced: Value?
  @exclusivity(unchecked) private var hasChanged = false
  /// Updates that a new observation cut short. They are for earlier observers only.
  @exclusivity(unchecked) private var owed = Queue<OwedUpdate>()
  @exclusivity(unchecked) private var channel: Channel?
  @exclusivity(unchecked) private weak var source: AnyObject?

  /// While true, a new observer doesn't make the closure run (T4). It runs when this turns false.
  package var isPostponed = false {
    didSet { if channel?.isObserved == true { prepareForObserver() } }
  }

  package init(scheduler: (any ComputationScheduler)?, compute: @escaping () -> Value) {
    computation = Computation(scheduler: scheduler)
    areEqual = dynamicEquality(of: Value.self)
    self.compute = compute
    computation.owner = self
  }

  deinit {
    computation.end()
    Teardown.release(&compute)
  }

  /// Sends updates through `source`, which holds this object.
  package func feed(_ source: Messenger<Update<Value>>) {
    self.source = source
    channel = source.channel
    // Only a living source calls this.
    let borrowed = Borrowed(self)
    source.channel.prepareFeed = { borrowed.object.prepareForObserver() }
  }

  package var value: Value {
    if computation.isRefreshing { reportCycle() } else { computation.refresh(for: self) }
    recordRead()
    return latest!
  }

  @inline(never)
  private func recordRead() {
    guard let reader = Computation.current, reader.followsModels || !computation.followsModels
    else { return }
    reader.record(computed: computation)
  }

  @inline(never)
  private func reportCycle() {
    let explanation =
      "a computed \(Value.self) read itself, directly or through others. Remove that read, or "
      + "keep the earlier value in a Var."
    guard latest != nil else { fatalError(Diagnostic(.cycle, explanation).description) }
    Diagnostics.report(.cycle, explanation)
  }

  package func execute() -> Bool { accept(compute!()) }

  @inline(never)
  private func accept(_ new: Value) -> Bool {
    #if DEBUG
      if latest == nil && computation.readCount == 0 && !computation.followsModels {
        Diagnostics.report(
          .untrackedRead,
          "a Derived<\(Value.self)> read no Var, so it will never change. To follow an "
            + "@Observable model, use a Tracker.")
      }
    #endif
    var isChanged = true
    // Neither `==` nor the old value's `deinit` is part of the closure.
    ThreadState.withoutRecordingReads {
      if let old = exchange(&latest, with: new) { isChanged = !areEqual(old, new) }
    }
    if isChanged { hasChanged = true }
    return isChanged
  }

  // MARK: Sending

  package func flush() {
    guard let channel, channel.isObserved else {
      computation.setWatched(false)
      owed = Queue()
      announced = nil
      return
    }
    if let update = takeUpdate() {
      if owed.isEmpty { return send(update, on: channel) }
      owed.append(update)
    }
    while let update = owed.popFirst() { send(update, on: channel) }
  }

  /// Starts a new observer from the current value, and ends the merge for the others (D3).
  private func prepareForObserver() {
    if isPostponed { return }
    if channel?.isObserved != true { flush() }
    computation.setWatched(true)
    if let update = takeUpdate() { owed.append(update) }
  }

  private func takeUpdate() -> OwedUpdate? {
    computation.refresh(for: self)
    let author = computation.takeSoleAuthor()
    guard let new = latest else { return nil }
    let isNews = exchange(&hasChanged, with: false)
    guard let old = exchange(&announced, with: new), isNews, !areEqual(old, new) else { return nil }
    return OwedUpdate(update: Update(old, new), author: author, moment: Moment.now)
  }

  private func send(_ owed: OwedUpdate, on channel: Channel) {
    guard let author = owed.author ?? source else { return }
    channel.send(owed.update, from: author, sentAt: owed.moment)
  }
}
