/// A message that has been sent and not yet delivered. It keeps its author and its channel alive.
@usableFromInline
class WaitingMessage: Job {
  final let channel: Channel
  final let author: AnyAuthor
  final let moment: UInt64
  /// Its place among the channel's messages in the transaction's queue.
  final var position: UInt32 = 0

  init(from author: AnyAuthor, sentAt moment: UInt64, on channel: Channel) {
    self.channel = channel
    self.author = keepable(author)
    self.moment = moment
  }

  final override func perform(in transaction: Transaction) {
    _ = channel.dequeue(self, in: transaction)
  }

  /// Whether it is a Var's own held update, and not a message that was sent through the Var.
  var canMerge: Bool { false }

  /// Calls `deliver(_:)` with the message.
  func deliver() {}

  @inline(__always)
  final func deliver<Message>(_ message: Message, isMerged: Bool = false) {
    channel.callObservers(message, from: Borrowed(author), sentAt: moment, isMerged: isMerged)
    withExtendedLifetime(self) {}
  }
}

final class Waiting<Message>: WaitingMessage {
  private let message: Message

  init(_ message: Message, from author: AnyAuthor, sentAt moment: UInt64, on channel: Channel) {
    self.message = message
    super.init(from: author, sentAt: moment, on: channel)
  }

  override func deliver() { deliver(message) }
}
