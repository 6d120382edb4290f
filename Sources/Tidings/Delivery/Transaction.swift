/// Something that waits in a transaction's queue.
@usableFromInline
package class Job: Link {
  @exclusivity(unchecked) final var cause = Cause()
  /// What it has taken from the budget.
  fileprivate final var cost: Int32 = 0

  /// Does the work or, after a runaway, gives it up.
  func perform(in transaction: Transaction) {}
}

/// A job that is done even after a runaway, since it only tidies up.
final class Chore: Job {
  private let work: () -> Void

  init(_ work: @escaping () -> Void) { self.work = work }

  override func perform(in transaction: Transaction) { work() }
}

/// What is going on in the current call stack, and what waits for it to unwind. Between outermost
/// calls it is back at rest, so it doesn't matter that actors move between threads.
@usableFromInline
package struct Transaction: Placed {
  struct State: PerThread {
    static var slot: ThreadSlot { .transaction }

    /// How many deliveries are on the stack.
    var depth = 0
    /// How many holds are open. Each batch is one.
    var holds = 0
    /// Whether the outermost call has anything to do before it returns.
    var needsSettling = false
    var isSettling = false

    /// The waiting messages in order, and after them the Deriveds that are due.
    var queue = LinkedList<Job>()
    var lastMessage: Borrowed<Job>?
    /// The last message from before the outermost hold.
    var lastBeforeHold: Borrowed<Job>?
    /// Changes whenever held messages are let go.
    var holdSerial: UInt64 = 0
    /// Changes whenever everything has settled.
    var serial: UInt64 = 1
    /// What follows when the queue is empty.
    var endings = LinkedList<Job>()
    var summaries = LinkedList<Job>()

    /// What led to the work that is running, and how much of the budget is gone (D6).
    var cause = Cause()
    var spent = 0
    var greatestWidth: Int32 = 1
    var budget = Cause.budget
    /// The authors that waiting work may have as its `Origin`, and the models of feeds that have sent.
    var keptAuthors = Few<AnyAuthor>()
    /// The depth of the code that opened a tagged batch, which its handlers exceed.
    var taggedDepth = -1

    /// How often, in debug builds, code has run whose reads are not its caller's (T9).
    var excuseCount = 0
    #if DEBUG
      var tracing = Tracer.State()
    #endif

    var batch = Batch()
    var clock = ThreadClock()
  }

  let place: Place<State>

  @inline(__always)
  package static var current: Transaction { Transaction(place: State.current) }

  /// Deliveries nested deeper than this wait for the stack to unwind (D5).
  static var maximumDepth: Int { 64 }

  package var cause: Cause { state.cause }
  /// The same for all that one outermost call leads to.
  package var serial: UInt64 { state.serial }
  package var thread: UInt32 { state.clock.thread }
  @inline(__always) var hasRunAway: Bool { state.spent >= state.budget }

  /// Runs `body` with a smaller budget, so that tests of loops end sooner.
  package static func withBudget(_ budget: Int, _ body: () -> Void) {
    let outer = exchange(&current.state.budget, with: budget)
    body()
    current.state.budget = outer
  }

  @inline(__always)
  func noteExcusedReads() {
    #if DEBUG
      state.excuseCount &+= 1
    #endif
  }

  // MARK: Waiting

  /// Takes the cost of `job`, which is about to wait, from the budget.
  @inline(__always)
  func charge(_ job: Job) {
    state.needsSettling = true
    job.cost = Int32(job.cause.cost(of: state.budget))
    guard _slowPath(job.cost > 0) else { return }
    // One step of a loop may be as wide as it likes.
    state.cause.width &+= 1
    if state.cause.width > state.greatestWidth {
      (state.greatestWidth, job.cost) = (state.cause.width, 0)
    }
    state.spent += Int(job.cost)
    #if DEBUG
      if hasRunAway && state.tracing.runaway == nil { state.tracing.runaway = job.cause }
    #endif
  }

  func enqueue(message: WaitingMessage) {
    state.queue.insert(message, after: state.lastMessage)
    state.lastMessage = Borrowed(message)
  }

  /// Has `job` performed when no message waits any more.
  @inline(__always)
  func enqueue(afterMessages job: Job) {
    charge(job)
    state.queue.append(job)
  }

  /// Has `chore` done after all that waits now. The caller holds messages.
  func tidyUpLater(_ chore: @escaping () -> Void) { enqueue(afterMessages: Chore(chore)) }

  /// Holds messages until the matching `releaseHold`.
  @inline(__always)
  func hold() {
    if state.holds == 0 { state.lastBeforeHold = state.lastMessage }
    state.holds &+= 1
  }

  @inline(__always)
  func releaseHold() {
    #if DEBUG
      defer { Tracer.printLogIfAtRest() }
    #endif
    if _slowPath(state.holds == 1 && state.batch.id != 0) { endBatch() }
    state.holds &-= 1
    guard state.needsSettling, state.holds == 0 else { return }
    state.holdSerial &+= 1
    if state.depth == 0 && !state.isSettling {
      settle()
    } else if state.lastMessage != state.lastBeforeHold && state.depth < Self.maximumDepth {
      deliverHeldMessages()
    }
  }

  // MARK: Working off what waits

  /// Finishes everything that waits, unless a call further up the stack will.
  @inline(__always)
  func settleIfOutermost() {
    if state.needsSettling && state.depth == 0 && state.holds == 0 && !state.isSettling { settle() }
  }

  @inline(never)
  private func settle() {
    state.isSettling = true
    let outer = state.cause
    while let job = takeJob(after: nil) ?? takeJobAfterAction() {
      state.cause = job.cause
      job.perform(in: self)
    }
    state.cause = outer
    let hadRunAway = hasRunAway
    (state.spent, state.needsSettling, state.isSettling) = (0, false, false)
    (state.serial, state.greatestWidth) = (state.clock.tick(), 1)
    if _slowPath(!state.keptAuthors.isEmpty) {
      extendLifetime(exchange(&state.keptAuthors, with: Few()))
    }
    if _slowPath(hadRunAway) { reportRunaway() }
    #if DEBUG
      Tracer.printLogIfAtRest()
    #endif
  }

  private func reportRunaway() {
    #if DEBUG
      let cause = state.tracing.runaway.take() ?? cause
    #endif
    Diagnostics.reportRunaway(
      "a feedback loop took \(state.budget) steps, so all that was waiting was dropped. Look for "
        + "handlers that keep triggering each other, and let one of them stop.", after: cause)
  }

  @inline(__always)
  private func takeJob(after position: Borrowed<Job>?) -> Job? {
    if state.queue.element(after: position) == state.lastMessage { state.lastMessage = position }
    return state.queue.remove(after: position)
  }

  /// Delivers the messages of a hold inside a handler, and what their handlers add. A message stays
  /// if its source has an earlier one, which belongs to a call further up the stack.
  @inline(never)
  private func deliverHeldMessages() {
    var kept = state.lastBeforeHold
    drain {
      while kept != state.lastMessage {
        let next = state.queue.element(after: kept)
        if let message = next?.object as? WaitingMessage, message.channel.isNext(message) {
          _ = takeJob(after: kept)
          return message
        }
        kept = next
      }
      return nil
    } with: {
      $0.channel.dequeue($0, in: self)
    }
  }

  /// Works off some jobs inside a call. If they come to an end they were no endless loop, so their
  /// cost goes back to the budget. `perform` says whether the job is done.
  @inline(__always)
  func drain(_ next: () -> WaitingMessage?, with perform: (WaitingMessage) -> Bool) {
    let outer = state.cause
    var refund = 0
    while let job = next() {
      state.cause = job.cause
      if perform(job) { refund += Int(job.cost) }
    }
    state.cause = outer
    if !hasRunAway { state.spent -= refund }
  }
}

/// Finishes what waits on this thread, unless a call further up the stack will.
@usableFromInline
func settleIfOutermost() { Transaction.current.settleIfOutermost() }
