/// Runs `body` and holds its messages until it ends, so that observers never see half a change.
///
/// ```swift
/// withBatch(as: ann) {
///   firstName <- "Ada"
///   lastName <- "Lovelace"
/// }
/// ```
///
/// Values change at once. Messages go out in order when the outermost batch ends, even if it
/// throws. A Var's consecutive changes by one author merge into one update.
///
/// - Parameters:
///   - author: The default author inside `body`. If nil, an enclosing batch's author still applies.
///   - isolation: The caller's actor. Its trackers send as the batch ends.
///   - body: The changes to make.
/// - Returns: What `body` returns.
/// - Throws: What `body` throws.
public func withBatch<Result>(
  as author: AnyAuthor? = nil, isolation: isolated (any Actor)? = #isolation,
  _ body: () throws -> Result
) rethrows -> Result {
  let transaction = Transaction.current
  let origin = enterOrigin(author, for: nil)
  let outer = transaction.openBatch(as: author, on: isolation.map { ObjectIdentifier($0) })
  defer {
    transaction.closeBatch(restoring: outer)
    origin?.leave()
    withExtendedLifetime(author) {}
  }
  return try body()
}

/// The open batch. Its authors and its actor are kept alive by the calls that named them.
struct Batch {
  /// What one `withBatch` call sets, and puts back when it ends.
  struct Scope {
    /// The default author, for code at delivery depth `depth` and so not for handlers (V4).
    var author: Borrowed<AnyAuthor>?
    var depth = 0
    /// When the outermost `withBatch` call began, or zero if none is open.
    var epoch: UInt64 = 0
  }

  /// Unique in the process, or zero if no batch is open.
  var id: UInt64 = 0
  var actor: ObjectIdentifier?
  var scope = Scope()
  /// When the batch began or, while it ends, the tracked body that is running.
  var start: UInt64 = .max
  var owner: Borrowed<AnyAuthor>?
  /// Whether anyone but the outermost batch's author, its owner, may have acted in it.
  var isMixed = false
  var onEnd: (() -> Void)?
}

extension Transaction {
  /// Runs `body` as a batch on `actor` that only the library's own code opened.
  package func withLibraryBatch(on actor: ObjectIdentifier?, _ body: () -> Void) {
    openBatch(on: actor)
    body()
    releaseHold()
  }

  private func openBatch(on actor: ObjectIdentifier?) {
    hold()
    if let actor { state.batch.actor = actor }
    guard state.batch.id == 0 else { return }
    state.batch.id = state.clock.tick()
    state.batch.start = state.clock.now
  }

  fileprivate func openBatch(as author: AnyAuthor?, on actor: ObjectIdentifier?) -> Batch.Scope {
    let outer = state.batch.scope
    if let author = author.map(Borrowed.init) {
      if state.holds == 0 { state.batch.owner = author }
      if author != state.batch.owner { state.batch.isMixed = true }
      (state.batch.scope.author, state.batch.scope.depth) = (author, state.depth)
    }
    if outer.epoch == 0 { state.batch.scope.epoch = Epoch.now }
    openBatch(on: actor)
    return outer
  }

  fileprivate func closeBatch(restoring outer: Batch.Scope) {
    let epoch = exchange(&state.batch.scope, with: outer).epoch
    if outer.epoch == 0 { BatchOverlap.batchDidClose(openedIn: epoch) }
    releaseHold()
  }

  /// Called as the outermost hold ends, while its messages are still held.
  @inline(never)
  func endBatch() {
    while let onEnd = state.batch.onEnd.take() { onEnd() }
    state.batch = Batch()
  }

  // MARK: Authors

  /// The author of a change made now: `explicit`, or the batch's, or `source`.
  @inline(__always)
  func author(_ explicit: AnyAuthor?, default source: AnyAuthor) -> Borrowed<AnyAuthor> {
    let named = explicit == nil ? nil : Borrowed(explicit!)
    if _fastPath(state.batch.id == 0) { return named ?? Borrowed(source) }
    let author = named ?? defaultAuthor ?? Borrowed(source)
    if author != state.batch.owner { noteStrangerInBatch() }
    return author
  }

  /// Notes that code other than the owner's runs in the batch, as a handler or a tracked body does. It
  /// may write to any model, and Observation doesn't show that to a tracker that is stale already.
  func noteStrangerInBatch() { if state.batch.id != 0 { state.batch.isMixed = true } }

  // MARK: What trackers need

  package var defaultAuthor: Borrowed<AnyAuthor>? {
    state.batch.scope.depth == state.depth ? state.batch.scope.author : nil
  }

  /// The one author who can have acted in the open batch so far.
  package var soleAuthor: Borrowed<AnyAuthor>? { state.batch.isMixed ? nil : state.batch.owner }

  /// The one author of `batch`, if it is still open and has had only one.
  package func soleAuthor(of batch: UInt64) -> Borrowed<AnyAuthor>? {
    batch == state.batch.id ? soleAuthor : nil
  }

  package var batchActor: ObjectIdentifier? { state.batch.actor }
  /// Identifies the open batch, or is zero if there is none.
  package var batchID: UInt64 { state.batch.id }

  /// Has `action`, which must capture nothing, called when the open batch ends.
  package func atEndOfBatch(_ action: @escaping () -> Void) { state.batch.onEnd = action }

  /// Runs `work` as a step of its own in the open batch, which `cause` led to.
  package func perform(because cause: Cause, _ work: () -> Void) {
    let outer = exchange(&state.cause, with: cause)
    state.clock.tick()
    state.batch.start = state.clock.now
    work()
    state.cause = outer
  }
}

/// Lets another module hear of the batches, on any thread, that began before a given epoch. Every
/// other batch pays one read for it.
package enum BatchOverlap {
  private static let listener = LockedSlot<@Sendable (_ epoch: UInt64) -> Void>()

  package static func setListener(_ action: @escaping @Sendable (_ epoch: UInt64) -> Void) {
    listener.replace(with: action)
  }

  package static func listen(toBatchesOpenedBefore epoch: UInt64) {
    AtomicWord(.overlap).store(epoch)
  }

  fileprivate static func batchDidClose(openedIn epoch: UInt64) {
    if _slowPath(epoch < AtomicWord(.overlap).value) { listener.value?(epoch) }
  }
}
