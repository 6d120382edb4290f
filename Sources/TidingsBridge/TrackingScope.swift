/// The runs of one tracking closure, and the tracking that was started inside them (T4).
///
/// It belongs to the tracker's isolation domain, but may be released on any thread.
@usableFromInline
final class TrackingScope {
  let scheduler: TrackerScheduler
  private var children: [ObservationHandle] = []
  private var postponed: [() -> Void] = []

  /// Makes a scope on `actor`, or a manual one if that is nil.
  @usableFromInline
  init(on actor: (any Actor)?, hasEffects: Bool) {
    scheduler = TrackerScheduler(
      home: actor.map(Home.init), parent: Self.current?.scheduler, hasEffects: hasEffects)
    scheduler.scope = Borrowed(self)
  }

  @usableFromInline
  var computationScheduler: any ComputationScheduler { scheduler }

  /// Gives a new tracker its first run: now, or when the enclosing tracking closure returns.
  @usableFromInline
  func start(_ source: ComputedSource) {
    scheduler.attach(source.computation)
    guard let parent = Self.current else {
      // Running now keeps the first run out of the Observation scope of whoever reads it first.
      return source.computation.refresh(for: source)
    }
    source.isPostponed = true
    parent.postpone { [weak source] in source?.isPostponed = false }
  }

  deinit {
    scheduler.end()
    endChildren()
  }

  /// The scope whose closure is running, if the caller is in one and not in a handler.
  static var current: TrackingScope? {
    (Computation.current?.scheduler as? TrackerScheduler)?.scope?.object
  }

  @usableFromInline
  func run(_ read: () -> Void) {
    if !children.isEmpty { ThreadState.withoutRecordingReads(endChildren) }
    scheduler.watching(read)
    if postponed.isEmpty { return }
    // Starting these any earlier would make Observation add their reads to this closure's.
    ThreadState.withoutRecordingReads {
      for work in exchange(&postponed, with: []) { work() }
    }
  }

  /// Runs `work` when the closure that is running returns.
  func postpone(_ work: @escaping () -> Void) { postponed.append(work) }

  /// Calls `start` now, or, inside a tracking closure, when that returns. The observation then ends
  /// with that closure's next run.
  @usableFromInline
  static func start(_ handle: ObservationHandle, _ start: @escaping () -> Void) {
    guard let parent = current else { return start() }
    parent.children.append(handle)
    parent.postpone { if handle.isActive { start() } }
  }

  private func endChildren() {
    for child in exchange(&children, with: []) { child.cancel() }
  }
}
