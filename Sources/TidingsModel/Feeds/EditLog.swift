/// Turns what an `EditLog` has gathered into a feed's messages, or a history's steps.
package protocol Scribe: AnyObject {
  /// Called as each edit is committed, with the places that its member has in the tree now, and the
  /// elements that the edit has brought into a list of containers.
  func didRecord(_ record: Record, at places: [Place], bringing arrivals: [Seated])

  func actionDidEnd(_ action: EditLog.Action)
}

/// Hears every member of a model, and gathers the edits of each action (M1, M2).
///
/// A feed or a history holds it. It holds the model weakly, and nothing else of it between actions.
package final class EditLog {
  /// The edits that become one message.
  package struct Run {
    package let author: AnyAuthor
    package let purpose: Origin.Purpose
    /// A run is for those who began to observe before it (D3).
    package let moment: UInt64
    package fileprivate(set) var records: [Record] = []
  }

  package struct Action {
    package let model: any VarContainer
    package fileprivate(set) var runs: [Run] = []
    /// Why an element that came can't be heard.
    fileprivate var fault: (any Error)?

    func reportFault(of hearer: String) {
      guard let fault else { return }
      Diagnostics.report(.unsavable, "\(hearer) can't hear an element that was added. \(fault)")
    }
  }

  /// What the model holds in place of the log.
  final class Anchor {
    weak var log: EditLog?
  }

  let anchor = Anchor()
  let surveyor: Surveyor
  private(set) weak var model: (any VarContainer)?
  /// The feed's. Without one, every edit is wanted.
  private let channel: Channel?
  private let scribe: any Scribe
  private var action: Action?
  /// Counts the actions that have ended.
  private(set) var actionNumber = 0

  package init(
    of model: any VarContainer, for channel: Channel?, surveyor: Surveyor, scribe: any Scribe
  ) throws {
    self.surveyor = surveyor
    (self.model, self.channel, self.scribe) = (model, channel, scribe)
    anchor.log = self
    channel?.subject = WeakBox(model)
    Origin.beginKeeping()
    var attacher = Attacher(for: self, refusesCycles: true)
    Reading.unheeded { attacher.attach([(model, Seat(root: model))]) }
    if let fault = attacher.fault { throw fault }
  }

  var isInAction: Bool { action != nil }

  /// The last record, if it is of `source` and an edit that is made now would merge with it.
  func openRecord(of source: ObjectIdentifier) -> Record? {
    guard let last = action?.runs.last?.records.last, ObjectIdentifier(last.source) == source
    else { return nil }
    return continuesLastRun ? last : nil
  }

  private var continuesLastRun: Bool {
    guard let action, let run = action.runs.last else { return false }
    let (author, purpose) = Transaction.current.credit
    return run.author === author ?? action.model && run.purpose == purpose
      && run.moment == channel?.moment ?? 0
  }

  /// Notes that an action is under way. Returns whether anyone will hear of its edits.
  func beginEdit() -> Bool {
    if action == nil {
      guard let model else { return false }
      action = Action(model: model)
      Transaction.current.atEndOfAction(endAction)
    }
    return channel?.isObserved ?? true
  }

  /// Makes the last run one for edits that are made now. Call `beginEdit` first.
  func beginRun() {
    guard let model = action?.model, !continuesLastRun else { return }
    let (author, purpose) = Transaction.current.credit
    let run = Run(author: author ?? model, purpose: purpose, moment: channel?.moment ?? 0)
    action?.runs.append(run)
  }

  /// Call `beginEdit` first.
  func append(_ record: Record) {
    beginRun()
    if let count = action?.runs.count { action?.runs[count - 1].records.append(record) }
  }

  func didRecord(_ record: Record, at places: [Place], bringing arrivals: [Seated] = []) {
    scribe.didRecord(record, at: places, bringing: arrivals)
  }

  func noteFault(_ error: any Error) { if action?.fault == nil { action?.fault = error } }

  /// Hands over the runs so far of the action that is under way. Later edits begin a new one.
  func takeRuns() -> [Run] {
    guard var runs = action?.runs, !runs.isEmpty else { return [] }
    action?.runs = []
    Self.finish(&runs)
    return runs
  }

  private static func finish(_ runs: inout [Run]) {
    for index in runs.indices { runs[index].records.removeAll { !$0.finish() } }
  }

  private func endAction() {
    guard var action = action.take() else { return }
    actionNumber += 1
    Reading.unheeded {
      Self.finish(&action.runs)
      scribe.actionDidEnd(action)
    }
  }
}

extension Surveyor {
  /// Tells the logs that hear `container` that it is being restored, whether or not that changes it.
  package func announceRestore(of container: any VarContainer) {
    for case let tap as Tap in sources(of: container).first?.source?.journals ?? [] {
      tap.noteRestore()
    }
  }
}
