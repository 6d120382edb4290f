internal import CTidings

/// A 64-bit word that several threads access.
///
/// Invariant: whoever holds one keeps the memory at `address` alive, and all access goes through
/// this type.
struct AtomicWord: @unchecked Sendable {
  private let address: UnsafeMutablePointer<UInt64>

  init(at address: UnsafeMutableRawPointer) {
    self.address = address.assumingMemoryBound(to: UInt64.self)
  }

  /// The words that the process has from its start, all zero at first.
  enum Global: Int32 { case epoch, overlap, keepsOrigins }

  init(_ word: Global) { address = tidings_word(word.rawValue) }

  var value: UInt64 { tidings_load(address) }

  func store(_ value: UInt64) { tidings_store(address, value) }

  /// Sets `bits` and returns the previous value.
  @discardableResult
  func insert(_ bits: UInt64) -> UInt64 { tidings_fetch_or(address, bits) }

  /// Clears `bits` and returns the previous value.
  @discardableResult
  func remove(_ bits: UInt64) -> UInt64 { tidings_fetch_and(address, ~bits) }

  /// Adds `amount` and returns the new value.
  @discardableResult
  func add(_ amount: Int64) -> UInt64 { tidings_add(address, UInt64(bitPattern: amount)) }

  /// Stores `value` if the word holds `expected`, and says whether it did.
  func replace(_ expected: UInt64, with value: UInt64) -> Bool {
    tidings_replace(address, expected, value)
  }

  /// Uses the word as a lock that is held for a few pointer moves, at half a mutex's cost.
  @_transparent
  func latch() { if _slowPath(!replace(0, with: 1)) { tidings_wait_for_latch(address) } }

  @_transparent
  func unlatch() { store(0) }
}

/// The lock that guards an address, taken from a fixed table of mutexes.
///
/// A table costs objects no memory, and stays usable while another thread frees the guarded object.
/// Unrelated addresses may share a mutex, so never take two locks at once. Never call or release
/// user code under one either (L4): decide inside, act outside.
@usableFromInline
package struct Lock {
  @usableFromInline let address: UnsafeRawPointer

  init(guarding address: UnsafeRawPointer) { self.address = address }

  @inlinable @_transparent
  package init(_ object: AnyObject) {
    address = UnsafeRawPointer(Unmanaged.passUnretained(object).toOpaque())
  }

  @inlinable @_transparent
  package func callAsFunction<Result>(_ body: () -> Result) -> Result {
    acquire()
    defer { release() }
    return body()
  }

  @usableFromInline func acquire() { tidings_lock(address) }
  @usableFromInline func release() { tidings_unlock(address) }
}

/// Runs `body` under the lock that guards `object`.
@inlinable @_transparent
package func withLock<Result>(_ object: AnyObject, _ body: () -> Result) -> Result {
  Lock(object).callAsFunction(body)
}

/// State of which each thread has its own. No two types may name the same slot.
package protocol PerThread {
  static var slot: ThreadSlot { get }
  init()
}

package enum ThreadSlot: Int32 { case teardown, transaction, reading, bridge }

extension PerThread {
  /// This thread's state, which lives until the thread exits. Don't keep it across an `await`.
  @_transparent
  package static var current: Place<Self> {
    Place(inObjectAt: tidings_thread_state(slot.rawValue) ?? install())
  }

  /// The same, or nil if nothing has asked for `current` on this thread.
  @_transparent
  static var existing: Place<Self>? {
    guard let box = tidings_thread_state(slot.rawValue) else { return nil }
    return Place(inObjectAt: box)
  }

  @inline(never)
  private static func install() -> UnsafeMutableRawPointer {
    let box = Unmanaged.passRetained(Box(Self())).toOpaque()
    tidings_set_thread_state(slot.rawValue, box, releaseObject)
    return box
  }
}

private func releaseObject(at address: UnsafeMutableRawPointer) {
  Unmanaged<AnyObject>.fromOpaque(address).release()
}

/// Whether the `deinit` of `object` has begun, so that no reference to it may be kept.
package func isDying(_ object: AnyObject) -> Bool {
  tidings_is_dying(Unmanaged.passUnretained(object).toOpaque())
}

/// Whether the thread's stack lacks room for `bytes` more, with some to spare for throwing an error.
package func stackLacksRoom(for bytes: Int = 0) -> Bool { tidings_stack_room() < bytes }

/// Whether two strings have the same UTF-8, found as fast as memory can be read.
package func haveSameBytes(_ one: String, _ other: String) -> Bool {
  var (one, other) = (one, other)
  return one.withUTF8 { one in
    other.withUTF8 {
      one.count == $0.count && tidings_same_bytes(one.baseAddress, $0.baseAddress, one.count)
    }
  }
}

func writeToStandardError(line: String) { tidings_write_error_line(line) }

#if DEBUG
  func environment(_ name: String) -> String? {
    tidings_environment(name).map(String.init(cString:))
  }
#endif
