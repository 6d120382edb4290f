/// Tells when the handlers of several replicas keep answering each other's edits.
///
/// Each change has a *round*, which travels with it. That is 0, unless a handler makes the change before a merge's outermost
/// call has returned. Then it is an *answer*, and its round is one more than the least that the merge has brought. An answer whose
/// round is over the limit is held back.
struct Echo {
  static var roundLimit: UInt8 { 8 }
  /// Where many replicas all answer, each round is many times as wide as the last. So each answer from this round on
  /// uses up a credit, and only changes of round 0 earn more.
  private static var firstCostlyRound: UInt8 { 3 }
  private static var creditLimit: Int { 4096 }

  private var cause: (position: Transaction.Position, round: UInt8, isAnswered: Bool)?
  private var credit = 0
  /// For each site that has answers which are held back, its last edit before those.
  private(set) var held: [Dot] = []
  /// Whether a loop has been cut off since the last change of round 0, and whether the user has yet to hear of that.
  private var (isCutOff, isReportDue) = (false, false)

  /// Call this for each site of which a merge brings new edits.
  mutating func noteMerge(ofRound round: UInt8) {
    let position = Transaction.current.markPosition()
    if let cause, cause.position.sharesCall(with: position) {
      let outermost = position.isInHandler(after: cause.position) ? cause.position : position
      self.cause = (outermost, cause.isAnswered ? round : min(round, cause.round), false)
    } else {
      cause = (position, round, false)
    }
    if round == 0 { noteFreshEdit() }
  }

  /// The round of a local change that has just ended. One that goes out takes those that were held with it.
  mutating func round(of change: Change, begunAt position: Transaction.Position) -> UInt8 {
    var round: UInt8 = 0
    if let cause, position.isInHandler(after: cause.position) {
      self.cause?.isAnswered = true
      round = min(cause.round, Self.roundLimit) + 1
    }
    if round == 0 { noteFreshEdit() }
    if round >= Self.firstCostlyRound {
      if credit == 0 { round = Self.roundLimit + 1 } else { credit -= 1 }
    }
    if round <= Self.roundLimit {
      release()
    } else if !held.contains(where: { $0.site == change.site }) {
      held.append(Dot(site: change.site, counter: change.from))
      if !exchange(&isCutOff, with: true) { isReportDue = true }
    }
    return round
  }

  mutating func release() { if !held.isEmpty { held = [] } }

  private mutating func noteFreshEdit() {
    (credit, isCutOff) = (min(credit + Int(Self.roundLimit), Self.creditLimit), false)
  }

  /// What to report, once for each loop.
  mutating func takeReport() -> String? {
    guard exchange(&isReportDue, with: false) else { return nil }
    return
      "handlers on several replicas keep answering each other's edits, so the last answer waits for the next edit or "
      + "catch-up. Have them pass over merged edits, whose author is a Collaborator and whose reason is .patch."
  }
}
