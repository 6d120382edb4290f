#if canImport(Combine)
  import Combine

  extension MessageSource {
    /// A Combine publisher of this source's messages. It keeps the source alive.
    ///
    /// Subscribe in the source's isolation domain. As with a `PassthroughSubject`, a subscriber
    /// misses what is sent while it has no demand.
    public func publisher() -> AnyPublisher<Message, Never> {
      Deferred { self.forward(to: PassthroughSubject<Message, Never>()) }.eraseToAnyPublisher()
    }

    /// Feeds `subject` until its one subscriber cancels. The handler holds the source.
    fileprivate func forward<Target: Subject>(to subject: Target) -> Publishers.HandleEvents<Target>
    where Target.Output == Message, Target.Failure == Never {
      let handle = ObservationHandle()
      let feed = SubjectFeed(subject, keeping: self)
      messenger.add(handle, ownedBy: nil) { message, _ in feed.subject.send(message) }
      return subject.handleEvents(receiveCancel: { handle.cancel() })
    }
  }

  extension ObservableCache {
    /// A Combine publisher that gives each subscriber the latest message, and then the later ones.
    /// It keeps the source alive.
    ///
    /// Subscribe in the source's isolation domain. As with a `CurrentValueSubject`, a subscriber
    /// that had no demand gets the newest message when it asks again.
    public func publisher() -> AnyPublisher<Message, Never> {
      Deferred { self.forward(to: CurrentValueSubject<Message, Never>(self.latestMessage)) }
        .eraseToAnyPublisher()
    }
  }

  /// Lives as long as the observation, so however that ends, the subject finishes.
  private final class SubjectFeed<Target: Subject> {
    let subject: Target
    private let source: AnyObject

    init(_ subject: Target, keeping source: AnyObject) {
      self.subject = subject
      self.source = source
    }

    deinit { subject.send(completion: .finished) }
  }
#endif
