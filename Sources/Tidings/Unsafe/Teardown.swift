/// Releases closures at a bounded stack depth.
///
/// A handler often holds the next source, whose handler holds the next. Releasing such a chain
/// recursively would overflow the stack (D5).
struct Teardown: PerThread {
  static var slot: ThreadSlot { .teardown }

  private var depth = 0
  private var postponed: [Any] = []

  /// Sets `value` to nil. It is released before the outermost call to this function returns.
  @inline(__always)
  static func release<Value>(_ value: inout Value?) {
    let thread = current
    guard thread.state.depth < 32 else { return thread.state.postponed.append(value.take() as Any) }
    thread.state.depth += 1
    // A plain assignment of nil may be moved up, and then isn't counted.
    extendLifetime(value.take())
    if thread.state.depth == 1 && !thread.state.postponed.isEmpty { releaseRest(on: thread) }
    thread.state.depth -= 1
  }

  @inline(never)
  private static func releaseRest(on thread: Place<Teardown>) {
    while let next = thread.state.postponed.popLast() { withExtendedLifetime(next) {} }
    thread.state.postponed = []
  }
}
