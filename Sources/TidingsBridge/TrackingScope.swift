/// The runs of one tracking closure, and the tracking that was started inside them (T4).
///
/// It belongs to the tracker's isolation domain, but may be released on any thread.
final class TrackingScope {
  let scheduler: TrackerScheduler
  private var children: [ObservationHandle] = []
  private var postponed: [() -> Void] = []

  init(home: Home?, hasEffects: Bool) {
    scheduler = TrackerScheduler(home: home, hasEffects: hasEffects)
    scheduler.scope = self
  }

  deinit {
    scheduler.end()
    endChildren()
  }

  /// The scope whose closure is running, if the caller is in one and not in a handler.
  static var current: TrackingScope? {
    (Computation.current?.scheduler as? TrackerScheduler)?.scope
  }

  func run(_ read: () -> Void) {
    ThreadState.withoutRecordingReads(endChildren)
    scheduler.watching(read)
    // Starting these any earlier would make Observation add their reads to this closure's.
    ThreadState.withoutRecordingReads {
      for work in exchange(&postponed, with: []) { work() }
    }
  }

  /// Runs `work` when the closure that is running returns.
  func postpone(_ work: @escaping () -> Void) { postponed.append(work) }

  /// Calls `start` now, or, inside a tracking closure, when that returns. The observation then ends
  /// with that closure's next run.
  static func start(_ handle: ObservationHandle, _ start: @escaping () -> Void) {
    guard let parent = current else { return start() }
    parent.children.append(handle)
    parent.postpone { if handle.isActive { start() } }
  }

  private func endChildren() {
    for child in exchange(&children, with: []) { child.cancel() }
  }
}
