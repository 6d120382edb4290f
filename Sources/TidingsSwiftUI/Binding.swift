#if canImport(SwiftUI)
  import SwiftUI

  extension Binding {
    /// Makes a binding that reads and sets a Var of the main actor.
    ///
    /// ```swift
    /// WithTracking { TextField("Title", text: Binding(document.title, as: editor)) }
    /// ```
    ///
    /// Make it inside ``WithTracking``, so that the view redraws when others change the Var. The
    /// author is held weakly.
    @MainActor
    public init(_ variable: Variable<Value>, as author: AnyAuthor? = nil) {
      _ = variable.value
      // SwiftUI uses a view's bindings on the main actor.
      let target = Confined((variable: variable, author: WeakAuthor(author)))
      self.init(
        get: { target.value.variable.value },
        set: { target.value.variable.set($0, as: target.value.author.object) })
    }
  }
#endif
