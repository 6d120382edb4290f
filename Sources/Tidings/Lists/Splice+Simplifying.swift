/// Makes splices small (C2).
extension Splice {
  /// Links departures and arrivals that have one identity, in order, and no others. An element whose
  /// hash is nil goes by its offset.
  mutating func pair(
    departureHash: (Int) -> Int?, arrivalHash: (Int) -> Int?, isShared: (Int, Int) -> Bool
  ) {
    var isLinked = [Bool](repeating: false, count: departures.count)
    var free: [Int] = []
    for (index, arrival) in arrivals.enumerated() {
      if let link = arrival.link, !arrival.isReplaced || isShared(link, index) {
        isLinked[link] = true
      } else {
        free.append(index)
      }
    }
    for index in free { arrivals[index].link = nil }
    guard !free.isEmpty else { return }
    // The free departures form chains in a table. The hashes are mixed already, and a dictionary would mix them again.
    let mask = (1 << (Int.bitWidth - departures.count.leadingZeroBitCount)) - 1
    var first = [Int](repeating: -1, count: mask + 1)
    var entries = [(hash: Int, next: Int)](repeating: (0, -1), count: departures.count)
    var left = 0
    for index in departures.indices.reversed() where !isLinked[index] {
      let hash = departureHash(index) ?? departures[index]
      entries[index] = (hash, exchange(&first[hash & mask], with: index))
      left += 1
    }
    for index in free where left > 0 {
      let hash = arrivalHash(index) ?? arrivals[index].offset
      var (previous, match) = (-1, first[hash & mask])
      while match >= 0 && !(entries[match].hash == hash && isShared(match, index)) {
        (previous, match) = (match, entries[match].next)
      }
      guard match >= 0 else { continue }
      let next = entries[match].next
      if previous >= 0 { entries[previous].next = next } else { first[hash & mask] = next }
      (arrivals[index].link, arrivals[index].isReplaced) = (match, true)
      left -= 1
    }
  }

  /// An element may stay if as many untouched ones precede it in both lists. Of those, the most that
  /// are in order do.
  mutating func findMoves() {
    var (candidates, links) = ([Int](), [Int]())
    for index in arrivals.indices {
      guard let link = arrivals[index].link else { continue }
      arrivals[index].isMoved = true
      guard departures[link] - link == arrivals[index].offset - index else { continue }
      candidates.append(index)
      links.append(link)
    }
    for position in longestAscendingRun(in: links) {
      arrivals[candidates[position]].isMoved = false
    }
  }

  /// Drops what stays as it was. It returns the former indices of the rest, if it dropped anything.
  package mutating func dropUnchanged(isSame: (Int, Int) -> Bool) -> (
    departures: [Int], arrivals: [Int]
  )? {
    var isDropped = [Bool](repeating: false, count: departures.count)
    for index in arrivals.indices {
      guard let link = arrivals[index].link else { continue }
      if arrivals[index].isReplaced && isSame(link, index) { arrivals[index].isReplaced = false }
      isDropped[link] = !arrivals[index].isReplaced && !arrivals[index].isMoved
    }
    guard isDropped.contains(true) else { return nil }
    let keptDepartures = departures.indices.filter { !isDropped[$0] }
    let keptArrivals = arrivals.indices.filter { arrivals[$0].link.map { isDropped[$0] } != true }
    (departures, arrivals) = (departures.picking(keptDepartures), arrivals.picking(keptArrivals))
    for index in arrivals.indices {
      guard let link = arrivals[index].link else { continue }
      arrivals[index].link = partition(keptDepartures.indices) { keptDepartures[$0] < link }
    }
    return (keptDepartures, keptArrivals)
  }
}

/// The positions, last first, of a longest subsequence of `values` that ascends.
private func longestAscendingRun(in values: [Int]) -> [Int] {
  // For each length, where the subsequence with the lowest end has that end.
  var ends: [Int] = []
  var previous: [Int?] = []
  for (position, value) in values.enumerated() {
    let length = partition(0..<ends.count) { values[ends[$0]] < value }
    previous.append(length > 0 ? ends[length - 1] : nil)
    if length == ends.count { ends.append(position) } else { ends[length] = position }
  }
  return ends.last.map { Array(sequence(first: $0) { previous[$0] }) } ?? []
}
