/// Controls one observation. Every way of observing returns one, and you may ignore it: dropping a
/// handle does nothing.
///
/// A handle can be used from any thread.
public final class ObservationHandle: @unchecked Sendable {
  // Invariant for Sendable: the record guards itself.

  /// Must stay the first stored property; see `record`.
  private var fields = ObservationRecord.Fields()
  #if DEBUG
    /// It changes only before the observation begins.
    package var debugNote = ObservationNote()
  #endif

  @usableFromInline
  package init() {}

  @inline(__always)
  var record: ObservationRecord { ObservationRecord(heldBy: self) }

  /// Ends the observation. A handler that has already started on another thread may finish.
  public func cancel() {
    record.end()
    withExtendedLifetime(self) {}
  }

  /// Whether the observation has not ended. A paused observation is still active.
  public var isActive: Bool { withExtendedLifetime(self) { record.isActive } }

  /// Whether this observation is paused, and so misses messages. Its receiver's
  /// ``Receiver/isPaused`` is a separate switch; both must be off for messages to arrive.
  public var isPaused: Bool {
    get { withExtendedLifetime(self) { record.flags.value & ObservationRecord.Flag.paused != 0 } }
    set {
      let flag = ObservationRecord.Flag.paused
      if newValue {
        record.flags.insert(flag)
      } else if record.flags.remove(flag) == flag {
        didResume()
      }
      for part in hooks?.parts ?? [] { part.isPaused = newValue }
      withExtendedLifetime(self) {}
    }
  }

  /// Delivers now what the observation's rate limits hold, and returns when its tasks are done.
  ///
  /// ```swift
  /// let upload = observe(text).debounce(for: .seconds(2)).task(.serial) { try await send($0.new) }
  /// await upload.flush()  // Before quitting.
  /// ```
  ///
  /// It can be called from any actor, and goes on waiting if its caller is cancelled. A task of an
  /// observation may call it too. It then doesn't wait for itself, for tasks whose own flush waits for it,
  /// or for the messages in line behind those.
  public nonisolated(nonsending) func flush() async {
    for flush in flushes { await flush() }
  }

  package var hasRun: Bool { withExtendedLifetime(self) { record.runs.hasRun } }
  package var isReceiving: Bool { withExtendedLifetime(self) { record.flags.value == 0 } }

  /// `isReceiving`, for a message that comes by another way than the source's list. A trace says why it is skipped.
  @inline(__always)
  func admitsMessage() -> Bool {
    #if DEBUG
      if !isReceiving { Tracer.conclude(excuse) }
    #endif
    return isReceiving
  }

  /// Has debug builds show this observation, which has not begun, as a part of `leader`.
  func serve(_ leader: ObservationHandle) {
    #if DEBUG
      debugNote = leader.debugNote
      (debugNote.role, debugNote.source) = (.member(of: leader), nil)
    #endif
  }

  // MARK: The handler

  /// Calls the handler. Only the source does this, during a delivery.
  @inline(__always)
  func call<Message>(_ message: Message, from author: Borrowed<AnyAuthor>, sentAt moment: UInt64) {
    let slot = record.handler
    switch record.shape {
    case .plain: run { slot.callPlain(message) }
    case .authored: author { slot.callAuthored(message, $0) }
    case .timed: author { slot.callTimed(message, $0, moment) }
    }
  }

  // MARK: Hooks

  /// Never changed once it is attached, so it can be read outside the lock.
  private final class Hooks: Attachment {
    var onResume: (@Sendable () -> Void)?
    var afterRun: [() -> Void] = []
    var kept: [AnyObject] = []
    var flushes: [Flush] = []
    var onFinish: (() -> Void)?
    var parts: [ObservationHandle] = []
  }

  private var hooks: Hooks? { withExtendedLifetime(self) { record.attachment.map(knownObject) } }

  private func updateHooks(_ update: (Hooks) -> Void) {
    let (old, new) = (hooks, Hooks())
    if let old {
      (new.onResume, new.afterRun) = (old.onResume, old.afterRun)
      (new.kept, new.flushes) = (old.kept, old.flushes)
      (new.onFinish, new.parts) = (old.onFinish, old.parts)
    }
    update(new)
    // Tasks that were cancelled may still be running, and a flush waits for those too.
    if !new.flushes.isEmpty {
      let heir = Hooks()
      heir.flushes = new.flushes
      new.heir = heir
    }
    record.attachment = new
    withExtendedLifetime((self, old)) {}
  }

  /// What finishes the work that one step keeps for later. It must hold that step weakly.
  typealias Flush = nonisolated(nonsending) @Sendable () async -> Void

  /// In the order in which a message passes the steps.
  private var flushes: [Flush] { hooks?.flushes ?? [] }

  func onFlush(_ flush: @escaping Flush) { updateHooks { $0.flushes.append(flush) } }

  /// Holds `object` until the observation ends.
  func keep(_ object: AnyObject) { updateHooks { $0.kept.append(object) } }

  /// Has `parts` pause, flush and end with this observation.
  func adopt(_ parts: [ObservationHandle]) {
    updateHooks {
      $0.parts = parts
      $0.kept += parts.map(Cancelling.init)
      $0.flushes.append { for part in parts { await part.flush() } }
    }
  }

  func onFinish(_ action: @escaping () -> Void) { updateHooks { $0.onFinish = action } }

  /// Acts on the end of the source's messages, in its domain.
  func finish() { (hooks?.onFinish ?? cancel)() }

  /// Calls `action`, on the resuming thread, whenever the observation starts receiving again.
  package func onResume(_ action: @escaping @Sendable () -> Void) {
    updateHooks { $0.onResume = action }
  }

  /// Calls `action` after each run of the user's handler, until the observation ends.
  package func afterEachRun(_ action: @escaping () -> Void) {
    updateHooks { $0.afterRun.append(action) }
    record.runs = .init(areReported: true, hasRun: hasRun, areSampled: true)
  }

  func didResume() { hooks?.onResume?() }

  @inlinable @inline(__always)
  var reportsRuns: Bool { ObservationRecord.reportsRuns(in: self) }

  /// Runs the user's handler for this observation. A closure that calls this may borrow the handle,
  /// because whatever calls the closure holds it: the source's list, or a rate limit.
  @inlinable @inline(__always)
  package func run(_ handler: () -> Void) {
    if _slowPath(reportsRuns) { runAndReport(handler) } else { handler() }
  }

  @usableFromInline
  func runAndReport(_ handler: () -> Void) {
    // Fetched first, because a handler that ends its own observation has still run.
    let samplers = record.runs.areSampled ? hooks?.afterRun ?? [] : []
    handler()
    let areSampled = record.runs.areSampled
    record.runs = .init(areReported: areSampled, hasRun: true, areSampled: areSampled)
    for sample in samplers { sample() }
  }
}

/// Ends an observation when it is released.
final class Cancelling {
  private let handle: ObservationHandle

  init(_ handle: ObservationHandle) { self.handle = handle }

  deinit { handle.cancel() }
}
