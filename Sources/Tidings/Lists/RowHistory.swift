/// Tells a live list which rows of its origin have changed since it last looked.
///
/// Each slot notes when it last changed, and the slots are linked in that order. So a reader needs
/// only a version, and one that never comes back leaves no backlog (C3).
struct RowHistory {
  /// What has happened to a row. Each case includes the ones before it.
  enum News: UInt8, Comparable {
    case none
    /// It has gone, or may have another place.
    case placed
    /// It has another element.
    case replaced
    /// It has nothing to do with the slot's earlier row.
    case born

    static func < (lhs: Self, rhs: Self) -> Bool { lhs.rawValue < rhs.rawValue }
  }

  private struct Entry {
    var placed: UInt64 = 0
    var replaced: UInt64 = 0
    var born: UInt64 = 0
    /// Slots, or -1.
    var older: Int32 = -1
    var newer: Int32 = -1
  }

  /// Advances with each note.
  private(set) var version: UInt64 = 0
  private var entries: [Entry] = []
  private var newest: Int32 = -1

  mutating func note(_ news: News, in slot: Int) {
    guard news != .none else { return }
    version += 1
    entries.grow(toHold: slot, with: Entry())
    var entry = entries[slot]
    if newest != slot {
      if entry.older >= 0 { entries[Int(entry.older)].newer = entry.newer }
      if entry.newer >= 0 { entries[Int(entry.newer)].older = entry.older }
      if newest >= 0 { entries[Int(newest)].newer = Int32(slot) }
      (entry.older, entry.newer, newest) = (newest, -1, Int32(slot))
    }
    entry.placed = version
    if news >= .replaced { entry.replaced = version }
    if news == .born { entry.born = version }
    entries[slot] = entry
  }

  /// The slots that have changed after version `seen`, oldest first.
  func news(since seen: UInt64) -> [(slot: Int, news: News)] {
    var (result, slot) = ([(slot: Int, news: News)](), Int(newest))
    while slot >= 0, case let entry = entries[slot], entry.placed > seen {
      result.append((slot, entry.born > seen ? .born : entry.replaced > seen ? .replaced : .placed))
      slot = Int(entry.older)
    }
    result.reverse()
    return result
  }
}
