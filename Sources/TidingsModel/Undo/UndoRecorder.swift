/// The reader behind an `UndoHistory`. It files each edit in a step of its owner, and has steps reversed.
final class UndoRecorder: LogReader {
  private(set) var index: ModelIndex!
  let ledgers = Ledgers()
  private let limit: Int
  private let owner: (AnyAuthor) -> AnyAuthor?
  private var timelines = Timelines()

  // About the action that is under way.

  /// The timelines that it has touched.
  private var active: [Timeline] = []
  /// Whose the last commit was, and its reason. A commit may be read in several pieces.
  private var last: (author: ObjectIdentifier, reason: ChangeSet.Reason)?
  private var hasRestored = false

  /// Whether a call is at work. The user code that it runs can't reverse a step.
  private var isBusy = false
  /// While a step is being reversed, the texts whose runs have that already.
  private var reversedTexts: Set<ObjectIdentifier>?
  /// Counts the records of members of the model.
  private var recordCount = 0
  /// Releasing these may run user code, so it waits until the work is done.
  private var dropped: [UndoStep] = []

  init(of model: any VarContainer, limit: Int, owner: @escaping (AnyAuthor) -> AnyAuthor?) throws {
    (self.limit, self.owner) = (limit, owner)
    index = try ModelIndex.of(model, for: self)
  }

  var channel: Channel? { nil }
  var needs: CommitLog.Needs { .parts }

  /// The timeline that a call with this `by:` means. Nil stands for the model.
  func timeline(by author: AnyAuthor?) -> Timeline? {
    guard let author = author ?? index.model.flatMap(owner) else { return nil }
    return timelines.timeline(of: author)
  }

  /// Runs `body` once the edits so far are filed, and then has the flags follow.
  func work(_ body: () -> Void) {
    Reading.unheeded {
      let wasBusy = exchange(&isBusy, with: true)
      index.log.catchUp()
      body()
      isBusy = wasBusy
      guard !wasBusy else { return }
      publish(index.log.isInAction ? active : forgetAction())
    }
  }

  func actionDidEnd(_ commits: Few<(commit: Commit, moment: UInt64)>, _ replay: Replay) {
    let touched = forgetAction()
    // Handlers run then, which must not edit the model before the other readers are done.
    Transaction.current.atEndOfAction { Reading.unheeded { self.publish(touched) } }
  }

  private func forgetAction() -> [Timeline] {
    for timeline in active { timeline.actionDidEnd() }
    (last, hasRestored) = (nil, false)
    return exchange(&active, with: [])
  }

  private func publish(_ touched: [Timeline]) {
    for timeline in touched { timeline.publish() }
    tidyUp()
  }

  func tidyUp() {
    guard !isBusy else { return }
    extendLifetime((timelines.sweep(), exchange(&dropped, with: [])))
    ledgers.sweep()
  }

  func touch(_ timeline: Timeline) { if active.last !== timeline { active.append(timeline) } }

  func clear() {
    for timeline in timelines.all { dropped += timeline.clear() }
    active = timelines.all
  }

  // MARK: Filing

  func read(_ parts: Commit.Parts, of commit: Commit, _ replay: Replay) {
    let wasBusy = exchange(&isBusy, with: true)
    defer { isBusy = wasBusy }
    let edits = parts.changed.compactMap { record in partsEdit(of: record).map { (record, $0) } }
    guard !edits.isEmpty else { return }
    let before = exchange(&last, with: (ObjectIdentifier(commit.author), commit.reason))
    let isContinued = before.map { $0 == last! } ?? false
    if commit.reason == .restore && edits.contains(where: { !$0.0.target.isOutside }) {
      clear()
      hasRestored = true
    }
    let timeline = timeline(for: commit)
    var step = commit.isReversal ? timeline?.stepForAnswers : nil
    for (record, edit) in edits {
      let target = record.target
      ledgers.time += 1
      if !target.isOutside { recordCount += 1 }
      if reversedTexts?.remove(target.id) != nil { continue }
      let isQuiet =
        record.member.field.role == .text && areEqual(record.values?.old, record.values?.new)
      guard let timeline, !isQuiet, !target.isOutside || reversedTexts != nil && step != nil else {
        // It is in no step, but the steps must know of it.
        UndoStep(owner: timeline?.number ?? Ledger.nobody, ledgers).add(edit, of: record)
        continue
      }
      touch(timeline)
      step =
        step
        ?? timeline.step(
          for: commit, continuing: isContinued, limit: limit, ledgers, dropped: &dropped)
      step?.add(edit, of: record)
      if index.route(to: target.member) == nil { step?.endedOutside.insert(target.id) }
    }
  }

  /// The record's edit, without the keys that got an equal value. Nil if that leaves nothing.
  private func partsEdit(of record: Record) -> Edit? {
    let edit = record.edit
    guard case .setKeys(let all) = edit else { return edit }
    let changed = all.filter { !areEqual($0.old, $0.new) }
    return changed.isEmpty ? nil : .setKeys(changed)
  }

  private func timeline(for commit: Commit) -> Timeline? {
    // An undo is its caller's, whatever `owner` would say of them.
    if commit.isReversal, let own = timelines[commit.author], own.stepForAnswers != nil {
      return own
    }
    // What the model changes in answer to a restore is part of the state that it is restored to.
    if commit.reason == .restore || hasRestored && commit.author === index.model { return nil }
    guard commit.author !== DepartedAuthor.shared, let owner = owner(commit.author) else {
      return nil
    }
    return timelines.timeline(of: owner)
  }

  // MARK: Reversing

  /// Undoes or redoes the next step. The caller has opened a batch for `reason`.
  func reverseStep(of timeline: Timeline, for reason: ChangeSet.Reason) -> UndoResult {
    var result = UndoResult()
    guard !isBusy else { return result }
    work {
      guard let step = timeline.takeStep(for: reason) else { return }
      dropped.append(step)
      touch(timeline)
      last = nil
      UndoCheck(of: step, in: index, ledgers).markSkipped()
      var listed: Set<String> = []
      for part in step.parts where part.isSkipped || part.ledgers.contains(where: step.isOvertaken)
      {
        let path = part.target.route.path
        if listed.insert(path).inserted { result.skipped.append(path) }
      }
      let reversed = step.parts.filter { !$0.isSkipped }
      guard !reversed.isEmpty || listed.isEmpty else { return }
      let (reverse, count) = (UndoStep(owner: timeline.number, ledgers), recordCount)
      timeline.add(reverse, madeFor: reason)
      reversedTexts = Set(reversed.filter { $0 is TextPart }.map(\.target.id))
      Reversal(reverse: reverse, log: index.log).apply(reversed)
      reversedTexts = nil
      for ledger in reversed.flatMap(\.ledgers) { step.rewind(ledger, by: reverse) }
      result.didChange = recordCount != count
    }
    return result
  }
}

extension Commit {
  fileprivate var isReversal: Bool { reason == .undo || reason == .redo }
}
