/// One change that the model's list needs. It has a departure, an arrival, or both.
struct RowChange {
  var from: Int32?
  var to: Int32?
  /// For an arrival, unless the element moves as it is.
  var new: Any?
}

extension Order {
  /// Shows the changes, and returns the edit that does the same in the model's list.
  func show(_ changes: consuming [RowChange]) -> (splice: Splice, new: [Any?]) {
    var leaving = Few<(offset: Int, index: Int)>()
    var coming = leaving
    for index in changes.indices {
      if let piece = changes[index].from { leaving.append((tree.offset(of: piece), index)) }
    }
    var links = Few(repeatElement(Int?.none, count: changes.count))
    var (splice, new) = (Splice(), [Any?]())
    for (offset, index) in leaving.sorted(by: { $0.offset < $1.offset }) {
      links[index] = splice.departures.count
      splice.departures.append(offset)
      show(changes[index].from!, false)
    }
    for index in changes.indices { if let piece = changes[index].to { show(piece, true) } }
    for index in changes.indices {
      if let piece = changes[index].to { coming.append((tree.offset(of: piece), index)) }
    }
    for (offset, index) in coming.sorted(by: { $0.offset < $1.offset }) {
      let (from, to, element) = (changes[index].from, changes[index].to, changes[index].new.take())
      splice.arrivals.append(
        Splice.Arrival(
          offset: offset, link: links[index], isReplaced: from != nil && element != nil,
          isMoved: from != nil && from != to))
      new.append(element)
    }
    return (splice, new)
  }
}
