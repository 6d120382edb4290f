/// The state of one observation: a node in its source's list and in its receiver's.
///
/// Invariant: the fields are the first stored property of an object, the record's *holder*. The
/// source's list retains the holder while the record is linked, and a record leaves the receiver's
/// list first, so a record found in either list under that list's lock is alive.
///
/// Threads share the fields, so read and assign them, and never pass one `inout`: Thread Sanitizer
/// takes that for an access to the whole record.
@usableFromInline
struct ObservationRecord: Equatable {
  struct Links {
    var previous: ObservationRecord?
    var next: ObservationRecord?
  }

  /// What the holder knows about the runs of the user's handler.
  struct Runs {
    /// True until the handler has run, and after that while anything samples it.
    var areReported = true
    var hasRun = false
    var areSampled = false
  }

  struct Fields: ~Copyable {
    /// Atomic, and therefore first.
    var flags: UInt64 = 0
    /// Must stay second; see `handler`.
    private var handler = HandlerSlot.Content()
    /// Must stay third; see `reportsRuns(in:)`. It belongs to the source's isolation domain.
    var runs = Runs()
    /// Each is guarded by its list's lock. The first turns false as soon as the record has ended.
    var isInSource = false
    var isInReceiver = false
    /// Set with the handler.
    var shape = HandlerSlot.Shape.plain
    /// Messages sent before this moment are not for this observation (D3).
    var start: UInt64 = 0
    /// Guarded by the source's lock, or by the source's being in a delivery.
    var inSource = Links()
    /// Guarded by the receiver's lock.
    var inReceiver = Links()
    /// These two never change once linked. They may dangle when the record is no longer a member.
    var source: SourceList?
    var receiver: ReceiverList?
    /// Chains the records that ended during a delivery. Guarded by the source's lock.
    var nextEnded: ObservationRecord?
    /// Guarded by the source's lock.
    var attachment: Attachment?
  }

  enum Flag {
    static let ended: UInt64 = 1
    static let paused: UInt64 = 2
    static let receiverPaused: UInt64 = 4
  }

  private let address: UnsafeMutableRawPointer

  @inline(__always)
  init(heldBy holder: AnyObject) { address = firstField(of: holder) }

  @inline(__always)
  var fields: UnsafeMutablePointer<Fields> { address.assumingMemoryBound(to: Fields.self) }

  /// Zero when the observation receives messages.
  @inline(__always)
  var flags: AtomicWord { AtomicWord(at: address) }

  /// Filled before the record is linked. Only the source calls it, during a delivery.
  @inline(__always)
  var handler: HandlerSlot { HandlerSlot(address: address + MemoryLayout<UInt64>.size) }

  @inline(__always)
  var holder: Unmanaged<AnyObject> { object(withFirstField: address) }

  /// The holder, which the caller knows to be a `Holder`.
  @inline(__always)
  func borrowedHolder<Holder: AnyObject>() -> Borrowed<Holder> { Borrowed(at: holder.toOpaque()) }

  @inline(__always) var shape: HandlerSlot.Shape { fields.pointee.shape }

  @inline(__always)
  var runs: Runs {
    get { fields.pointee.runs }
    nonmutating set { fields.pointee.runs = newValue }
  }

  /// `runs.areReported`, for code that is inlined into other modules.
  @inlinable @inline(__always)
  static func reportsRuns(in holder: AnyObject) -> Bool {
    firstField(of: holder).load(fromByteOffset: 8 + MemoryLayout<() -> Void>.size, as: Bool.self)
  }

  var isActive: Bool { flags.value & Flag.ended == 0 }

  /// Setting it does nothing once the observation has ended. Whoever replaces it holds the old one, so
  /// that nothing is released under the lock.
  var attachment: Attachment? {
    get { fields.pointee.source?.locked { fields.pointee.attachment } }
    nonmutating set {
      fields.pointee.source?.locked {
        if fields.pointee.isInSource { fields.pointee.attachment = newValue }
      }
      withExtendedLifetime(newValue) {}
    }
  }

  /// Links the record, once, in the source's isolation domain.
  func begin<Message>(
    at start: UInt64, in source: SourceList, ownedBy receiver: ReceiverList?,
    calling function: ObservationHandler<Message>
  ) {
    fields.pointee.shape = handler.store(function)
    fields.pointee.start = start
    fields.pointee.source = source
    fields.pointee.receiver = receiver
    // The source goes first: other threads can find and end the record once the receiver has it.
    source.add(self)
    receiver?.add(self)
  }

  /// Ends the observation, from any thread and any number of times. The caller retains the holder.
  func end() {
    flags.insert(Flag.ended)
    fields.pointee.receiver?.remove(self)
    fields.pointee.source?.remove(self)
  }

  /// Releases what an unlinked record holds, and the source list's reference to its holder.
  func dispose() {
    handler.release()
    holder.release()
  }
}

/// An object that an observation holds until it ends.
class Attachment {
  /// What takes its place then.
  final var heir: Attachment?
}
