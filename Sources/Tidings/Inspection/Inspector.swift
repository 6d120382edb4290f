/// Says why a handler ran or didn't, and shows who observes what.
///
/// ```swift
/// print(Inspector.trace { title.set("Sea", as: ann) })
/// // title: "Trip" → "Sea", by Editor
/// // ├─ App/Editor.swift:12 skipped by notFrom
/// // └─ App/Sidebar.swift:30 ran
/// ```
///
/// It works in debug builds. In release builds each call gives a result that is empty and says so. With
/// `TIDINGS_TRACE=1` in its environment, a debug build writes a trace of every action to standard error.
public enum Inspector {
  /// A tree of events, in which each stands below the one that led to it.
  public struct Trace: Sendable, CustomStringConvertible {
    /// The tree, with one line for each event.
    public let description: String
  }

  /// Whether this is a debug build of Tidings.
  public static var isEnabled: Bool {
    #if DEBUG
      true
    #else
      false
    #endif
  }

  static var offNotice: String { "The Inspector is off in release builds." }

  /// Runs `body`, and returns all that it set off, with the reason for each handler that didn't run.
  public static func trace(_ body: () throws -> Void) rethrows -> Trace {
    #if DEBUG
      let log = TraceLog()
      defer { _ = log.close() }
      try Tracer.$logs.withValue(Tracer.logs + [log], operation: body)
      return Trace(log)
    #else
      try body()
      return Trace(description: offNotice)
    #endif
  }

  /// Traces an asynchronous `body`, with the rate limits, tasks and trackers that act before it returns.
  ///
  /// ```swift
  /// let trace = await Inspector.trace {
  ///   text <- "Hello"
  ///   await upload.flush()
  /// }
  /// ```
  public static func trace(
    isolation: isolated (any Actor)? = #isolation, _ body: () async throws -> Void
  ) async rethrows -> Trace {
    #if DEBUG
      let log = TraceLog()
      defer { _ = log.close() }
      try await Tracer.$logs.withValue(Tracer.logs + [log], operation: body, isolation: isolation)
      return Trace(log)
    #else
      try await body()
      return Trace(description: offNotice)
    #endif
  }

  /// In a handler, a task or the closure of a Derived or a tracker: the chain of events that led there.
  ///
  /// ```swift
  /// observe(total) { _ in print(Inspector.cause) }
  /// ```
  public static var cause: Trace {
    #if DEBUG
      guard let events = Tracer.current.map({ Array($0.chain.reversed()) }) else {
        return Trace(description: "No message or change led here.")
      }
      let shown = [events[0]] + events.dropFirst().suffix(20)
      let gap = events.reduce(events.count - shown.count) { $0 + $1.gap }
      var texts = shown.map(Tracer.text)
      texts.insert(contentsOf: TraceLog.note(leavingOut: gap), at: 1)
      let log = TraceLog()
      _ = texts.reduce(nil) { log.add($1, under: $0) }
      return Trace(log)
    #else
      Trace(description: offNotice)
    #endif
  }
}

#if DEBUG
  extension Inspector.Trace {
    fileprivate init(_ log: TraceLog) {
      let lines = log.close()
      description = lines.isEmpty ? "Nothing was sent or changed." : lines.joined(separator: "\n")
    }
  }
#endif
