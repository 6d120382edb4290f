/// The delivery rules of one source: which messages go now, which wait, and in what order.
///
/// A channel is apart from its messenger so that a waiting message can keep it, and with it the
/// observations, after the source has died (D7). It belongs to the source's isolation domain, and
/// no access to its properties spans a call, so exclusivity checks are off.
@usableFromInline
package final class Channel {
  /// Must stay the first stored property; see `observations`.
  private var head = RecordListHead()

  @exclusivity(unchecked) private var isDelivering = false
  /// Messages sent during a delivery, which that delivery's call sends next (D2).
  @exclusivity(unchecked) private var backlog = Queue<WaitingMessage>()
  /// How many messages have entered, and left, the thread's queue. Later ones must follow them.
  @exclusivity(unchecked) private var enqueuedCount: UInt32 = 0
  @exclusivity(unchecked) private var dequeuedCount: UInt32 = 0
  /// The last message enqueued, while a Var may still merge a change into it (V4).
  @exclusivity(unchecked) var mergeCandidate: WaitingMessage?

  /// Set for a source that others feed. It runs before each observation begins, and must bring the
  /// source up to date, so that nothing from before reaches the new observer (D3). It returns the
  /// channel to prepare next, if any. Only a living source's channel is prepared, so the closure
  /// may borrow the source.
  @exclusivity(unchecked) var prepareFeed: (() -> Channel?)?

  @exclusivity(unchecked) private var existingLifetime: Lifetime?

  deinit {
    existingLifetime?.end()
    observations.endAll()
  }

  var lifetime: Lifetime {
    let lifetime = existingLifetime ?? Lifetime()
    existingLifetime = lifetime
    return lifetime
  }

  @inline(__always)
  var observations: SourceList {
    SourceList(address: firstField(of: self, as: RecordListHead.self))
  }

  @usableFromInline
  package var isObserved: Bool { observations.isObserved }

  // MARK: Observing

  @usableFromInline
  func add<Message>(
    _ handle: ObservationHandle, ownedBy receiver: Receiver?, handler: ObservationHandler<Message>
  ) {
    handle.setHandler(handler)
    prepareForObserver()
    handle.record.begin(in: observations, ownedBy: receiver?.observations)
    withExtendedLifetime((handle, receiver)) {}
  }

  private func prepareForObserver() {
    mergeCandidate = nil
    var next = prepareFeed?()
    while let upstream = next {
      upstream.mergeCandidate = nil
      next = upstream.prepareFeed?()
    }
  }

  // MARK: Sending

  /// The steady-state send. It returns false, having done nothing, if the message must wait.
  @usableFromInline
  func deliverNow<Message>(_ message: Message, from author: Borrowed<AnyAuthor>) -> Bool {
    guard observations.isObserved else { return true }
    // A closure would not be inlined in generic code.
    @inline(__always)
    func deliverIfFree(on thread: ThreadState) -> Bool {
      guard _fastPath(thread.batch.nesting == 0 && isFree(on: thread)) else { return false }
      deliver(message, from: author, sentAt: Moment.now, on: thread)
      return true
    }
    return ThreadState.borrowed(deliverIfFree)
  }

  /// Delivers `message` to the observations that began by `moment`, now or when its turn comes.
  func send<Message>(
    _ message: Message, from author: AnyAuthor, sentAt moment: UInt64 = Moment.now,
    despiteBatch: Bool = false
  ) {
    guard isObserved else { return }
    ThreadState.borrowed { thread in
      let isHeld = thread.batch.nesting > 0 && !despiteBatch
      if isHeld || !isFree(on: thread) {
        enqueue(
          Waiting(message, from: author, sentAt: moment, on: self), isHeld: isHeld, on: thread)
      } else {
        thread.noteHandlerInBatch()
        deliver(message, from: Borrowed(author), sentAt: moment, on: thread)
      }
    }
    withExtendedLifetime(author) {}
  }

  /// Calls one observation's handler at once, whatever else is waiting.
  package func deliver<Message>(
    to handle: ObservationHandle, from author: AnyAuthor, _ makeMessage: () -> Message
  ) {
    let thread = ThreadState.current
    thread.noteHandlerInBatch()
    func call() {
      let message = makeMessage()
      guard handle.isReceiving else { return }
      handle.call(message, from: Borrowed(author), sentAt: Moment.now)
    }
    if isDelivering {
      thread.depth += 1
      if observations.isBeingWalked { call() } else { observations.whileDelivering(call) }
      thread.depth -= 1
    } else {
      asDelivery(on: thread) { observations.whileDelivering(call) }
    }
    withExtendedLifetime(author) {}
  }

  @inline(__always)
  private func isFree(on thread: ThreadState) -> Bool {
    !isDelivering && enqueuedCount == dequeuedCount && thread.depth < ThreadState.maximumDepth
  }

  @inline(__always)
  private func deliver<Message>(
    _ message: Message, from author: Borrowed<AnyAuthor>, sentAt moment: UInt64,
    on thread: ThreadState
  ) {
    asDelivery(on: thread) { observations.deliver(message, from: author, sentAt: moment) }
  }

  @inline(__always)
  private func asDelivery(on thread: ThreadState, _ body: () -> Void) {
    isDelivering = true
    thread.depth &+= 1
    body()
    // Every wait sets `needsSettling`, so one test covers the backlog too.
    if _slowPath(thread.needsSettling) { return finishBusyDelivery(on: thread) }
    isDelivering = false
    thread.depth &-= 1
  }

  @inline(never)
  private func finishBusyDelivery(on thread: ThreadState) {
    while let next = backlog.popFirst() {
      if !thread.hasRunAway { next.deliver(to: observations) }
    }
    isDelivering = false
    thread.depth -= 1
    thread.settleIfOutermost()
  }

  // MARK: Waiting

  /// Makes `message` wait. `isHeld` says that a batch holds it, whether or not it is blocked too.
  func enqueue(_ message: WaitingMessage, isHeld: Bool, on thread: ThreadState) {
    mergeCandidate = nil
    thread.needsSettling = true
    if !isHeld || isDelivering || thread.depth >= ThreadState.maximumDepth {
      thread.waitCount += 1
    } else {
      message.isOutermost = thread.depth == 0 && !thread.isSettling
    }
    if thread.hasRunAway { return }
    if isDelivering && !isHeld && enqueuedCount == dequeuedCount {
      backlog.append(message)
    } else {
      message.position = enqueuedCount
      enqueuedCount &+= 1
      thread.waiting.append(message)
    }
  }

  /// Whether every earlier message of this channel has left the thread's queue.
  func isNext(_ message: WaitingMessage) -> Bool { message.position == dequeuedCount }

  /// Takes `message` back from the thread's queue, and delivers it.
  func dequeue(_ message: WaitingMessage, on thread: ThreadState) {
    dequeuedCount &+= 1
    if mergeCandidate === message { mergeCandidate = nil }
    if thread.hasRunAway { return }
    if isDelivering {
      backlog.append(message)
    } else {
      asDelivery(on: thread) { message.deliver(to: observations) }
    }
  }
}
