extension Observer {
  /// Observes one source of every element of `list`, as elements come and go.
  ///
  /// ```swift
  /// observe(eachOf: cards, source: \.title) { card, update in print(card.id, update.new) }
  /// ```
  ///
  /// It hears what a source sends while its element is in the list, once even if the element is there
  /// twice. `source` is asked when an element comes, and what it gives is held until that leaves.
  /// It counts as an observation of the list, and ends as one does.
  @inlinable @discardableResult
  public func observe<List: ListSource, Source: MessageSource>(
    eachOf list: consuming List, source: @escaping (List.Element) -> Source,
    fileID: StaticString = #fileID, line: UInt = #line,
    receive: @escaping (List.Element, Source.Message) -> Void
  ) -> ObservationHandle {
    observe(eachOf: consume list, source: source, fileID: fileID, line: line) {
      element, message, _ in
      receive(element, message)
    }
  }

  /// Observes one source of every element of `list`, with the author of each message.
  @inlinable @discardableResult
  public func observe<List: ListSource, Source: MessageSource>(
    eachOf list: consuming List, source: @escaping (List.Element) -> Source,
    fileID: StaticString = #fileID, line: UInt = #line,
    receive: @escaping (List.Element, Source.Message, AnyAuthor) -> Void
  ) -> ObservationHandle {
    observe(eachOf: consume list, source: source, fileID: fileID, line: line).receive {
      receive($0.element, $0.message, $1)
    }
  }

  /// Starts a chain of transforms for one source of every element of `list`.
  ///
  /// ```swift
  /// observe(eachOf: cards, source: \.title).notFrom(self).receive(with: self) { me, edit in
  ///   me.highlight(edit.element)
  /// }
  /// ```
  @inlinable
  public func observe<List: ListSource, Source: MessageSource>(
    eachOf list: consuming List, source: @escaping (List.Element) -> Source,
    fileID: StaticString = #fileID, line: UInt = #line
  ) -> ObservationTransformer<(element: List.Element, message: Source.Message)> {
    willObserve(&list, fileID, line)
    return observeEach(of: list, source: source, at: Site(fileID, line, by: Self.self))
  }

  @usableFromInline
  func observeEach<List: ListSource, Source: MessageSource>(
    of list: List, source: @escaping (List.Element) -> Source, at site: Site
  ) -> ObservationTransformer<(element: List.Element, message: Source.Message)> {
    ObservationTransformer(of: list, by: receiver) { [receiver] handle, handler in
      handle.note(site)
      Membership(handle, source: source) { handler(($0, $1), $2) }.start(
        on: list, ownedBy: receiver)
    }
  }
}
