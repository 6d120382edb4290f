extension Step {
  /// Passes on the messages of the source that `select` gave last. `follow` begins to observe one, and returns an object
  /// whose release ends that, or nil if it refuses the source.
  static func switchMap<Source: MessageSource<Output>>(
    _ select: @escaping (Input) -> Source?, follow: @escaping (Source, Inlet<Output>) -> AnyObject?
  ) -> Step {
    Step { next in
      let state = Switch(finish: next.finish)
      return Inlet(
        receive: { message, _ in
          let source = select(message)
          #if DEBUG
            Tracer.conclude("chose " + (source?.erasedLabel.text ?? "no source") + " in switchMap")
          #endif
          state.turn(to: source) { follow(source!, Inlet(receive: next.receive, finish: $0)) }
        }, finish: state.finishInput)
    }
  }
}

/// What a `switchMap` follows. It finishes when both its input and that source have.
private final class Switch {
  private let finish: () -> Void
  private var source: AnyObject?
  private var observation: AnyObject?
  private var turns = 0
  private var (isInputOpen, isSourceOpen) = (true, false)

  init(finish: @escaping () -> Void) { self.finish = finish }

  func turn(to new: AnyObject?, follow: (_ finish: @escaping () -> Void) -> AnyObject?) {
    // Observing the same source anew would miss its messages that are waiting.
    guard new !== source else { return }
    turns += 1
    isSourceOpen = new != nil
    let (turn, old) = (turns, exchange(&source, with: new))
    extendLifetime(observation.take())
    // Releasing and observing may run user code, and so lead to a later turn.
    guard new != nil, turn == turns else { return }
    let started = follow { [weak self] in self?.finishSource(of: turn) }
    if turn == turns {
      observation = started
      // A source that was refused holds this switch.
      if started == nil { (source, isSourceOpen) = (nil, false) }
    }
    extendLifetime(old)
  }

  func finishInput() {
    isInputOpen = false
    if !isSourceOpen { finish() }
  }

  private func finishSource(of turn: Int) {
    guard turn == turns else { return }
    isSourceOpen = false
    if !isInputOpen { finish() }
  }
}
