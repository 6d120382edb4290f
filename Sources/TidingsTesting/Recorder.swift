/// Records a source's messages, for tests.
///
/// ```swift
/// let titles = Recorder(title.new())
/// title <- "Draft"
/// #expect(titles.messages == ["Draft"])
/// ```
///
/// It keeps a transform, a `Derived` or a tracker alive, but no plain source and no author. It
/// belongs to the source's isolation domain.
public final class Recorder<Message> {
  /// The messages so far, oldest first.
  public private(set) var messages: [Message] = []

  private var weakAuthors: [WeakAuthor] = []
  private let handle: ObservationHandle
  private let ownsObservation: Bool
  private var isCancelled = false
  private var snapshot: (() -> Message)?
  private var waiters: [UInt64: Waiter] = [:]

  private struct Waiter {
    let condition: ([Message]) -> Bool
    let outcome: AsyncStream<Bool>.Continuation
  }

  /// Starts recording what `source` sends.
  public init<Source: MessageSource<Message>>(
    _ source: Source, fileID: StaticString = #fileID, line: UInt = #line
  ) {
    handle = ObservationHandle(at: Site(fileID, line, by: Self.self))
    ownsObservation = true
    let kept = source.ifFedByOthers
    source.messenger.add(handle, ownedBy: nil) { [weak self] message, author in
      withExtendedLifetime(kept) { self?.record(message, from: author) }
    }
  }

  /// Records `snapshot` after each run of an observation's handler, and at once if it has run.
  ///
  /// ```swift
  /// let texts = Recorder(sampling: view.keep(\.text, equalTo: { $0.model.name })) { view.text }
  /// ```
  ///
  /// The handle is the author of the snapshots. Cancelling the recorder leaves it running.
  public init(sampling handle: ObservationHandle, _ snapshot: @escaping () -> Message) {
    self.handle = handle
    ownsObservation = false
    self.snapshot = snapshot
    handle.afterEachRun { [weak self] in self?.sample() }
    if handle.hasRun { sample() }
  }

  deinit { if ownsObservation { handle.cancel() } }

  /// The author of each message. A placeholder stands in for one that has died since.
  public var authors: [AnyAuthor] { weakAuthors.map { $0.object ?? DepartedAuthor.shared } }

  /// The last message, if there is one.
  public var latest: Message? { messages.last }

  /// Whether the recorder is still recording.
  public var isActive: Bool { !isCancelled && handle.isActive }

  /// Stops recording, and keeps what has been recorded. A pending `wait` returns.
  public func cancel() {
    isCancelled = true
    snapshot = nil
    if ownsObservation { handle.cancel() }
    for waiter in waiters.values { waiter.outcome.finish() }
  }

  /// Waits until the messages meet `condition`, which is checked now and after each message.
  ///
  /// - Returns: False if `timeout` passed first, or the recorder or the task was cancelled.
  @available(iOS 16, macOS 13, tvOS 16, watchOS 9, *)
  public func wait(
    timeout: Duration = .seconds(10), isolation: isolated (any Actor)? = #isolation,
    until condition: @escaping ([Message]) -> Bool
  ) async -> Bool {
    if condition(messages) { return true }
    guard isActive else { return false }
    let (outcomes, outcome) = AsyncStream.makeStream(of: Bool.self)
    let id = Epoch.next()
    waiters[id] = Waiter(condition: condition, outcome: outcome)
    let timer = Task {
      try? await Task.sleep(for: timeout)
      outcome.finish()
    }
    defer {
      timer.cancel()
      waiters[id] = nil
    }
    return await outcomes.contains(true)
  }

  private func sample() {
    if let snapshot { record(snapshot(), from: handle) }
  }

  private func record(_ message: Message, from author: AnyAuthor) {
    messages.append(message)
    weakAuthors.append(WeakAuthor(author))
    for waiter in waiters.values where waiter.condition(messages) { waiter.outcome.yield(true) }
  }
}
