/// Runs one observation's asynchronous handler for its messages, on one actor (S4).
///
/// Invariant for Sendable: the schedule is guarded by this object's lock. A message is either
/// `Sendable`, or comes from the actor that runs it. The source is kept in its own domain.
final class TaskRunner: @unchecked Sendable {
  /// The observation's handler holds it, so however that ends, the tasks are cancelled.
  private final class Lease {
    let runner: TaskRunner

    init(of runner: TaskRunner) { self.runner = runner }

    deinit { runner.end() }
  }

  typealias ID = UInt64

  /// The run that the current task belongs to. Tasks that a handler starts inherit it.
  @TaskLocal private static var current: (runner: TaskRunner, run: TaskRun)?

  private let id: ID = Epoch.next()
  private let handle: ObservationHandle
  private let source: WeakSource
  private let home: Home
  /// The source's actor, if it has one. It is the same object as `home` if the actor is.
  private let sourceHome: Home?
  private let messageType: Any.Type
  private var schedule: TaskSchedule

  /// Begins the observation of `chain`, whose source belongs to `sourceActor`.
  static func observe<Message>(
    _ chain: ObservationTransformer<Message>, from sourceActor: (any Actor)?, policy: TaskPolicy,
    on actor: any Actor, handle: ObservationHandle, makeRun: @escaping (Message) -> TaskRun
  ) {
    let runner = TaskRunner(chain, from: sourceActor, policy: policy, on: actor, handle: handle)
    let lease = Lease(of: runner)
    let receive =
      policy.kind == .newest
      ? NewestRun.gathering(for: runner, makeRun: makeRun) : { runner.receive(makeRun($0)) }
    let inlet = Inlet<Message>(
      receive: { message, _ in withExtendedLifetime(lease) { receive(message) } },
      finish: runner.finish)
    chain.connect(handle, inlet)
    handle.onFlush { [weak runner] in await runner?.flush() }
  }

  private init<Message>(
    _ chain: ObservationTransformer<Message>, from sourceActor: (any Actor)?, policy: TaskPolicy,
    on actor: any Actor, handle: ObservationHandle
  ) {
    (self.handle, source) = (handle, WeakSource(chain.observed, by: handle))
    home = Home(actor)
    sourceHome = sourceActor === actor ? home : sourceActor.map(Home.init)
    (messageType, schedule) = (Message.self, TaskSchedule(policy))
  }

  func takeWaitingRun() -> TaskRun? { withLock(self) { schedule.takeWaitingRun() } }

  func receive(_ run: TaskRun) {
    guard home.isAlive else { return handle.cancel() }
    var kept: LockedSlot<AnyObject>?
    let consequences = withLock(self) {
      schedule.add(run) { worker in
        kept = LockedSlot()
        return start(worker, keeping: kept!)
      }
    }
    // Finding the source's origins may run user code, so it comes after the lock. Until this returns,
    // whoever sends holds all that is to be kept.
    kept?.replace(with: source.keep())
    #if DEBUG
      Tracer.conclude(consequences.verdict)
    #endif
    if consequences.isFirstRefusal {
      Diagnostics.report(
        .mailboxFull,
        "a .serial task for messages of type \(messageType) dropped one, because too many are "
          + "waiting. Put a rate limit before it, or raise the limit with .serial(capacity:).")
    }
    consequences.carryOut()
  }

  private func finish() { if withLock(self, { schedule.finish() }) { handle.cancel() } }

  private func end() { withLock(self) { schedule.endAll() }.carryOut() }

  // MARK: Flushing

  private nonisolated(nonsending) func flush() async {
    await (sourceHome ?? home).waitForTurn()
    guard let (caller, run) = Self.current,
      let consequences = withLock(caller, { caller.schedule.run(run, willFlush: id) })
    else { return await waitForRuns(excusing: []) }
    consequences.carryOut()
    await waitForRuns(excusing: FlushGraph.shared.add(from: caller.id, to: id))
    FlushGraph.shared.remove(from: caller.id, to: id)
    withLock(caller) { caller.schedule.run(run, didFlush: id) }
  }

  private nonisolated(nonsending) func waitForRuns(excusing circle: Set<ID>) async {
    await withCheckedContinuation { waiter in
      withLock(self) { schedule.flush(resuming: waiter, excusing: circle) }.carryOut()
    }
  }

  // MARK: Running

  private func start(_ worker: Int, keeping kept: LockedSlot<AnyObject>) -> Task<Void, Never> {
    guard home.isMain else {
      // This task isn't the actor's, and so holds it only for each run.
      return Task { while await self.runNextIfAlive(as: worker, keeping: kept) {} }
    }
    return Task { @MainActor in
      var count = 0
      while await self.runNext(as: worker, keeping: kept, on: MainActor.shared) {
        count += 1
        if count.isMultiple(of: Home.turnLength) { await Task.yield() }
      }
    }
  }

  private func runNextIfAlive(as worker: Int, keeping kept: LockedSlot<AnyObject>) async
    -> Bool
  {
    if let actor = home.actor { return await runNext(as: worker, keeping: kept, on: actor) }
    handle.cancel()
    end()
    return end(nil, by: worker, keeping: kept)
  }

  /// Returns whether the worker has another message to run.
  private func runNext(
    as worker: Int, keeping kept: LockedSlot<AnyObject>, on actor: isolated any Actor
  ) async -> Bool {
    // The lease outlasts the observation if that ends in the middle of a delivery.
    if !handle.isActive { end() }
    let run = withLock(self) { schedule.beginRun() }
    if let run {
      #if DEBUG
        let event = LockedSlot(Tracer.noteLater(run.event, "ran, in its task"))
        Tracer.printLogIfAtRest()
        await Tracer.$run.withValue(event) { await perform(run, on: actor) }
        _ = event.take()
      #else
        await perform(run, on: actor)
      #endif
      // Lets a recorder sample the handler's work.
      if sourceHome === home { handle.run {} }
    }
    return end(run, by: worker, keeping: kept)
  }

  @inline(__always)
  private func perform(_ run: TaskRun, on actor: isolated any Actor) async {
    do {
      try await Self.$current.withValue((self, run)) { try await run.perform(on: actor) }
    } catch {
      Diagnostics.reportUnlessCancelled(
        error, from: "a task for a message of type \(messageType)",
        advice: "The observation goes on. Catch the error in the handler.")
    }
  }

  private func end(_ run: TaskRun?, by worker: Int, keeping kept: LockedSlot<AnyObject>) -> Bool {
    guard let consequences = withLock(self, { schedule.end(run, by: worker) }) else { return true }
    if sourceHome === home || sourceHome?.enqueue({ _ = kept.take() }) != true { _ = kept.take() }
    if consequences.isFinished { handle.cancel() }
    consequences.carryOut()
    return false
  }
}

extension Diagnostics {
  /// Reports an error that ended the current task's work, unless it only tells of cancellation.
  static func reportUnlessCancelled(_ error: any Error, from thrower: String, advice: String) {
    // Foundation's networking has an error of its own for that, which is `URLError.cancelled`.
    let isCancelledRequest = error._domain == "NSURLErrorDomain" && error._code == -999
    if error is CancellationError || isCancelledRequest && Task.isCancelled { return }
    report(.unhandledError, "\(thrower) threw \(type(of: error)): \(error). \(advice)")
  }
}
