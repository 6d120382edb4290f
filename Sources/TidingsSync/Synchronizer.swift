import Foundation

/// Something that passes a replica's edits on, whoever made them. The replica holds it weakly.
protocol ReplicaFollower: AnyObject {
  /// Called as an action ends in which the replica has got something new, or has had to leave an edit out. Handlers may run.
  func replicaDidChange()
}

/// The reader behind a `Replica`. It has local edits recorded and sent, and merges joined and shown, each at its time.
final class Synchronizer: LogReader {
  let binder: Binder
  private(set) var presenter: Presenter!
  let inbox: Inbox
  let envelope: Envelope
  let hub: LinkHub
  let authors: Authors
  let recorder: EditRecorder
  private var index: ModelIndex!
  var document: Document { binder.document }
  private var sites: Sites { binder.document.sites }

  private let outbox: Outbox
  private let now: () -> Date
  /// Changes when the conflicts may have.
  let conflictRevision = Var(0)

  /// Whose edits are being recorded, in which commit, and their change once there is one.
  @exclusivity(unchecked) private var openAuthor: AnyAuthor?
  @exclusivity(unchecked) private var openCommit: Commit?
  @exclusivity(unchecked) private var openChange: Change?
  /// Where the code ran that made the first of those edits.
  private var openPosition = Transaction.current.position
  @exclusivity(unchecked) private(set) var echo = Echo()
  /// The elements whose places the model may not show yet.
  @exclusivity(unchecked) private var moved = Few<ContainerState>()
  private var (isBusy, isEndDue, hasReportedUnreadable) = (false, false, false)
  private var followers: [WeakBox] = []
  /// Grows with each change and each part that comes, and what it was when the followers were last told.
  private var progress: Int { sites.tick + inbox.arrivalCount }
  private var toldProgress = 0

  init(
    of model: any VarContainer, document title: String, as ownName: String,
    name: @escaping (AnyAuthor) -> String?,
    now: @escaping () -> Date, sendingOn deltas: Channel
  ) throws {
    (binder, envelope, self.now) = (Binder(of: model), Envelope(document: title), now)
    outbox = Outbox(of: binder.document, sendingOn: deltas, in: envelope)
    authors = Authors(of: binder.document.sites, as: ownName, name: name)
    (recorder, inbox) = (EditRecorder(for: binder), Inbox(of: binder.document))
    hub = LinkHub(of: binder.document, inbox, in: envelope)
    let start = sites.addOwn(.init(name: ownName, isStart: true))
    sites.advance(to: Dot(site: start, counter: 1))
    (sites.privateStart, outbox.unsentStart) = (start, start)
    try withoutTracking { try recorder.takeStart(Stamp(dot: sites.last(of: start), time: time)) }
    index = try ModelIndex.of(model, for: self)
    (recorder.index, presenter) = (index, Presenter(for: binder, index))
    recorder.change = { [unowned self] in change }
  }

  private var time: Int64 {
    let microseconds = (now().timeIntervalSince1970 * 1e6).rounded()
    return microseconds.isNaN ? 0 : Int64(max(-1e18, min(1e18, microseconds)))
  }

  func add(_ follower: any ReplicaFollower) {
    followers = followers.filter { $0.object != nil } + [WeakBox(follower)]
  }

  // MARK: Local edits

  var channel: Channel? { nil }
  var needs: CommitLog.Needs { .parts }
  var needsRows: Bool { false }

  func take(
    _ splice: TextSplice, of text: Variable<String>, _ member: Member, by author: AnyAuthor?
  ) -> Bool {
    guard !isBusy, let state = recorder.text(of: member), state.fits(text.storedValue) else {
      return false
    }
    var change: Change!
    isBusy = true
    Reading.unheeded {
      let author = author ?? binder.model
      if openAuthor !== author {
        endChange()
        (openAuthor, openPosition) = (author, Transaction.current.position)
      }
      change = untimedChange
    }
    isBusy = false
    finishAtEndOfAction()
    // The user's closure, which gives a change its name, may have edited the model.
    guard !index.log.isInAction else { return false }
    state.apply(splice, to: text.storedValue, in: change)
    document.noteChange(of: state)
    return true
  }

  func read(_ parts: Commit.Parts, of commit: Commit, _ replay: Replay) {
    // A commit goes on with the splices that its author has made before it.
    if openCommit == nil ? openAuthor !== commit.author : openCommit !== commit { endChange() }
    if openAuthor == nil { (openAuthor, openPosition) = (commit.author, commit.position) }
    openCommit = commit
    let wasBusy = exchange(&isBusy, with: true)
    recorder.record(parts, replay)
    isBusy = wasBusy
  }

  func actionDidEnd(_ commits: Few<(commit: Commit, moment: UInt64)>, _ replay: Replay) {
    endChange()
    // Handlers run then, which must not edit the model before the other readers are done.
    finishAtEndOfAction()
  }

  private var change: Change {
    let change = untimedChange
    if change.time == nil { change.time = time }
    return change
  }

  private var untimedChange: Change {
    if let change = openChange { return change }
    let site = authors.site(of: openAuthor!)
    sites.privateStart = nil
    let change = Change(by: site, in: sites)
    openChange = change
    return change
  }

  private func endChange() {
    guard openAuthor != nil else { return }
    if !recorder.departed.isEmpty { _ = change }
    let (author, commit) = (openAuthor.take()!, openCommit.take())
    guard let change = openChange.take() else { return }
    recorder.finish(change)
    if document.placement.hasMoves { moved += document.settle() }
    guard !change.isEmpty else { return }
    let round = echo.round(of: change, begunAt: openPosition)
    sites.setRound(of: change.site, to: round)
    let isHeld = round > Echo.roundLimit
    let bytes = hub.add(change, isHeld: isHeld)
    outbox.add(change, encodedAs: bytes, by: author, in: commit, isHeld: isHeld)
    sites.retire(change.predecessors)
  }

  /// Has the document take in all edits so far, also in the middle of an action.
  func catchUp(endingChange: Bool = true) {
    guard !isBusy, openAuthor != nil || index.log.isInAction else { return }
    Reading.unheeded {
      index.log.catchUp()
      if endingChange { endChange() }
    }
  }

  private func finishAtEndOfAction() {
    guard !isEndDue else { return }
    isEndDue =
      openAuthor != nil || !outbox.isEmpty || !moved.isEmpty || !document.unshown.isEmpty
      || document.conflictsMayDiffer
      || recorder.fault != nil || presenter.fault != nil && !hasReportedUnreadable
      || !followers.isEmpty && progress != toldProgress || hub.hasWork || !echo.held.isEmpty
    if isEndDue { Transaction.current.atEndOfAction { self.finishAction() } }
  }

  private func finishAction() {
    if openAuthor != nil { catchUp() }
    isEndDue = false
    outbox.send()
    // A local edit can make room for an element that had none, or bring back one that others have edited.
    moved.removeAll { $0.isWhereItBelongs }
    if !moved.isEmpty || !document.unshown.isEmpty {
      try? work(isolation: nil) { show(isolation: nil) }
    }
    publishConflicts()
    if let report = echo.takeReport() { Diagnostics.report(.runaway, report) }
    if hub.hasWork {
      catchUp()
      if hub.isCatchingUp {
        echo.release()
        hub.releaseHeld()
      }
      hub.flush()
    }
    if exchange(&toldProgress, with: progress) != progress || recorder.fault != nil {
      for follower in followers { (follower.object as? any ReplicaFollower)?.replicaDidChange() }
    }
    if let fault = recorder.fault.take() {
      Diagnostics.report(.unsavable, "a replica leaves out an edit until it can be saved. \(fault)")
    }
    if let fault = presenter.fault, !exchange(&hasReportedUnreadable, with: true) {
      Diagnostics.report(
        .unsavable,
        "a replica has merged something that this version of the app can't show. It is kept, and passed on. \(fault)"
      )
    }
  }

  private func publishConflicts() {
    if exchange(&document.conflictsMayDiffer, with: false) {
      conflictRevision <- conflictRevision.storedValue &+ 1
    }
  }

  // MARK: Merging

  /// Runs `body` in a batch, once the edits so far are recorded.
  private func work(isolation: isolated (any Actor)?, _ body: () throws -> Void) throws {
    if isBusy {
      throw ReplicaError(.busy, "A replica can't be changed by code that it is running itself.")
    }
    try withBatch(isolation: isolation) {
      catchUp()
      isBusy = true
      defer {
        isBusy = false
        publishConflicts()
        finishAtEndOfAction()
      }
      try withoutTracking(body)
    }
  }

  func merge(_ data: Data, isolation: isolated (any Actor)?) throws {
    try work(isolation: isolation) {
      inbox.take(try inbox.read(data, in: envelope), by: join)
      show(isolation: isolation)
    }
  }

  /// Merges all that it can of several pieces of data, in one batch. Returns why each of the others was refused, by its offset.
  func merge(each pieces: [Data], isolation: isolated (any Actor)?) throws -> [Int: ReplicaError] {
    var refusals: [Int: ReplicaError] = [:]
    try work(isolation: isolation) {
      for (offset, data) in pieces.enumerated() {
        do throws(ReplicaError) { inbox.take(try inbox.read(data, in: envelope), by: join) } catch {
          refusals[offset] = error
        }
      }
      show(isolation: isolation)
    }
    return refusals
  }

  private func join(_ part: Part) {
    for span in part.spans where !sites.covers(span.last) {
      echo.noteMerge(ofRound: span.round)
    }
    hub.passOn(part) { moved += document.join(part) }
  }

  /// Has the model show the document, as the edits of collaborators or else of `local`.
  private func show(as local: AnyAuthor? = nil, isolation: isolated (any Actor)?) {
    presenter.present(exchange(&moved, with: Few())) { site, edits in
      // Only forged data leaves a base for the author.
      withBatch(
        as: local ?? authors.collaborator(at: max(0, site)),
        for: local == nil ? .patch : .edit,
        isolation: isolation, edits)
    }
  }

  /// Makes a local edit of the document itself, and has the model show it.
  func edit(as author: AnyAuthor?, isolation: isolated (any Actor)?, _ body: (Change) -> Void) {
    try? work(isolation: isolation) {
      let author = author ?? Transaction.current.credit.author ?? binder.model
      (openAuthor, openPosition) = (author, Transaction.current.position)
      body(change)
      endChange()
      show(as: author, isolation: isolation)
    }
  }

  // MARK: Links

  /// Has the links send what is due, once the action that is under way has ended.
  func flushLinks() { withBatch(isolation: nil, finishAtEndOfAction) }

  func receive(_ data: Data, from peer: Peer, isolation: isolated (any Actor)?) throws {
    try work(isolation: isolation) {
      try hub.receive(data, from: peer, joining: join)
      show(isolation: isolation)
    }
  }

  // MARK: Exporting

  func data(after vector: Vector, withWaiting: Bool) -> Data {
    envelope.data(of: [document.bytes(after: vector)] + (withWaiting ? inbox.waitingParts : []))
  }
}

extension ContainerState {
  fileprivate var isWhereItBelongs: Bool {
    isRemoved
      ? binding.list == nil
      : binding.list === place?.list && binding.position == place?.seat.position
  }
}
