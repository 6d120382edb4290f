#if canImport(Combine)
  import Combine

  extension MessageSource {
    /// A Combine publisher of this source's messages. It keeps the source alive, and so does each
    /// subscription. A source that stores one must subscribe to `weak().publisher()`.
    ///
    /// Subscribe in the source's isolation domain. As with a `PassthroughSubject`, a subscriber
    /// misses what is sent while it has no demand.
    public func publisher() -> AnyPublisher<Message, Never> {
      SourcePublisher(source: self, latest: nil).eraseToAnyPublisher()
    }
  }

  extension ObservableCache {
    /// A Combine publisher that gives each subscriber the latest message, and then the later ones.
    /// It keeps the source alive, and so does each subscription.
    ///
    /// Subscribe in the source's isolation domain. As with a `CurrentValueSubject`, a subscriber
    /// that had no demand gets the newest message when it asks again.
    public func publisher() -> AnyPublisher<Message, Never> {
      SourcePublisher(source: self) { $0.latestMessage }.eraseToAnyPublisher()
    }
  }

  private struct SourcePublisher<Source: MessageSource>: Publisher {
    typealias Output = Source.Message
    typealias Failure = Never

    /// Lives as long as the observation, so however that ends, the subscription hears of it.
    private final class Tie<Target: Subscriber> where Target.Failure == Never {
      let subscription: SourceSubscription<Target>
      private let source: Source

      init(_ subscription: SourceSubscription<Target>, to source: Source) {
        (self.subscription, self.source) = (subscription, source)
      }

      deinit { subscription.finish() }
    }

    let source: Source
    let latest: ((Source) -> Output)?

    func receive<Target: Subscriber>(subscriber: Target)
    where Target.Input == Output, Target.Failure == Never {
      let handle = ObservationHandle()
      let subscription = SourceSubscription(subscriber, handle, keepsNewest: latest != nil)
      if let latest { subscription.send(latest(source)) }
      let tie = Tie(subscription, to: source)
      source.messenger.add(handle, ownedBy: nil) { message, _ in tie.subscription.send(message) }
      subscriber.receive(subscription: subscription)
    }
  }
#endif
