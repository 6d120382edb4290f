/// What waits for the end of an action: an outermost call, with all that handlers do in answer (M2).
extension Transaction {
  /// Where in which outermost call some code runs.
  package struct Position {
    fileprivate let thread: UInt32
    fileprivate let serial: UInt64
    fileprivate let steps: Int32
    fileprivate let depth: Int

    package func sharesCall(with other: Position) -> Bool {
      serial == other.serial && thread == other.thread
    }

    package var isInHandler: Bool { depth > 0 }

    /// Whether it is in a handler that the code at `other` may have set off, and not in that code itself.
    package func isInHandler(after other: Position) -> Bool {
      sharesCall(with: other) && (steps > other.steps || depth > other.depth)
    }
  }

  package var position: Position {
    Position(thread: thread, serial: serial, steps: state.cause.steps, depth: state.depth)
  }

  /// The position, which no later outermost call will share. Call this inside a batch.
  package func markPosition() -> Position {
    state.needsSettling = true
    return position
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
