/// The runs of one tracking closure, and the tracking that was started inside them (T4).
///
/// It belongs to the tracker's isolation domain, but may be released on any thread.
@usableFromInline
final class TrackingScope {
  /// Whoever gives it a body must end it.
  @usableFromInline let node = Node(.tracker)
  let scheduler: TrackerScheduler
  private let follower: ModelFollower?
  private var children: [ObservationHandle] = []
  private var postponed: [() -> Void] = []

  /// Makes a scope on `actor`, or a manual one if that is nil.
  @usableFromInline
  init(on actor: (any Actor)?, hasEffects: Bool) {
    let home = actor.map(Home.init)
    scheduler = TrackerScheduler(
      for: node, home: home, parent: Self.current?.scheduler, hasEffects: hasEffects)
    follower = ModelFollower(for: node, on: home)
  }

  /// Connects a new tracker, and gives it its first run: now, or when the enclosing tracking closure
  /// returns.
  @usableFromInline
  func start<Value>(_ tracker: Tracker<Value>) {
    #if DEBUG
      node.setLabel(tracker.debugLabel)
    #endif
    tracker.computed.outlet.connect(tracker.channel, of: tracker, scheduler: scheduler)
    // Running now keeps the first run out of the Observation scope of whoever reads it first.
    guard let parent = Self.current else { return withExtendedLifetime(tracker, node.refresh) }
    tracker.computed.outlet.setPostponed(true)
    parent.postpone { [weak tracker] in
      withExtendedLifetime(tracker) { $0?.computed.outlet.setPostponed(false) }
    }
  }

  deinit {
    follower?.end()
    endChildren()
  }

  /// The scope whose closure is running, if the caller is in one and not in a handler.
  static var current: TrackingScope? {
    let scope = BridgeThread.current.state.scope
    return scope?.node == Reading.running ? scope : nil
  }

  @usableFromInline
  func run(_ read: () -> Void) {
    if !children.isEmpty { Reading.apart(endChildren) }
    let thread = BridgeThread.current
    let outer = exchange(&thread.state.scope, with: self)
    if let follower { follower.follow(read) } else { read() }
    thread.state.scope = outer
    stopRecordingReads()
    // Starting these any earlier would make Observation add their reads to this closure's.
    for work in exchange(&postponed, with: []) { work() }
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
