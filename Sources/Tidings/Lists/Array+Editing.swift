extension Array {
  /// Removes the elements at `removed`, and then puts `elements` at `inserted`. Both offsets ascend.
  mutating func splice(removing removed: [Int], inserting elements: [Element], at inserted: [Int]) {
    let newCount = count - removed.count + inserted.count
    guard removed.last ?? -1 < count, inserted.last ?? -1 < newCount else {
      fatalError(
        "Tidings: a ListChange doesn't fit an array of \(count) elements. Start from the list's "
          + "value, and apply every change in order.")
    }
    if removed == inserted {
      for index in inserted.indices { self[inserted[index]] = elements[index] }
    } else if removed.count + inserted.count <= 8 {
      for offset in removed.reversed() { remove(at: offset) }
      for index in inserted.indices { insert(elements[index], at: inserted[index]) }
    } else {
      let start = Swift.min(removed.first ?? .max, inserted.first ?? .max)
      var tail: [Element] = []
      tail.reserveCapacity(newCount - start)
      var (source, removedCount, insertedCount) = (start, 0, 0)
      while start + tail.count < newCount {
        if insertedCount < inserted.count && inserted[insertedCount] == start + tail.count {
          tail.append(elements[insertedCount])
          insertedCount += 1
        } else if removedCount < removed.count && removed[removedCount] == source {
          (source, removedCount) = (source + 1, removedCount + 1)
        } else {
          tail.append(self[source])
          source += 1
        }
      }
      replaceSubrange(start..., with: tail)
    }
  }

  /// The elements at `indices`.
  func picking(_ indices: [Int]) -> [Element] {
    var picked: [Element] = []
    picked.reserveCapacity(indices.count)
    for index in indices { picked.append(self[index]) }
    return picked
  }
}
