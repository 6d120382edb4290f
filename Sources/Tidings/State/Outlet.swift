/// The way from a `Computed` to its observers. It knows nothing of the value's type, and so is
/// compiled once.
@usableFromInline
package final class Outlet {
  private let node: Node
  private let channel: Channel
  private weak var source: AnyObject?
  /// Sends the updates that a new observation cut short. They are for earlier observers only.
  private var owed: [(Outlet) -> Void] = []
  private var isOwing = false

  /// While true, a new observer doesn't make the closure run (T4). It runs when this turns false.
  package var isPostponed = false {
    didSet { if isObserved { node.perform(.prepare) } }
  }

  init(_ node: Node, _ channel: Channel, source: AnyObject, scheduler: (any Scheduler)?) {
    (self.node, self.channel, self.source) = (node, channel, source)
    node.addWatcher(scheduler: scheduler)
    let outlet = Borrowed(self)
    channel.prepare = { outlet { if !$0.isPostponed { $0.node.perform(.prepare) } } }
  }

  @usableFromInline var isObserved: Bool { channel.isObserved }

  /// Forgets the observers that have gone, and says whether a new one is coming.
  @usableFromInline
  func reset(for request: Request) -> Bool {
    node.setWatched(false)
    if exchange(&isOwing, with: false) { _ = exchange(&owed, with: []) }
    return request == .prepare
  }

  /// Brings the value up to date, and returns the author of its change, or nil for the source.
  @usableFromInline
  func refresh(for request: Request) -> AnyAuthor? {
    if request == .prepare { node.setWatched(true) }
    node.refresh()
    return node.takeSoleAuthor()
  }

  /// Delivers `update` unless it must wait, and says whether it did.
  @usableFromInline
  func deliverNow<Message>(_ update: Message, from author: AnyAuthor?, for request: Request) -> Bool
  {
    guard request == .flush, !isOwing else { return false }
    if let author { return channel.deliverNow(update, from: Borrowed(author)) }
    guard let source else { return true }
    defer { withExtendedLifetime(source) {} }
    return channel.deliverNow(update, from: Borrowed(source))
  }

  @usableFromInline
  func sendLater<Message>(_ update: Message, from author: AnyAuthor?, for request: Request) {
    let send = { [moment = channel.now] (outlet: Outlet) in
      guard let author = author ?? outlet.source else { return }
      outlet.channel.send(update, from: author, sentAt: moment)
    }
    guard request == .prepare || isOwing else { return send(self) }
    owed.append(send)
    isOwing = true
  }

  @usableFromInline
  func sendOwedUpdates() {
    while _slowPath(isOwing) {
      // Handlers may add more, which must follow these.
      for send in exchange(&owed, with: []) { send(self) }
      isOwing = !owed.isEmpty
    }
  }
}
