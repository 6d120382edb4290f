extension Observer {
  /// Calls `receive` with each element of an asynchronous sequence, on the caller's actor.
  ///
  /// ```swift
  /// observe(sequence: connection.lines) { line in log.append(line) }
  /// ```
  ///
  /// The iteration is cancelled when the observation ends, and doesn't keep the actor alive. The
  /// observation ends with the sequence. An error other than cancellation reports `.unhandledError`.
  @discardableResult
  public func observe<Elements: AsyncSequence & SendableMetatype>(
    sequence: sending Elements, isolation: isolated any Actor = #isolation,
    fileID: StaticString = #fileID, line: UInt = #line,
    receive: @escaping (Elements.Element) -> Void
  ) -> ObservationHandle
  where Elements.Element: Sendable, Elements.AsyncIterator: SendableMetatype {
    observe(sequence: sequence, fileID: fileID, line: line).receive(receive)
  }

  /// Starts a chain of transforms on the elements of an asynchronous sequence, on the caller's actor.
  ///
  /// ```swift
  /// observe(sequence: lines).receive(with: self) { me, line in me.log.append(line) }
  /// ```
  public func observe<Elements: AsyncSequence & SendableMetatype>(
    sequence: sending Elements, isolation: isolated any Actor = #isolation,
    fileID: StaticString = #fileID, line: UInt = #line
  ) -> ObservationTransformer<Elements.Element>
  where Elements.Element: Sendable, Elements.AsyncIterator: SendableMetatype {
    let (sequence, home) = (Confined(sequence), Home(isolation))
    // A task that waited on the actor would hold it, so this one goes there for each element.
    return observeIteration(of: Elements.self, on: home, at: Site(fileID, line, by: Self.self)) {
      source in
      for try await element in sequence.value {
        guard !Task.isCancelled, home.isAlive else { return }
        await home.perform { source.value?.send(element) }
      }
    }
  }

  // These two take `isolation` so that the two above are more specific, and win where they fit.

  /// Calls `receive` with each element of a sequence whose elements can't leave the main actor.
  @available(iOS 18, macOS 15, tvOS 18, watchOS 11, visionOS 2, *)
  @MainActor @discardableResult
  public func observe<Elements: AsyncSequence>(
    sequence: Elements, isolation: any Actor = #isolation, fileID: StaticString = #fileID,
    line: UInt = #line,
    receive: @escaping (Elements.Element) -> Void
  ) -> ObservationHandle {
    observe(sequence: sequence, fileID: fileID, line: line).receive(receive)
  }

  /// Starts a chain of transforms on a sequence whose elements can't leave the main actor.
  @available(iOS 18, macOS 15, tvOS 18, watchOS 11, visionOS 2, *)
  @MainActor
  public func observe<Elements: AsyncSequence>(
    sequence: Elements, isolation: any Actor = #isolation, fileID: StaticString = #fileID,
    line: UInt = #line
  ) -> ObservationTransformer<Elements.Element> {
    observeIteration(
      of: Elements.self, on: Home(MainActor.shared), at: Site(fileID, line, by: Self.self)
    ) { @MainActor source in
      var count = 0
      for try await element in sequence {
        guard !Task.isCancelled else { return }
        source.value?.send(element)
        count += 1
        if count.isMultiple(of: Home.turnLength) { await Task.yield() }
      }
    }
  }

  private func observeIteration<Element>(
    of type: Any.Type, on home: Home, at site: Site, _ iterate: @escaping Iteration<Element>.Loop
  ) -> ObservationTransformer<Element> {
    let (source, receiver) = (Messenger<Element>().named("\(type)"), receiver)
    var loop = Optional(iterate)
    weak var shared: Iteration<Element>?
    return ObservationTransformer(of: source, by: receiver) { handle, handler in
      // A sequence can be iterated once, so a chain that is begun again joins in.
      let iteration = loop.take().map { Iteration(of: type, $0, into: source, on: home) } ?? shared
      shared = iteration
      handle.note(site)
      source.add(handle, ownedBy: receiver) { element, author in
        withExtendedLifetime(iteration) { handler(element, author) }
      }
      if iteration?.isRunning != true { handle.cancel() }
    }
  }
}

/// The task that iterates a sequence into a messenger. Its observations hold it, and the last one to end
/// cancels it. When the sequence ends, the task lets go of the messenger, which then dies as any source
/// does: once no rate limit or task keeps it (S5).
private final class Iteration<Element> {
  /// It uses the messenger only on the actor.
  typealias Loop = @Sendable (LockedSlot<Messenger<Element>>) async throws -> Void

  private let task: Task<Void, Never>
  private weak var slot: LockedSlot<Messenger<Element>>?

  init(of type: Any.Type, _ loop: @escaping Loop, into source: Messenger<Element>, on home: Home) {
    let slot = LockedSlot(source)
    self.slot = slot
    task = Task {
      var failure: (any Error)?
      do { try await loop(slot) } catch { failure = error }
      let finish: @Sendable () -> Void = { [failure] in
        _ = slot.take()
        guard let failure else { return }
        Diagnostics.reportUnlessCancelled(
          failure, from: "an observed \(type)",
          advice: "Its observation has ended. Catch the error inside the sequence.")
      }
      await home.perform(finish, orElse: finish)
    }
  }

  deinit { task.cancel() }

  var isRunning: Bool { slot?.value != nil }
}
