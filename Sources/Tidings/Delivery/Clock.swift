/// A process-wide counter. Every thread reads it often, so only what is rare, or slow anyway,
/// advances it.
package enum Epoch {
  package static var now: UInt64 { AtomicWord(.epoch).value }

  /// An epoch later than every one read so far, and unique to this call. It is at least 1.
  @discardableResult
  package static func next() -> UInt64 { AtomicWord(.epoch).add(1) }
}

/// One thread's logical time, which advances without a write to shared memory.
///
/// A *moment* is the epoch, followed by the thread's ticks. Epochs order the moments of all threads,
/// and ticks those of one thread.
struct ThreadClock {
  private static var tickBits: UInt64 { 12 }
  static var tickMask: UInt64 { 1 << tickBits - 1 }

  /// The epoch that this thread drew last, followed by its ticks since.
  private var serial = Epoch.next() << tickBits | 1
  /// Tells this thread's ticks from another's.
  let thread = UInt32(truncatingIfNeeded: Epoch.next())

  @inline(__always) var now: UInt64 { Epoch.now << Self.tickBits | serial & Self.tickMask }

  /// Advances the time, and returns a number that is unique in the process, and greater than 1.
  @inline(__always) @discardableResult
  mutating func tick() -> UInt64 {
    serial &+= 1
    if _slowPath(serial & Self.tickMask == 0) { serial = Epoch.next() << Self.tickBits | 1 }
    return serial
  }

  /// A moment that follows all so far and precedes all to come, on whichever thread.
  static func divide() -> UInt64 { Epoch.next() << tickBits }
}
