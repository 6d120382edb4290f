/// Why a tracked body is running.
public struct TrackingEvent {
  /// Whether a run is the first.
  public enum Kind: Sendable {
    /// The first run.
    case initial
    /// A run after something that the body read has changed.
    case didSet
  }

  /// Whether this run is the first.
  public let kind: Kind

  /// Who made the change. It is the model on the first run, and when no one author can be credited.
  public let author: AnyAuthor

  fileprivate let handle: ObservationHandle

  /// Ends the tracking. This run goes on to its end.
  public func cancel() { handle.cancel() }
}

/// A closure that runs again when what it read changes: the engine of `track` and `keep`.
///
/// It runs as the handler of an observation of a private messenger, so that it is paused, ended and
/// released exactly as other handlers are. That handler holds it.
final class TrackedBody<Model: AnyObject> {
  private let trigger = Messenger<Void>()
  private let handle = ObservationHandle()
  private let scope: TrackingScope
  private weak var model: Model?
  private let body: (TrackingEvent, Model) -> Void
  private var author: AnyAuthor?
  /// Whether a flush has found the observation paused, so that its author is lost.
  private var isMissingChanges = false

  static func start(
    _ model: Model, ownedBy receiver: Receiver, on actor: any Actor, at site: Site,
    body: @escaping (TrackingEvent, Model) -> Void
  ) -> ObservationHandle {
    let tracked = TrackedBody(model, on: actor, body: body)
    let (handle, scheduler) = (tracked.handle, tracked.scope.scheduler)
    handle.note(site)
    #if DEBUG
      (handle.debugNote.role, handle.debugNote.source) = (
        .trackedBody, Label(Model.self, name: "what a tracked body reads")
      )
      tracked.scope.node.setLabel(handle.debugNote.label, isHandler: true)
    #endif
    tracked.trigger.add(handle, ownedBy: receiver) { _, _ in tracked.refresh() }
    handle.onResume { scheduler.flushSoon() }
    TrackingScope.start(handle) { scheduler.start() }
    return handle
  }

  private init(_ model: Model, on actor: any Actor, body: @escaping (TrackingEvent, Model) -> Void)
  {
    self.model = model
    self.body = body
    scope = TrackingScope(on: actor, hasEffects: true)
    scope.node.setBody { [weak self] request in
      if request == .run { self?.run() } else { self?.flush() }
      return false
    }
    scope.node.addWatcher(scheduler: scope.scheduler)
    scope.node.setWatched(true)
  }

  deinit { scope.node.end() }

  private func flush() {
    // Taken even while paused, when the body stays stale, so that no author is kept waiting.
    author = scope.scheduler.takeSoleAuthor()
    if isMissingChanges { author = nil }
    isMissingChanges = true
    trigger.channel.deliver(to: handle, from: trigger) {}
    author = nil
  }

  private func refresh() {
    isMissingChanges = false
    scope.node.refresh()
  }

  private func run() {
    guard let model else { return handle.cancel() }
    let event = TrackingEvent(
      kind: handle.hasRun ? .didSet : .initial, author: author ?? model, handle: handle)
    handle.run { scope.run { body(event, model) } }
  }
}
