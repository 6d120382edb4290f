/// What an observation's task does with a message that comes while it is busy with an earlier one.
///
/// A copy of a list or a model needs every change in order, so feed it with ``serial`` or ``newest``.
public struct TaskPolicy: Hashable, Sendable {
  enum Kind: Hashable { case latest, newest, serial, ignoringWhileBusy, concurrent }

  let kind: Kind
  var capacity = Int.max

  var runsOneAtATime: Bool { kind == .serial || kind == .newest }

  /// Cancels the run before it, and starts without waiting for that to end. A message whose run has not
  /// begun is dropped.
  public static let latest: TaskPolicy = TaskPolicy(kind: .latest)

  /// Runs one at a time, and then only for the newest of the messages that came meanwhile. If they are
  /// ``MergingMessage``s, it gets one that stands for them all.
  public static let newest: TaskPolicy = TaskPolicy(kind: .newest)

  /// Runs one at a time, in order. At most 1,000,000 messages wait.
  public static let serial: TaskPolicy = .serial(capacity: 1_000_000)

  /// Drops the message.
  public static let ignoringWhileBusy: TaskPolicy = TaskPolicy(kind: .ignoringWhileBusy)

  /// Starts another run at once. Runs begin in the order of their messages, and end in any order.
  public static let concurrent: TaskPolicy = TaskPolicy(kind: .concurrent)

  /// Runs one at a time, in order. A message that finds `capacity` others waiting is dropped, and the
  /// first such reports `.mailboxFull`.
  public static func serial(capacity: Int) -> TaskPolicy {
    TaskPolicy(kind: .serial, capacity: capacity)
  }
}
