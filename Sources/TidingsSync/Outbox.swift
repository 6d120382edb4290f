/// The deltas that a replica will send to its observers when the action ends.
final class Outbox {
  private let channel: Channel
  private let envelope: Envelope
  @exclusivity(unchecked) private var due = Few<
    (parts: Few<[UInt8]>, author: AnyAuthor, commit: Commit?, moment: UInt64)
  >()
  /// What a loop has kept from being sent. It goes with the next delta.
  private var held = Few<[UInt8]>()

  init(sendingOn channel: Channel, in envelope: Envelope) {
    (self.channel, self.envelope) = (channel, envelope)
  }

  var wantsParts: Bool { channel.isObserved }
  var isEmpty: Bool { due.isEmpty }

  /// The parts of one commit make one delta.
  func add(_ part: [UInt8], by author: AnyAuthor, in commit: Commit?, isHeld: Bool) {
    if isHeld {
      held.append(part)
    } else if commit != nil && due.last?.commit === commit {
      due.withElement(at: due.count - 1) { $0.parts.append(part) }
    } else {
      due.append((Few(one: part), author, commit, channel.moment))
    }
  }

  /// No handler runs before it returns.
  func send() {
    for (parts, author, _, moment) in exchange(&due, with: Few()) {
      let delta = Replica.Delta(
        parts: held.isEmpty ? parts : exchange(&held, with: Few()) + parts, envelope: envelope)
      Transaction.current.sendSummary(
        delta, on: channel, from: author, tagged: Origin.Tag(), sentAt: moment
      ) { self.held += delta.parts }
    }
  }
}
