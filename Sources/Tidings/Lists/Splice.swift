/// The offsets of an edit: where elements left the old list, and where they came into the new one. All
/// other elements keep their order. A move or an update is a departure and an arrival that are linked.
///
/// The work on edits is done here, apart from the elements, since generic code is several times slower.
package struct Splice {
  package struct Arrival {
    package var offset: Int
    /// The index of the departure that it continues.
    package var link: Int?
    /// If it is linked, whether its element may differ from the departure's.
    package var isReplaced = false
    /// If it is linked, whether it changed its place among the others. `findMoves` sets this.
    package var isMoved = false

    package init(offset: Int, link: Int? = nil, isReplaced: Bool = false, isMoved: Bool = false) {
      (self.offset, self.link, self.isReplaced, self.isMoved) = (offset, link, isReplaced, isMoved)
    }
  }

  /// Both ascend.
  package var departures: [Int]
  package var arrivals: [Arrival]

  package init(departures: [Int] = [], arrivals: [Arrival] = []) {
    (self.departures, self.arrivals) = (departures, arrivals)
  }

  /// Whether nothing comes, goes or is replaced.
  package var onlyMoves: Bool {
    departures.count == arrivals.count && arrivals.allSatisfy { $0.link != nil && !$0.isReplaced }
  }

  var arrivalOffsets: [Int] { arrivals.map(\.offset) }
}

extension Splice {
  package init(inserting offsets: Range<Int>) {
    self.init(arrivals: offsets.map { Arrival(offset: $0) })
  }

  package init(replacing offsets: [Int]) {
    let arrivals = offsets.enumerated().map { Arrival(offset: $1, link: $0, isReplaced: true) }
    self.init(departures: offsets, arrivals: arrivals)
  }

  /// The splice that removes the elements at `removed`, and puts each of `placed` after its anchor: an
  /// element that stays, or -1. One that has an origin moves from there. All offsets are in the old list.
  /// It also returns, for each arrival, the index in `placed`.
  package static func placing(_ placed: [(anchor: Int, origin: Int?)], removing removed: [Int] = [])
    -> (splice: Splice, order: [Int])
  {
    let order = placed.indices.sorted { placed[$0].anchor < placed[$1].anchor }
    var splice = Splice(departures: (removed + placed.compactMap(\.origin)).sorted())
    splice.arrivals = order.enumerated().map { [splice] index, item in
      let (anchor, origin) = placed[item]
      return Arrival(
        offset: anchor + 1 - splice.departureCount(before: anchor) + index,
        link: origin.map(splice.departureCount), isMoved: true)
    }
    return (splice, order)
  }

  // MARK: Following offsets

  /// For each departure, the index of the arrival that continues it.
  package var successors: [Int?] {
    var successors = [Int?](repeating: nil, count: departures.count)
    for (index, arrival) in arrivals.enumerated() {
      if let link = arrival.link { successors[link] = index }
    }
    return successors
  }

  /// The splice that leads back.
  package var inverted: Splice {
    let back = zip(departures, successors).map { offset, successor in
      var arrival = successor.map { arrivals[$0] } ?? Arrival(offset: 0)
      (arrival.offset, arrival.link) = (offset, successor)
      return arrival
    }
    return Splice(departures: arrivalOffsets, arrivals: back)
  }

  func departureCount(before offset: Int) -> Int {
    partition(departures.indices) { departures[$0] < offset }
  }

  /// What has become of the element at `offset` in the old list.
  package func counterpart(of offset: Int) -> Counterpart {
    let index = departureCount(before: offset)
    if index < departures.count && departures[index] == offset { return .entry(index) }
    let rank = offset - index
    return .untouched(
      atOffset: rank + partition(arrivals.indices) { arrivals[$0].offset - $0 <= rank })
  }

  // MARK: Merging

  /// Where an entry of a merged splice comes from.
  enum Source {
    case earlier(Int)
    case later(Int)
  }

  /// Adds `later`, which begins where this one ends.
  mutating func merge(_ later: Splice) -> (departures: [Source], arrivals: [Source]) {
    let (earlier, arrived) = (self, arrivalOffsets)
    var (sources, arrivalSources) = ([Source](), [Source]())
    // What has become of each departure: its new index or, for a later one, the arrival that it undid.
    var (ofEarlier, ofLater) = ([Int](), [(index: Int, isArrival: Bool)]())
    (departures, arrivals) = ([], [])
    Self.weave(later.departures, without: arrived, into: earlier.departures) { index, offset in
      ofLater.append((departures.count, false))
      departures.append(offset)
      sources.append(.later(index))
    } cancelled: { arrival in
      ofLater.append((arrival, true))
    } other: { index in
      ofEarlier.append(departures.count)
      departures.append(earlier.departures[index])
      sources.append(.earlier(index))
    }
    Self.weave(arrived, without: later.departures, into: later.arrivalOffsets) {
      index, offset in
      var arrival = earlier.arrivals[index]
      (arrival.offset, arrival.link) = (offset, arrival.link.map { ofEarlier[$0] })
      arrivals.append(arrival)
      arrivalSources.append(.earlier(index))
    } cancelled: { _ in
    } other: { index in
      var arrival = later.arrivals[index]
      if let (target, isArrival) = arrival.link.map({ ofLater[$0] }) {
        arrival.link = isArrival ? earlier.arrivals[target].link.map { ofEarlier[$0] } : target
        if isArrival && earlier.arrivals[target].isReplaced { arrival.isReplaced = true }
      }
      arrivals.append(arrival)
      arrivalSources.append(.later(index))
    }
    return (sources, arrivalSources)
  }

  /// Takes `offsets` of the list between two splices to the far side of one of them, and visits them
  /// in order with the `others` that are there. An offset that is among `cancelling` has no place there.
  @inline(__always)
  private static func weave(
    _ offsets: [Int], without cancelling: [Int], into others: [Int],
    kept: (_ index: Int, _ newOffset: Int) -> Void, cancelled: (_ by: Int) -> Void,
    other: (_ index: Int) -> Void
  ) {
    var (passed, taken) = (0, 0)
    for (index, offset) in offsets.enumerated() {
      while passed < cancelling.count && cancelling[passed] < offset { passed += 1 }
      if passed < cancelling.count && cancelling[passed] == offset {
        cancelled(passed)
        continue
      }
      while taken < others.count && others[taken] <= offset - passed + taken {
        other(taken)
        taken += 1
      }
      kept(index, offset - passed + taken)
    }
    for index in taken..<others.count { other(index) }
  }

  // MARK: Comparing

  /// What the list on the far side of a splice has at some offset.
  package enum Counterpart {
    case entry(Int)
    case untouched(atOffset: Int)
  }

  /// Whether the two lists are equal, as they are when equal elements have changed places. The caller
  /// knows the new list if `isApplied`, and otherwise the old one.
  func changesNothing(isApplied: Bool, isEqual: (_ offset: Int, Counterpart) -> Bool) -> Bool {
    guard departures.count == arrivals.count else { return false }
    func entry(_ index: Int, isArrival: Bool) -> Int {
      index == arrivals.count ? .max : isArrival ? arrivals[index].offset : departures[index]
    }
    // This walks the far list, and counts the entries of each side that it has passed.
    var (offset, near, far) = (0, 0, 0)
    while min(near, far) < arrivals.count {
      let (nextNear, nextFar) = (
        entry(near, isArrival: isApplied), entry(far, isArrival: !isApplied)
      )
      let shifted = offset - far + near
      if nextFar == offset {
        guard isEqual(offset, .entry(far)) else { return false }
        (offset, far) = (offset + 1, far + 1)
      } else if nextNear == shifted {
        near += 1
      } else if shifted == offset {
        offset = min(nextNear, nextFar)
      } else {
        guard isEqual(offset, .untouched(atOffset: shifted)) else { return false }
        offset += 1
      }
    }
    return true
  }
}
