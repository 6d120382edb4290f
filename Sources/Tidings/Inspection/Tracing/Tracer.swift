#if DEBUG
  /// Notes what the engine does, for `Inspector` and for diagnostics. Release builds have none of it.
  ///
  /// The chain of events is always kept, so this code avoids generic algorithms, which are slow in a debug
  /// build. `Tracer+Lines` has what only a trace needs.
  @usableFromInline
  package enum Tracer {
    /// An event that is on the stack. Whoever began it must end it.
    @usableFromInline
    package final class Frame {
      let event: Event?
      let outer: Frame?
      private let outerEvent: Event?
      /// The whole line, made of a message and an author that are kept only as long as the frame.
      private(set) var text: (() -> String)?
      /// The filters that the message has passed.
      var passed: [String] = []

      fileprivate init(_ event: Event?, text: (() -> String)? = nil) {
        let state = Transaction.current.place
        (self.event, self.text) = (event, text)
        (outer, outerEvent) = (state.state.tracing.frame, state.state.cause.event)
        (state.state.tracing.frame, state.state.cause.event) = (self, event)
      }

      @usableFromInline
      package func end() {
        let state = Transaction.current.place
        assert(state.state.tracing.frame === self)
        (state.state.tracing.frame, state.state.cause.event) = (outer, outerEvent)
        (state.state.tracing.lastEnded, text) = (event, nil)
        Tracer.printLogIfAtRest()
      }
    }

    /// A thread's part.
    struct State {
      var frame: Frame?
      var lastEnded: Event?
      /// Whether a `description` is running, whose own doings are no part of any trace.
      var isWording = false
      /// For `TIDINGS_TRACE`.
      var log: TraceLog?
      /// Where the budget ran out (D6).
      var runaway: Cause?
    }

    /// The event of the asynchronous handler that this task belongs to, until its run is over.
    @TaskLocal static var run: LockedSlot<Event>?

    package static var current: Event? { Transaction.current.state.cause.event ?? run?.value }

    /// For a message that is being sent, by `author` or else the batch's.
    @usableFromInline
    package static func begin<Message>(
      _ message: Message, of source: Label, naming author: AnyAuthor?
    ) -> Frame {
      begin(message, of: source, by: author ?? Transaction.current.defaultAuthor?.object)
    }

    private static func begin<Message>(
      _ message: Message, of source: Label, by author: AnyAuthor?, replacing earlier: Event? = nil
    ) -> Frame {
      var content = Event.Content(kind: .message, label: source)
      if let author { content.author = Wording.label(of: author, unlessItIs: source) }
      if Wording.canKeep(Message.self) { content.words = { Wording.of(message) } }
      let text = fullText(of: message, content, by: author)
      guard let earlier else {
        return Frame(record(content, after: current, text: text), text: text)
      }
      if isTraced(earlier) { rewrite(earlier, as: text()) }
      return Frame(Event(content, after: earlier.parent, lines: earlier.lines), text: text)
    }

    /// For a message that is reaching its observers. It goes on with the event of its sending, or takes the
    /// place of the computation that made it.
    static func beginDelivery<Message>(
      of message: Message, by author: AnyAuthor, on channel: Channel, isMerged: Bool
    ) -> Frame {
      let (source, author) = (channel.debugLabel, author === channel ? nil : author)
      guard let event = current, event.content.label === source else {
        return begin(message, of: source, by: author)
      }
      if event.content.kind == .computation {
        return begin(message, of: source, by: author, replacing: event)
      }
      guard isMerged else {
        return Frame(event, text: fullText(of: message, event.content, by: author))
      }
      let frame = begin(message, of: source, by: author)
      append(", as merged")
      return frame
    }

    /// For code that runs because of `cause`.
    package static func begin(
      _ kind: Event.Kind, _ label: Label, _ words: String, after cause: Event? = current
    ) -> Frame {
      Frame(note(kind, label, words, after: cause))
    }

    /// For something that is over at once.
    @discardableResult
    package static func note(
      _ kind: Event.Kind, _ label: Label, _ words: String, after cause: Event? = current
    ) -> Event {
      let content = Event.Content(kind: kind, label: label, words: { words })
      return record(content, after: cause) { text(of: content) }
    }

    /// For a handler or a transform source that goes on, in a later turn, with the message of `arrival`.
    static func noteLater(_ arrival: Event?, _ words: String) -> Event? {
      guard let arrival else { return nil }
      let content = Event.Content(kind: arrival.content.kind, label: arrival.content.label) {
        words
      }
      let lines = addLines(after: arrival, within: arrival) { text(of: content) }
      return Event(content, after: arrival.parent, lines: lines)
    }

    /// Goes on from an earlier event.
    package static func resume(_ event: Event?) -> Frame { Frame(event ?? current) }

    private static func record(_ content: Event.Content, after cause: Event?, text: () -> String)
      -> Event
    {
      Event(content, after: cause, lines: addLines(after: cause, within: current, text: text))
    }

    /// What a diagnostic adds to say where it arose.
    static var whereabouts: String {
      guard let event = current else { return "" }
      let place = event.content.kind == .message ? "" : " in \(event.content.label.text)"
      let source = event.latestMessage.map { " after a message of \($0.content.label.text)" }
      return " It happened\(place)\(source ?? "")."
    }
  }
#endif
