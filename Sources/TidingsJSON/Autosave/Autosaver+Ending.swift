import Foundation

/// Saves that can't wait: as the user's object dies, the app goes to the background, or the process ends.
extension Autosaver {
  /// Whether the caller, who is on `actor` if that is known, may touch the model.
  private func isInDomain(_ actor: (any Actor)? = nil) -> Bool {
    guard let home = state({ $0.home }) else { return false }
    return home.isMain ? Home.isOnMainQueue : actor.map(ObjectIdentifier.init) == home.identity
  }

  /// Saves before it returns. If the edits are on another actor, it waits up to two seconds for them.
  func saveNow(on actor: (any Actor)? = nil, waitsForActor: Bool) {
    if isInDomain(actor) { return saveFromDomain() }
    let (home, isPending) = state { ($0.home, $0.isEdited && (waitsForActor || $0.isClosed)) }
    let staged = DispatchSemaphore(value: 0)
    let isQueued =
      isPending
      && home?.enqueue({ [self] in
        stage()
        staged.signal()
      }) == true
    if isQueued { _ = staged.wait(timeout: .now() + 2) }
    if isPending && home?.isAlive == false { detach() }
    if disk.hasUnwritten { workNow(.alone) }
  }

  private func saveFromDomain() {
    stageIfEdited()
    guard disk.isBehind, workNow(.parting).hasNews else { return }
    _ = takeNews(isolation: nil)
    workNow(.alone)
  }

  /// Saves for the last time. Call it as the user's object dies, on any thread.
  package func close() {
    // The action that is under way on this thread may have edits that have yet to be noted.
    withBatch(isolation: nil) {
      Transaction.current.atEndOfAction { Transaction.current.atEndOfAction(self.closeNow) }
    }
  }

  private func closeNow() {
    let (home, isEdited) = state {
      $0.isClosed = true
      return ($0.home, $0.isEdited)
    }
    if isInDomain() { return finishOnActor() }
    // The model is needed for its last edits, or to judge what another program has written.
    let needsModel = isEdited || disk.hasUnwritten && workNow(.parting).hasNews
    if needsModel && home?.enqueue(finishOnActor) == true { return }
    detach()
    if needsModel && disk.hasUnwritten { workNow(.alone) }
    endIfDone()
  }

  @Sendable private func finishOnActor() {
    saveFromDomain()
    detach()
    endIfDone()
  }

  /// Lets go of the model side. If the actor has died, nobody else can touch the model, so its last edits are staged here.
  func detach() {
    let (domain, home, isEdited) = state { ($0.domain.take(), $0.home, $0.isEdited) }
    guard let side = domain?.value.side, isEdited, home?.isAlive == false else { return }
    do { try side.stage() } catch { state { $0.stagingFailure = error } }
    reportFailures()
  }

  /// A save that has failed is tried again for as long as the process lives.
  func endIfDone() {
    guard state({ $0.domain == nil }), !disk.hasUnwritten else { return }
    state { $0.timer.take() }?.cancel()
    OpenSavers.remove(self)
  }
}
