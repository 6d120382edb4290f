extension Variable {
  /// The current value, in a read that Observation sees too.
  ///
  /// ```swift
  /// var body: some View { Text(document.title.trackedValue) }
  /// ```
  ///
  /// Where Observation exists, a SwiftUI view that reads it redraws when the Var changes. Elsewhere
  /// it is ``Variable/value``, and the view needs a `WithTracking`.
  public var trackedValue: Value {
    if !isMirrored, let mirror = ObservationSupport.makeMirror() { self.mirror(to: mirror) }
    return value
  }
}

extension Derived {
  /// The current value, in a read that Observation sees too.
  ///
  /// As with a computed property, Observation hears of each change of what the value is computed
  /// from, even if the result stays the same.
  public var trackedValue: Value {
    let value = value
    guard Reading.running == nil else { return value }
    if attachment == nil { attachment = DerivedMirror() }
    (attachment as? DerivedMirror)?.didRead(self)
    return value
  }
}

/// Stands for a Derived in Observation.
///
/// Invariant for Sendable: it is used only in the Derived's isolation domain, where its Vars change.
private final class DerivedMirror: @unchecked Sendable {
  private let observed: any VariableMirror
  private var isWaitingForChange = false

  init?() {
    guard let observed = ObservationSupport.makeMirror() else { return nil }
    self.observed = observed
  }

  func didRead<Value>(_ derived: Derived<Value>) {
    observed.didRead()
    guard !exchange(&isWaitingForChange, with: true) else { return }
    let tracking = OneShotTracking(followingModels: .never) { [self] in
      isWaitingForChange = false
      observed.willChange()
      observed.didChange()
    }
    _ = tracking.run { derived.value }
  }
}
