/// Tells any thread whether an object has died, without the risk that a weak reference carries: of
/// becoming its last owner, and running its `deinit` there.
///
/// Invariant for Sendable: the one property is accessed atomically.
final class Lifetime: @unchecked Sendable {
  private var word: UInt64 = 0

  private var flag: AtomicWord { AtomicWord(at: firstField(of: self)) }

  var hasEnded: Bool { withExtendedLifetime(self) { flag.value != 0 } }

  func end() { withExtendedLifetime(self) { flag.store(1) } }
}
