/// A report of misuse. The program goes on after it.
public struct Diagnostic: Sendable, CustomStringConvertible {
  /// What went wrong. Later releases may add kinds.
  public struct Kind: Hashable, Sendable, CustomStringConvertible {
    /// The kind's name, such as `runaway`.
    public let description: String

    /// A feedback loop did not settle and was cut off.
    public static let runaway: Kind = Kind(description: "runaway")
    /// A computed value read itself, or a transform was given an origin that it feeds.
    public static let cycle: Kind = Kind(description: "cycle")
    /// The observed source died on the spot. Reported in debug builds.
    public static let temporarySource: Kind = Kind(description: "temporarySource")
    /// A mailbox refused a post, or a `.serial` task a message, for lack of room.
    public static let mailboxFull: Kind = Kind(description: "mailboxFull")
    /// A value was read in a way that can't follow its changes. Reported in debug builds.
    public static let untrackedRead: Kind = Kind(description: "untrackedRead")
    /// A model, or part of one, can't be saved or followed, so a feed or a file lacks it.
    public static let unsavable: Kind = Kind(description: "unsavable")
    /// A file has changed both here and in another program, so one version was kept beside it.
    public static let fileConflict: Kind = Kind(description: "fileConflict")
    /// A task's handler or an observed sequence threw an error.
    public static let unhandledError: Kind = Kind(description: "unhandledError")
  }

  /// What went wrong.
  public let kind: Kind

  /// One line that names the cause and the remedy. In debug builds it names the sources and lines too.
  public let description: String

  package init(_ kind: Kind, _ explanation: String) {
    self.kind = kind
    description = "Tidings (\(kind)): \(explanation)"
  }
}

/// Chooses where diagnostics go. By default each is one line on standard error.
public enum Diagnostics {
  private static let process = LockedSlot<@Sendable (Diagnostic) -> Void>()
  @TaskLocal private static var scoped: (@Sendable (Diagnostic) -> Void)?

  /// Sets the handler for the whole process, or restores the default if it is nil.
  ///
  /// The handler runs on whichever thread found the problem.
  public static func setHandler(_ handler: (@Sendable (Diagnostic) -> Void)?) {
    process.replace(with: handler)
  }

  /// Sends the diagnostics of `body`, and of tasks that it starts, to `handler` alone.
  public static func withHandler<Result>(
    _ handler: @escaping @Sendable (Diagnostic) -> Void, _ body: () throws -> Result
  ) rethrows -> Result {
    try $scoped.withValue(handler, operation: body)
  }

  /// Sends the diagnostics of an asynchronous `body`, and of tasks that it starts, to `handler`.
  public static func withHandler<Result>(
    _ handler: @escaping @Sendable (Diagnostic) -> Void,
    isolation: isolated (any Actor)? = #isolation, _ body: () async throws -> Result
  ) async rethrows -> Result {
    try await $scoped.withValue(handler, operation: body, isolation: isolation)
  }

  /// In debug builds, it shows the loop that `cause` is in.
  package static func reportRunaway(_ explanation: String, after cause: Cause) {
    #if DEBUG
      let explanation = explanation + (cause.event.map { " " + $0.loop } ?? "")
    #endif
    report(.runaway, explanation)
  }

  package static func report(_ kind: Diagnostic.Kind, _ explanation: String) {
    #if DEBUG
      let explanation = explanation + (kind == .runaway ? "" : Tracer.whereabouts)
    #endif
    let diagnostic = Diagnostic(kind, explanation)
    if let handler = scoped ?? process.value {
      handler(diagnostic)
    } else {
      writeToStandardError(line: diagnostic.description)
    }
  }
}
