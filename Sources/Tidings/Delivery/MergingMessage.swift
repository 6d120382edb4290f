/// A message that describes a change, so that two in a row can be told as one.
///
/// ```swift
/// var update = Update(1, 2)
/// update.merge(Update(2, 3))  // From 1 to 3.
/// ```
public protocol MergingMessage {
  /// Makes this message stand for itself followed by `later`.
  mutating func merge(_ later: Self)
}

/// A message whose merge takes time in proportion to both sides, so that many need a `MergeStack`.
package protocol MergesInPairs: MergingMessage {}

/// Gathers messages into one. A merge may take time in proportion to both messages, so it merges
/// runs of equal length, which takes n log n for n messages.
package struct MergeStack<Message: MergingMessage> {
  private var runs: [Message] = []
  private(set) var count = 0

  package init() {}

  var isEmpty: Bool { count == 0 }

  /// Returns the messages that were used up. Releasing them may run user code, so the caller does.
  package mutating func append(_ message: Message) -> [Message] {
    var (run, used) = (message, [Message]())
    count += 1
    for _ in 0..<count.trailingZeroBitCount {
      var earlier = runs.removeLast()
      used += [earlier, run]
      earlier.merge(run)
      run = earlier
    }
    runs.append(run)
    return used
  }

  /// All the messages as one, or nil if there are none.
  package var merged: Message? {
    if count == 0 { return nil }
    var result = runs[runs.count - 1]
    for index in (0..<runs.count - 1).reversed() {
      var earlier = runs[index]
      earlier.merge(result)
      result = earlier
    }
    return result
  }
}
