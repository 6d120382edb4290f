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

/// One use of `withTracking`. The graph holds it until it fires, or all that it read has died.
///
/// Invariant for Sendable: `onChange` and `isRunning` are guarded by this object's lock. The
/// computation's inputs change only during `run`, and once more when the tracking ends.
package final class OneShotTracking: ComputationOwner, ComputationScheduler, @unchecked Sendable {
  private let watch = ObservationSupport.makeWatch()
  private var onChange: (@Sendable () -> Void)?
  private var isRunning = true
  private weak var computation: Computation?
  private var read: (() -> Void)?

  package init(onChange: @escaping @Sendable () -> Void) {
    self.onChange = onChange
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
    let hasFinished = Lock(self)({
      isRunning = false
      return onChange == nil
    })
    if hasFinished { computation.end() }
    return result!
  }

  package func execute() -> Bool {
    guard let read else { return false }
    if let watch {
      watch.watch(read) { [self] _ in fire() }
    } else {
      read()
    }
    // As in Observation, the closure's own writes don't count.
    computation?.rearm()
    computation?.setWatched(true)
    return false
  }

  package func flush() {}
  package func completeHistory(of computation: Computation) {}

  package func schedule(_ computation: Computation, after change: Change, on thread: ThreadState) {
    computation.forgetAuthor()
    // A late notice is of a change that was announced before this tracking began.
    if change.isEarly { fire() } else { computation.rearm() }
  }

  private func fire() { finish()?() }

  /// Ends the tracking without calling back.
  package func cancel() { _ = finish() }

  private func finish() -> (@Sendable () -> Void)? {
    let (onChange, isRunning) = Lock(self)({ (self.onChange.take(), self.isRunning) })
    guard let onChange else { return nil }
    watch?.cancel()
    if !isRunning { computation?.end() }
    return onChange
  }
}
