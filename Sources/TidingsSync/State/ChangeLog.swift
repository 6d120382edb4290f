/// Tells which things have changed since a tick, in time that follows their number.
struct ChangeLog<Key: Hashable> {
  private var entries: [(tick: Int, key: Key)] = []
  private var limit = 16

  mutating func note(_ key: Key, at tick: Int) {
    if let last = entries.last, last.key == key { return entries[entries.count - 1].tick = tick }
    // Only a key's last entry matters. Within one tick, few are there twice.
    if entries.count >= limit {
      if entries[entries.count / 2].tick != tick {
        var seen = Set<Key>(minimumCapacity: entries.count)
        entries = entries.reversed().filter { seen.insert($0.key).inserted }.reversed()
      }
      limit = 2 * entries.count + 16
    }
    entries.append((tick, key))
  }

  /// The one that has changed last comes first.
  func keys(since tick: Int) -> Few<Key> {
    var (keys, index) = (Few<Key>(), entries.count - 1)
    // Hashing pays only for many.
    var seen = index > 8 && entries[index - 8].tick >= tick ? Set<Key>() : nil
    seen?.reserveCapacity(entries.count - partition(entries.indices) { entries[$0].tick < tick })
    while index >= 0 && entries[index].tick >= tick {
      let key = entries[index].key
      if seen?.insert(key).inserted ?? !keys.contains(key) { keys.append(key) }
      index -= 1
    }
    return keys
  }
}
