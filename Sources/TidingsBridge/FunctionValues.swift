// See the file of this name in Tidings for why these exist.

extension Observer {
  /// The same without a file and a line, for use as a function value.
  @_disfavoredOverload
  public func observe<Value>(
    tracking read: @escaping () -> Value, includingLatest: Bool = false,
    isolation: isolated `an actor: add @MainActor, or use Tracker.manual` = #isolation
  ) -> ObservationTransformer<Update<Value>> {
    observe(tracking: read, includingLatest: includingLatest, fileID: "", line: 0)
  }

  /// The same without a file and a line, for use as a function value.
  @discardableResult @_disfavoredOverload
  public func observe<Value>(
    tracking read: @escaping () -> Value, includingLatest: Bool = false,
    isolation: isolated `an actor: add @MainActor, or use Tracker.manual` = #isolation,
    receive: @escaping (Update<Value>) -> Void
  ) -> ObservationHandle {
    observe(tracking: read, includingLatest: includingLatest, fileID: "", line: 0, receive: receive)
  }

  /// The same without a file and a line, for use as a function value.
  @discardableResult @_disfavoredOverload
  public func observe<Value>(
    tracking read: @escaping () -> Value, includingLatest: Bool = false,
    isolation: isolated `an actor: add @MainActor, or use Tracker.manual` = #isolation,
    receive: @escaping (Update<Value>, AnyAuthor) -> Void
  ) -> ObservationHandle {
    observe(tracking: read, includingLatest: includingLatest, fileID: "", line: 0, receive: receive)
  }

  /// The same without a file and a line, for use as a function value.
  @discardableResult @_disfavoredOverload
  public func track<Model: AnyObject>(
    _ model: Model, once: Bool = false,
    isolation: isolated `an actor: add @MainActor, or use Tracker.manual` = #isolation,
    _ body: @escaping (TrackingEvent, Model) -> Void
  ) -> ObservationHandle {
    track(model, once: once, fileID: "", line: 0, body)
  }

  /// The same without a file and a line, for use as a function value.
  @discardableResult @_disfavoredOverload
  public func keep<Value>(
    _ keyPath: ReferenceWritableKeyPath<Self, Value>,
    isolation: isolated `an actor: add @MainActor, or use Tracker.manual` = #isolation,
    equalTo value: @escaping (Self) -> Value
  ) -> ObservationHandle {
    keep(keyPath, fileID: "", line: 0, equalTo: value)
  }

  /// The same without a file and a line, for use as a function value.
  @discardableResult @_disfavoredOverload
  public func addTrackedBinding(
    named name: String, in group: String = "",
    isolation: isolated `an actor: add @MainActor, or use Tracker.manual` = #isolation,
    _ assign: @escaping (Self) -> Void
  ) -> ObservationHandle {
    addTrackedBinding(named: name, in: group, fileID: "", line: 0, assign)
  }
}
