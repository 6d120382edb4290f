/// Enough about past changes to answer one question: were all of them since some moment made by one
/// author? (V6)
///
/// Authors appear as addresses. The asker holds its author from that moment on, so no other object
/// can have had the address.
@usableFromInline
struct ChangeHistory {
  /// The author of the last change, or zero if that is unknown.
  private var author: UInt = 0
  private var moment: UInt64 = 0
  /// When anyone but `author` last made a change.
  private var othersMoment: UInt64 = 0

  @usableFromInline
  init() {}

  /// Records a change that a Var's user makes now, and returns its author, whom the caller holds.
  @usableFromInline
  mutating func record(_ explicit: AnyAuthor?, default source: AnyAuthor) -> Borrowed<AnyAuthor> {
    let author = ThreadState.author(explicit, default: source)
    record(address: author.address)
    return author
  }

  /// Records a change made now. Nil stands for an unknown author.
  mutating func record(_ author: AnyAuthor?) {
    record(address: author.map { Borrowed($0).address } ?? 0)
  }

  @inline(__always)
  private mutating func record(address: UInt) {
    if address != author {
      othersMoment = moment
      author = address
    }
    moment = Moment.now
  }

  mutating func merge(_ other: ChangeHistory) {
    if other.author == author {
      moment = max(moment, other.moment)
      othersMoment = max(othersMoment, other.othersMoment)
    } else if other.moment > moment {
      othersMoment = max(moment, other.othersMoment)
      author = other.author
      moment = other.moment
    } else {
      othersMoment = max(othersMoment, other.moment)
    }
  }

  func isAll(by address: UInt, since start: UInt64) -> Bool {
    othersMoment < start && (moment < start || author == address)
  }
}
