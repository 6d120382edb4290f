// swift-format-ignore-file: AllPublicDeclarationsHaveDocumentation, AlwaysUseLowerCamelCase, NoLeadingUnderscores

// A Combine small enough to run on Linux, with subscriptions and demand. `check` type-checks against
// it too. Its signatures were written from memory.

@available(iOS 13, macOS 10.15, tvOS 13, watchOS 6, *)
public protocol Cancellable {
  func cancel()
}

@available(iOS 13, macOS 10.15, tvOS 13, watchOS 6, *)
public protocol Subscription: Cancellable {
  func request(_ demand: Subscribers.Demand)
}

@available(iOS 13, macOS 10.15, tvOS 13, watchOS 6, *)
public protocol Subscriber<Input, Failure> {
  associatedtype Input
  associatedtype Failure: Error

  func receive(subscription: any Subscription)
  func receive(_ input: Input) -> Subscribers.Demand
  func receive(completion: Subscribers.Completion<Failure>)
}

@available(iOS 13, macOS 10.15, tvOS 13, watchOS 6, *)
public protocol Publisher<Output, Failure> {
  associatedtype Output
  associatedtype Failure: Error

  func receive<S: Subscriber>(subscriber: S) where S.Input == Output, S.Failure == Failure
}

@available(iOS 13, macOS 10.15, tvOS 13, watchOS 6, *)
public enum Subscribers {
  public enum Completion<Failure: Error> {
    case finished
    case failure(Failure)
  }

  public struct Demand: Comparable, Sendable {
    /// `Int.max` stands for no limit.
    private let count: Int

    public static let none = Demand(count: 0)
    public static let unlimited = Demand(count: .max)
    public static func max(_ value: Int) -> Demand { Demand(count: value) }

    public static func < (lhs: Demand, rhs: Demand) -> Bool { lhs.count < rhs.count }

    public static func += (lhs: inout Demand, rhs: Demand) {
      let (sum, overflows) = lhs.count.addingReportingOverflow(rhs.count)
      lhs = Demand(count: overflows ? .max : sum)
    }

    public static func -= (lhs: inout Demand, rhs: Int) {
      if lhs != .unlimited { lhs = Demand(count: Swift.max(lhs.count - rhs, 0)) }
    }
  }
}

@available(iOS 13, macOS 10.15, tvOS 13, watchOS 6, *)
public struct AnyPublisher<Output, Failure: Error>: Publisher {
  fileprivate let attach: (Forwarder<Output, Failure>) -> Void

  public func receive<S: Subscriber>(subscriber: S) where S.Input == Output, S.Failure == Failure {
    attach(
      Forwarder(
        onSubscription: subscriber.receive(subscription:), onInput: subscriber.receive(_:),
        onCompletion: subscriber.receive(completion:)))
  }
}

@available(iOS 13, macOS 10.15, tvOS 13, watchOS 6, *)
private struct Forwarder<Input, Failure: Error>: Subscriber {
  let onSubscription: (any Subscription) -> Void
  let onInput: (Input) -> Subscribers.Demand
  let onCompletion: (Subscribers.Completion<Failure>) -> Void

  func receive(subscription: any Subscription) { onSubscription(subscription) }
  func receive(_ input: Input) -> Subscribers.Demand { onInput(input) }
  func receive(completion: Subscribers.Completion<Failure>) { onCompletion(completion) }
}

@available(iOS 13, macOS 10.15, tvOS 13, watchOS 6, *)
public final class AnyCancellable: Cancellable {
  fileprivate var subscription: (any Subscription)?

  deinit { cancel() }

  public func cancel() { exchange(&subscription, with: nil)?.cancel() }
}

@available(iOS 13, macOS 10.15, tvOS 13, watchOS 6, *)
extension Publisher {
  public func eraseToAnyPublisher() -> AnyPublisher<Output, Failure> {
    AnyPublisher { receive(subscriber: $0) }
  }

  public func subscribe<S: Subscriber>(_ subscriber: S)
  where S.Input == Output, S.Failure == Failure {
    receive(subscriber: subscriber)
  }
}

@available(iOS 13, macOS 10.15, tvOS 13, watchOS 6, *)
extension Publisher where Failure == Never {
  public func sink(receiveValue: @escaping (Output) -> Void) -> AnyCancellable {
    let cancellable = AnyCancellable()
    subscribe(
      Forwarder { [weak cancellable] subscription in
        cancellable?.subscription = subscription
        subscription.request(.unlimited)
      } onInput: { input in
        receiveValue(input)
        return .none
      } onCompletion: { _ in
      })
    return cancellable
  }
}
