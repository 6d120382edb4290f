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
    receive: @escaping (List.Element, Source.Message) -> Void
  ) -> ObservationHandle {
    observe(eachOf: consume list, source: source) { element, message, _ in
      receive(element, message)
    }
  }

  /// Observes one source of every element of `list`, with the author of each message.
  @inlinable @discardableResult
  public func observe<List: ListSource, Source: MessageSource>(
    eachOf list: consuming List, source: @escaping (List.Element) -> Source,
    receive: @escaping (List.Element, Source.Message, AnyAuthor) -> Void
  ) -> ObservationHandle {
    reportIfTemporary(&list)
    return observeEach(of: list, source: source, receive: receive)
  }

  @usableFromInline
  func observeEach<List: ListSource, Source: MessageSource>(
    of list: List, source: @escaping (List.Element) -> Source,
    receive: @escaping (List.Element, Source.Message, AnyAuthor) -> Void
  ) -> ObservationHandle {
    Membership(source: source, receive: receive).start(on: list, ownedBy: receiver)
  }
}
