/// What a rate limit holds back: the last message or, where messages merge, all of them as one (S5).
class HeldMessage<Message> {
  fileprivate var latest: Message
  /// Nil if the message stands for those of several authors.
  fileprivate(set) var author: AnyAuthor?
  private let source: AnyObject

  /// The subclass that suits the message type. Finding that out is slow, so keep the result.
  static var kind: HeldMessage.Type {
    guard let type = Message.self as? any MergingMessage.Type else { return self }
    return type.heldKind as! HeldMessage.Type
  }

  required init(_ message: Message, from author: AnyAuthor, keeping source: AnyObject) {
    (latest, self.author, self.source) = (message, keepable(author), source)
  }

  var message: Message { latest }

  func add(_ message: Message, from author: AnyAuthor) {
    extendLifetime(
      (exchange(&latest, with: message), exchange(&self.author, with: keepable(author))))
  }

  fileprivate final func credit(_ other: AnyAuthor) {
    if author !== other { extendLifetime(author.take()) }
  }
}

private final class MergedMessage<Message: MergingMessage>: HeldMessage<Message> {
  /// What was sent while a merge ran user code, or released it.
  private var interruptions: [Message]?

  override func add(_ message: Message, from author: AnyAuthor) {
    guard interruptions == nil else {
      interruptions?.append(message)
      return credit(author)
    }
    interruptions = []
    latest.merge(message)
    credit(author)
    while let messages = interruptions, !messages.isEmpty {
      interruptions = []
      for message in messages { latest.merge(message) }
    }
    interruptions = nil
  }
}

private final class PairedMessages<Message: MergingMessage>: HeldMessage<Message> {
  private var later = MergeStack<Message>()

  override var message: Message {
    var message = latest
    if let later = later.merged { message.merge(later) }
    return message
  }

  override func add(_ message: Message, from author: AnyAuthor) {
    let used = later.append(message)
    credit(author)
    extendLifetime(used)
  }
}

extension MergingMessage {
  fileprivate static var heldKind: AnyClass {
    self is any MergesInPairs.Type ? PairedMessages<Self>.self : MergedMessage<Self>.self
  }
}
