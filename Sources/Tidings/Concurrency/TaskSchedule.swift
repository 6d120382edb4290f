/// One message for an asynchronous handler, from when it is sent until its run is over.
///
/// Invariant for Sendable: the schedule's lock guards its link, and the task that takes it from there
/// has the rest to itself. Other tasks only use its identity.
class TaskRun: Link, @unchecked Sendable {
  #if DEBUG
    /// The arrival of its message.
    let event = Tracer.current
  #endif

  /// Calls the handler, and lets go of it and of the message.
  nonisolated(nonsending) func perform(on actor: any Actor) async throws {}
}

/// Decides which of an observation's messages run and when (S4), and when a flush is over (S6).
///
/// It is changed under a lock, so it only decides. What has to be cancelled, resumed or released, it
/// returns as `Consequences`. A *worker* is one task: under `.serial` and `.newest` it works off all waiting messages,
/// and otherwise it takes one.
struct TaskSchedule {
  typealias Waiter = CheckedContinuation<Void, Never>

  struct Consequences {
    fileprivate var cancelled: [Task<Void, Never>] = []
    fileprivate var resumed: [Waiter] = []
    fileprivate var dropped: [TaskRun] = []
    fileprivate(set) var isFirstRefusal = false
    /// Whether the last run is over, and no more messages will come.
    fileprivate(set) var isFinished = false
    #if DEBUG
      fileprivate(set) var verdict = "queued a task"
    #endif

    consuming func carryOut() {
      for task in cancelled { task.cancel() }
      for waiter in resumed { waiter.resume() }
    }
  }

  private let policy: TaskPolicy
  private var waiting = LinkedList<TaskRun>()
  private var waitingCount = 0
  private var workers: [Int: Task<Void, Never>] = [:]
  private var lastWorker = 0
  private var hasEnded = false
  private var isFinishing = false
  private var hasRefused = false

  /// The flushes of this observation, by the runners that wait for their callers; see `FlushGraph`.
  private var flushes: [Set<TaskRunner.ID>: [Waiter]] = [:]
  /// The runs that are waiting in flushes of their own, and whose flushes those are.
  private var flushing: [ObjectIdentifier: [TaskRunner.ID]] = [:]
  private var running: Set<ObjectIdentifier> = []

  init(_ policy: TaskPolicy) { self.policy = policy }

  /// Takes a message in. `start` makes the task for a new worker, if one is needed.
  mutating func add(_ run: TaskRun, start: (_ worker: Int) -> Task<Void, Never>) -> Consequences {
    var consequences = Consequences()
    var needsWorker = true
    switch policy.kind {
    case _ where hasEnded, .ignoringWhileBusy where !workers.isEmpty:
      #if DEBUG
        consequences.verdict = "skipped, since " + (hasEnded ? "it has ended" : "its task is busy")
      #endif
      return consequences
    case .serial where waitingCount >= policy.capacity:
      consequences.isFirstRefusal = !exchange(&hasRefused, with: true)
      #if DEBUG
        consequences.verdict = "skipped, since too many messages wait for its task"
      #endif
      return consequences
    case .serial, .newest:
      needsWorker = workers.isEmpty
    case .latest where waitingCount > 0:
      (consequences.dropped, needsWorker) = (takeAll(), false)
    case .latest:
      consequences.cancelled = workers[lastWorker].map { [$0] } ?? []
    case .ignoringWhileBusy, .concurrent:
      break
    }
    #if DEBUG
      if !consequences.dropped.isEmpty {
        consequences.verdict += ", in place of one that had not begun"
      }
      if !consequences.cancelled.isEmpty {
        consequences.verdict += ", and cancelled the one before"
      }
    #endif
    waiting.append(run)
    waitingCount += 1
    if needsWorker {
      lastWorker += 1
      workers[lastWorker] = start(lastWorker)
    }
    return consequences
  }

  /// The oldest waiting message. Workers may reach their actor in any order, so none has its own.
  mutating func beginRun() -> TaskRun? {
    guard let run = takeWaitingRun() else { return nil }
    running.insert(ObjectIdentifier(run))
    return run
  }

  mutating func takeWaitingRun() -> TaskRun? {
    guard let run = waiting.remove(after: nil) else { return nil }
    waitingCount -= 1
    return run
  }

  /// Returns nil if `worker` has to go on with another message.
  mutating func end(_ run: TaskRun?, by worker: Int) -> Consequences? {
    if let run {
      running.remove(ObjectIdentifier(run))
      flushing[ObjectIdentifier(run)] = nil
    }
    if policy.runsOneAtATime && waitingCount > 0 { return nil }
    workers[worker] = nil
    // A flood leaves no large tables behind.
    if workers.isEmpty && workers.capacity > 64 { (workers, running, flushing) = ([:], [], [:]) }
    var consequences = endFlushes()
    consequences.isFinished = isFinishing && workers.isEmpty
    return consequences
  }

  /// Notes that no more messages will come, and says whether all runs are over already.
  mutating func finish() -> Bool {
    isFinishing = true
    return workers.isEmpty
  }

  /// Drops what waits, and cancels what runs.
  mutating func endAll() -> Consequences {
    if exchange(&hasEnded, with: true) { return Consequences() }
    return Consequences(cancelled: Array(workers.values), dropped: takeAll())
  }

  private mutating func takeAll() -> [TaskRun] {
    (0..<waitingCount).compactMap { _ in takeWaitingRun() }
  }

  // MARK: Flushing

  /// Has `waiter` resumed when all runs are over, except those that are flushing one of `circle`.
  mutating func flush(resuming waiter: Waiter, excusing circle: Set<TaskRunner.ID>) -> Consequences
  {
    flushes[circle, default: []].append(waiter)
    return endFlushes()
  }

  /// Notes that `run` is about to wait for `target`. Returns nil if the run is over already.
  mutating func run(_ run: TaskRun, willFlush target: TaskRunner.ID) -> Consequences? {
    guard running.contains(ObjectIdentifier(run)) else { return nil }
    flushing[ObjectIdentifier(run), default: []].append(target)
    return endFlushes()
  }

  mutating func run(_ run: TaskRun, didFlush target: TaskRunner.ID) {
    let key = ObjectIdentifier(run)
    guard let index = flushing[key]?.firstIndex(of: target) else { return }
    flushing[key]?.remove(at: index)
    if flushing[key]?.isEmpty == true { flushing[key] = nil }
  }

  private mutating func endFlushes() -> Consequences {
    guard flushing.count == workers.count && !flushes.isEmpty else { return Consequences() }
    let over = flushes.keys.filter { circle in
      flushing.values.allSatisfy { !circle.isDisjoint(with: $0) }
    }
    return Consequences(resumed: over.flatMap { flushes.removeValue(forKey: $0)! })
  }
}
