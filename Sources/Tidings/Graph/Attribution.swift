/// Enough about past changes to answer one question: were all of them since some moment made by one
/// author? (V6)
///
/// Authors appear as addresses. The asker holds its author from that moment on, so no other object
/// can have had the address.
@usableFromInline
struct Attribution {
  /// Stands for an author who is not known, or for several. No object has this address.
  static var unknown: UInt { 1 }

  /// The author of the last change, when that was, and when anyone else last made one.
  private var author: UInt = 0
  private var moment: UInt64 = 0
  private var othersMoment: UInt64 = 0
  /// The thread whose ticks the moments have.
  private var thread: UInt32 = 0

  @usableFromInline
  init() {}

  var hasAnyChange: Bool { author != 0 }

  /// Records a change that is made now.
  @inline(__always)
  mutating func record(_ address: UInt, in transaction: Transaction) {
    move(to: transaction.thread)
    if address != author { (othersMoment, author) = (moment, address) }
    moment = transaction.state.clock.now
  }

  @inline(__always)
  mutating func merge(_ other: Attribution, on thread: UInt32) {
    var other = other
    other.move(to: thread)
    move(to: thread)
    if other.author != author {
      othersMoment = max(othersMoment, min(moment, other.moment))
      if other.moment > moment { author = other.author }
    }
    moment = max(moment, other.moment)
    othersMoment = max(othersMoment, other.othersMoment)
  }

  @inline(__always)
  func isAll(by address: UInt, since start: UInt64, on thread: UInt32) -> Bool {
    var local = self
    local.move(to: thread)
    return local.othersMoment < start && (local.moment < start || author == address)
  }

  func isLast(by address: UInt, since start: UInt64, on thread: UInt32) -> Bool {
    self.thread == thread && author == address && moment >= start
  }

  /// Drops another thread's ticks. A question that spans threads starts with an epoch of its own,
  /// and any other is about this thread's current call, which came after those changes.
  @inline(__always)
  private mutating func move(to thread: UInt32) {
    guard _slowPath(self.thread != thread) else { return }
    self.thread = thread
    moment &= ~ThreadClock.tickMask
    othersMoment &= ~ThreadClock.tickMask
  }
}
