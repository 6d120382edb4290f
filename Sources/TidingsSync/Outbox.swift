/// The deltas that a replica will send to its observers when the action ends.
final class Outbox {
  private let document: Document
  private let channel: Channel
  private let envelope: Envelope
  @exclusivity(unchecked) private var due = Few<
    (parts: Few<[UInt8]>, author: AnyAuthor, commit: Commit?, moment: UInt64)
  >()
  /// What a loop has kept from being sent. It goes with the next delta.
  private var held = Few<[UInt8]>()
  /// This replica's start, until a delta has had it.
  var unsentStart: Int?

  init(of document: Document, sendingOn channel: Channel, in envelope: Envelope) {
    (self.document, self.channel, self.envelope) = (document, channel, envelope)
  }

  var isEmpty: Bool { due.isEmpty }

  /// Takes a change that has just ended. Those of one commit make one delta.
  func add(
    _ change: Change, encodedAs bytes: [UInt8]?, by author: AnyAuthor, in commit: Commit?,
    isHeld: Bool
  ) {
    guard channel.isObserved else { return }
    let part =
      firstPart(with: change) ?? bytes
      ?? PartWriter.bytes(of: document.part(of: change), in: document.sites)
    if isHeld {
      held.append(part)
    } else if commit != nil && due.last?.commit === commit {
      due.withElement(at: due.count - 1) { $0.parts.append(part) }
    } else {
      due.append((Few(one: part), author, commit, channel.moment))
    }
  }

  /// The change together with the start, or nil if no delta needs to have that.
  private func firstPart(with change: Change) -> [UInt8]? {
    guard let start = unsentStart.take(), document.sites[start].count > 0 else { return nil }
    let before = document.sites.vector.dots.map {
      $0.site == change.site ? Dot(site: $0.site, counter: change.from) : $0
    }
    return document.bytes(after: Vector(before.filter { $0.site != start }))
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
