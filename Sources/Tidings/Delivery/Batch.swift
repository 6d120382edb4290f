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
  let thread = ThreadState.current
  let outer = thread.openBatch(as: author, on: isolation.map { ObjectIdentifier($0) })
  defer {
    thread.closeBatch(restoring: outer)
    withExtendedLifetime(author) {}
  }
  return try body()
}

extension ThreadState {
  // MARK: Holding messages

  /// Holds messages until the matching `releaseHold`, as a batch does, but leaves authors and
  /// trackers alone.
  @inline(__always)
  func hold() {
    if batch.nesting == 0 { batch.firstMessage = waiting.count }
    batch.nesting += 1
  }

  func releaseHold() {
    guard batch.nesting == 1 else { return batch.nesting -= 1 }
    if !batchParticipants.isEmpty { finishParticipants() }
    let first = batch.firstMessage
    batch = BatchState()
    guard needsSettling else { return }
    for case let message? in waiting[first...] { message.channel.mergeCandidate = nil }
    releaseMessages(from: first)
  }

  /// Runs `body` as a batch on `actor` that only the library's own code opened.
  package func withLibraryBatch(on actor: ObjectIdentifier?, _ body: () -> Void) {
    hold()
    if batch.id == 0 { batch.id = Moment.next() }
    if let actor { batch.actor = actor }
    body()
    releaseHold()
  }

  // MARK: Batches that users open

  fileprivate struct OuterBatch {
    let author: Borrowed<AnyAuthor>?
    let authorDepth: Int
  }

  fileprivate func openBatch(as author: AnyAuthor?, on actor: ObjectIdentifier?) -> OuterBatch {
    let outer = OuterBatch(author: batch.author, authorDepth: batch.authorDepth)
    let isOutermost = batch.nesting == 0
    hold()
    if batch.id == 0 { batch.id = Moment.next() }
    if let actor { batch.actor = actor }
    if let author = author.map(Borrowed.init) {
      if isOutermost {
        batch.soleAuthor = author
        batch.outermostAuthor = author.address
      } else if author.address != batch.outermostAuthor {
        batch.soleAuthor = nil
        batch.guestCount += 1
      }
      batch.author = author
      batch.authorDepth = depth
    }
    if openUserBatches == 0 { BatchActivity.didOpen() }
    openUserBatches += 1
    return outer
  }

  fileprivate func closeBatch(restoring outer: OuterBatch) {
    batch.author = outer.author
    batch.authorDepth = outer.authorDepth
    openUserBatches -= 1
    if openUserBatches == 0 {
      closedUserBatches += 1
      BatchActivity.didClose()
    }
    releaseHold()
  }

  // MARK: Authors

  /// The author of a change made now: `explicit`, or the batch's, or `source`.
  @inline(__always)
  static func author(_ explicit: AnyAuthor?, default source: AnyAuthor) -> Borrowed<AnyAuthor> {
    let named = explicit == nil ? nil : Borrowed(explicit.unsafelyUnwrapped)
    return borrowed { thread in
      if _fastPath(thread.batch.nesting == 0) { return named ?? Borrowed(source) }
      let author = named ?? thread.borrowedBatchAuthor ?? Borrowed(source)
      if author.address != thread.batch.outermostAuthor { thread.batch.soleAuthor = nil }
      return author
    }
  }

  private var borrowedBatchAuthor: Borrowed<AnyAuthor>? {
    batch.authorDepth == depth ? batch.author : nil
  }

  /// A handler that runs inside a batch is not the batch's author, and may write to any model.
  func noteHandlerInBatch() { batch.soleAuthor = nil }

  // MARK: What trackers need to know

  package var batchAuthor: AnyAuthor? { borrowedBatchAuthor?.object }
  package var soleBatchAuthor: AnyAuthor? { batch.soleAuthor?.object }
  package var isBatchEnding: Bool { batch.isEnding }
  package var batchGuestCount: Int { batch.guestCount }
  package var batchActor: ObjectIdentifier? { batch.actor }
  /// Identifies the open batch, or is zero if there is none.
  package var batchID: UInt64 { batch.id }

  /// Has `participant` called when the open batch ends.
  package func join(_ participant: any BatchParticipant) { batchParticipants.append(participant) }

  private func finishParticipants() {
    batch.isEnding = true
    while !batchParticipants.isEmpty {
      var round = batchParticipants
      batchParticipants = []
      if round.count > 1 { round.sort { $0.birth < $1.birth } }
      for participant in round { participant.prepare(on: self) }
      for participant in round { participant.finish(on: self) }
    }
  }
}
