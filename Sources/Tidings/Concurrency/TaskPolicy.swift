/// What an observation's task does with a message that comes while it is busy with an earlier one.
///
/// Only ``serial`` handles every message in order, so only that may feed a copy of a list or a model.
public struct TaskPolicy: Hashable, Sendable {
  enum Kind: Hashable { case latest, serial, ignoringWhileBusy, concurrent }

  let kind: Kind
  var capacity = Int.max

  /// Cancels the run before it, and starts without waiting for that to end. A message whose run has not
  /// begun is dropped.
  public static let latest: TaskPolicy = TaskPolicy(kind: .latest)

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
