/// A list while a splice is made in it one element at a time, in any order.
///
/// Each departure and arrival lies in a gap between the untouched elements, the arrivals first. An offset is the
/// number of that gap, plus that of the entries before it that are in the list by now.
final class ListState {
  enum Row: Equatable {
    /// Counted among the untouched elements.
    case untouched(Int)
    case departure(Int)
    case arrival(Int)
  }

  private let departures: [Int]
  private let arrivals: [Int]
  /// A Fenwick tree, which counts the entries that are present before any one.
  private var sums: [Int]

  init(_ splice: Splice = Splice()) {
    departures = splice.departures.enumerated().map { $1 - $0 }
    arrivals = splice.arrivals.enumerated().map { $1.offset - $0 }
    sums =
      departures.isEmpty && arrivals.isEmpty
      ? [] : Array(repeating: 0, count: departures.count + arrivals.count + 1)
    for index in departures.indices { mark(.departure(index), isPresent: true) }
  }

  /// The row's gap, and how many entries come before it.
  private func position(of row: Row) -> (gap: Int, entry: Int) {
    func count(_ gaps: [Int], upTo gap: Int) -> Int { partition(gaps.indices) { gaps[$0] <= gap } }
    return switch row {
    case .untouched(let gap): (gap, count(departures, upTo: gap) + count(arrivals, upTo: gap))
    case .departure(let index):
      (departures[index], index + count(arrivals, upTo: departures[index]))
    case .arrival(let index):
      (arrivals[index], index + count(departures, upTo: arrivals[index] - 1))
    }
  }

  func offset(of row: Row) -> Int {
    var (offset, index) = position(of: row)
    while index > 0 { (offset, index) = (offset + sums[index], index & (index - 1)) }
    return offset
  }

  /// Notes that a departure has left, or that an arrival has come.
  func mark(_ row: Row, isPresent: Bool) {
    var index = position(of: row).entry + 1
    while index < sums.count {
      sums[index] += isPresent ? 1 : -1
      index += index & -index
    }
  }
}
