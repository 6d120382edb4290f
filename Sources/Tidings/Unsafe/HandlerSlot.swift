/// An observation's closure, in the shape that its maker has it. Each adapter between shapes would
/// cost an allocation, and a call for every message.
@usableFromInline
enum ObservationHandler<Message> {
  /// The user's own closure, which the handle runs as such.
  case plain((Message) -> Void)
  case authored((Message, AnyObject) -> Void)
  /// Also takes the moment at which the message was sent.
  case timed((Message, AnyObject, UInt64) -> Void)

  /// Only the library's own plumbing takes the moment.
  var isTimed: Bool { if case .timed = self { true } else { false } }
}

/// The place of one `ObservationHandler`'s closure. A send calls the closure where it lies, and so
/// counts no references.
///
/// Invariant: the closure is called only as the type it was stored as. The slot's user keeps the
/// shape, and `Messenger<Message>` ensures the message type for the channel it owns. Every closure
/// is released the same way, through its context, so that needs no type.
struct HandlerSlot {
  enum Shape { case plain, authored, timed }

  /// What the slot's memory is declared as. It is never called, and it is a `var` so that the
  /// optimiser can't take its initial value for a constant.
  struct Content {
    private var function: () -> Void = {}
  }

  // Generic code would wrap a bare closure in another, and these structs spare it that. Borrowing
  // a noncopyable value keeps Swift from retaining the closure for a call.

  private struct Plain<Message>: ~Copyable {
    let function: (Message) -> Void

    @inline(__always)
    borrowing func call(_ message: Message) { function(message) }
  }

  private struct Authored<Message>: ~Copyable {
    let function: (Message, AnyObject) -> Void

    @inline(__always)
    borrowing func call(_ message: Message, _ author: AnyObject) { function(message, author) }
  }

  private struct Timed<Message>: ~Copyable {
    let function: (Message, AnyObject, UInt64) -> Void

    @inline(__always)
    borrowing func call(_ message: Message, _ author: AnyObject, _ moment: UInt64) {
      function(message, author, moment)
    }
  }

  let address: UnsafeMutableRawPointer

  @inline(__always)
  private func pointer<Closure: ~Copyable>(to type: Closure.Type) -> UnsafeMutablePointer<Closure> {
    address.assumingMemoryBound(to: type)
  }

  func store<Message>(_ handler: ObservationHandler<Message>) -> Shape {
    switch handler {
    case .plain(let function):
      pointer(to: Plain<Message>.self).pointee = Plain(function: function)
      return .plain
    case .authored(let function):
      pointer(to: Authored<Message>.self).pointee = Authored(function: function)
      return .authored
    case .timed(let function):
      pointer(to: Timed<Message>.self).pointee = Timed(function: function)
      return .timed
    }
  }

  @inline(__always)
  func callPlain<Message>(_ message: Message) {
    pointer(to: Plain<Message>.self).pointee.call(message)
  }

  @inline(__always)
  func callAuthored<Message>(_ message: Message, _ author: AnyObject) {
    pointer(to: Authored<Message>.self).pointee.call(message, author)
  }

  @inline(__always)
  func callTimed<Message>(_ message: Message, _ author: AnyObject, _ moment: UInt64) {
    pointer(to: Timed<Message>.self).pointee.call(message, author, moment)
  }

  /// Empties the slot, and releases its closure at a bounded stack depth.
  func release() {
    var retired: Content? = pointer(to: Content.self).pointee
    pointer(to: Content.self).pointee = Content()
    Teardown.release(&retired)
  }
}
