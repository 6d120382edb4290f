/// Bound Vars form a group that is set as one. No update travels from Var to Var, so rings, NaN
/// and values without `==` need no special care.
extension Variable {
  /// Gives this Var the value of `other`, and from then on keeps the two equal, both ways.
  ///
  /// Updates keep their original author; the first one is by `other`, or the enclosing batch's
  /// author. Neither Var keeps the other alive.
  ///
  /// - Returns: False if the two were already bound to each other, or are the same Var.
  @discardableResult
  public func bind(to other: Variable) -> Bool {
    guard other !== self, !isBound(to: other) else { return false }
    let author = Transaction.current.author(nil, default: other).object
    // Only this side takes a new value, even when `==` can't tell that the other side has it.
    for variable in boundGroup(apartFrom: other) {
      variable.announce(other.storage.value, from: author)
    }
    let side = boundGroup(apartFrom: other)
    if !isBound(to: other) {
      addPartner(other)
      other.addPartner(self)
    }
    store(other.storage.value, in: side, as: author)
    return true
  }

  /// Ends the binding between this Var and `other`. Both keep their values.
  ///
  /// - Returns: False if the two were not bound to each other directly.
  @discardableResult
  public func unbind(from other: Variable) -> Bool {
    guard isBound(to: other) else { return false }
    links.partners.removeAll { $0.object === other }
    other.links.partners.removeAll { $0.object === self }
    return true
  }

  private func isBound(to other: Variable) -> Bool {
    guard let mine = existingLinks?.partners, let theirs = other.existingLinks?.partners else {
      return false
    }
    return mine.count <= theirs.count
      ? mine.contains { $0.object === other } : theirs.contains { $0.object === self }
  }

  private func addPartner(_ partner: Variable) {
    links.partners.append(ConfinedWeak(partner)) { $0.object == nil }
    #if DEBUG
      noteBound()
    #endif
  }

  /// This Var's group, or nothing if `other` is in it already.
  private func boundGroup(apartFrom other: Variable) -> [Variable] {
    let group = boundGroup
    return other.links.lastVisit == links.lastVisit ? [] : group
  }

  /// This Var and all that are bound to it, nearest first.
  var boundGroup: [Variable] {
    let visit = Transaction.current.state.clock.tick()
    links.lastVisit = visit
    var group = [self]
    var index = 0
    while index < group.count {
      group[index].links.partners.removeAll { partner in
        guard let variable: Variable = partner.object.map(knownObject) else { return true }
        if exchange(&variable.links.lastVisit, with: visit) != visit { group.append(variable) }
        return false
      }
      index += 1
    }
    return group
  }

  /// Stores `newValue` in every Var of `group` before any observer hears of it.
  func store(_ newValue: Value, in group: [Variable], as author: AnyAuthor) {
    let transaction = Transaction.current
    transaction.hold()
    let updates = group.map { Update(exchange(&$0.storage.value, with: newValue), newValue) }
    #if DEBUG
      var first: Tracer.Frame?
    #endif
    for (variable, update) in zip(group, updates) {
      variable.commit(update, as: author)
      #if DEBUG
        let frame = Tracer.resume(transaction.state.tracing.lastEnded)
        if variable !== self { Tracer.append(", through a binding") }
        // The partners' updates stand below that of the first Var.
        if first == nil { first = frame } else { frame.end() }
      #endif
    }
    #if DEBUG
      first?.end()
    #endif
    transaction.releaseHold()
    withExtendedLifetime(updates) {}
  }
}
