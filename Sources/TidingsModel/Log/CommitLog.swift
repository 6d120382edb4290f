// What happens when Ann runs `card.title.set("Sea", as: ann)` on a board with a feed, a patch feed and a history:
//
// 1. The Var stores "Sea", and tells its journal, which is the index's `Member` for that Var.
// 2. The member asks the log for the current `Commit`. That begins an action, and a commit whose author is Ann and
//    whose reason is `.edit`.
// 3. The member adds a `Record` to the commit: the Var, its old and new value, and the route `cards[7].title`.
// 4. The Var's handlers run. What they change adds records, or another commit if they name another author.
// 5. When all have settled, the log catches up. It merges each member's records into one, and the history reads
//    that as an `Edit`: `.set(old: "", new: "Sea")`. To undo, it will apply that edit's inverse.
// 6. The action ends. The feed sends each commit as a `ChangeSet`, and the patch feed as a patch that tests the
//    card's id and the old title, and replaces the title. The log is empty again.

/// Something that the edits of a model go to. The log holds it weakly.
package protocol LogReader: AnyObject {
  /// A feed's channel. A feed needs no edits while nobody observes it.
  var channel: Channel? { get }
  var needs: CommitLog.Needs { get }
  /// Whether it asks where in a list an element is or was.
  var needsRows: Bool { get }

  /// Offered to the only reader, for a splice that is about to be made with no record before it. If it takes that, the
  /// log makes none, and doesn't tell it of the action's end.
  func take(
    _ splice: TextSplice, of text: Variable<String>, _ member: Member, by author: AnyAuthor?
  ) -> Bool

  /// Called for `.parts`, with what has changed since the last call.
  func read(_ parts: Commit.Parts, of commit: Commit, _ replay: Replay)
  /// Called at once, when these containers have come, gone or moved.
  func didRearrange(_ nodes: [ModelNode], by author: AnyAuthor?)
  /// Called with each commit that is for this reader, and its channel's moment then. It must not edit the model.
  func actionDidEnd(_ commits: Few<(commit: Commit, moment: UInt64)>, _ replay: Replay)
}

extension LogReader {
  package var needsRows: Bool { true }
  package func take(
    _ splice: TextSplice, of text: Variable<String>, _ member: Member, by author: AnyAuthor?
  ) -> Bool { false }
  package func read(_ parts: Commit.Parts, of commit: Commit, _ replay: Replay) {}
  package func didRearrange(_ nodes: [ModelNode], by author: AnyAuthor?) {}
}

/// Gathers the edits of each action of one model, and hands them to its readers (M1, M2).
package final class CommitLog {
  package enum Needs {
    case nothing
    case records
    /// Records, and where their members were as each commit ended.
    case places
    /// Records as they are made, with the rows of lists and the splices of texts.
    case parts
  }

  /// What the log holds while an action is under way, and no longer.
  private final class Action {
    let index: ModelIndex
    let model: any VarContainer
    @exclusivity(unchecked) var readers: Few<any LogReader>
    @exclusivity(unchecked) var commits = Few<Commit>()
    /// How many commits `catchUp` is done with.
    var caughtUp = 0
    var departed: [ModelNode] = []
    var arrived: [ModelNode] = []
    /// The records of the Vars that are being changed in place, which have no new value yet.
    var changing: [Record] = []
    var fault: (any Error)?

    init(of index: ModelIndex, _ model: any VarContainer, for readers: Few<any LogReader>) {
      (self.index, self.model, self.readers) = (index, model, readers)
    }
  }

  private struct WeakReader { weak var reader: (any LogReader)? }

  @exclusivity(unchecked) private var weakReaders: [WeakReader] = []
  @exclusivity(unchecked) private var action: Action?
  private var isCatchingUp = false
  private var unrecorded: ObjectIdentifier?

  func add(_ reader: some LogReader) {
    Origin.beginKeeping()
    weakReaders.append(WeakReader(reader: reader)) { $0.reader == nil }
    action?.readers.append(reader)
  }

  private var readers: Few<any LogReader> {
    if let action { return action.readers }
    var readers = Few<any LogReader>()
    for index in weakReaders.indices {
      if let reader = weakReaders[index].reader { readers.append(reader) }
    }
    return readers
  }

  package var isInAction: Bool { action != nil }

  /// Whether an edit that is made now is recorded.
  var isHeard: Bool {
    action?.commits.isEmpty == false
      || readers.contains { $0.needs != .nothing && $0.channel?.isObserved != false }
  }

  /// Notes why a part of the model can't be heard, to be reported when the action ends.
  func note(_ fault: any Error) { if action?.fault == nil { action?.fault = fault } }

  // MARK: Recording

  /// Runs a reader's own edit of `source`, which is not recorded if there is no other reader. It must have caught up.
  package func withOwnEdit(of source: AnyObject, _ edit: () -> Void) {
    let isAlone = weakReaders.count == 1 || readers.count == 1
    let outer = exchange(&unrecorded, with: isAlone ? ObjectIdentifier(source) : nil)
    edit()
    unrecorded = outer
  }

  /// Says whether a splice needs no record, since it is a reader's own or the only reader has taken it.
  func handOver(
    _ splice: TextSplice, of text: Variable<String>, _ member: Member
  ) -> Bool {
    if unrecorded == ObjectIdentifier(text) { return true }
    guard action == nil, member.field.role == .text, case let readers = readers, readers.count == 1
    else { return false }
    return readers[0].take(splice, of: text, member, by: Transaction.current.credit.author)
  }

  /// The commit for an edit of `source` that is made now, or nil if nobody would read it.
  func currentCommit(for source: AnyObject, of index: ModelIndex) -> Commit? {
    if unrecorded == ObjectIdentifier(source) { return nil }
    if action == nil, case let readers = readers, !readers.isEmpty, let model = index.model {
      action = Action(of: index, model, for: readers)
      Transaction.current.atEndOfAction(endAction)
    }
    guard let action, isHeard else { return nil }
    if let open = openCommit { return open }
    if action.readers.contains(where: { $0.needs == .places }) { action.commits.last?.keepPlaces() }
    let commit = Commit(after: action.commits.last, of: action.model, for: action.readers)
    action.commits.append(commit)
    return commit
  }

  private var openCommit: Commit? {
    guard let action, let last = action.commits.last else { return nil }
    return last.takesEdits(of: action.model, for: action.readers) ? last : nil
  }

  /// The last record, if it is of `member` and an edit that is made now would merge with it.
  func openRecord(of member: Member) -> Record? { openCommit?.openRecord(of: member) }

  func beginChangeInPlace(of member: Member) {
    guard let record = openRecord(of: member) else { return }
    action?.changing.append(record)
    record.letGoOfNewValue()
  }

  func endChangeInPlace(of member: Member) -> Record? {
    action?.changing.last?.member === member ? action?.changing.removeLast() : nil
  }

  func willRearrange(_ member: Member, departing: [ModelNode], arriving: [ModelNode]) {
    guard let action else { return }
    for node in departing { node.formerParents = [member] }
    action.departed += departing
    action.arrived += arriving.filter {
      $0.formerParents.isEmpty || $0.parents.contains { $0 !== member }
    }
    if !departing.isEmpty { action.commits.last?.keepOrder(of: member) }
  }

  func didRearrange(_ nodes: [ModelNode], by author: AnyAuthor?) {
    for reader in action?.readers ?? Few() { reader.didRearrange(nodes, by: author) }
  }

  // MARK: Reading

  /// Hands the records so far to the readers that need parts. Later edits don't merge with them.
  package func catchUp() {
    guard let action, !exchange(&isCatchingUp, with: true) else { return }
    defer { isCatchingUp = false }
    lazy var replay = Replay(action.commits)
    while action.caughtUp < action.commits.count {
      let commit = action.commits[action.caughtUp]
      if commit.needsParts {
        let parts = commit.takeParts(stoppingAt: action.changing.first, replay, in: action.index)
        for number in commit.moments.indices {
          action.readers[number].read(parts, of: commit, replay)
        }
        if commit.hasUnreadRecords { return }
      }
      guard commit !== action.commits.last else { return }
      action.caughtUp += 1
    }
  }

  private func endAction() {
    guard let action else { return }
    Reading.unheeded {
      catchUp()
      for node in action.arrived { action.index.noteSharing(in: node) }
      self.action = nil
      for node in action.departed { node.formerParents = [] }
      let replay = Replay(action.commits)
      for (number, reader) in action.readers.enumerated() {
        var commits = Few<(commit: Commit, moment: UInt64)>()
        for commit in action.commits where number < commit.moments.count {
          commits.append((commit, commit.moments[number]))
        }
        reader.actionDidEnd(commits, replay)
      }
    }
    guard let fault = action.fault else { return }
    Diagnostics.report(.unsavable, "a part that was added to a model can't be heard. \(fault)")
  }
}
