import Dispatch
import Observation

/// What lets a registration with Observation be cancelled: the run also reads the sentinel, and
/// changing the sentinel uses the registration up (T3).
///
/// Observation adds a scope's reads to any scope around it, such as SwiftUI's. Changing a sentinel
/// that has leaked in this way would call that scope back too (T7). So such a sentinel waits until
/// the outer registration has gone, which it learns from the death of a witness.
///
/// Invariant for Sendable: the variables change only in `isInsideScope`, before the run that others
/// may cancel begins.
@available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
final class Sentinel: Observable, @unchecked Sendable {
  /// The argument of a key path. Observation hashes a key path only while a scope is open, and then
  /// holds it for as long as that scope's registration lasts.
  ///
  /// Invariant for Sendable: `wasHashed` turns true before another thread can reach the witness.
  fileprivate final class Witness: Hashable, @unchecked Sendable {
    let id = Epoch.next()
    private(set) var wasHashed = false

    deinit { if wasHashed { Waiting.shared.release(id) } }

    static func == (lhs: Witness, rhs: Witness) -> Bool { lhs === rhs }

    func hash(into hasher: inout Hasher) {
      if !wasHashed { wasHashed = true }
      hasher.combine(id)
    }
  }

  private let registrar = OutOfLine(ObservationRegistrar())
  private var probe: (keyPath: KeyPath<Sentinel, Bool>, witness: Witness)?
  private weak var outerScope: Witness?

  private var value: Bool { false }
  fileprivate subscript(witness: Witness) -> Bool { false }

  init() {
    let witness = Witness()
    probe = (\Sentinel.[witness], witness)
  }

  /// Whether an outer scope has it, so that it can't serve another run.
  var hasLeaked: Bool { probe == nil }

  /// Says whether one of Observation's scopes is open, which then has this sentinel.
  func isInsideScope() -> Bool {
    guard let (keyPath, witness) = probe else { return true }
    registrar.value.access(self, keyPath: keyPath)
    if witness.wasHashed { (probe, outerScope) = (nil, witness) }
    return witness.wasHashed
  }

  func read() { registrar.value.access(self, keyPath: \.value) }

  /// Ends the registrations that read this sentinel, as soon as they are all the library's own.
  func cancel() {
    if let witness = outerScope {
      withExtendedLifetime(witness) { Waiting.shared.add(self, until: $0.id) }
    } else {
      change()
    }
    Waiting.shared.changeReleased()
  }

  private func change() { registrar.value.withMutation(of: self, keyPath: \.value) {} }

  /// The cancelled sentinels whose outer registration still lasts.
  ///
  /// Invariant for Sendable: all properties are guarded by this object's lock.
  private final class Waiting: @unchecked Sendable {
    static let shared = Waiting()
    /// A sentinel keeps an outer registration that is never called back, and so would wait forever.
    /// Beyond this many, the oldest is given up. Its registration stays until the model changes.
    private static var capacity: Int { 1024 }

    private var waiting: [UInt64: Sentinel] = [:]
    private var released: [Sentinel] = []

    func add(_ sentinel: Sentinel, until witness: UInt64) {
      let givenUp: Sentinel? = withLock(self) {
        waiting[witness] = sentinel
        guard waiting.count > Self.capacity, let oldest = waiting.keys.min() else { return nil }
        return waiting.removeValue(forKey: oldest)
      }
      extendLifetime(givenUp)
    }

    /// A witness may die under one of Observation's locks, so the change itself comes later.
    func release(_ witness: UInt64) {
      let isFirst = withLock(self) {
        guard let sentinel = waiting.removeValue(forKey: witness) else { return false }
        released.append(sentinel)
        return released.count == 1
      }
      if isFirst { DispatchQueue.global().async { self.changeReleased() } }
    }

    func changeReleased() {
      while let sentinel = withLock(self, { released.popLast() }) { sentinel.change() }
    }
  }
}
