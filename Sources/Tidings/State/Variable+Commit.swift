/// The one place where a change of a Var takes effect, however it was made.
extension Variable {
  /// Acts on a value that has just been stored: marks dependents, tells the journal, and sends.
  /// `update` is nil for a change in place, which has no old value to compare with.
  @inlinable @inline(__always)
  func commit(_ update: Update<Value>?, as explicitAuthor: AnyAuthor?, mayHaveLinks: Bool = true) {
    #if DEBUG
      let frame = beginTrace(of: update, naming: explicitAuthor)
      defer { frame?.end() }
    #endif
    if let update, areEqual(update.old, update.new) {
      #if DEBUG
        Tracer.append(", an equal value, so nothing is sent")
      #endif
      if mayHaveLinks && hasLinks { return commitQuietly(update) }
      guard storage.hasVertex, canTellApart(update.old, update.new) else { return }
      return markEqualValue(at: storage.vertex)
    }
    let isTracked = storage.hasVertex
    let author =
      isTracked
      ? markChange(at: storage.vertex, as: explicitAuthor, default: self)
      : storage.tag.attribution.record(explicitAuthor, default: self)
    if let update {
      if mayHaveLinks && hasLinks { writeJournals(update, by: author) }
      if !deliverNow(update, from: author) { publish(update, by: author) }
    }
    if mayHaveLinks && storage.tag.isMirrored { mirrorChange(through: storage.tag.links) }
    if isTracked || mayHaveLinks && hasLinks { settleIfOutermost() }
    extendLifetime(self)
    extendLifetime(explicitAuthor)
  }

  /// Whether a closure might tell two equal values apart (V7).
  @inlinable @inline(__always)
  func canTellApart(_ old: Value, _ new: Value) -> Bool {
    !storage.tag.hasCustomEquality && !areInterchangeable(old, new)
  }

  /// Sends `update`, or in a batch merges it with the one before (V4).
  @usableFromInline
  func publish(_ update: Update<Value>, by author: Borrowed<AnyAuthor>) {
    guard Transaction.current.state.holds > 0 else {
      return channel.send(update, from: author.object)
    }
    if let held = heldUpdate(by: author) {
      held.extend(to: update.new, areEqual: areEqual)
      #if DEBUG
        Tracer.append(", merged into the update before")
      #endif
    } else {
      channel.enqueue(HeldUpdate(update, from: author.object, on: channel), isHeld: true)
    }
  }

  private func heldUpdate(by author: Borrowed<AnyAuthor>) -> HeldUpdate<Value>? {
    guard let held = existingChannel?.heldMessage(by: author), held.canMerge else { return nil }
    return knownObject(held) as HeldUpdate<Value>
  }

  // MARK: Changes in place (V2)

  /// Says whether a change can be made in place, since nobody needs the value from before it. The
  /// held update that it will extend, if there is one, lets go of the value meanwhile.
  @usableFromInline
  func beginChangeInPlace(as explicitAuthor: AnyAuthor?) -> (Bool, HeldUpdate<Value>?) {
    #if DEBUG
      noteValueBeforeChange()
    #endif
    if let mirror = existingLinks?.mirror, !needsOldValue(as: explicitAuthor).0 {
      // This runs user code, which may begin to observe.
      mirror.willChange()
    }
    let (isNeeded, held) = needsOldValue(as: explicitAuthor)
    held?.letGoOfNewValue()
    if !isNeeded { withJournals { $0.willChangeInPlace() } }
    return (!isNeeded, held)
  }

  @inlinable
  func finishChangeInPlace(extending held: HeldUpdate<Value>?, as author: AnyAuthor?) {
    held?.extend(to: storage.value, areEqual: areEqual)
    if hasLinks { writeJournalsInPlace() }
    commit(nil, as: author)
  }

  private func needsOldValue(as explicitAuthor: AnyAuthor?) -> (Bool, HeldUpdate<Value>?) {
    if existingLinks?.needsOldValue == true { return (true, nil) }
    let isObserved = existingChannel?.isObserved == true
    let tracked = node.flatMap { $0.vertex.hasDependents ? $0 : nil }
    guard isObserved || tracked != nil else { return (false, nil) }
    // After one real change in a batch, the same author's next ones tell nobody anything new.
    let transaction = Transaction.current
    let author = transaction.author(explicitAuthor, default: self)
    if let tracked, tracked.hasEarlyListeners || !tracked.hasChanged(in: transaction, by: author) {
      return (true, nil)
    }
    let held = isObserved ? heldUpdate(by: author) : nil
    return (isObserved && held == nil, held)
  }
}

// The rest doesn't depend on the value's type, and so is compiled once.

extension Attribution {
  /// Records a change of a Var that has no node, and returns its author, whom the caller holds.
  @usableFromInline
  mutating func record(_ explicit: AnyAuthor?, default source: AnyAuthor) -> Borrowed<AnyAuthor> {
    let transaction = Transaction.current
    let author = transaction.author(explicit, default: source)
    record(author.address, in: transaction)
    return author
  }
}

/// The same for a Var that has a node, whose dependents it marks.
@usableFromInline
func markChange(at slot: VertexSlot, as explicit: AnyAuthor?, default source: AnyAuthor)
  -> Borrowed<AnyAuthor>
{
  let transaction = Transaction.current
  let author = transaction.author(explicit, default: source)
  Node(in: slot)?.didChange(Change(.variable, by: author, in: transaction), in: transaction)
  return author
}

@usableFromInline
func markEqualValue(at slot: VertexSlot) {
  let transaction = Transaction.current
  Node(in: slot)?.didChange(Change(.equalValue, by: nil, in: transaction), in: transaction)
  transaction.settleIfOutermost()
}
