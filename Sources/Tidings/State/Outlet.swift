/// The way from a computed source to its observers. It knows nothing of the value's type, and so
/// most of it is compiled once.
@usableFromInline
package struct Outlet {
  @usableFromInline
  struct State {
    /// Nil until the source has a channel. It must stay first, to be borrowed by its place.
    fileprivate var channel: Channel?
    /// Used only while an observation of the source begins.
    fileprivate var borrowedSource: Borrowed<AnyObject>?
    /// A weak reference is dear, so this is nil until a handler needs authors.
    fileprivate var source: WeakBox?
    /// Sends the updates that a new observation cut short. They are for earlier observers only.
    fileprivate var owed: [(Outlet) -> Void]?
    fileprivate var isPostponed = false

    @usableFromInline
    init() {}
  }

  @usableFromInline let node: Node
  /// The node's body holds it.
  @usableFromInline let place: Place<State>

  @inlinable @inline(__always)
  init(of node: Node, at place: Place<State>) { (self.node, self.place) = (node, place) }

  /// Sends updates through `channel`, in the name of `source` if in nobody else's.
  package func connect(_ channel: Channel, of source: AnyObject, scheduler: (any Scheduler)?) {
    place.state.channel = channel
    place.state.borrowedSource = Borrowed(source)
    let watcher = node.addWatcher(scheduler: scheduler)
    channel.prepare = { watcher.node.perform(.prepare) }
  }

  /// While postponed, a new observer doesn't make the closure run (T4). It runs when that ends.
  package func setPostponed(_ isPostponed: Bool) {
    place.state.isPostponed = isPostponed
    if isObserved { node.perform(.prepare) }
  }

  /// Acts on a flush or a new observer: comes up to date, and sends what `takeNews` gives.
  ///
  /// `forget` takes out what was kept for observers that have gone.
  @inlinable @inline(__always)
  func announce<Forgotten, Message>(
    _ request: Request, forget: () -> Forgotten, takeNews: () -> Message?
  ) {
    if _slowPath(!isObserved) {
      // A value's `deinit` may begin an observation, so it goes last.
      let forgotten = forget()
      reset()
      extendLifetime(forgotten)
      if request == .flush { return }
    }
    guard request == .flush || beginWatching() else { return }
    let author = refresh()
    #if DEBUG
      let frame = node.resumeRun()
      defer { frame.end() }
    #endif
    if let news = takeNews(), request == .prepare || !deliverNow(news, from: author) {
      sendLater(news, from: author, isCutShort: request == .prepare)
    }
    if request == .flush { sendOwedUpdates() }
  }

  /// Comes up to date. If there is then nothing to send, that completes a flush, and it returns true.
  func flushesQuietly(if hasNoNews: () -> Bool) -> Bool {
    guard isObserved && place.state.owed == nil else { return false }
    node.refresh()
    guard hasNoNews() else { return false }
    _ = node.takeSoleAuthor()
    return true
  }

  @inline(__always)
  private var channel: Borrowed<Channel> { Borrowed(firstFieldAt: place)! }

  @usableFromInline var isObserved: Bool { channel { $0.isObserved } }

  /// Forgets the observers that have gone.
  @usableFromInline
  func reset() {
    node.setWatched(false)
    extendLifetime(place.state.owed.take())
  }

  /// Starts watching for a new observer, unless that is postponed.
  @usableFromInline
  func beginWatching() -> Bool {
    if place.state.isPostponed { return false }
    if place.state.source == nil && channel({ $0.needsAuthors }) {
      place.state.source = WeakBox(place.state.borrowedSource?.object)
      node.keepAuthors()
    }
    node.setWatched(true)
    return true
  }

  /// Brings the value up to date, and returns the author of its change, or nil for the source. If no
  /// handler takes an author, the channel stands in.
  @usableFromInline
  func refresh() -> AnyAuthor? {
    node.refresh()
    return node.takeSoleAuthor()
  }

  /// Delivers `update` unless it must wait, and says whether it did.
  @usableFromInline
  func deliverNow<Message>(_ update: Message, from author: AnyAuthor?) -> Bool {
    guard place.state.owed == nil, Transaction.current.state.holds == 0 else { return false }
    guard place.state.source != nil else {
      return channel { $0.deliverNow(update, from: Borrowed($0)) }
    }
    guard let author = author ?? place.state.source?.object else { return true }
    defer { withExtendedLifetime(author) {} }
    return channel { $0.deliverNow(update, from: Borrowed(author)) }
  }

  @usableFromInline
  func sendLater<Message>(_ update: Message, from author: AnyAuthor?, isCutShort: Bool) {
    let moment = channel { $0.now }
    guard isCutShort || place.state.owed != nil else {
      return send(update, from: author, at: moment)
    }
    if place.state.owed == nil { place.state.owed = [] }
    place.state.owed?.append { $0.send(update, from: author, at: moment) }
  }

  private func send<Message>(_ update: Message, from author: AnyAuthor?, at moment: UInt64) {
    let channel = channel.object
    guard let author = author ?? (place.state.source == nil ? channel : place.state.source?.object)
    else { return }
    channel.send(update, from: author, sentAt: moment)
  }

  @usableFromInline
  func sendOwedUpdates() {
    // Handlers may add more, which must follow these.
    while _slowPath(place.state.owed != nil), let owed = exchange(&place.state.owed, with: []) {
      for send in owed { send(self) }
      if place.state.owed?.isEmpty == true { place.state.owed = nil }
    }
  }
}
