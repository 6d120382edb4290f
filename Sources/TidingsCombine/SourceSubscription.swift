#if canImport(Combine)
  import Combine

  /// Passes one observation's messages to a subscriber, as far as its demand goes.
  ///
  /// It never calls the subscriber from inside another call of it. So a subscriber that changes the
  /// source gets the result afterwards, as a handler would (D2). Demand and cancellation may come
  /// from any thread, so all variables are guarded by this object's lock.
  final class SourceSubscription<Target: Subscriber>: Subscription where Target.Failure == Never {
    private enum Step {
      case send(Target, Target.Input)
      case finish(Target)
    }

    private let handle: ObservationHandle
    /// Whether the newest message waits for demand, and is not dropped.
    private let keepsNewest: Bool
    /// Nil once the subscription has ended.
    private var subscriber: Target?
    private var demand = Subscribers.Demand.none
    /// The messages for which demand has been taken, and the newest one for which there was none.
    private var due: [Target.Input] = []
    private var newest: Target.Input?
    private var isFinished = false
    private var isCalling = false

    init(_ subscriber: Target, _ handle: ObservationHandle, keepsNewest: Bool) {
      (self.subscriber, self.handle, self.keepsNewest) = (subscriber, handle, keepsNewest)
    }

    func send(_ message: Target.Input) {
      var replaced: Target.Input?
      change {
        guard demand > .none || keepsNewest else { return }
        replaced = exchange(&newest, with: message)
        takeDemand()
      }
      extendLifetime(replaced)
    }

    func request(_ more: Subscribers.Demand) { change { add(more) } }

    func finish() { change { isFinished = true } }

    func cancel() {
      let held = withLock(self) { (subscriber.take(), exchange(&due, with: []), newest.take()) }
      handle.cancel()
      extendLifetime(held)
    }

    private func add(_ more: Subscribers.Demand) {
      demand += more
      takeDemand()
    }

    /// Makes the newest message due, if there is demand for it.
    private func takeDemand() {
      guard demand > .none, let message = newest.take() else { return }
      demand -= 1
      due.append(message)
    }

    /// Runs `body` under the lock, and then does what is due, unless another call is doing that.
    private func change(_ body: () -> Void) {
      var next: Step? = withLock(self) {
        body()
        return isCalling ? nil : takeStep()
      }
      while let step = next {
        var more = Subscribers.Demand.none
        switch step {
        case .send(let subscriber, let message): more = subscriber.receive(message)
        case .finish(let subscriber): subscriber.receive(completion: .finished)
        }
        next = withLock(self) {
          add(more)
          return takeStep()
        }
        extendLifetime(step)
      }
    }

    private func takeStep() -> Step? {
      isCalling = subscriber != nil && (isFinished || !due.isEmpty)
      guard isCalling, let target = subscriber else { return nil }
      if !due.isEmpty { return .send(target, due.removeFirst()) }
      subscriber = nil
      return .finish(target)
    }
  }
#endif
