/// Work that must wait until the messages before it have been delivered.
protocol DeferredWork: AnyObject {
  func perform(on thread: ThreadState)
  /// Called instead of `perform` after a runaway (D6).
  func drop()
}

/// Something that acts as a batch ends, while the batch's messages are still held.
package protocol BatchParticipant: AnyObject {
  /// The `Moment` at which it was made. Participants are called oldest first (T2).
  var birth: UInt64 { get }
  /// Called on all participants before any is asked to `finish`. It must not run handlers.
  func prepare(on thread: ThreadState)
  func finish(on thread: ThreadState)
}

/// What is going on in the current call stack. Between outermost calls it is back at rest, so it
/// doesn't matter that actors move between threads.
///
/// Only its own thread uses it and no access spans a call, so exclusivity checks are off.
@usableFromInline
package final class ThreadState {
  /// How many deliveries are on the stack.
  @exclusivity(unchecked) var depth = 0
  /// Whether the outermost call has anything to do before it returns.
  @exclusivity(unchecked) var needsSettling = false
  @exclusivity(unchecked) var isSettling = false
  /// Waiting messages in order. A slot is nil once its message has been taken.
  @exclusivity(unchecked) var waiting: [WaitingMessage?] = []
  @exclusivity(unchecked) var deferredWork = Queue<any DeferredWork>()
  /// How many waits and reruns the outermost send has caused (D6).
  @exclusivity(unchecked) var waitCount = 0

  @exclusivity(unchecked) var batch = BatchState()
  @exclusivity(unchecked) var batchParticipants: [any BatchParticipant] = []
  /// How many `withBatch` calls are open, and how many outermost ones have ever closed.
  @exclusivity(unchecked) var openUserBatches = 0
  @exclusivity(unchecked) var closedUserBatches: UInt64 = 0

  /// The computation that is recording reads, kept alive by its run, and the depth it runs at.
  @exclusivity(unchecked) var reader: Borrowed<Computation>?
  @exclusivity(unchecked) var readerDepth = 0
  /// An empty array whose buffer each walk of the dependency graph reuses.
  @exclusivity(unchecked) var spareNodeList: [Computation] = []

  /// True inside `requireTracking`. A task-local won't do, since queued turns would inherit it.
  @exclusivity(unchecked) package var requiresTracking = false

  @exclusivity(unchecked) var teardownDepth = 0
  @exclusivity(unchecked) var awaitingTeardown: [Any] = []

  package static var current: ThreadState { borrowed.object }

  /// The thread's slot keeps the object alive.
  @inline(__always)
  static var borrowed: Borrowed<ThreadState> { Borrowed(at: ThreadSlot.pointer ?? install()) }

  /// Runs `body` so that what it reads is no computation's dependency.
  package static func withoutRecordingReads(_ body: () -> Void) {
    borrowed { thread in
      let reader = thread.reader.take()
      body()
      thread.reader = reader
    }
  }

  @inline(never)
  private static func install() -> UnsafeMutableRawPointer { ThreadSlot.fill(with: ThreadState()) }
}

/// The open batch. Authors and the actor are kept alive by the `withBatch` calls that named them.
struct BatchState {
  /// How many batches and holds are open.
  var nesting = 0
  /// Where this batch's messages start among the thread's waiting messages.
  var firstMessage = 0
  /// Unique in the process. Zero while messages are only held for the library's own purposes.
  var id: UInt64 = 0
  /// The default author, for code at delivery depth `authorDepth` and so not for handlers (V4).
  var author: Borrowed<AnyObject>?
  var authorDepth = 0
  /// The outermost batch's author, for as long as nobody else can have acted in the batch.
  var soleAuthor: Borrowed<AnyObject>?
  /// How many nested batches have named an author other than the outermost one's.
  var guestCount = 0
  var outermostAuthor: UInt = 0
  var actor: ObjectIdentifier?
  /// Whether its body has returned, and its participants are being called.
  var isEnding = false
}
