/// Turns a computation's results into the updates of a `Derived` or a tracker.
///
/// It belongs to one isolation domain, and no access to its properties spans a call.
@usableFromInline
package final class ComputedSource {
  /// What the typed half, a `ValueCell`, does for it.
  private final class Operations {
    let recompute: () -> Bool
    let announce: (ComputedSource, _ isNews: Bool) -> Void
    let forgetAnnounced: () -> Void

    init(
      _ recompute: @escaping () -> Bool, _ announce: @escaping (ComputedSource, Bool) -> Void,
      _ forgetAnnounced: @escaping () -> Void
    ) {
      self.recompute = recompute
      self.announce = announce
      self.forgetAnnounced = forgetAnnounced
    }
  }

  package let computation: Computation
  private let valueType: Any.Type
  /// Nil only in `deinit`. Until then it keeps `cell` alive.
  private var ownedCell: Operations?
  private let cell: Borrowed<Operations>
  private let channel: Channel
  @exclusivity(unchecked) private weak var source: AnyObject?
  @exclusivity(unchecked) private var hasValue = false
  @exclusivity(unchecked) private var hasChanged = false
  /// The author of the update that is being announced, or nil for the source itself.
  @exclusivity(unchecked) private var author: AnyAuthor?
  /// Whether the update that is being announced joins `owed`.
  @exclusivity(unchecked) private var isOwing = false
  /// Sends the updates that a new observation cut short. They are for earlier observers only.
  @exclusivity(unchecked) private var owed = Queue<() -> Void>()

  /// While true, a new observer doesn't make the closure run (T4). It runs when this turns false.
  package var isPostponed = false {
    didSet { if channel.isObserved { prepareForObserver() } }
  }

  @usableFromInline
  init(
    of valueType: Any.Type, scheduler: (any ComputationScheduler)?, recompute: @escaping () -> Bool,
    announce: @escaping (ComputedSource, Bool) -> Void, forgetAnnounced: @escaping () -> Void
  ) {
    let operations = Operations(recompute, announce, forgetAnnounced)
    ownedCell = operations
    cell = Borrowed(operations)
    self.valueType = valueType
    channel = Channel()
    computation = Computation(scheduler: scheduler)
    computation.owner = self
  }

  deinit {
    computation.end()
    Teardown.release(&ownedCell)
  }

  /// Sends updates through `source`, which is new and holds this object.
  @usableFromInline
  package func feed<Message>(_ source: Messenger<Message>) {
    self.source = source
    source.adopt(channel)
    let borrowed = Borrowed(self)
    channel.prepareFeed = {
      borrowed.object.prepareForObserver()
      return nil
    }
  }

  // MARK: Reading

  @usableFromInline
  func prepareForRead() {
    if computation.isRefreshing { reportCycle() } else { computation.refresh(for: self) }
    guard let reader = Computation.current, reader.followsModels || !computation.followsModels
    else { return }
    reader.record(computed: computation)
  }

  @inline(never)
  private func reportCycle() {
    let explanation =
      "a computed \(valueType) read itself, directly or through others. Remove that read, or keep "
      + "the earlier value in a Var."
    guard hasValue else { fatalError(Diagnostic(.cycle, explanation).description) }
    ThreadState.withoutRecordingReads { Diagnostics.report(.cycle, explanation) }
  }

  @inline(never)
  private func reportIfNothingWasRead() {
    guard computation.readCount == 0 && !computation.followsModels else { return }
    Diagnostics.report(
      .untrackedRead,
      "a Derived<\(valueType)> read no Var, so it will never change. To follow an @Observable "
        + "model, use a Tracker.")
  }

  // MARK: Sending

  /// Starts a new observer from the current value, and ends the merge for the others (D3).
  private func prepareForObserver() {
    if isPostponed { return }
    if !channel.isObserved { flush() }
    computation.setWatched(true)
    announce(owing: true)
  }

  private func announce(owing: Bool) {
    computation.refresh(for: self)
    author = computation.takeSoleAuthor()
    isOwing = owing || !owed.isEmpty
    cell { $0.announce(self, exchange(&hasChanged, with: false)) }
    author = nil
  }

  /// Delivers the update that is being announced unless it must wait, and says whether it did.
  @usableFromInline
  func deliverNow<Message>(_ update: Message) -> Bool {
    guard !isOwing, ThreadState.borrowed({ $0.batch.nesting == 0 }), let author = author ?? source
    else { return false }
    defer { withExtendedLifetime(author) {} }
    return channel.deliverNow(update, from: Borrowed(author))
  }

  @usableFromInline
  func sendLater<Message>(_ update: Message) {
    let (author, moment) = (author, Moment.now)
    guard isOwing else { return send(update, from: author, sentAt: moment) }
    // Only this object calls what it owes.
    let borrowed = Borrowed(self)
    owed.append { borrowed.object.send(update, from: author, sentAt: moment) }
  }

  private func send<Message>(_ update: Message, from author: AnyAuthor?, sentAt moment: UInt64) {
    if let author = author ?? source { channel.send(update, from: author, sentAt: moment) }
  }
}

extension ComputedSource: ComputationOwner {
  package func execute() -> Bool {
    let isChanged = cell { $0.recompute() }
    #if DEBUG
      if !hasValue { reportIfNothingWasRead() }
    #endif
    hasValue = true
    if isChanged { hasChanged = true }
    return isChanged
  }

  package func flush() {
    guard channel.isObserved else {
      computation.setWatched(false)
      owed = Queue()
      return cell { $0.forgetAnnounced() }
    }
    announce(owing: false)
    while !owed.isEmpty { owed.popFirst()?() }
  }
}
