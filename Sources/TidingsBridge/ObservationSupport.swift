import Observation

/// The only file that touches Observation. Everything else works without it.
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
}

/// Follows the `@Observable` properties that a closure reads, one run at a time.
protocol ModelWatch: AnyObject, Sendable {
  /// Runs `read`, and calls `onChange` in the first writer of anything it read, before the store.
  func watch(_ read: () -> Void, onChange: @escaping @Sendable () -> Void)

  /// Takes back the last run's registration, from any thread.
  func cancel()
}

/// One property, as Observation sees it.
@available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
private final class ObservedProperty: Observable, VariableMirror, Sendable {
  private let registrar = ObservationRegistrar()
  private var value: Bool { false }

  func didRead() { registrar.access(self, keyPath: \.value) }
  func willChange() { registrar.willSet(self, keyPath: \.value) }
  func didChange() { registrar.didSet(self, keyPath: \.value) }
}

/// Observation can't cancel a registration. So each run also reads a sentinel, and changing the
/// sentinel uses the registration up (T3).
@available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
private final class ObservationWatch: ModelWatch {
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

  private let sentinel = ObservedProperty()
  private let trigger = Trigger()

  func watch(_ read: () -> Void, onChange: @escaping @Sendable () -> Void) {
    cancel()
    let run = trigger.arm()
    withObservationTracking {
      sentinel.didRead()
      read()
    } onChange: { [trigger] in
      if trigger.disarm(run) { onChange() }
    }
  }

  func cancel() {
    guard trigger.disarm(nil) else { return }
    sentinel.willChange()
    sentinel.didChange()
  }
}
