extension ObservationTransformer {
  /// Begins observing, and writes each message to a property of `object`, which is held weakly.
  @discardableResult
  public func assign<Root: AnyObject>(
    to keyPath: ReferenceWritableKeyPath<Root, Message>, on object: Root
  ) -> ObservationHandle {
    receive(with: object) { object, message in object[keyPath: keyPath] = message }
  }

  /// Begins observing, and writes each message to an optional property of `object`, which is held
  /// weakly.
  @discardableResult
  public func assign<Root: AnyObject>(
    to keyPath: ReferenceWritableKeyPath<Root, Message?>, on object: Root
  ) -> ObservationHandle {
    receive(with: object) { object, message in object[keyPath: keyPath] = message }
  }

  /// Begins observing, and sets `variable` to each message, as that message's author.
  ///
  /// ```swift
  /// observe(votes).scan(0, +).assign(to: total)
  /// ```
  ///
  /// The Var is held weakly. The first message after its death ends the observation.
  @inlinable @discardableResult
  public func assign(to variable: Variable<Message>) -> ObservationHandle {
    receive(with: variable) { variable, message, author in variable.pass(message, from: author) }
  }

  /// Begins observing, and sets an optional Var, held weakly, to each message, as that message's author.
  @inlinable @discardableResult @_disfavoredOverload
  public func assign(to variable: Variable<Message?>) -> ObservationHandle {
    map { .some($0) }.assign(to: variable)
  }

  /// Begins observing, and sets `variable`, held weakly, to each update's new value, as that update's author.
  @inlinable @discardableResult
  public func assign<Value>(to variable: Variable<Value>) -> ObservationHandle
  where Message == Update<Value> {
    new().assign(to: variable)
  }
}

extension Variable {
  /// Sets a value that came as a message. A source that was its own author named nobody, and still doesn't (M3).
  @inlinable @inline(__always)
  func pass(_ newValue: Value, from author: AnyAuthor) {
    if namesNobody(author) {
      setKeepingOrigin(newValue, as: author)
    } else {
      set(newValue, as: author)
    }
  }
}
