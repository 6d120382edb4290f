import Dispatch

/// Decides when, and in whose name, a tracker or a tracked body runs again (T2, T6, V6).
///
/// Invariant for Sendable: the constants are Sendable, `scope`, `runsInBatch` and
/// `guestCountWhenPrepared` are used only on the actor, and the other variables are guarded by this
/// object's lock.
final class TrackerScheduler: ComputationScheduler, BatchParticipant, @unchecked Sendable {
  /// The first write to an `@Observable` model since the last run: the only one Observation shows.
  private struct ModelWrite {
    /// The batch it was made in, if that ran on this actor.
    let batch: UInt64?
    /// The batch at whose end it was judged. Bodies that run there don't change the verdict.
    var judgedIn: UInt64?
  }

  let birth = Moment.next()
  /// Nil for a manual tracker.
  private let home: Home?
  private let watch = ObservationSupport.makeWatch()
  /// The closure in which this one was started, which may end it by running again (T4).
  private let parent: TrackerScheduler?
  /// Whether a flush may run a body. At the end of a batch, those come after the trackers that only
  /// read.
  private let hasEffects: Bool

  /// Used only while the scope runs its closure, and so is alive.
  var scope: Borrowed<TrackingScope>?

  /// The two hold each other until `end`.
  private var attached: Computation?
  private var modelWrite: ModelWrite?
  private var isTurnQueued = false
  private var joinedBatch: UInt64?
  private var hasSeenForeignWriter = false
  private var runsInBatch: (batch: UInt64, count: Int) = (0, 0)
  private var guestCountWhenPrepared = 0

  private static let runawayLimit = 100

  init(home: Home?, parent: TrackerScheduler?, hasEffects: Bool) {
    self.home = home
    self.parent = parent
    self.hasEffects = hasEffects || parent != nil
  }

  private var locked: Lock { Lock(self) }

  private var computation: Computation? { locked { attached } }

  func attach(_ computation: Computation) { locked { attached = computation } }

  /// Leaves nothing registered on any model (T3).
  func end() {
    watch?.cancel()
    withExtendedLifetime(locked { attached.take() }) {}
  }

  // MARK: Running

  /// Runs the tracking closure, following the `@Observable` properties that it reads.
  func watching(_ read: () -> Void) {
    guard let watch, let computation else { return read() }
    if let write = locked({ modelWrite.take() }) { record(write, in: computation, on: .current) }
    let onChange: @Sendable () -> Void = { self.modelWillChange() }
    guard locked({ hasSeenForeignWriter }) else { return watch.watch(read, onChange: onChange) }
    BatchActivity.guarding({ watch.watch(read, onChange: onChange) }, on: .current) {
      self.rerunForUnknownWriter()
    }
  }

  private func modelWillChange() {
    let thread = ThreadState.current
    let isBatched = thread.batchID != 0
    // A manual tracker has no actor to compare with. Its credit still needs a flush in the batch.
    let mayCredit = isBatched && (home == nil || place(of: thread) == .home)
    locked {
      modelWrite = ModelWrite(batch: mayCredit ? thread.batchID : nil)
      if isBatched && !mayCredit { hasSeenForeignWriter = true }
    }
    let author = mayCredit ? thread.soleBatchAuthor : nil
    computation?.force(after: Change(author: author, isEarly: true, isFromModel: true))
  }

  private func rerunForUnknownWriter() {
    locked { modelWrite = ModelWrite(batch: nil) }
    // Joining this thread's batch would make a busy writer look like a runaway.
    computation?.force(
      after: Change(author: nil, isEarly: false, isFromModel: true, isApartFromBatch: true))
  }

  func completeHistory(of computation: Computation) {
    let thread = ThreadState.current
    let write = locked {
      defer { if thread.isBatchEnding { modelWrite?.judgedIn = thread.batchID } }
      return modelWrite
    }
    if let write { record(write, in: computation, on: thread) }
  }

  private func record(_ write: ModelWrite, in computation: Computation, on thread: ThreadState) {
    guard write.judgedIn != thread.batchID else { return }
    // Later writes went unseen. They are all one author's only while that author's batch is open.
    let isBatchOpen = write.batch == thread.batchID
    computation.recordOutsideChange(by: isBatchOpen ? thread.soleBatchAuthor : nil)
  }

  func credits(_ change: Change, on thread: ThreadState) -> Bool {
    switch place(of: thread) {
    case .home: true
    case .elsewhere: false
    // A Var can only be set in its own domain, so it needs no proof of where it is.
    case .unknown: !change.isFromModel || home == nil
    }
  }

  // MARK: Scheduling

  func schedule(_ computation: Computation, after change: Change, on thread: ThreadState) {
    guard home?.isAlive == true else { return computation.releaseAuthor(keepsCredit: true) }
    if change.isApartFromBatch { queueTurn() } else { flushSoon(on: thread) }
  }

  /// Flushes at the end of the thread's batch, or else on the actor's next turn.
  func flushSoon(on thread: ThreadState = .current) {
    let batch = thread.batchID
    guard batch != 0 else { return queueTurn() }
    if locked({ exchange(&joinedBatch, with: batch) }) != batch { thread.join(self) }
  }

  private func queueTurn() {
    guard let home, !locked({ exchange(&isTurnQueued, with: true) }) else { return }
    NextTurn.add(self, on: home)
  }

  /// Flushes in a batch of its own. The caller is on the actor.
  func takeTurn() {
    locked { isTurnQueued = false }
    inBatch { flushSoon() }
  }

  /// Runs `body` as a batch on this actor, which the caller is on.
  func inBatch(_ body: () -> Void) {
    ThreadState.current.withLibraryBatch(on: home?.identity, body)
  }

  func prepare(on thread: ThreadState) {
    guard place(of: thread) == .home else { return }
    guard hasEffects else { return flush(on: thread) }
    guestCountWhenPrepared = thread.batchGuestCount
    computation?.gatherHistory()
  }

  func finish(on thread: ThreadState) {
    guard place(of: thread) == .home else {
      locked { joinedBatch = nil }
      return queueTurn()
    }
    guard hasEffects else { return }
    if thread.batchGuestCount != guestCountWhenPrepared {
      computation?.releaseAuthor(keepsCredit: false)
    }
    flush(on: thread)
  }

  private func flush(on thread: ThreadState) {
    locked { joinedBatch = nil }
    guard let computation, let owner = computation.owner else { return }
    guard countRun(on: thread) <= Self.runawayLimit else {
      computation.giveUpFlush()
      return Diagnostics.report(
        .runaway,
        "a tracking closure ran \(Self.runawayLimit) times in a row, because it keeps changing "
          + "what it reads. It stops until the next outside change. Move the write out of it.")
    }
    parent?.flushBeforeChild()
    owner.flush()
  }

  /// A child must not run on a change that ends it, such as the removal of the item that it shows.
  private func flushBeforeChild() {
    parent?.flushBeforeChild()
    guard home != nil, let computation, computation.isStale else { return }
    computation.owner?.flush()
  }

  /// Counts a run, and returns how many the open batch has had.
  @discardableResult
  func countRun(on thread: ThreadState) -> Int {
    if runsInBatch.batch != thread.batchID { runsInBatch = (thread.batchID, 0) }
    runsInBatch.count += 1
    return runsInBatch.count
  }

  // MARK: Where the caller is

  private enum Place { case home, elsewhere, unknown }

  private func place(of thread: ThreadState) -> Place {
    guard let home else { return .unknown }
    if let batchActor = thread.batchActor {
      return batchActor == home.identity && home.isAlive ? .home : .elsewhere
    }
    guard home.isMain else { return .unknown }
    return DispatchQueue.getSpecific(key: Self.mainQueueKey) == nil ? .elsewhere : .home
  }

  private static let mainQueueKey: DispatchSpecificKey<Bool> = {
    let key = DispatchSpecificKey<Bool>()
    DispatchQueue.main.setSpecific(key: key, value: true)
    return key
  }()
}
