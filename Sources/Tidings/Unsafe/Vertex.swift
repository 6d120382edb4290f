/// What a vertex's body is asked to do.
@usableFromInline
package enum Request {
  /// Run the user's closure, and say whether readers must run too.
  case run
  /// Come up to date, and act on the result.
  case flush
  /// Get ready for a new observer.
  case prepare
}

/// The part of a vertex that doesn't depend on its state. Threads share it, so read and assign the
/// fields, and never pass one `inout`: Thread Sanitizer takes that for an access to all of them.
struct VertexHeader: ~Copyable {
  /// A borrowed, noncopyable closure is called where it lies, with no reference counting.
  struct Body: ~Copyable {
    var function: (Request) -> Bool = { _ in false }

    @inline(__always)
    borrowing func call(_ request: Request) -> Bool { function(request) }
  }

  /// The first five are found by their offsets, and the first four are atomic.
  var latch: UInt64 = 0
  var life: UInt64 = 0
  var stamp: UInt64 = 0
  var firstDependent: UInt64 = 0
  var body = Body()
  /// Guarded by the latch, like the edges between it and `firstDependent`.
  var lastDependent: UnsafeMutableRawPointer?
  var attachment: AnyObject?
  /// The rest belongs to the vertex's isolation domain, and at the end to whoever tears it down.
  var firstInput: UnsafeMutableRawPointer?
  var lastRead: UnsafeMutableRawPointer?
  var caller: UnsafeMutableRawPointer?
  var nextInWalk: UnsafeMutableRawPointer?
  #if DEBUG
    /// Guarded by the latch. Releasing it runs no user code.
    var note = NodeNote()
  #endif
}

/// The memory of one node of the dependency graph, and the rules by which it may die on any thread
/// while its isolation domain goes on using the graph.
///
/// Invariants:
/// - Its memory is held by its maker until it is torn down, and by each edge that reads it.
/// - Its body and inputs are used only by its maker before `end`, or under a lease. They are torn
///   down by `end`, or by the last lease after that.
/// - Its list of dependents is guarded by its latch. Only `walkDependents` holds two latches, and
///   only one domain walks a vertex that way, so there is no deadlock.
struct Vertex<State>: Equatable {
  private final class Storage {
    var header = VertexHeader()
    var state: State

    init(_ state: State) { self.state = state }
  }

  private enum Life {
    static var ended: UInt64 { 1 }
    static var flagged: UInt64 { 2 }
    static var lease: UInt64 { 4 }
  }

  let address: UnsafeMutableRawPointer

  /// Makes a vertex, which the caller must `end`.
  init(_ state: State) {
    assert(MemoryLayout<State>.alignment <= MemoryLayout<VertexHeader>.alignment)
    address = Unmanaged.passRetained(Storage(state)).toOpaque() + objectHeaderSize
  }

  @_transparent
  init(at address: UnsafeMutableRawPointer) { self.address = address }

  @_transparent
  init?(bits: UInt64) {
    guard let address = UnsafeMutableRawPointer(bitPattern: UInt(bits)) else { return nil }
    self.address = address
  }

  @_transparent var identity: UInt { UInt(bitPattern: address) }

  @_transparent
  var header: UnsafeMutablePointer<VertexHeader> {
    address.assumingMemoryBound(to: VertexHeader.self)
  }

  /// The state must hold no object, since it outlives the teardown.
  @_transparent
  var place: Place<State> {
    Place(at: (address + MemoryLayout<VertexHeader>.size).assumingMemoryBound(to: State.self))
  }

  @_transparent var latch: AtomicWord { AtomicWord(at: address) }
  @_transparent private var life: AtomicWord { AtomicWord(at: address + 8) }
  /// A word for the graph's own use, which threads may share.
  @_transparent var stamp: AtomicWord { AtomicWord(at: address + 16) }
  @_transparent var firstDependent: AtomicWord { AtomicWord(at: address + 24) }

  /// Holding this object keeps the vertex's memory, but not its body.
  var memory: AnyObject { object(withFirstField: address).takeUnretainedValue() }

  /// Runs `body`, which must neither call nor release user code, under the latch.
  @_transparent
  func latched<Result>(_ body: () -> Result) -> Result {
    latch.latch()
    defer { latch.unlatch() }
    return body()
  }

  /// A bit for the graph's own use, which threads may share.
  @_transparent var isFlagged: Bool { life.value & Life.flagged != 0 }

  /// Sets or clears that bit, and says whether this changed it.
  func setFlagged(_ isFlagged: Bool) -> Bool {
    let old = isFlagged ? life.insert(Life.flagged) : life.remove(Life.flagged)
    return (old & Life.flagged != 0) != isFlagged
  }

  // MARK: The body

  func setBody(_ function: @escaping (Request) -> Bool) { header.pointee.body.function = function }

  @_transparent
  func perform(_ request: Request) -> Bool {
    (address + 32).assumingMemoryBound(to: VertexHeader.Body.self).pointee.call(request)
  }

  /// Keeps `object` for as long as a holder of the latch may find that the vertex has not ended.
  func attach(_ object: AnyObject) { latched { header.pointee.attachment = object } }

  #if DEBUG
    /// What `body` replaces is released after the latch.
    func withNote<Result>(_ body: (inout NodeNote) -> Result) -> Result {
      let (old, result) = latched {
        var note = header.pointee.note
        defer { header.pointee.note = note }
        return (note, body(&note))
      }
      extendLifetime(old)
      return result
    }
  #endif

  // MARK: Life and death

  @_transparent var hasEnded: Bool { life.value & Life.ended != 0 }

  /// Puts off the teardown until `endLease`. It fails if the vertex has ended.
  @_transparent
  func lease() -> Bool {
    while true {
      let old = life.value
      if old & Life.ended != 0 { return false }
      if life.replace(old, with: old &+ Life.lease) { return true }
    }
  }

  @_transparent
  func endLease() {
    if _slowPath(life.add(-Int64(Life.lease)) & ~Life.flagged == Life.ended) { tearDown() }
  }

  /// Ends the vertex, from any thread. Whoever may call it twice holds `memory`.
  func end() { if life.insert(Life.ended) & ~Life.flagged == 0 { tearDown() } }

  @inline(never)
  private func tearDown() {
    beginReading()
    dropUnreadInputs()
    var remains: Remains? = Remains(body: header.pointee.body.function)
    header.pointee.body = VertexHeader.Body()
    // Taking the latch also waits for a walk that has reached this vertex.
    latched {
      remains?.attachment = header.pointee.attachment
      header.pointee.attachment = nil
      if hasDependents { remains?.keepers = takeKeepers() }
    }
    #if DEBUG
      // Its label holds its memory.
      withNote { $0 = NodeNote() }
    #endif
    object(withFirstField: address).release()
    Teardown.release(&remains)
  }
}

/// What an ended vertex held. Releasing it may run user code.
private struct Remains {
  let body: (Request) -> Bool
  var attachment: AnyObject?
  var keepers: [AnyObject]?
}
