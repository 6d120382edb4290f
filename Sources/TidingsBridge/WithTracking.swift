/// Runs `read`, and calls `onChange` once, just before the first change to anything it read.
///
/// This is `withObservationTracking` for every system, and for Vars, Deriveds and trackers too.
/// `onChange` runs in the writer, on its thread. For values, authors and repetition, use a
/// ``Tracker``.
public func withTracking<Result>(
  _ read: () -> Result, onChange: @escaping @Sendable () -> Void
) -> Result {
  OneShotTracking(onChange: onChange).run(read)
}

/// One use of `withTracking`. The Vars that it read hold it until it fires or they die.
///
/// Invariant for Sendable: `read` is used only inside `run`, and the rest is safe on any thread.
package final class OneShotTracking: @unchecked Sendable {
  /// What the graph and `@Observable` models hold. Holding the tracking itself would make cycles.
  ///
  /// Invariant for Sendable: `tracking` is set once, before the trigger is shared.
  private final class Trigger: Scheduler, @unchecked Sendable {
    let callback: LockedSlot<@Sendable () -> Void>
    weak var tracking: OneShotTracking?

    init(_ onChange: @escaping @Sendable () -> Void) { callback = LockedSlot(onChange) }

    func willChange() {
      guard let action = callback.take() else { return }
      tracking?.end()
      action()
    }

    func didBecomeStale(after change: Change) {}
    func takeSoleAuthor() -> AnyAuthor? { nil }
  }

  package enum ModelFollowing {
    case always
    /// For a view: where its host tracks `@Observable` properties, that is enough.
    case unlessHostDoes
    case never
  }

  private let node = Node(.tracker)
  private let memory: AnyObject
  private let watch: (any ModelWatch)?
  private let following: ModelFollowing
  private let trigger: Trigger
  private var read: (() -> Void)?

  package init(
    followingModels following: ModelFollowing = .always, onChange: @escaping @Sendable () -> Void
  ) {
    self.following = following
    watch = following == .never ? nil : ObservationSupport.makeWatch()
    (memory, trigger) = (node.memory, Trigger(onChange))
    trigger.tracking = self
    node.addWatcher(scheduler: trigger)
    // Only `run` has the body called.
    node.setBody { [unowned self] request in
      if request == .run { follow() } else { node.refresh() }
      return false
    }
  }

  deinit { node.end() }

  package func run<Result>(_ read: () -> Result) -> Result {
    var result: Result?
    withoutActuallyEscaping(read) { read in
      self.read = { result = read() }
      node.perform(.flush)
      self.read = nil
    }
    node.haveInputsHold(self)
    // The tracking may have been cancelled before it could run.
    return result ?? read()
  }

  private func follow() {
    guard let read else { return }
    if let watch, following == .always || !watch.isInsideScope() {
      watch.watch(read, onChange: trigger.willChange)
    } else {
      read()
    }
    // As in Observation, the closure's own writes don't count.
    node.listenEarly()
  }

  /// Ends the tracking without calling back.
  package func cancel() {
    if trigger.callback.take() != nil { end() }
  }

  private func end() {
    watch?.cancel()
    node.end()
  }
}
