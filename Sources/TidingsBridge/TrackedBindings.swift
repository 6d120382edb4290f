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
  ///   - fileID: The caller's file, for the `Inspector`.
  ///   - line: The caller's line.
  ///   - assign: Reads models and writes the result somewhere.
  /// - Returns: The binding's handle.
  @discardableResult
  public func addTrackedBinding(
    named name: String, in group: String = "",
    isolation: isolated `an actor: add @MainActor, or use Tracker.manual` = #isolation,
    fileID: StaticString = #fileID, line: UInt = #line,
    _ assign: @escaping (Self) -> Void
  ) -> ObservationHandle {
    let handle = track(self, fileID: fileID, line: line) { _, me in assign(me) }
    bindings.add(handle, named: name, in: group)
    return handle
  }

  /// Ends this observer's tracked bindings in `group`.
  public func cancelTrackedBindings(in group: String = "") {
    for handle in bindings.take(group: group) { handle.cancel() }
  }

  /// The handle of the latest active binding that has `name`. With `@TrackedBindings`, the name is
  /// the left side of the assignment, such as `"label.text"`.
  public func trackedBinding(named name: String) -> ObservationHandle? {
    bindings.latest(named: name)
  }

  private var bindings: BindingTable { receiver.attachment(BindingTable.init) }
}

/// Invariant for Sendable: all properties are guarded by this object's lock. An ended handle holds no
/// user code, so it can be dropped under it.
private final class BindingTable: @unchecked Sendable {
  private var byName: [String: [ObservationHandle]] = [:]
  private var byGroup: [String: [ObservationHandle]] = [:]
  /// Waiting for as many additions as there were survivors keeps the sweeps linear in all.
  private var additionsUntilSweep = 0

  func add(_ handle: ObservationHandle, named name: String, in group: String) {
    withLock(self) {
      byName[name, default: []].append(handle)
      byGroup[group, default: []].append(handle)
      additionsUntilSweep -= 1
      guard additionsUntilSweep < 0 else { return }
      (byName, byGroup) = (Self.active(in: byName), Self.active(in: byGroup))
      additionsUntilSweep = byName.values.reduce(0) { $0 + $1.count }
    }
  }

  func take(group: String) -> [ObservationHandle] {
    withLock(self) { byGroup.removeValue(forKey: group) ?? [] }
  }

  func latest(named name: String) -> ObservationHandle? {
    withLock(self) {
      while byName[name]?.last?.isActive == false { byName[name]?.removeLast() }
      return byName[name]?.last
    }
  }

  private static func active(in table: [String: [ObservationHandle]])
    -> [String: [ObservationHandle]]
  {
    table.mapValues { $0.filter(\.isActive) }.filter { !$0.value.isEmpty }
  }
}
