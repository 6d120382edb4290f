/// A message that has been sent and not yet delivered. It keeps its author and its channel alive.
class WaitingMessage {
  final let channel: Channel
  final let author: AnyAuthor
  final let moment: UInt64
  /// Its place among the channel's messages in the thread's queue.
  @exclusivity(unchecked) final var position: UInt32 = 0
  /// Whether only an outermost batch made it wait. It then counts as a send of its own for D6.
  @exclusivity(unchecked) final var isOutermost = false

  fileprivate init(from author: AnyAuthor, sentAt moment: UInt64, on channel: Channel) {
    self.channel = channel
    self.author = keepable(author)
    self.moment = moment
  }

  func deliver(to observations: SourceList) {}
}

final class Waiting<Message>: WaitingMessage {
  @exclusivity(unchecked) var message: Message
  /// Set when merged changes have cancelled each other out.
  @exclusivity(unchecked) var isVoid = false

  init(_ message: Message, from author: AnyAuthor, sentAt moment: UInt64, on channel: Channel) {
    self.message = message
    super.init(from: author, sentAt: moment, on: channel)
  }

  override func deliver(to observations: SourceList) {
    guard !isVoid else { return }
    observations.deliver(message, from: Borrowed(author), sentAt: moment)
    withExtendedLifetime(self) {}
  }
}
