#if DEBUG
  /// Puts events into words. That is done only for a trace that is open, or for someone who asks.
  extension Tracer {
    /// The traces that are open. Tasks that begin inside one inherit it.
    @TaskLocal static var logs: [TraceLog] = []

    private static let logsEverything = !["", "0"].contains(environment("TIDINGS_TRACE") ?? "")

    static func isTraced(_ event: Event?) -> Bool { event != nil && event!.lines.count > 0 }

    /// Whether what happens now gets a line.
    static var isTracing: Bool { logsEverything || isTraced(current) || logs.count > 0 }

    /// Adds a line to each open trace, below that of `cause`. An action that a trace has seen begin stays
    /// in it, so those of `context` count in whichever task this is.
    static func addLines(after cause: Event?, within context: Event?, text makeText: () -> String)
      -> [TraceLog.Line]
    {
      let transaction = Transaction.current
      guard isTracing || isTraced(context), !transaction.state.tracing.isWording else { return [] }
      if logsEverything && transaction.state.tracing.log == nil {
        transaction.state.tracing.log = TraceLog()
      }
      let above = (cause?.lines ?? []) + (context?.lines ?? [])
      var logs = logs + [transaction.state.tracing.log].compactMap { $0 }
      for line in context?.lines ?? [] where !logs.contains(where: { $0 === line.log }) {
        logs.append(line.log)
      }
      var text: String?
      return logs.filter(\.isOpen).map { log in
        var parent = above.first { $0.log === log }
        if parent == nil, let earlier = cause?.latestMessage, log.hasRoom(under: nil) {
          parent = log.add("earlier, " + Self.text(of: earlier), under: nil)
        }
        if log.hasRoom(under: parent) { text = text ?? makeText() }
        return log.add(text ?? "", under: parent)
      }
    }

    static func printLogIfAtRest() {
      let transaction = Transaction.current
      guard logsEverything, transaction.state.tracing.frame == nil, transaction.state.holds == 0,
        transaction.state.depth == 0, !transaction.state.needsSettling,
        let lines = transaction.state.tracing.log.take()?.close(), !lines.isEmpty
      else { return }
      writeToStandardError(line: lines.joined(separator: "\n"))
    }

    // MARK: Saying how the current event turned out

    /// Adds a line below its own, which leads to nothing.
    @usableFromInline
    package static func remark(_ text: String) {
      _ = addLines(after: current, within: current) { text }
    }

    @usableFromInline
    package static func append(_ words: String) {
      guard let event = current, isTraced(event) else { return }
      for line in event.lines { line.log.edit(line) { $0 += words } }
    }

    static func rewrite(_ event: Event, as text: String) {
      for line in event.lines { line.log.edit(line) { $0 = text } }
    }

    /// Says what became of the message that a handler or a transform source was given.
    package static func conclude(_ words: @autoclosure () -> String) {
      guard let event = current, isTraced(event), event.content.kind != .message else { return }
      rewrite(event, as: event.content.label.text + " " + words())
    }

    /// Notes a filter's answer, and hands it on.
    @usableFromInline
    static func passes(_ isKept: Bool, _ filter: StaticString) -> Bool {
      guard let frame = Transaction.current.state.tracing.frame, isTraced(frame.event)
      else { return isKept }
      frame.passed.append("\(filter)")
      let number = frame.passed.count { $0 == "\(filter)" }
      if !isKept { conclude("skipped by \(filter)" + (number > 1 ? " number \(number)" : "")) }
      return isKept
    }

    // MARK: Words

    /// The line for `event`, with its message if that can still be had.
    static func text(of event: Event) -> String {
      let frames = sequence(state: Transaction.current.state.tracing.frame) {
        exchange(&$0, with: $0?.outer)
      }
      return frames.first { $0.event === event && $0.text != nil }?.text?()
        ?? text(of: event.content)
    }

    static func text(of content: Event.Content) -> String {
      let words = content.words.map(wordingApart)
      guard content.kind == .message else { return content.label.text + " " + (words ?? "") }
      return content.label.text + (words.map { ": " + $0 } ?? " sent a message")
        + (content.author.map { ", by " + $0.text } ?? "")
    }

    static func fullText<Message>(
      of message: Message, _ content: Event.Content, by author: AnyAuthor?
    )
      -> () -> String
    {
      {
        var content = content
        content.words = { Wording.of(message) }
        if let label = content.author, label.name == nil,
          let author = author as? any CustomStringConvertible
        {
          content.author = Label(label.type, name: wordingApart { author.description })
        }
        return text(of: content)
      }
    }

    /// Runs a `description`, whose reads are nobody's dependencies (I2).
    static func wordingApart(_ words: () -> String) -> String {
      let transaction = Transaction.current
      if exchange(&transaction.state.tracing.isWording, with: true) { return "…" }
      defer { transaction.state.tracing.isWording = false }
      var text = ""
      Reading.unheeded { text = words() }
      return text
    }
  }
#endif
