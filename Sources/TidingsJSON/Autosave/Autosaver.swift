import Foundation

/// Decides when a file or a folder is saved and looked at, and keeps its status.
///
/// Each second it does a *round*: it stages on the model's actor, has the disk side work elsewhere, and brings any news
/// back to the actor. The first edits of each second are also staged at once, so that they are saved even if the actor
/// never gets another turn. With no actor, all edits are, and news waits for a flush or a reload.
package final class Autosaver: Sendable {
  /// Tests turn it off, and call `tick()`.
  @TaskLocal package static var hasTimer = true

  /// How many nanoseconds of each second may go into staging edits one by one.
  private static var budget: Int64 { 250_000 }

  /// Invariant: these are touched only in the model's domain, or once that has died.
  typealias Domain = Confined<(side: any ModelSide, status: SaveStatus)>

  struct State {
    var home: Home?
    /// Nil once the user's object has gone, and the last edits are staged.
    var domain: Domain?
    var isClosed = false
    /// Whether the model side has something to stage.
    var isEdited = false
    var budget = Autosaver.budget
    var isWaitingForActor = false
    var hasFoundActorDead = false
    var stagingFailure: FileError?
    var report = DiskReport()
    /// The failures that the user has been told of, and that are not over.
    var reported: [FileError] = []
    var timer: Task<Void, Never>?
  }

  let path: FilePath
  let disk: any DiskSide
  let state: Locked<State>
  private let queue = DispatchQueue(label: "Tidings.Autosaver")
  /// Held while the disk side works.
  private let diskLock = NSLock()

  package init(at path: FilePath, _ disk: any DiskSide, on actor: (any Actor)?) {
    (self.path, self.disk, state) = (path, disk, Locked(State(home: actor.map(Home.init))))
  }

  /// Call this once the model is loaded. From then on `close()` must be called too.
  package func start(with side: any ModelSide, _ status: SaveStatus) {
    let domain = Domain((side, status))
    state { $0.domain = domain }
    stage()
    publish()
    OpenSavers.add(self)
    guard Self.hasTimer else { return }
    let timer = Task { await self.keepTime() }
    state { $0.timer = timer }
  }

  // MARK: In the model's domain

  private var side: (any ModelSide)? { state { $0.domain }?.value.side }

  /// Call this as an action ends that has changed the model, where handlers may run.
  package func noteEdit() {
    let (wasEdited, isAlone, hasBudget) = state {
      (exchange(&$0.isEdited, with: true), $0.home?.isAlive != true, $0.budget > 0)
    }
    if isAlone {
      stage()
      // This is the only chance to settle what stands in the way of a save.
      if disk.isBehind && state({ exchange(&$0.report.hasNews, with: false) }) {
        _ = takeNews(isolation: nil)
      }
    } else if hasBudget {
      let start = DispatchTime.now().uptimeNanoseconds
      // What can't be saved now may be put right by the next statement.
      stage(isTentative: true, isTimed: true)
      let cost = Int64(DispatchTime.now().uptimeNanoseconds - start)
      state { $0.budget -= cost }
    } else if wasEdited {
      return
    }
    publish()
  }

  /// `isTimed` says that nobody has asked for it.
  func stage(isTentative: Bool = false, isTimed: Bool = false) {
    guard let side else { return }
    if isTimed && side.canWait { return state { $0.isEdited = true } }
    var failure: FileError?
    do { try side.stage() } catch { failure = error }
    if isTentative && failure != nil { return }
    let wasFailing = state {
      $0.isEdited = failure != nil
      return exchange(&$0.stagingFailure, with: failure) != nil
    }
    if failure != nil || wasFailing { reportFailures() }
  }

  func stageIfEdited(isTimed: Bool = false) {
    if state({ $0.isEdited }) { stage(isTimed: isTimed) }
  }

  /// Says whether the disk side has more to do.
  func takeNews(isTimed: Bool = false, isolation: isolated (any Actor)?) -> Bool {
    stageIfEdited(isTimed: isTimed)
    defer { stage(isTimed: isTimed) }
    return side?.takeNews(isolation: isolation) == true
  }

  /// With no actor, nothing else brings the status up to date.
  package func refreshStatus() { if state({ $0.home == nil }) { publish() } }

  private func publish() {
    let isBehind = disk.isBehind
    let (domain, failure, isEdited) = state {
      ($0.domain, Self.failures(in: $0).first, $0.isEdited)
    }
    domain?.value.status.set(
      failure.map { .failed($0) } ?? (isEdited || isBehind ? .unsaved : .saved))
  }

  package func flush(isolation: isolated (any Actor)?) async throws(FileError) {
    let report = await round(.flush, isolation: isolation)
    if let failure = state({ $0.stagingFailure }) ?? report.saveFailure { throw failure }
    if report.hasNews { throw FileError(.busy, at: path, "Another program keeps changing it.") }
  }

  package func reload(isolation: isolated (any Actor)?) async throws(FileError) {
    if let failure = await round(.routine, isolation: isolation).readFailure { throw failure }
  }

  /// The report has news only if they never came to an end.
  @discardableResult
  private func round(_ occasion: Occasion, isTimed: Bool = false, isolation: isolated (any Actor)?)
    async -> DiskReport
  {
    // An actor's synchronous initializer has no isolation, so the first call from the actor shows where the model is.
    let home = isolation.map(Home.init)
    state { ($0.home, $0.isWaitingForActor) = ($0.home ?? home, false) }
    stageIfEdited(isTimed: isTimed)
    var report = DiskReport()
    for _ in 0..<8 {
      report = await work(occasion)
      report.hasNews = report.hasNews && takeNews(isTimed: isTimed, isolation: isolation)
      if !report.hasNews { break }
    }
    publish()
    return report
  }

  // MARK: Anywhere

  private func keepTime() async {
    while (try? await Task.sleep(nanoseconds: 800_000_000)) != nil {
      // Rounds must not pile up behind a slow disk or a busy actor.
      await withCheckedContinuation { done in queue.async { done.resume() } }
      if !state({ exchange(&$0.isWaitingForActor, with: true) }) { Task { await tick() } }
      try? await Task.sleep(nanoseconds: 200_000_000)
      guard state({ $0.isWaitingForActor }) else { continue }
      state { $0.budget = Self.budget }
      if disk.hasUnwritten { await work(.alone) }
    }
  }

  /// Does what is due each second.
  package func tick() async {
    let (home, isOpen) = state {
      $0.budget = Self.budget
      return ($0.home, $0.domain != nil)
    }
    if isOpen, let actor = home?.actor {
      await round(.routine, isTimed: true, isolation: actor)
      return
    }
    state { $0.isWaitingForActor = false }
    // A model that owns its file outlives its actor until its edits are staged. The actor's `deinit` is over by the
    // second look.
    if home != nil && isOpen && state({ exchange(&$0.hasFoundActorDead, with: true) }) { detach() }
    await work(.alone)
    endIfDone()
  }

  @discardableResult
  private func work(_ occasion: Occasion) async -> DiskReport {
    let report = await withCheckedContinuation { done in
      queue.async { done.resume(returning: self.workHere(occasion)) }
    }
    tell(report)
    return report
  }

  private func workHere(_ occasion: Occasion) -> DiskReport {
    diskLock.lock()
    defer { diskLock.unlock() }
    let report = disk.work(occasion)
    state { [report] in $0.report = report }
    return report
  }

  private static func failures(in state: State) -> [FileError] {
    [state.stagingFailure, state.report.saveFailure, state.report.readFailure].compactMap { $0 }
  }

  private func tell(_ report: DiskReport) {
    for (kind, text) in report.notes { Diagnostics.report(kind, text) }
    reportFailures()
  }

  func reportFailures() {
    let (failures, known) = state {
      let failures = Self.failures(in: $0)
      return (failures, exchange(&$0.reported, with: failures))
    }
    for (index, failure) in failures.enumerated()
    where !known.contains(failure) && !failures[..<index].contains(failure) {
      Diagnostics.report(.unsavable, failure.description)
    }
  }

  /// Works here and now, as a file is opened or the process ends.
  @discardableResult
  package func workNow(_ occasion: Occasion) -> DiskReport {
    let report = workHere(occasion)
    tell(report)
    return report
  }
}
