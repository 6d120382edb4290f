/// Runs `body` so that what it reads is no dependency of the enclosing `Derived`, tracker or tracked
/// body.
///
/// ```swift
/// let label = Derived { "\(count.value) \(withoutTracking { unit.value })" }  // Follows count.
/// ```
///
/// That covers Vars, Deriveds, trackers, and `@Tracked` and registrar properties. Observation gives
/// no way to hide the read of an `@Observable` property from a tracker. In debug builds, it also
/// says that such a read is meant, where it would be reported as `.untrackedRead`.
public func withoutTracking<Result>(_ body: () throws -> Result) rethrows -> Result {
  let reading = Reading.current
  let outer = exchange(&reading.state.run.isMuted, with: true)
  defer { reading.state.run.isMuted = outer }
  #if DEBUG
    return try runCapturing(body, in: ReadAudit.excusing)
  #else
    return try body()
  #endif
}

/// Runs `body` inside `wrapper`, which must call its argument once, and hands on its outcome.
@usableFromInline
package func runCapturing<Value: ~Copyable>(
  _ body: () throws -> Value, in wrapper: @escaping (() -> Void) -> Void
) rethrows -> Value {
  func run(_ body: () throws -> Value, rescue: (any Error) throws -> Value) rethrows -> Value {
    var value: Value?
    var failure: (any Error)?
    wrapper { do { value = try body() } catch { failure = error } }
    if let failure { return try rescue(failure) }
    return value.take()!
  }
  return try run(body) { throw $0 }
}

/// Which closure's reads this thread is recording.
package struct Reading: PerThread {
  package static var slot: ThreadSlot { .reading }

  struct Run {
    var node: Node?
    /// Unique to the run. A source that has it has been read already.
    var stamp: UInt64 = 0
    /// Handlers that the closure triggers run deeper, so their reads are not its own (V5).
    var depth = 0
    var isMuted = false
    /// Whether the node only stands in, for a `ReadAudit`.
    var isAudit = false
  }

  var run = Run()
  /// Whether a `ReadAudit` is looking for reads of `@Observable` properties.
  var isAudited = false

  package init() {}

  /// The run that the caller is in.
  @inline(__always)
  private static var activeRun: Run? {
    guard let run = existing?.state.run, run.node != nil,
      run.depth == Transaction.State.existing?.state.depth
    else { return nil }
    return run
  }

  /// The node whose closure the caller is in.
  package static var running: Node? { activeRun?.node }

  /// That node and its run's stamp, unless the caller is in `withoutTracking`.
  @inline(__always)
  static var recorder: (node: Node, stamp: UInt64)? {
    guard let run = activeRun, !run.isMuted, let node = run.node else { return nil }
    return (node, run.stamp)
  }

  package static var isMuted: Bool { current.state.run.isMuted }

  /// Runs `body` as if no closure were running.
  package static func apart(_ body: () -> Void) {
    let outer = exchange(&current.state.run, with: Run())
    body()
    current.state.run = outer
  }

  /// Runs the library's own reads of a model, which are nobody's dependencies.
  package static func unheeded(_ body: () -> Void) { apart { withoutTracking(body) } }
}

/// Ends the recording of the closure that has just returned. What follows, such as `==` and an old
/// value's `deinit`, is no part of it.
@usableFromInline
package func stopRecordingReads() { Reading.current.state.run.node = nil }
