extension Observer {
  /// Starts a chain of transforms on the changes of `read`'s result. The observation owns the
  /// ``Tracker``.
  ///
  /// ```swift
  /// observe(tracking: { model.count }).new { count in print(count) }
  /// ```
  @inlinable
  public func observe<Value>(
    tracking read: @escaping () -> Value, includingLatest: Bool = false,
    isolation: isolated `an actor: add @MainActor, or use Tracker.manual` = #isolation,
    fileID: StaticString = #fileID, line: UInt = #line
  ) -> ObservationTransformer<Update<Value>> {
    let (receiver, site) = (receiver, Site(fileID, line, by: Self.self))
    return ObservationTransformer(of: nil, by: receiver) { handle, handler in
      let tracker = Tracker(on: isolation, read)
      handle.note(site)
      tracker.add(handle, ownedBy: receiver) { update, author in
        withExtendedLifetime(tracker) { handler(update, author) }
      }
      TrackingScope.start(handle) { if includingLatest { tracker.deliverLatest(to: handle) } }
    }
  }

  /// Calls `receive` with each change of `read`'s result.
  @discardableResult
  @inlinable
  public func observe<Value>(
    tracking read: @escaping () -> Value, includingLatest: Bool = false,
    isolation: isolated `an actor: add @MainActor, or use Tracker.manual` = #isolation,
    fileID: StaticString = #fileID, line: UInt = #line,
    receive: @escaping (Update<Value>) -> Void
  ) -> ObservationHandle {
    observe(tracking: read, includingLatest: includingLatest, fileID: fileID, line: line).receive(
      receive)
  }

  /// Calls `receive` with each change of `read`'s result, and its author.
  @discardableResult
  @inlinable
  public func observe<Value>(
    tracking read: @escaping () -> Value, includingLatest: Bool = false,
    isolation: isolated `an actor: add @MainActor, or use Tracker.manual` = #isolation,
    fileID: StaticString = #fileID, line: UInt = #line,
    receive: @escaping (Update<Value>, AnyAuthor) -> Void
  ) -> ObservationHandle {
    observe(tracking: read, includingLatest: includingLatest, fileID: fileID, line: line).receive(
      receive)
  }

  /// Runs `body` now, and again whenever anything it read has changed.
  ///
  /// ```swift
  /// track(document) { event, document in print(document.title) }
  /// ```
  ///
  /// Each run is a batch, so the messages that it sends go out when it returns.
  ///
  /// - Parameters:
  ///   - model: Handed to `body`, and held weakly.
  ///   - once: Whether to end after the first change.
  ///   - isolation: The actor to run on.
  ///   - fileID: The caller's file, for the `Inspector`.
  ///   - line: The caller's line.
  ///   - body: Reads the model and acts on it.
  /// - Returns: The handle that pauses or ends the tracking.
  @discardableResult
  public func track<Model: AnyObject>(
    _ model: Model, once: Bool = false,
    isolation: isolated `an actor: add @MainActor, or use Tracker.manual` = #isolation,
    fileID: StaticString = #fileID, line: UInt = #line,
    _ body: @escaping (TrackingEvent, Model) -> Void
  ) -> ObservationHandle {
    TrackedBody.start(
      model, ownedBy: receiver, on: isolation, at: Site(fileID, line, by: Self.self)
    ) { event, model in
      body(event, model)
      if once && event.kind == .didSet { event.cancel() }
    }
  }

  /// Sets a property of this observer now, and again whenever anything `value` read has changed.
  ///
  /// ```swift
  /// keep(\.title, equalTo: { me in me.document.title })
  /// ```
  ///
  /// The observer is handed to `value`, and held weakly.
  @discardableResult
  public func keep<Value>(
    _ keyPath: ReferenceWritableKeyPath<Self, Value>,
    isolation: isolated `an actor: add @MainActor, or use Tracker.manual` = #isolation,
    fileID: StaticString = #fileID, line: UInt = #line,
    equalTo value: @escaping (Self) -> Value
  ) -> ObservationHandle {
    track(self, fileID: fileID, line: line) { _, me in
      let newValue = value(me)
      // Writing through a key path reads along it, and those reads are no dependencies.
      TrackingScope.current?.postpone { me[keyPath: keyPath] = newValue }
    }
  }
}
