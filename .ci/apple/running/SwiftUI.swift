// swift-format-ignore-file: AllPublicDeclarationsHaveDocumentation, AlwaysUseLowerCamelCase, NoLeadingUnderscores

// A SwiftUI small enough to run on Linux. It models one thing: when a body is
// evaluated again on iOS 17 and later. It has no layout, view identity or diffing, and each Host
// shows one view value, whose body must be Text.

import Observation
import Synchronization

@MainActor @preconcurrency public protocol View {
  associatedtype Body: View
  @ViewBuilder var body: Body { get }
}

extension Never: View {
  public var body: Never { fatalError() }
}

public struct Text: View {
  let string: String
  public init(_ string: String) { self.string = string }
  public var body: Never { fatalError() }
}

@resultBuilder public struct ViewBuilder {
  public static func buildBlock<Content: View>(_ content: Content) -> Content { content }
}

@propertyWrapper public struct Binding<Value> {
  private let get: () -> Value
  private let set: (Value) -> Void

  public init(get: @escaping () -> Value, set: @escaping (Value) -> Void) {
    self.get = get
    self.set = set
  }

  public var wrappedValue: Value {
    get { get() }
    nonmutating set { set(newValue) }
  }
}

/// Copies of a view share the storage, so it lasts from one evaluation to the next.
public struct State<Value>: HostedState {
  /// Invariant for Sendable: it is used only on the main thread.
  private final class Storage: @unchecked Sendable {
    var value: Value
    var dirty: Flag?
    init(_ value: Value) { self.value = value }
  }

  private let storage: Storage

  public init(initialValue: Value) { storage = Storage(initialValue) }

  public var wrappedValue: Value {
    get { storage.value }
    nonmutating set {
      storage.value = newValue
      storage.dirty?.raise()
    }
  }

  public var projectedValue: Binding<Value> {
    Binding(get: { wrappedValue }, set: { wrappedValue = $0 })
  }

  fileprivate func report(to dirty: Flag) { storage.dirty = dirty }
}

extension State: Sendable where Value: Sendable {}

private protocol HostedState {
  func report(to dirty: Flag)
}

private final class Flag: Sendable {
  private let isRaised = Atomic(true)
  func raise() { isRaised.store(true, ordering: .relaxed) }
  func take() -> Bool { isRaised.exchange(false, ordering: .relaxed) }
}

/// Shows a view. A write to its `State`, or a change that Observation reports, makes it dirty.
@MainActor public final class Host {
  /// The text of the last drawing.
  public private(set) var shown = ""
  private let dirty = Flag()
  private let tracksModels: Bool
  private let evaluate: () -> String

  /// Without `tracksModels`, it is the host of a system that has no Observation.
  public init(_ view: some View, tracksModels: Bool = true) {
    self.tracksModels = tracksModels
    evaluate = { (view.body as! Text).string }
    for child in Mirror(reflecting: view).children {
      (child.value as? any HostedState)?.report(to: dirty)
    }
  }

  /// Asks for a drawing although nothing changed, as a parent view may at any time.
  public func invalidate() { dirty.raise() }

  /// Draws once if the host is dirty, and says whether it did.
  @discardableResult
  public func frame() -> Bool {
    guard dirty.take() else { return false }
    shown =
      tracksModels ? withObservationTracking(evaluate) { [dirty] in dirty.raise() } : evaluate()
    return true
  }
}
