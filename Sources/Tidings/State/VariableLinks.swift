/// Shows a Var's reads and changes to another tracking system.
package protocol VariableMirror: AnyObject {
  /// Called for a read that no closure of ours makes.
  func didRead()
  func willChange()
  func didChange()
}

@usableFromInline
func mirrorRead(through links: AnyObject?) {
  guard let mirror = links.map({ knownObject($0) as VariableLinks })?.mirror, Reading.running == nil
  else { return }
  mirror.didRead()
}

@usableFromInline
func mirrorChange(through links: AnyObject?) {
  links.map { knownObject($0) as VariableLinks }?.mirror?.didChange()
}

/// What few Vars have, kept apart so that the others pay for none of it. It is not generic, since looking up its type
/// would cost more than using it.
final class VariableLinks {
  var mirror: (any VariableMirror)?
  @exclusivity(unchecked) var journals = Few<any Journal>()
  /// A `Messenger` of the Var's updates.
  var willChange: (messenger: AnyObject, channel: Channel)?
  /// The other ends of its bindings, which are Vars of the same type. Only the surviving side reads one, so a Var can
  /// die on any thread.
  var partners: [ConfinedWeak<AnyObject>] = []
  /// The last search of a bound group that reached this Var.
  var lastVisit: UInt64 = 0

  var hasOnlyJournals: Bool { willChange == nil && mirror == nil && partners.isEmpty }
  var isUnused: Bool { hasOnlyJournals && journals.isEmpty }

  var needsOldValue: Bool {
    willChange?.channel.isObserved == true || partners.contains { $0.object != nil }
      || journals.contains { !$0.isMerging }
  }
}

/// What happens before and after the commit of a Var that has links or early listeners.
extension Variable {
  @inline(__always)
  var existingLinks: VariableLinks? { tag.state.links.map(knownObject) }

  @inline(__always)
  var links: VariableLinks {
    if let existingLinks { return existingLinks }
    let links = VariableLinks()
    tag.state.links = links
    return links
  }

  package var isMirrored: Bool { tag.state.isMirrored }

  package func mirror(to mirror: any VariableMirror) {
    (links.mirror, tag.state.isMirrored) = (mirror, true)
  }

  @usableFromInline
  @_specialize(where Value == String)
  @_specialize(where Value == Int)
  @_specialize(where Value == Bool)
  func announceAndSet(_ newValue: Value, as explicitAuthor: AnyAuthor?) {
    let author = Transaction.current.author(explicitAuthor, default: self).object
    var isBound: Bool { existingLinks?.partners.isEmpty == false }
    if existingLinks?.hasOnlyJournals == true && node?.hasEarlyListeners != true {
      return commit(Update(exchange(&storage.value, with: newValue), newValue), as: author)
    }
    if isBound {
      let group = boundGroup
      var isAnnounced = false
      for variable in group where variable.announce(newValue, from: author) { isAnnounced = true }
      // If no user code has run, the group is still the same.
      guard isAnnounced else { return store(newValue, in: group, as: author) }
    } else {
      announce(newValue, from: author)
    }
    // A handler of the announcement may have bound or unbound this Var.
    if isBound { return store(newValue, in: boundGroup, as: author) }
    commit(Update(exchange(&storage.value, with: newValue), newValue), as: author)
  }

  /// Tells those who listen before a change, and says whether there may be any. They run user code,
  /// which may change the Var again.
  @discardableResult
  func announce(_ newValue: Value, from author: AnyAuthor) -> Bool {
    let willChange = existingLinks?.willChange?.channel
    guard willChange != nil || isMirrored || node?.hasEarlyListeners == true else { return false }
    if !areEqual(storage.value, newValue) {
      willChange?.send(Update(storage.value, newValue), from: author, despiteBatch: true)
      announceChange(isQuiet: false)
    } else if node?.hasEarlyListeners == true && canTellApart(storage.value, newValue) {
      announceChange(isQuiet: true)
    }
    return true
  }

  /// Tells the mirror and the early listeners. A quiet change stores an equal value (V7).
  func announceChange(isQuiet: Bool) {
    if !isQuiet { existingLinks?.mirror?.willChange() }
    node?.willChange()
  }
}
