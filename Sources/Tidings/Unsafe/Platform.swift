internal import CTidings

/// A 64-bit word that several threads access.
///
/// Invariant: whoever holds one keeps the memory at `address` alive, and all access goes through
/// this type.
package struct AtomicWord: @unchecked Sendable {
  private let address: UnsafeMutablePointer<UInt64>

  init(at address: UnsafeMutableRawPointer) {
    self.address = address.assumingMemoryBound(to: UInt64.self)
  }

  /// Makes a word that starts at zero and is never freed, for a `static let`.
  package static func permanent() -> AtomicWord {
    let address = UnsafeMutablePointer<UInt64>.allocate(capacity: 1)
    address.initialize(to: 0)
    return AtomicWord(at: address)
  }

  package var value: UInt64 { tidings_load(address) }

  func store(_ value: UInt64) { tidings_store(address, value) }

  /// Sets `bits` and returns the previous value.
  @discardableResult
  func insert(_ bits: UInt64) -> UInt64 { tidings_fetch_or(address, bits) }

  /// Clears `bits` and returns the previous value.
  @discardableResult
  func remove(_ bits: UInt64) -> UInt64 { tidings_fetch_and(address, ~bits) }

  /// Adds `amount` and returns the new value.
  @discardableResult
  package func add(_ amount: Int64) -> UInt64 { tidings_add(address, UInt64(bitPattern: amount)) }

  /// Stores `value` if the word holds `expected`, and says whether it did.
  func replace(_ expected: UInt64, with value: UInt64) -> Bool {
    tidings_replace(address, expected, value)
  }
}

/// A process-wide logical clock. It orders observations and changes even when their actor moves
/// between threads.
package enum Moment {
  package static var now: UInt64 { AtomicWord(at: tidings_moment()).value }

  /// A moment later than every one read so far, and unique to this call. It is at least 2.
  package static func next() -> UInt64 { AtomicWord(at: tidings_moment()).add(1) }
}

/// The lock that guards an address, taken from a fixed table of mutexes.
///
/// A table costs objects no memory, and stays usable while another thread frees the guarded object.
/// Unrelated addresses may share a mutex, so never take two locks at once. Never call or release
/// user code under one either (L4): decide inside, act outside.
package struct Lock {
  private let address: UnsafeRawPointer

  init(guarding address: UnsafeRawPointer) { self.address = address }

  @inline(__always)
  package init(_ object: AnyObject) {
    address = UnsafeRawPointer(Unmanaged.passUnretained(object).toOpaque())
  }

  @inline(__always)
  package func callAsFunction<Result>(_ body: () -> Result) -> Result {
    acquire()
    defer { release() }
    return body()
  }

  func acquire() { tidings_lock(address) }
  func release() { tidings_unlock(address) }
}

/// Runs `body` under the lock that guards `object`.
@inline(__always)
package func withLock<Result>(_ object: AnyObject, _ body: () -> Result) -> Result {
  Lock(object).callAsFunction(body)
}

/// One pointer for each thread.
enum ThreadSlot {
  @inline(__always)
  static var pointer: UnsafeMutableRawPointer? { tidings_thread_state() }

  /// Fills this thread's slot with `object`, which is released when the thread exits.
  static func fill(with object: AnyObject) -> UnsafeMutableRawPointer {
    let pointer = Unmanaged.passRetained(object).toOpaque()
    tidings_set_thread_state(pointer) { Unmanaged<AnyObject>.fromOpaque($0).release() }
    return pointer
  }
}

/// Whether the `deinit` of `object` has begun, so that no reference to it may be kept.
package func isDying(_ object: AnyObject) -> Bool {
  tidings_is_dying(Unmanaged.passUnretained(object).toOpaque())
}

func writeToStandardError(line: String) { tidings_write_error_line(line) }
