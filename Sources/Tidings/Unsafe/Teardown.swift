/// Releases closures at a bounded stack depth.
///
/// A handler often holds the next source, whose handler holds the next. Releasing such a chain
/// recursively would overflow the stack (D5).
enum Teardown {
  private static let maximumDepth = 32

  /// Sets `value` to nil. It is released before the outermost call to this function returns.
  @inline(__always)
  static func release<Value>(_ value: inout Value?) {
    ThreadState.borrowed { thread in
      guard thread.teardownDepth < maximumDepth else {
        return thread.awaitingTeardown.append(value.take() as Any)
      }
      thread.teardownDepth += 1
      value = nil
      if thread.teardownDepth == 1 && !thread.awaitingTeardown.isEmpty { releaseRest(on: thread) }
      thread.teardownDepth -= 1
    }
  }

  @inline(never)
  private static func releaseRest(on thread: ThreadState) {
    while let next = thread.awaitingTeardown.popLast() { withExtendedLifetime(next) {} }
    thread.awaitingTeardown = []
  }
}
