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
    ComputedMirror.didRead(self) { _ = self.value }
    return value
  }
}

extension ListSource {
  /// The current elements, in a read that Observation sees too.
  ///
  /// ```swift
  /// var body: some View { List(visible.trackedValue) { CardView($0) } }
  /// ```
  ///
  /// For a live list, Observation hears of each change of what it is computed from, even if the
  /// result stays the same.
  public var trackedValue: [Element] {
    if let list = self as? VarList<Element> { return list.variable.trackedValue }
    let value = value
    ComputedMirror.didRead(self as? LiveList<Element>) { _ = count }
    return value
  }
}

/// A source that keeps its mirror.
private protocol Mirrored: AnyObject {
  var attachment: AnyObject? { get set }
}

extension Derived: Mirrored {}
extension LiveList: Mirrored {}

/// Stands for a computed source in Observation.
///
/// Invariant for Sendable: it is used only in the source's isolation domain, where its Vars change.
private final class ComputedMirror: @unchecked Sendable {
  private let observed: any VariableMirror
  private var isWaitingForChange = false

  private init?() {
    guard let observed = ObservationSupport.makeMirror() else { return nil }
    self.observed = observed
  }

  /// Shows Observation a read of what `read` reads. With no source, the mirror serves that one read.
  static func didRead(_ source: (any Mirrored)?, _ read: () -> Void) {
    guard Reading.running == nil,
      let mirror = source?.attachment as? ComputedMirror ?? ComputedMirror()
    else { return }
    source?.attachment = mirror
    mirror.observed.didRead()
    guard !exchange(&mirror.isWaitingForChange, with: true) else { return }
    OneShotTracking(followingModels: .never) {
      mirror.isWaitingForChange = false
      mirror.observed.willChange()
      mirror.observed.didChange()
    }.run(read)
  }
}
