extension Observer {
  /// Runs `assign` now and again whenever anything it read changes, as a binding with a name.
  ///
  /// ```swift
  /// addTrackedBinding(named: "label.text") { me in me.label.text = me.model.name }
  /// ```
  ///
  /// `@TrackedBindings` expands to this. The observer is handed to `assign`, and held weakly.
  ///
  /// - Parameters:
  ///   - name: The name for ``trackedBinding(named:)``.
  ///   - group: The name for ``cancelTrackedBindings(in:)``.
  ///   - isolation: The actor to run on.
  ///   - assign: Reads models and writes the result somewhere.
  /// - Returns: The binding's handle.
  @discardableResult
  public func addTrackedBinding(
    named name: String, in group: String = "", isolation: isolated any Actor = #isolation,
    _ assign: @escaping (Self) -> Void
  ) -> ObservationHandle {
    let handle = track(self) { _, me in assign(me) }
    bindings.update { $0.append(BindingTable.Entry(name: name, group: group, handle: handle)) }
    return handle
  }

  /// Ends this observer's tracked bindings in `group`.
  public func cancelTrackedBindings(in group: String = "") {
    for entry in bindings.update({ $0 }) where entry.group == group { entry.handle.cancel() }
  }

  /// The handle of the latest active binding that has `name`. With `@TrackedBindings`, the name is
  /// the left side of the assignment, such as `"label.text"`.
  public func trackedBinding(named name: String) -> ObservationHandle? {
    bindings.update { $0.last { $0.name == name }?.handle }
  }

  private var bindings: BindingTable { receiver.attachment(BindingTable.init) }
}

/// Invariant for Sendable: `entries` is guarded by this object's lock.
private final class BindingTable: @unchecked Sendable {
  struct Entry {
    let name: String
    let group: String
    let handle: ObservationHandle
  }

  private var entries: [Entry] = []

  /// Gives `body` the active entries. An ended handle holds no user code, so it can be dropped
  /// here.
  func update<Result>(_ body: (inout [Entry]) -> Result) -> Result {
    withLock(self) {
      entries.removeAll { !$0.handle.isActive }
      return body(&entries)
    }
  }
}
