/// The delivery rules of one source: which messages go now, which wait, and in what order.
///
/// A channel is apart from its messenger so that a waiting message can keep it, and with it the
/// observations, after the source has died (D7). It belongs to the source's isolation domain.
@usableFromInline
package final class Channel {
  /// Must stay the first stored property; see `observations`.
  private var head = RecordListHead()

  private var isDelivering = false
  /// Whether a handler that takes an author has ever observed. Until then nobody needs to find one.
  private(set) var needsAuthors = false
  /// Whether it is a transform source's that will send no more.
  var isFinished = false
  /// Advances when an observation begins. A message is for those that began by its moment (D3).
  private(set) var now: UInt64 = 0
  /// Messages sent during a delivery, which that delivery's call sends next (D2).
  private var backlog = LinkedList<WaitingMessage>()
  /// How many messages have entered, and left, the transaction's queue. Later ones must follow.
  private var enqueuedCount: UInt32 = 0
  private var dequeuedCount: UInt32 = 0
  /// The last message in that queue, and the hold in which a later one may merge with it (V4).
  private var lastWaiting: (message: Borrowed<WaitingMessage>, hold: UInt64)?
  /// The last transaction in which a delivery of this channel made something wait.
  private var lastBusy: UInt64 = 0

  // A source that others feed has one of these two. They are used only while it lives.

  var conduit: Conduit?
  /// Brings a computed source up to date, so that nothing from before reaches a new observer (D3).
  var prepare: (() -> Void)?

  /// The model that a feed's messages are about. The feed doesn't hold it, but a message that is still
  /// on its way does, so that whoever saves the model finds it alive.
  package var subject: WeakBox?

  private var existingLifetime: Lifetime?

  #if DEBUG
    let debugLabel: Label
    private var window: SourceList.Window?

    init(label: Label) {
      debugLabel = label
      window = SourceList.Window(on: observations)
      label.observations = window
    }
  #endif

  deinit {
    #if DEBUG
      window?.close()
    #endif
    existingLifetime?.end()
    observations.endAll()
  }

  var lifetime: Lifetime {
    let lifetime = existingLifetime ?? Lifetime()
    existingLifetime = lifetime
    return lifetime
  }

  @inline(__always)
  var observations: SourceList { SourceList(address: firstField(of: self)) }

  @usableFromInline
  package var isObserved: Bool { observations.isObserved }

  /// `now`, for other modules. If they could see that, each send would check its access at run time.
  package var moment: UInt64 { now }

  var isFedByOthers: Bool { conduit != nil || prepare != nil }

  // MARK: Observing

  /// Starts an observation. Its messages will all have a moment of at least `earliest`.
  @usableFromInline
  func add<Message>(
    _ handle: ObservationHandle, ownedBy receiver: Receiver?, handler: ObservationHandler<Message>,
    earliest: UInt64 = 0
  ) {
    #if DEBUG
      handle.willBegin(on: self, ownedBy: receiver)
    #endif
    if case .plain = handler {} else { needsAuthors = true }
    // What a computed source sends as it prepares must find the observation in place.
    let transaction = isFedByOthers ? Transaction.current : nil
    transaction?.hold()
    advance(past: earliest)
    handle.record.begin(
      at: now, in: observations, ownedBy: receiver?.observations, calling: handler)
    if let conduit, !handler.isTimed {
      for channel in withOrigins() { channel.conduit?.didAdd?(handle, conduit.source()) }
    }
    transaction?.releaseHold()
    withExtendedLifetime((handle, receiver)) {}
  }

  /// Ends any merge, and returns a moment that only later messages have. The caller holds messages.
  func divide() -> UInt64 {
    advance(past: 0)
    return now
  }

  /// Sets the messages so far apart from those to come, here and in all that feed this channel.
  private func advance(past earliest: UInt64) {
    guard conduit != nil else {
      prepare?()
      return (now, lastWaiting) = (max(now, earliest) + 1, nil)
    }
    let channels = withOrigins()
    for channel in channels { channel.prepare?() }
    let start = channels.reduce(earliest) { max($0, $1.now) } + 1
    for channel in channels { (channel.now, channel.lastWaiting) = (start, nil) }
  }

  // MARK: Sending

  /// Whether a message that is sent now would not have to wait.
  var canDeliverNow: Bool {
    let transaction = Transaction.current
    return transaction.state.holds == 0 && isFree(in: transaction)
  }

  /// The steady-state send. It returns false, having done nothing, if the message must wait.
  @usableFromInline
  func deliverNow<Message>(_ message: Message, from author: Borrowed<AnyAuthor>) -> Bool {
    guard observations.isObserved else { return true }
    let transaction = Transaction.current
    guard _fastPath(transaction.state.holds == 0 && isFree(in: transaction)) else { return false }
    beginDelivery(in: transaction)
    callObservers(message, from: author, sentAt: now)
    endDelivery(in: transaction)
    return true
  }

  /// Delivers `message` to the observations that began by `moment`, now or when its turn comes.
  func send<Message>(
    _ message: Message, from author: AnyAuthor, sentAt moment: UInt64 = .max,
    despiteBatch: Bool = false
  ) {
    guard isObserved else { return }
    let (transaction, moment) = (Transaction.current, min(moment, now))
    let isHeld = transaction.state.holds > 0 && !despiteBatch
    if isHeld || !isFree(in: transaction) {
      enqueue(Waiting(message, from: author, sentAt: moment, on: self), isHeld: isHeld)
    } else {
      transaction.noteStrangerInBatch()
      beginDelivery(in: transaction)
      callObservers(message, from: Borrowed(author), sentAt: moment)
      endDelivery(in: transaction)
    }
    withExtendedLifetime(author) {}
  }

  /// Calls one observation's handler at once, whatever else is waiting.
  package func deliver<Message>(
    to handle: ObservationHandle, from author: AnyAuthor, _ makeMessage: () -> Message
  ) {
    let transaction = Transaction.current
    func call() {
      let message = makeMessage()
      #if DEBUG
        guard handle.isReceiving else { return handle.noteSkipped() }
        let frame = handle.beginRun()
        defer { frame?.end() }
      #else
        guard handle.isReceiving else { return }
      #endif
      transaction.noteStrangerInBatch()
      handle.call(message, from: Borrowed(author), sentAt: now)
    }
    if isDelivering {
      transaction.state.depth += 1
      if observations.isBeingWalked { call() } else { observations.whileDelivering(call) }
      transaction.state.depth -= 1
    } else {
      beginDelivery(in: transaction)
      observations.whileDelivering(call)
      endDelivery(in: transaction)
    }
    withExtendedLifetime(author) {}
  }

  /// Calls every receiving observation that began by `moment`.
  @inline(__always)
  func callObservers<Message>(
    _ message: Message, from author: Borrowed<AnyAuthor>, sentAt moment: UInt64,
    isMerged: Bool = false
  ) {
    #if DEBUG
      deliverTraced(message, from: author, sentAt: moment, isMerged: isMerged)
    #else
      observations.forEachReceiving(begunBy: moment) { record in
        // Every record's holder is a handle, and the list keeps it alive during a delivery.
        let handle: Borrowed<ObservationHandle> = record.borrowedHolder()
        handle { $0.call(message, from: author, sentAt: moment) }
      }
    #endif
  }

  @inline(__always)
  private func isFree(in transaction: Transaction) -> Bool {
    !isDelivering && enqueuedCount == dequeuedCount
      && transaction.state.depth < Transaction.maximumDepth
  }

  @inline(__always)
  private func beginDelivery(in transaction: Transaction) {
    isDelivering = true
    transaction.noteExcusedReads()
    transaction.state.depth &+= 1
  }

  @inline(__always)
  private func endDelivery(in transaction: Transaction) {
    // Every wait sets `needsSettling`, so one test covers the backlog too.
    if _slowPath(transaction.state.needsSettling) { return finishBusyDelivery(in: transaction) }
    isDelivering = false
    transaction.state.depth &-= 1
  }

  @inline(never)
  private func finishBusyDelivery(in transaction: Transaction) {
    if !backlog.isEmpty { deliverBacklog(in: transaction) }
    (isDelivering, lastBusy) = (false, transaction.state.serial)
    transaction.state.depth &-= 1
    transaction.settleIfOutermost()
  }

  @inline(never)
  private func deliverBacklog(in transaction: Transaction) {
    transaction.drain {
      backlog.remove(after: nil)
    } with: { message in
      if !transaction.hasRunAway { message.deliver() }
      return true
    }
  }

  // MARK: Waiting

  /// Makes `message` wait. `isHeld` says that a hold keeps it, whether or not it is blocked too.
  func enqueue(_ message: WaitingMessage, isHeld: Bool) {
    let transaction = Transaction.current
    // A loop that is longer than the nesting limit never finds its start still delivering.
    let isCutShort = transaction.state.depth >= Transaction.maximumDepth
    message.cause = transaction.cause.leading(
      to: Borrowed(self).address,
      isReturn: isDelivering || isCutShort && lastBusy == transaction.state.serial)
    transaction.charge(message)
    lastWaiting = nil
    if transaction.hasRunAway { return }
    if isDelivering && !isHeld && enqueuedCount == dequeuedCount { return backlog.append(message) }
    message.position = enqueuedCount
    enqueuedCount &+= 1
    transaction.enqueue(message: message)
    if isHeld { lastWaiting = (Borrowed(message), transaction.state.holdSerial) }
  }

  /// The last message, if it is by `author` and the open hold keeps it, with no observation since.
  func heldMessage(by author: Borrowed<AnyAuthor>) -> WaitingMessage? {
    guard let (message, hold) = lastWaiting, hold == Transaction.current.state.holdSerial
    else { return nil }
    return message { Borrowed($0.author) == author ? $0 : nil }
  }

  /// Whether every earlier message of this channel has left the transaction's queue.
  func isNext(_ message: WaitingMessage) -> Bool { message.position == dequeuedCount }

  /// Takes `message` back from the transaction's queue and delivers it. Returns false if it has to
  /// wait on, for a delivery further up the stack.
  func dequeue(_ message: WaitingMessage, in transaction: Transaction) -> Bool {
    dequeuedCount &+= 1
    if dequeuedCount == enqueuedCount { lastWaiting = nil }
    if transaction.hasRunAway { return true }
    guard !isDelivering else {
      backlog.append(message)
      return false
    }
    beginDelivery(in: transaction)
    message.deliver()
    endDelivery(in: transaction)
    return true
  }
}
