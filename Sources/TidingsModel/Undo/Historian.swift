/// Files the edits that a log hears as their owners' steps, and reverses those.
final class Historian: Scribe {
  /// The log holds the historian.
  unowned var log: EditLog?
  private let limit: Int
  private let owner: (AnyAuthor) -> AnyAuthor?
  private let objects = ObjectLedgers()
  private var timelines = Timelines()

  // About the action that is under way.

  /// The timelines that it has touched.
  private var active: [Timeline] = []
  /// What its last run was, since a call to the history in the middle of a run cuts that in two.
  private var lastRun: (author: ObjectIdentifier, purpose: Origin.Purpose)?
  private var hasRestored = false

  /// Whether a call is at work. The user code that it runs can't reverse a step.
  private var isBusy = false
  private var isFiling = false
  private var isReversing = false
  /// Counts the records of members of the model.
  private var recordCount = 0
  /// Releasing these may run user code, so it waits until the work is done.
  private var dropped: [UndoStep] = []

  init(limit: Int, owner: @escaping (AnyAuthor) -> AnyAuthor?) {
    (self.limit, self.owner) = (limit, owner)
  }

  /// The timeline that a call with this `by:` means. Nil stands for the model.
  func timeline(by author: AnyAuthor?) -> Timeline? {
    guard let author = author ?? log?.model.flatMap(owner) else { return nil }
    return timelines.timeline(of: author)
  }

  /// Runs `body` once the edits so far are filed, and then has the flags follow.
  func work(_ body: () -> Void) {
    Reading.unheeded {
      let wasBusy = exchange(&isBusy, with: true)
      catchUp()
      body()
      isBusy = wasBusy
      guard !wasBusy else { return }
      let touched = active
      if log?.isInAction != true { forgetAction() }
      for timeline in touched { timeline.publish() }
      tidyUp()
    }
  }

  func tidyUp() {
    guard !isBusy else { return }
    let garbage = (timelines.sweep(), exchange(&dropped, with: []))
    extendLifetime(garbage)
  }

  func clear() {
    for timeline in timelines.all { dropped += timeline.clear() }
    active = timelines.all
  }

  // MARK: Filing

  func didRecord(_ record: Record, at places: [Place], bringing arrivals: [Seated]) {}

  func actionDidEnd(_ action: EditLog.Action) {
    work { file(action.runs, of: action.model, passingOver: nil) }
    action.reportFault(of: "an UndoHistory")
  }

  /// Files the edits so far of the action that is under way, but for those of one list.
  func catchUp(passingOver list: AnyObject? = nil) {
    guard !isFiling, let log, log.isInAction, let model = log.model else { return }
    file(log.takeRuns(), of: model, passingOver: list)
  }

  private func forgetAction() {
    for timeline in exchange(&active, with: []) { timeline.actionDidEnd() }
    (lastRun, hasRestored) = (nil, false)
  }

  func touch(_ timeline: Timeline) { if active.last !== timeline { active.append(timeline) } }

  private func file(_ runs: [EditLog.Run], of model: AnyObject, passingOver list: AnyObject?) {
    isFiling = true
    defer { isFiling = false }
    for run in runs {
      let last = exchange(&lastRun, with: (ObjectIdentifier(run.author), run.purpose))
      let isContinued = last?.author == ObjectIdentifier(run.author) && last?.purpose == run.purpose
      if run.purpose == .restore,
        run.records.isEmpty || !run.records.allSatisfy(\.hearing.isOutside)
      {
        clear()
        hasRestored = true
      }
      guard !run.records.isEmpty else { continue }
      let timeline = timeline(for: run, of: model)
      var step = run.purpose.isReversal ? timeline?.stepForAnswers : nil
      for record in run.records {
        let isOutside = record.hearing.isOutside
        if !isOutside { recordCount += 1 }
        guard record.source !== list else { continue }
        let record = record as! any UndoableRecord
        if let timeline, !isOutside || isReversing && step != nil {
          touch(timeline)
          step =
            step
            ?? timeline.stepForEdit(
              continuing: isContinued, limit: limit, objects: objects, dropped: &dropped)
          record.add(to: step!)
        } else if record.hearing.tap.ledger != nil
          || !objects.isEmpty && record.source is any AnyVarList
        {
          // It is in no step, but the steps must know of it.
          record.add(to: UndoStep(owner: timeline?.number ?? Ledger.nobody, objects: objects))
        }
      }
    }
  }

  private func timeline(for run: EditLog.Run, of model: AnyObject) -> Timeline? {
    // An undo is its caller's, whatever `owner` would say of them.
    if run.purpose.isReversal, let own = timelines[run.author], own.hasReversed { return own }
    // What the model changes in answer to a restore is part of the state that it is restored to.
    if run.purpose == .restore || hasRestored && run.author === model { return nil }
    guard run.author !== DepartedAuthor.shared, let owner = owner(run.author) else { return nil }
    return timelines.timeline(of: owner)
  }

  // MARK: Reversing

  /// Undoes or redoes the next step. The caller has opened a batch for `purpose`.
  func reverseStep(of timeline: Timeline, for purpose: Origin.Purpose) -> UndoResult {
    var result = UndoResult()
    guard !isBusy, let log else { return result }
    work {
      guard let step = timeline.takeStep(for: purpose) else { return }
      dropped.append(step)
      touch(timeline)
      lastRun = nil
      SkipFinder.mark(step, of: log)
      let reverse = UndoStep(owner: timeline.number, objects: objects)
      var (restored, listed) = ([Ledger](), Set<String>())
      for part in step.parts {
        let (ledgers, isPartial) = part.prepare(in: step, for: reverse)
        restored += ledgers
        guard isPartial else { continue }
        let path = part.hearing.place.path
        if listed.insert(path).inserted { result.skipped.append(path) }
      }
      guard !restored.isEmpty || listed.isEmpty else { return }
      timeline.add(reverse, madeFor: purpose)
      let count = recordCount
      apply(step, filling: reverse)
      for ledger in restored { step.rewind(ledger, by: reverse) }
      result.didChange = recordCount != count
    }
    return result
  }

  /// All elements leave before any comes, so the tree never passes through a cycle.
  private func apply(_ step: UndoStep, filling reverse: UndoStep) {
    isReversing = true
    for list in step.lists.reversed() { list.takeOut(for: reverse, in: self) }
    for list in step.lists.reversed() { list.putBack(for: reverse, in: self) }
    for part in step.parts.reversed() { part.restoreValue() }
    catchUp()
    isReversing = false
  }
}

extension Origin.Purpose {
  fileprivate var isReversal: Bool { self == .undo || self == .redo }
}
