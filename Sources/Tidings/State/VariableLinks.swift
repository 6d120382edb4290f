/// Shows a Var's reads and changes to another tracking system.
package protocol VariableMirror: AnyObject {
  /// Called for a read that no computation of ours records.
  func didRead()
  func willChange()
  func didChange()
}

/// What few Vars have, kept apart so that the others pay for none of it.
@usableFromInline
final class VariableLinks<Value> {
  @exclusivity(unchecked) var willChange: Messenger<Update<Value>>?
  @exclusivity(unchecked) var mirror: (any VariableMirror)?
  @exclusivity(unchecked) var partners: [BindingPartner<Value>] = []
  /// The last search of a bound group that reached this Var.
  @exclusivity(unchecked) var lastVisit: UInt64 = 0
}

/// The full path of a change: announce, store, publish.
extension Variable {
  var links: VariableLinks<Value> {
    if let existingLinks { return existingLinks }
    let links = VariableLinks<Value>()
    existingLinks = links
    return links
  }

  package func mirror(to mirror: any VariableMirror) { links.mirror = mirror }

  @usableFromInline
  func mirrorRead() { existingLinks?.mirror?.didRead() }

  @usableFromInline
  func setLinked(_ newValue: Value, as explicitAuthor: AnyAuthor?) {
    let author = ThreadState.author(explicitAuthor, default: self).object
    guard links.partners.isEmpty else { return setBoundGroup(newValue, as: author) }
    let isAnnounced = announce(newValue, from: author)
    // A handler of the announcement may have bound this Var.
    if isAnnounced && !links.partners.isEmpty { return store(newValue, in: boundGroup, as: author) }
    let update = Update(exchange(&storage, with: newValue), newValue)
    if commit(update, from: author) { publish(update, from: author) }
    if isAnnounced { links.mirror?.didChange() }
    settleIfOutermost()
  }

  /// Tells those who listen before a change, and says whether there were any. They run user code,
  /// which may change the Var again.
  func announce(_ newValue: Value, from author: AnyAuthor) -> Bool {
    let links = links
    let willChange = links.willChange?.existingChannel
    guard willChange != nil || links.mirror != nil || hasEarlyListeners(),
      !areEqual(storage, newValue)
    else { return false }
    willChange?.send(Update(storage, newValue), from: author, despiteBatch: true)
    links.mirror?.willChange()
    node?.dependency.willChange(by: author)
    return true
  }

  /// Invalidates dependents if the stored `update` is a change, and says whether it is.
  func commit(_ update: Update<Value>, from author: AnyAuthor) -> Bool {
    if areEqual(update.old, update.new) { return false }
    history.record(author)
    node?.didChange(by: author)
    return true
  }

  /// Sends `update`, or in a batch merges it with the one before (V4).
  @usableFromInline
  func publish(_ update: Update<Value>, from author: AnyAuthor) {
    guard let channel = existingChannel, channel.isObserved else { return }
    let thread = ThreadState.current
    guard thread.batch.nesting > 0 else { return channel.send(update, from: author) }
    if let last = channel.mergeCandidate as? Waiting<Update<Value>>, last.author === author {
      let replaced = exchange(&last.message, with: Update(last.message.old, update.new))
      last.isVoid = areEqual(replaced.old, update.new)
    } else {
      let message = Waiting(update, from: author, sentAt: Moment.now, on: channel)
      channel.enqueue(message, isHeld: true, on: thread)
      if !thread.hasRunAway { channel.mergeCandidate = message }
    }
  }

  /// Starts a change in place if nobody needs the old value (V2), and says whether it did.
  @usableFromInline
  func beginChangeInPlace() -> Bool {
    if needsOldValue { return false }
    guard let mirror = existingLinks?.mirror else { return true }
    mirror.willChange()
    return !needsOldValue
  }

  @usableFromInline
  func finishChangeInPlace(as author: AnyAuthor?) {
    let sender = history.record(author, default: self)
    node?.didChange(by: sender.object)
    existingLinks?.mirror?.didChange()
    withExtendedLifetime(author) {}
  }

  private var needsOldValue: Bool {
    if existingChannel?.isObserved == true || node?.dependency.hasDependents == true { return true }
    guard let links = existingLinks else { return false }
    return links.willChange?.existingChannel?.isObserved == true
      || links.partners.contains { $0.variable != nil }
  }
}
