/// One change that the model's list needs. It has a departure, an arrival, or both.
struct RowChange {
  var from: Int32?
  var to: Int32?
  /// For an arrival, unless the element moves as it is.
  var new: Any?
}

extension Order {
  /// Shows the changes, and returns the edit that does the same in the model's list.
  mutating func show(_ changes: [RowChange]) -> (splice: Splice, new: [Any?]) {
    let leaving = changes.indices.compactMap { index in
      changes[index].from.map { (offset: tree.offset(of: $0), index: index) }
    }.sorted { $0.offset < $1.offset }
    var links = [Int?](repeating: nil, count: changes.count)
    for (link, departure) in leaving.enumerated() {
      links[departure.index] = link
      show(changes[departure.index].from!, false)
    }
    for change in changes { if let piece = change.to { show(piece, true) } }
    let coming = changes.indices.compactMap { index in
      changes[index].to.map { (offset: tree.offset(of: $0), index: index) }
    }.sorted { $0.offset < $1.offset }
    let arrivals = coming.map { offset, index in
      let change = changes[index]
      return Splice.Arrival(
        offset: offset, link: links[index], isReplaced: change.from != nil && change.new != nil,
        isMoved: change.from != nil && change.from != change.to)
    }
    return (
      Splice(departures: leaving.map(\.offset), arrivals: arrivals),
      coming.map { changes[$0.index].new }
    )
  }
}
