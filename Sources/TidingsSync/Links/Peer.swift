import Foundation

/// What a link knows of the replica at its other end.
final class Peer {
  enum Stage {
    /// It has not said what it has.
    case unheard
    /// It has, and is to get the rest.
    case behind
    /// It has all that this replica had as the last action ended, or that is on its way.
    case inStep
  }

  let canEdit: Bool
  /// Nil once the link is closed.
  var send: ((Data) -> Void)?
  var stage = Stage.unheard
  var isOwedGreeting = true
  /// The id of this replica's start, if the last greeting called it private.
  var announcedStart: UInt64?

  /// The edits that it is known to have. While it is in step, those that this replica has passed on are left out.
  var version = Replica.Version()
  private var (firstSite, hasPrivateStart) = (UInt64(0), false)
  private var hasSentEdits = false
  /// Whether it has been asked for a catch-up, since a message was damaged or lost.
  private var isAsked = false

  init(canEdit: Bool, send: @escaping (Data) -> Void) {
    (self.canEdit, self.send) = (canEdit, send)
  }

  func take(_ greeting: Greeting) {
    // It has made a new link on the same channel.
    if greeting.wantsGreeting && stage != .unheard {
      (isOwedGreeting, hasSentEdits) = (true, false)
    }
    (stage, version) = (.behind, greeting.version)
    (firstSite, hasPrivateStart) = (greeting.firstSite, greeting.hasPrivateStart)
  }

  /// Notes that a message of edits has come, and whether something is missing in it or before it.
  func noteEdits(leavingGap hasGap: Bool) {
    hasSentEdits = true
    guard stage != .unheard else { return }
    if !exchange(&isAsked, with: hasGap) && hasGap { isOwedGreeting = true }
  }

  /// Whether the site is one of its own, of which it has every edit.
  func owns(_ site: UInt64) -> Bool { Sites.isOwn(site, ofReplicaWithFirst: firstSite) }

  /// A private start that has seen the other side's state mostly gives way, and adds nothing to the document. So its
  /// replica lets the other go first. If both have one, the ids decide.
  var goesFirst: Bool {
    guard let announcedStart, !hasSentEdits else { return false }
    return !hasPrivateStart || firstSite < announcedStart
  }

  /// Whether it may be letting this replica go first, and so needs a catch-up even if that is empty.
  var mayBeWaiting: Bool { hasPrivateStart }
}
