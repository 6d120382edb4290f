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
    /// author is held weakly. Setting a property's `$name` in this way skips its `didSet`.
    @MainActor
    public init(_ variable: Variable<Value>, as author: AnyAuthor? = nil) {
      self.init(author: author, get: { variable.value }, set: { variable.set($0, as: $1) })
    }

    /// Makes a binding to a property of a model of the main actor.
    ///
    /// ```swift
    /// WithTracking { TextField("Name", text: Binding(profile, \.name, as: editor)) }
    /// ```
    ///
    /// It goes through the property's setter, so a `didSet` runs. Each set is a batch by `author`,
    /// who is held weakly.
    @MainActor
    public init<Model: AnyObject>(
      _ model: Model, _ keyPath: ReferenceWritableKeyPath<Model, Value>, as author: AnyAuthor? = nil
    ) {
      self.init(
        author: author, get: { model[keyPath: keyPath] },
        set: { value, author in withBatch(as: author) { model[keyPath: keyPath] = value } })
    }

    @MainActor
    private init(
      author: AnyAuthor?, get: @escaping () -> Value, set: @escaping (Value, AnyAuthor?) -> Void
    ) {
      // The view that makes the binding depends on its value.
      _ = get()
      // SwiftUI uses a view's bindings on the main actor.
      let target = Confined((get: get, set: set, author: WeakAuthor(author)))
      self.init(
        get: { target.value.get() }, set: { target.value.set($0, target.value.author.object) })
    }
  }
#endif
