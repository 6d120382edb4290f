/// What waits for the end of an action: an outermost call, with all that handlers do in answer (M2).
extension Transaction {
  /// Stands for one outermost call, with all that it leads to.
  package struct Action: Equatable {
    fileprivate let thread: UInt32
    fileprivate let serial: UInt64
  }

  package var action: Action { Action(thread: thread, serial: serial) }

  /// The action that is under way, which no later one will be equal to. Call this inside a batch.
  package func markAction() -> Action {
    state.needsSettling = true
    return action
  }

  /// Has `work` done when nothing else waits, and before any summary is sent.
  package func atEndOfAction(_ work: @escaping () -> Void) {
    let chore = Chore(work)
    chore.cause = state.cause
    state.endings.append(chore)
    state.needsSettling = true
  }

  /// Sends a message about an action that has ended. What its handlers do is the next action, which ends
  /// before another summary is sent. `onDrop` is called instead after a runaway.
  package func sendSummary<Message>(
    _ message: Message, on channel: Channel, from author: AnyAuthor, tagged tag: Origin.Tag,
    sentAt moment: UInt64, onDrop: @escaping () -> Void = {}
  ) {
    let chore = Chore {
      guard !Transaction.current.hasRunAway else { return onDrop() }
      channel.send(message, from: author, sentAt: moment)
    }
    keep(Borrowed(author))
    if let subject = channel.subject?.object { keep(Borrowed(subject)) }
    chore.cause = state.cause.leading(to: Borrowed(channel).address)
    chore.cause.origin = Origin(author: Borrowed(author), tag: tag)
    charge(chore)
    state.summaries.append(chore)
  }

  @inline(__always)
  func takeJobAfterAction() -> Job? {
    state.endings.remove(after: nil) ?? state.summaries.remove(after: nil)
  }
}
