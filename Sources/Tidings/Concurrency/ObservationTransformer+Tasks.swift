// An `async` closure that is written in an actor runs off that actor unless it holds it strongly. So the
// handlers here are either the main actor's, or take their actor as an `isolated` parameter.

extension ObservationTransformer {
  /// Begins observing, and runs `handler` for each message in a task on the main actor.
  ///
  /// ```swift
  /// observe(query).new().task(.latest) { query in results <- try await search(query) }
  /// ```
  ///
  /// The tasks are cancelled when the observation ends, and keep its source alive until they are done.
  /// An error other than cancellation reports `.unhandledError`, and the observation goes on.
  @MainActor @discardableResult
  public func task(
    _ policy: TaskPolicy, _ handler: @escaping @MainActor (Message) async throws -> Void
  ) -> ObservationHandle {
    runOnMainActor(policy, handle: ObservationHandle(), handler)
  }

  /// Begins observing, and runs `handler` for each message and its author in a task on the main actor.
  @MainActor @discardableResult
  public func task(
    _ policy: TaskPolicy, _ handler: @escaping @MainActor (Message, AnyAuthor) async throws -> Void
  ) -> ObservationHandle {
    withAuthors.task(policy) { try await handler($0.message, $0.author) }
  }

  /// Begins observing, and runs `handler` with `owner` for each message in a task on the main actor.
  ///
  /// ```swift
  /// observe(text).task(.serial, with: self) { me, _ in try await me.save() }
  /// ```
  ///
  /// The owner is held only during a run. A run that finds it dead ends the observation.
  @MainActor @discardableResult
  public func task<Owner: AnyObject>(
    _ policy: TaskPolicy, with owner: Owner,
    _ handler: @escaping @MainActor (Owner, Message) async throws -> Void
  ) -> ObservationHandle {
    let handle = ObservationHandle()
    return runOnMainActor(policy, handle: handle) { [weak owner] message in
      guard let owner else { return handle.cancel() }
      try await handler(owner, message)
    }
  }

  /// Begins observing, and runs `handler` with `owner`, each message and its author in a task on the
  /// main actor. The owner is held only during a run.
  @MainActor @discardableResult
  public func task<Owner: AnyObject>(
    _ policy: TaskPolicy, with owner: Owner,
    _ handler: @escaping @MainActor (Owner, Message, AnyAuthor) async throws -> Void
  ) -> ObservationHandle {
    withAuthors.task(policy, with: owner) { try await handler($0, $1.message, $1.author) }
  }

  /// Begins observing, and runs `handler` for each message in a task on `actor`, which is held only
  /// during a run.
  ///
  /// ```swift
  /// observe(text).new().task(.serial, with: disk) { disk, text in try disk.write(text) }
  /// ```
  ///
  /// The message is `Sendable`, so the source may belong to another actor, which is the caller's.
  @discardableResult
  public func task<Owner: Actor>(
    _ policy: TaskPolicy, with actor: Owner, isolation: isolated (any Actor)? = #isolation,
    _ handler: @escaping @Sendable (isolated Owner, Message) async throws -> Void
  ) -> ObservationHandle where Message: Sendable {
    run(policy, on: actor, from: isolation, handler)
  }

  /// Begins observing, and runs `handler` for each message in a task on `actor`, which is held only
  /// during a run.
  ///
  /// The message is not `Sendable`, so the source must belong to the actor: one sent elsewhere traps.
  @discardableResult
  public func task<Owner: Actor>(
    _ policy: TaskPolicy, with actor: Owner, isolation: isolated (any Actor)? = #isolation,
    _ handler: @escaping @Sendable (isolated Owner, Message) async throws -> Void
  ) -> ObservationHandle {
    // `isolation` is here so that the overload above is the more specific one, and wins where it fits.
    filter { [weak actor] _ in
      if let actor { checkingIsolation(of: actor, for: "task(_:with:)") }
      return true
    }
    .run(policy, on: actor, from: actor, handler)
  }

  /// Begins observing, and runs `handler` for each message and its author in a task on `actor`, which
  /// is held only during a run.
  ///
  /// An author is not `Sendable`, so the source must belong to the actor: a message sent elsewhere traps.
  @discardableResult
  public func task<Owner: Actor>(
    _ policy: TaskPolicy, with actor: Owner,
    _ handler: @escaping @Sendable (isolated Owner, Message, AnyAuthor) async throws -> Void
  ) -> ObservationHandle {
    withAuthors.task(policy, with: actor) { try await handler($0, $1.message, $1.author) }
  }

  private var withAuthors: ObservationTransformer<Authored<Message>> {
    ObservationTransformer<Authored<Message>>(observed) { handle, next in
      let (upstream, receive): (any Upstream, _) = (WeakSource(observed, by: handle), next.receive)
      connect(
        handle,
        Inlet(receive: { receive(Authored($0, by: $1, after: upstream), $1) }, finish: next.finish))
    }
  }

  private func runOnMainActor(
    _ policy: TaskPolicy, handle: ObservationHandle,
    _ handler: @escaping @MainActor (Message) async throws -> Void
  ) -> ObservationHandle {
    let actor = MainActor.shared
    TaskRunner.observe(self, from: actor, policy: policy, on: actor, handle: handle) {
      MainActorRun($0, handler)
    }
    return handle
  }

  private func run<Owner: Actor>(
    _ policy: TaskPolicy, on actor: Owner, from sourceActor: (any Actor)?,
    _ handler: @escaping @Sendable (isolated Owner, Message) async throws -> Void
  ) -> ObservationHandle {
    let handle = ObservationHandle()
    TaskRunner.observe(self, from: sourceActor, policy: policy, on: actor, handle: handle) {
      ActorRun($0, handler)
    }
    return handle
  }
}

private final class MainActorRun<Message>: TaskRun, @unchecked Sendable {
  typealias Handler = @MainActor (Message) async throws -> Void

  private var message: Message?
  private var handler: Handler?

  init(_ message: Message, _ handler: @escaping Handler) {
    (self.message, self.handler) = (.some(message), handler)
  }

  override nonisolated(nonsending) func perform(on actor: any Actor) async throws {
    try await perform()
  }

  @MainActor private func perform() async throws { try await handler.take()!(message.take()!) }
}

private final class ActorRun<Owner: Actor, Message>: TaskRun, @unchecked Sendable {
  typealias Handler = @Sendable (isolated Owner, Message) async throws -> Void

  private var message: Message?
  private var handler: Handler?

  init(_ message: Message, _ handler: @escaping Handler) {
    (self.message, self.handler) = (.some(message), handler)
  }

  override nonisolated(nonsending) func perform(on actor: any Actor) async throws {
    try await perform(as: knownObject(actor))
  }

  private func perform(as owner: isolated Owner) async throws {
    try await handler.take()!(owner, message.take()!)
  }
}
