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
  /// Its argument is false if the watch was only disturbed, and no model has changed.
  func watch(_ read: () -> Void, onChange: @escaping @Sendable (_ isWrite: Bool) -> Void)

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
///
/// Invariant for Sendable: `armedRun` and `runCount` are guarded by this object's lock.
@available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
private final class ObservationWatch: ModelWatch, @unchecked Sendable {
  private let sentinel = ObservedProperty()
  private var armedRun: Int?
  private var runCount = 0

  /// Observation adds an inner scope's reads to the outer one, the sentinel too. This tells the
  /// outer watch that such a change is no write.
  @TaskLocal private static var isCancelling = false

  func watch(_ read: () -> Void, onChange: @escaping @Sendable (Bool) -> Void) {
    cancel()
    let run = Lock(self)({
      runCount += 1
      armedRun = runCount
      return runCount
    })
    withObservationTracking {
      sentinel.didRead()
      read()
    } onChange: { [self] in
      let isCurrent = Lock(self)({
        if armedRun != run { return false }
        armedRun = nil
        return true
      })
      if isCurrent { onChange(!Self.isCancelling) }
    }
  }

  func cancel() {
    guard Lock(self)({ armedRun.take() }) != nil else { return }
    Self.$isCancelling.withValue(true) {
      sentinel.willChange()
      sentinel.didChange()
    }
  }
}
