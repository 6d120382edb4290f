#if canImport(SwiftUI)
  import Dispatch
  import SwiftUI

  /// A view that redraws when a tracked property, Var, Derived or tracker that it read changes.
  ///
  /// ```swift
  /// WithTracking { Text("\(counter.count)") }
  /// ```
  ///
  /// Closures that SwiftUI calls later, such as a `ForEach`'s, need their own `WithTracking`.
  public struct WithTracking<Content: View>: View {
    private let content: () -> Content
    // From Xcode 27 on, `@State` is a macro, which hides the `State` that a callback has to hold.
    private var revision = State(initialValue: 0)
    private var drawing = State(initialValue: Drawing())

    /// Makes a view that shows `content`.
    public init(@ViewBuilder _ content: @escaping () -> Content) { self.content = content }

    /// The content, tracked.
    public var body: some View {
      _ = revision.wrappedValue
      // The state is changed only on the main queue.
      let state = Confined(revision)
      let tracking = OneShotTracking(followingModels: .unlessHostDoes) {
        // At once if possible, so that the redraw is part of the writer's animation (T8).
        if Home.isOnMainQueue { return state.value.wrappedValue &+= 1 }
        DispatchQueue.main.async { state.value.wrappedValue &+= 1 }
      }
      drawing.wrappedValue.tracking = tracking
      return tracking.run(content)
    }
  }

  /// Ends the last drawing's tracking, so that redraws don't pile up on an idle model.
  private final class Drawing {
    var tracking: OneShotTracking? {
      didSet { oldValue?.cancel() }
    }

    deinit { tracking?.cancel() }
  }
#endif
