/// How a thread works off what had to wait: messages first, in order, and then deferred work.
extension ThreadState {
  /// Deliveries nested deeper than this wait for the stack to unwind (D5).
  static var maximumDepth: Int { 64 }
  /// This many waits and reruns from one outermost send are taken for a feedback loop (D6).
  static var runawayLimit: Int { 1_000_000 }

  var hasRunAway: Bool { waitCount >= Self.runawayLimit }

  func performLater(_ work: any DeferredWork) {
    needsSettling = true
    deferredWork.append(work)
  }

  /// Finishes everything that waits, unless a call further up the stack will.
  func settleIfOutermost() {
    guard needsSettling, depth == 0, batch.nesting == 0, !isSettling else { return }
    isSettling = true
    while true {
      if !waiting.isEmpty { deliverWaiting(from: 0, isOutermost: true) }
      guard let work = deferredWork.popFirst() else {
        if waiting.isEmpty { break } else { continue }
      }
      waitCount += 1
      if hasRunAway { work.drop() } else { work.perform(on: self) }
    }
    let hadRunAway = hasRunAway
    waitCount = 0
    needsSettling = false
    isSettling = false
    if hadRunAway {
      Diagnostics.report(
        .runaway,
        "one send caused \(Self.runawayLimit) waiting messages or reruns, so the rest were "
          + "dropped. Look for handlers that keep triggering each other, and let one of them stop.")
    }
  }

  /// Delivers the messages of a batch that has just ended.
  func releaseMessages(from first: Int) {
    guard needsSettling else { return }
    if depth == 0 && !isSettling {
      settleIfOutermost()
    } else if depth < Self.maximumDepth && first < waiting.count {
      deliverWaiting(from: first, isOutermost: false)
    }
  }

  /// Delivers `waiting[first...]`, including what handlers add to it. A message stays if its source
  /// has an earlier one that belongs to a call further up the stack.
  private func deliverWaiting(from first: Int, isOutermost: Bool) {
    var keptEnd = first
    var index = first
    while index < waiting.count {
      let slot = waiting[index].take()
      index += 1
      guard let message = slot else { continue }
      if isOutermost || message.channel.isNext(message) {
        if message.isOutermost && !hasRunAway { waitCount = 0 }
        message.channel.dequeue(message, on: self)
      } else {
        waiting[keptEnd] = message
        keptEnd += 1
      }
    }
    if keptEnd == 0 {
      waiting.removeAllKeepingModestCapacity()
    } else {
      waiting.removeLast(waiting.count - keptEnd)
    }
  }
}

/// Finishes what waits on this thread, unless a call further up the stack will.
@usableFromInline
func settleIfOutermost() { ThreadState.borrowed { $0.settleIfOutermost() } }
