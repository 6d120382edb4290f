extension MessageSource {
  /// Gives this source a name for the ``Inspector`` and for diagnostics, and returns it.
  ///
  /// ```swift
  /// let title = Var("").named("title")
  /// ```
  ///
  /// Release builds don't evaluate the name. A member of a model that has a feed needs none, since it goes
  /// by its path.
  @inlinable @inline(__always) @discardableResult
  public func named(_ name: @autoclosure () -> String) -> Self {
    #if DEBUG
      messenger.debugLabel.name = name()
    #endif
    return self
  }
}

extension Observer {
  /// Gives this observer a name for the ``Inspector``, also as an author, and returns it.
  ///
  /// Release builds don't evaluate the name.
  @inlinable @inline(__always) @discardableResult
  public func named(_ name: @autoclosure () -> String) -> Self {
    #if DEBUG
      receiver.debugLabel.name = name()
    #endif
    return self
  }
}

extension MessageSource where Self: Observer {
  /// Gives this object a name, as a source and as an observer, and returns it.
  @inlinable @inline(__always) @discardableResult
  public func named(_ name: @autoclosure () -> String) -> Self {
    #if DEBUG
      let name = name()
      (messenger.debugLabel.name, receiver.debugLabel.name) = (name, name)
    #endif
    return self
  }
}
