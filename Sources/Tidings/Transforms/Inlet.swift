/// The way into a step, a handler or a transform source.
@usableFromInline
struct Inlet<Message> {
  @usableFromInline let receive: Handler<Message>
  /// Says that no more messages will come. A step that still has some passes this on after them, so that the end of a
  /// `prefix` cancels no timer or task behind it.
  @usableFromInline let finish: () -> Void

  @inlinable @inline(__always)
  init(receive: @escaping Handler<Message>, finish: @escaping () -> Void) {
    (self.receive, self.finish) = (receive, finish)
  }
}

extension Channel {
  /// Notes that a transform source will send no more. Its observations finish when nothing waits for them.
  func finish() {
    isFinished = true
    let transaction = Transaction.current
    transaction.hold()
    transaction.tidyUpLater { [self] in
      // It may have been given another origin meanwhile.
      guard isFinished else { return }
      for handle in observations.locked({ observations.handlesWhileLocked }) { handle.finish() }
    }
    transaction.releaseHold()
  }

  /// Has `finish` called, in place of ending the observation that has just begun, if this source finishes.
  @usableFromInline
  func onFinish(of handle: ObservationHandle, _ finish: @escaping () -> Void) {
    if conduit != nil { handle.onFinish(finish) }
  }
}
