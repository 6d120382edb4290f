/// Turns what an `EditLog` has gathered into a feed's messages.
package protocol Scribe: AnyObject {
  /// Called as each edit is committed, with the places that its member has in the tree now, and the
  /// elements that the edit has brought into a list of containers.
  func didRecord(_ record: Record, at places: [Place], bringing arrivals: [Seated])

  func actionDidEnd(_ action: EditLog.Action, on channel: Channel)
}

/// Hears every member of a model, and gathers the edits of each action (M1, M2).
///
/// A feed holds it. It holds the model weakly, and nothing else of it between actions.
package final class EditLog {
  /// The edits that become one message.
  package struct Run {
    package let author: AnyAuthor
    package let purpose: Origin.Purpose
    /// A run is for those who began to observe before it (D3).
    package let moment: UInt64
    package fileprivate(set) var records: [Record]
  }

  package struct Action {
    package let model: any VarContainer
    package fileprivate(set) var runs: [Run] = []
    /// Why an element that came can't be heard.
    fileprivate(set) var fault: (any Error)?
  }

  /// What the model holds in place of the log.
  final class Anchor {
    weak var log: EditLog?
  }

  let anchor = Anchor()
  let surveyor: Surveyor
  private weak var model: (any VarContainer)?
  private let channel: Channel
  private let scribe: any Scribe
  private var action: Action?
  /// Counts the actions that have ended.
  private(set) var actionNumber = 0

  package init(
    of model: any VarContainer, for channel: Channel, surveyor: Surveyor, scribe: any Scribe
  ) throws {
    self.surveyor = surveyor
    (self.model, self.channel, self.scribe) = (model, channel, scribe)
    anchor.log = self
    Origin.beginKeeping()
    var attacher = Attacher(for: self, refusesCycles: true)
    Reading.unheeded { attacher.attach([(model, Seat(root: model))]) }
    if let fault = attacher.fault { throw fault }
  }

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
      && run.moment == channel.moment
  }

  /// Notes that an action is under way. Returns whether anyone will hear of its edits.
  func beginEdit() -> Bool {
    if action == nil {
      guard let model else { return false }
      action = Action(model: model)
      Transaction.current.atEndOfAction(endAction)
    }
    return channel.isObserved
  }

  /// Call `beginEdit` first.
  func append(_ record: Record) {
    guard let model = action?.model else { return }
    if continuesLastRun, let count = action?.runs.count {
      action?.runs[count - 1].records.append(record)
    } else {
      let (author, purpose) = Transaction.current.credit
      let run = Run(
        author: author ?? model, purpose: purpose, moment: channel.moment, records: [record])
      action?.runs.append(run)
    }
  }

  func didRecord(_ record: Record, at places: [Place], bringing arrivals: [Seated] = []) {
    scribe.didRecord(record, at: places, bringing: arrivals)
  }

  func noteFault(_ error: any Error) { if action?.fault == nil { action?.fault = error } }

  private func endAction() {
    guard var action = action.take() else { return }
    actionNumber += 1
    Reading.unheeded {
      for index in action.runs.indices { action.runs[index].records.removeAll { !$0.finish() } }
      scribe.actionDidEnd(action, on: channel)
    }
  }
}

extension Reading {
  /// Runs the library's own reads of a model, which are nobody's dependencies.
  package static func unheeded(_ body: () -> Void) { apart { withoutTracking(body) } }
}
