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
  private var isKept = false

  /// Begins to keep the slots, for a first reader. Most lists never get one.
  mutating func beginKeeping(_ slots: @autoclosure () -> [Int]) {
    guard !exchange(&isKept, with: true) else { return }
    for slot in slots() { link(.born, in: slot) }
  }

  @inline(__always)
  mutating func note(_ news: News, in slot: Int) {
    version += 1
    if isKept { link(news, in: slot) }
  }

  private mutating func link(_ news: News, in slot: Int) {
    entries.grow(toHold: slot, with: Entry())
    let (version, newest) = (version, Int(exchange(&newest, with: Int32(slot))))
    entries.withUnsafeMutableBufferPointer { entries in
      if newest != slot {
        let (older, newer) = (entries[slot].older, entries[slot].newer)
        if older >= 0 { entries[Int(older)].newer = newer }
        if newer >= 0 { entries[Int(newer)].older = older }
        if newest >= 0 { entries[newest].newer = Int32(slot) }
        (entries[slot].older, entries[slot].newer) = (Int32(newest), -1)
      }
      entries[slot].placed = version
      if news >= .replaced { entries[slot].replaced = version }
      if news == .born { entries[slot].born = version }
    }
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
