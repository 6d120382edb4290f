/// One owner's steps.
final class Timeline {
  let owner: WeakAuthor
  let key: ObjectIdentifier
  /// Stands for the owner in ledgers.
  let number: Int
  let canUndo = Var(false).named("canUndo")
  let canRedo = Var(false).named("canRedo")

  /// Those before `first` have been dropped, and are nil.
  private var undos: [UndoStep?] = []
  private var first = 0
  private var redos: [UndoStep] = []

  /// How many groups are open, and their step once it has an edit.
  private var groupDepth = 0
  private var groupStep: UndoStep?
  /// The last step of the action that is under way, and whether a group may still take it in.
  private var latest: (step: UndoStep, canJoinGroup: Bool)?
  /// Where the last edit was made, unless an undo or a redo has come since. It is in the last step to undo.
  private var lastEdit: Transaction.Position?
  /// The step that the last undo or redo has filled, and the outermost call that it was made in.
  private var reversal: (step: UndoStep, serial: UInt64)?

  init(of owner: AnyAuthor, number: Int) {
    (self.owner, key, self.number) = (WeakAuthor(owner), ObjectIdentifier(owner), number)
  }

  /// The step for what handlers change in answer to an undo or a redo (U1). Those of a feed answer in
  /// later actions of the same outermost call.
  var stepForAnswers: UndoStep? {
    reversal?.serial == Transaction.current.serial ? reversal?.step : nil
  }

  /// The step for an edit. Releasing a step may run user code, so those that go are added to `dropped`.
  func step(
    for commit: Commit, continuing: Bool, limit: Int, _ ledgers: Ledgers, dropped: inout [UndoStep]
  )
    -> UndoStep
  {
    dropped += exchange(&redos, with: [])
    reversal = nil
    let step =
      openStep(for: commit, continuing: continuing)
      ?? addStep(limit: limit, ledgers, dropped: &dropped)
    lastEdit = commit.position
    return step
  }

  private func openStep(for commit: Commit, continuing: Bool) -> UndoStep? {
    guard groupDepth == 0 else { return groupStep }
    if let latest { return continuing ? latest.step : nil }
    // A handler that begins a later action of the same outermost call is answering the earlier one.
    guard commit.reason == .edit, commit.position.isInHandler,
      lastEdit?.sharesCall(with: commit.position) == true,
      case let step?? = undos.last
    else { return nil }
    latest = (step, false)
    return step
  }

  private func addStep(limit: Int, _ ledgers: Ledgers, dropped: inout [UndoStep]) -> UndoStep {
    let step = UndoStep(owner: number, ledgers)
    undos.append(step)
    if undos.count - first > limit {
      dropped.append(undos[first].take()!)
      first += 1
      if first > undos.count / 2 { undos.removeFirst(exchange(&first, with: 0)) }
    }
    (latest, groupStep) = ((step, groupDepth == 0), groupDepth > 0 ? step : nil)
    return step
  }

  /// Uses up the next step to undo or redo. A group that is open goes on in a new step.
  func takeStep(for reason: ChangeSet.Reason) -> UndoStep? {
    let step = reason == .redo ? redos.popLast() : undos.count > first ? undos.removeLast() : nil
    if step != nil { (groupStep, latest, lastEdit, reversal) = (nil, nil, nil, nil) }
    return step
  }

  func add(_ reverse: UndoStep, madeFor reason: ChangeSet.Reason) {
    if reason == .redo { undos.append(reverse) } else { redos.append(reverse) }
    (latest, reversal) = ((reverse, false), (reverse, Transaction.current.serial))
  }

  func beginGroup() {
    groupDepth += 1
    guard groupDepth == 1, let (step, canJoinGroup) = latest, canJoinGroup else { return }
    (groupStep, latest) = (step, (step, false))
  }

  func endGroup() {
    guard groupDepth > 0 else { return }
    groupDepth -= 1
    if groupDepth == 0, let step = groupStep.take() { latest = (step, false) }
  }

  func actionDidEnd() { latest = nil }

  /// Returns the steps, for the caller to release.
  func clear() -> [UndoStep] {
    let steps = undos.compactMap { $0 } + redos
    (undos, first, redos) = ([], 0, [])
    (groupStep, latest, lastEdit, reversal) = (nil, nil, nil, nil)
    return steps
  }

  /// Tells those who follow the two flags, which runs user code.
  func publish() {
    for (flag, isOn) in [(canUndo, undos.count > first), (canRedo, !redos.isEmpty)]
    where flag.storedValue != isOn { flag.set(isOn, as: owner.object) }
  }
}

/// The timelines of all owners, which it holds weakly (U4).
struct Timelines {
  /// How many living owners one use of a history checks, so that thousands don't slow it down.
  private static var sweepWidth: Int { 64 }

  private(set) var all: [Timeline] = []
  private var byOwner: [ObjectIdentifier: Timeline] = [:]
  private var lastNumber = Ledger.nobody
  private var cursor = 0

  subscript(owner: AnyAuthor) -> Timeline? {
    byOwner[ObjectIdentifier(owner)].flatMap { $0.owner.matches(owner) ? $0 : nil }
  }

  mutating func timeline(of owner: AnyAuthor) -> Timeline {
    if let known = self[owner] { return known }
    lastNumber += 1
    let timeline = Timeline(of: owner, number: lastNumber)
    all.append(timeline)
    byOwner[timeline.key] = timeline
    return timeline
  }

  /// Forgets the owners who have died, and returns their timelines.
  mutating func sweep() -> [Timeline] {
    var (dead, checked) = ([Timeline](), 0)
    while checked < min(all.count, Self.sweepWidth) {
      if cursor >= all.count { cursor = 0 }
      guard all[cursor].owner.object == nil else {
        (cursor, checked) = (cursor + 1, checked + 1)
        continue
      }
      all.swapAt(cursor, all.count - 1)
      let timeline = all.removeLast()
      if byOwner[timeline.key] === timeline { byOwner[timeline.key] = nil }
      dead.append(timeline)
      checked = 0
    }
    return dead
  }
}
