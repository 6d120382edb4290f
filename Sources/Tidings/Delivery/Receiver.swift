/// Owns an observer's observations, and ends them when it dies.
///
/// ```swift
/// final class Dog: Observer {
///   let receiver = Receiver()
/// }
/// ```
///
/// A bare receiver is an observer too. It can be paused or released on any thread.
public final class Receiver: Observer, @unchecked Sendable {
  // Invariant for Sendable: both properties are guarded by the list's lock.

  /// Must stay the first stored property; see `observations`.
  private var head = RecordListHead()
  private var attached: AnyObject?
  #if DEBUG
    @usableFromInline let debugLabel = Label(Receiver.self)
  #endif

  /// Makes a receiver that observes nothing yet.
  public init() {}

  deinit { observations.endAll() }

  /// This receiver.
  @inlinable
  public var receiver: Receiver { self }

  /// Whether all of this receiver's observations, later ones too, miss their messages.
  public var isPaused: Bool {
    get { withExtendedLifetime(self) { observations.isPaused } }
    set {
      let resumed = withExtendedLifetime(self) { observations.setPaused(newValue) }
      for case let handle as ObservationHandle in resumed { handle.didResume() }
    }
  }

  @inline(__always)
  var observations: ReceiverList { ReceiverList(address: firstField(of: self)) }

  /// The one object that another module keeps with this receiver, made on first use.
  package func attachment<Attachment: AnyObject & Sendable>(
    _ make: () -> Attachment
  ) -> Attachment {
    observations.locked {
      let attachment = attached as? Attachment ?? make()
      attached = attachment
      return attachment
    }
  }
}
