/// Tells which things have changed since a tick, in time that follows their number.
struct ChangeLog<Key: Hashable> {
  private var entries: [(tick: Int, key: Key)] = []
  private var limit = 16

  mutating func note(_ key: Key, at tick: Int) {
    if let last = entries.last, last.key == key { return entries[entries.count - 1].tick = tick }
    // Only a key's last entry matters. Within one tick, few are there twice.
    if entries.count >= limit {
      if entries[entries.count / 2].tick != tick { entries = latest(from: 0) }
      limit = 2 * entries.count + 16
    }
    entries.append((tick, key))
  }

  func keys(since tick: Int) -> [Key] {
    latest(from: partition(entries.indices) { entries[$0].tick < tick }).map(\.key)
  }

  private func latest(from start: Int) -> [(tick: Int, key: Key)] {
    if entries.count - start < 2 { return Array(entries[start...]) }
    var seen = Set<Key>(minimumCapacity: entries.count - start)
    return entries[start...].reversed().filter { seen.insert($0.key).inserted }.reversed()
  }
}
