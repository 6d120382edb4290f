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
/// Invariant for Sendable: `isRunning` and `hasEnded` are guarded by this object's lock. The
/// computation's inputs change only during `run`, and once more when the tracking ends.
package final class OneShotTracking: ComputationOwner, ComputationScheduler, @unchecked Sendable {
  private let watch = ObservationSupport.makeWatch()
  /// What `@Observable` models hold. Holding the tracking itself would make a cycle with its watch.
  private let callback: LockedSlot<@Sendable () -> Void>
  private var isRunning = true
  private var hasEnded = false
  private weak var computation: Computation?
  private var read: (() -> Void)?

  package init(onChange: @escaping @Sendable () -> Void) {
    callback = LockedSlot(onChange)
    Dependency.earlyListenerCount.add(1)
  }

  deinit { Dependency.earlyListenerCount.add(-1) }

  package func run<Result>(_ read: () -> Result) -> Result {
    let computation = Computation(scheduler: self)
    self.computation = computation
    computation.owner = self
    var result: Result?
    withoutActuallyEscaping(read) { read in
      self.read = { result = read() }
      computation.refresh(for: self)
      self.read = nil
    }
    let hasEnded = withLock(self) {
      isRunning = false
      return self.hasEnded
    }
    if hasEnded { computation.end() }
    return result!
  }

  package func execute() -> Bool {
    guard let read else { return false }
    if let watch {
      watch.watch(read) { [weak self, callback] in
        guard let action = callback.take() else { return }
        self?.end()
        action()
      }
    } else {
      read()
    }
    // As in Observation, the closure's own writes don't count.
    computation?.rearm()
    computation?.setWatched(true)
    return false
  }

  package func flush() {}
  package func credits(_ change: Change, on thread: ThreadState) -> Bool { false }
  package func completeHistory(of computation: Computation) {}

  package func schedule(_ computation: Computation, after change: Change, on thread: ThreadState) {
    // A late notice is of a change that was announced before this tracking began.
    guard change.isEarly else { return computation.rearm() }
    guard let action = callback.take() else { return }
    end()
    action()
  }

  /// Ends the tracking without calling back.
  package func cancel() {
    if callback.take() != nil { end() }
  }

  /// Only the caller that took the callback gets here.
  private func end() {
    watch?.cancel()
    let isRunning = withLock(self) {
      hasEnded = true
      return self.isRunning
    }
    if !isRunning { computation?.end() }
  }
}
