internal import Dispatch

/// Carries a value that is not `Sendable` through a `Sendable` context.
///
/// Invariant: each use says why the value is touched only in the domain that it came from.
package struct Confined<Value>: @unchecked Sendable {
  package let value: Value

  package init(_ value: Value) { self.value = value }
}

/// A weak reference that may travel, under the same invariant as `Confined`.
package struct ConfinedWeak<Object: AnyObject>: @unchecked Sendable {
  package private(set) weak var object: Object?

  package init(_ object: Object?) { self.object = object }
}

/// The actor on which something delivers later, held weakly.
///
/// Invariant for Sendable: nothing changes after `init`.
package final class Home: @unchecked Sendable {
  package let identity: ObjectIdentifier
  /// The main actor never dies, and a weak reference would slow down everyone's use of it.
  package let isMain: Bool
  private weak var otherActor: (any Actor)?

  /// How many messages one turn handles before the actor's other work gets a chance.
  static var turnLength: Int { 512 }

  package init(_ actor: any Actor) {
    identity = ObjectIdentifier(actor)
    isMain = actor === MainActor.shared
    otherActor = isMain ? nil : actor
  }

  package var actor: (any Actor)? { isMain ? MainActor.shared : otherActor }

  package var isAlive: Bool { isMain || otherActor != nil }

  /// Whether the caller is on the main actor. No other actor can be asked that.
  package static var isOnMainQueue: Bool { DispatchQueue.getSpecific(key: mainQueueKey) != nil }

  private static let mainQueueKey: DispatchSpecificKey<Bool> = {
    let key = DispatchSpecificKey<Bool>()
    DispatchQueue.main.setSpecific(key: key, value: true)
    return key
  }()

  /// Queues `work` for the actor's next turn. Returns false if the actor has died.
  @discardableResult
  package func enqueue(_ work: @escaping @Sendable () -> Void) -> Bool {
    guard let actor else { return false }
    // A task made in an isolated function goes straight into the actor's queue, and so keeps its
    // place in line. The cast is safe because making the task touches none of the actor's state.
    let start: (isolated any Actor, @escaping @Sendable () -> Void) -> Void = { actor, work in
      Task {
        _ = actor
        work()
      }
    }
    unsafeBitCast(start, to: ((any Actor, @escaping @Sendable () -> Void) -> Void).self)(
      actor, work)
    return true
  }

  /// Runs `work` on the actor, or `fallback` anywhere if the actor has died.
  nonisolated(nonsending) func perform(
    _ work: @Sendable () -> Void, orElse fallback: @Sendable () -> Void = {}
  ) async {
    func run(on actor: isolated any Actor) { work() }
    if let actor { await run(on: actor) } else { fallback() }
  }

  /// Returns after what is queued on the actor now, such as a tracker's update.
  nonisolated(nonsending) func waitForTurn() async {
    await withCheckedContinuation { done in
      if !enqueue({ done.resume() }) { done.resume() }
    }
  }
}

// These two are `assumeIsolated` for arguments that are not `Sendable`. The casts are safe because
// the returned function checks that it is on the actor.

func assumingIsolation<Owner: Actor, First>(
  of body: @escaping (isolated Owner, First) -> Void
) -> (Owner, First) -> Void {
  let unchecked = unsafeBitCast(body, to: ((Owner, First) -> Void).self)
  return { unchecked(checkingIsolation(of: $0), $1) }
}

func assumingIsolation<Owner: Actor, First, Second>(
  of body: @escaping (isolated Owner, First, Second) -> Void
) -> (Owner, First, Second) -> Void {
  let unchecked = unsafeBitCast(body, to: ((Owner, First, Second) -> Void).self)
  return { unchecked(checkingIsolation(of: $0), $1, $2) }
}

@discardableResult
func checkingIsolation<Owner: Actor>(of actor: Owner, for method: String = "receive(with:)")
  -> Owner
{
  actor.preconditionIsolated(
    "Tidings: \(method) got a message off its actor. Observe only sources that the actor "
      + "owns, or cross over with messages() or a Mailbox.")
  return actor
}
