import Observation

/// With `Sentinel`, all that touches Observation. Everything else works without it.
package enum ObservationSupport {
  /// Tests turn this off to run the paths of older systems. Each object reads it as it is made.
  @TaskLocal package static var isEnabled = true

  static func makeWatch() -> (any ModelWatch)? {
    guard #available(iOS 17, macOS 14, tvOS 17, watchOS 10, *), isEnabled else { return nil }
    return ObservationWatch()
  }

  static func makeMirror() -> (any VariableMirror & Sendable)? {
    guard #available(iOS 17, macOS 14, tvOS 17, watchOS 10, *), isEnabled else { return nil }
    return ObservedProperty()
  }

  /// Whether the caller is in one of Observation's scopes. Unless it is, this leaves no trace.
  static func isInsideScope() -> Bool { makeWatch()?.isInsideScope() == true }
}

/// Follows the `@Observable` properties that a closure reads, one run at a time.
protocol ModelWatch: AnyObject, Sendable {
  /// Runs `read`, and calls `onChange` in the first writer of anything it read, before the store.
  func watch(_ read: () -> Void, onChange: @escaping @Sendable () -> Void)

  /// Whether the caller is in another of Observation's scopes, which will get all that it reads.
  func isInsideScope() -> Bool

  /// Takes back the last run's registration, from any thread.
  func cancel()
}

/// Keeps a value whose type older systems lack out of the layout of the class that stores it.
///
/// `objc_copyClassList`, which crash reporters call, has the runtime lay out every class that is not
/// generic, whatever its availability. Before iOS 17, that crashes for one that stores an
/// `ObservationRegistrar` (swiftlang/swift#61215).
final class OutOfLine<Value: Sendable>: Sendable {
  let value: Value

  init(_ value: Value) { self.value = value }
}

/// One property, as Observation sees it.
@available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
private final class ObservedProperty: Observable, VariableMirror, Sendable {
  private let registrar = OutOfLine(ObservationRegistrar())
  private var value: Bool { false }

  func didRead() { registrar.value.access(self, keyPath: \.value) }
  func willChange() { registrar.value.willSet(self, keyPath: \.value) }
  func didChange() { registrar.value.didSet(self, keyPath: \.value) }
}

/// Invariant for Sendable: only `watch` replaces the sentinel, under this object's lock.
@available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
private final class ObservationWatch: ModelWatch, @unchecked Sendable {
  /// All that a registration holds of the watch, which must be free to die with its sentinel.
  ///
  /// Invariant for Sendable: `armed` is guarded by this object's lock.
  private final class Trigger: @unchecked Sendable {
    private var armed: UInt64?

    func arm() -> UInt64 {
      let run = Epoch.next()
      withLock(self) { armed = run }
      return run
    }

    /// Disarms `run`, or any run if it is nil, and says whether that was armed.
    func disarm(_ run: UInt64?) -> Bool {
      withLock(self) { (run == nil || run == armed) && armed.take() != nil }
    }
  }

  private var sentinel = Sentinel()
  private let trigger = Trigger()

  func isInsideScope() -> Bool {
    !BridgeThread.current.state.isOnlyAudited && sentinel.isInsideScope()
  }

  func watch(_ read: () -> Void, onChange: @escaping @Sendable () -> Void) {
    cancel()
    if sentinel.hasLeaked {
      extendLifetime(withLock(self) { exchange(&sentinel, with: Sentinel()) })
    }
    _ = isInsideScope()
    let (run, thread) = (trigger.arm(), BridgeThread.current)
    let wasOnlyAudited = exchange(&thread.state.isOnlyAudited, with: false)
    ReadAudit.excuse()
    withObservationTracking {
      sentinel.read()
      read()
    } onChange: { [trigger] in
      if trigger.disarm(run) { onChange() }
    }
    thread.state.isOnlyAudited = wasOnlyAudited
  }

  func cancel() { if trigger.disarm(nil) { withLock(self) { sentinel }.cancel() } }
}
