/// One change that the model's list needs. It has a departure, an arrival, or both.
struct RowChange {
  var from: Int32?
  var to: Int32?
}

extension Order {
  /// Shows the changes, and returns the edit that does the same in the model's list. If any arrive, `new` has each
  /// change's element, or nil for one that moves as it is.
  func show(_ changes: [RowChange], new: [Any?] = []) -> (splice: Splice, new: [Any?]) {
    var leaving = Few<(offset: Int, index: Int)>()
    var coming = leaving
    for index in changes.indices {
      if let piece = changes[index].from { leaving.append((tree.offset(of: piece), index)) }
    }
    var links = Few(repeatElement(Int?.none, count: changes.count))
    var splice = Splice()
    for (offset, index) in leaving.sorted(by: { $0.offset < $1.offset }) {
      links[index] = splice.departures.count
      splice.departures.append(offset)
      show(changes[index].from!, false)
    }
    for index in changes.indices { if let piece = changes[index].to { show(piece, true) } }
    for index in changes.indices {
      if let piece = changes[index].to { coming.append((tree.offset(of: piece), index)) }
    }
    coming = coming.sorted { $0.offset < $1.offset }
    for (offset, index) in coming {
      let change = changes[index]
      splice.arrivals.append(
        Splice.Arrival(
          offset: offset, link: links[index], isReplaced: change.from != nil && new[index] != nil,
          isMoved: change.from != nil && change.from != change.to))
    }
    let isInOrder = new.indices.elementsEqual(coming) { $0 == $1.index }
    return (splice, isInOrder ? new : coming.map { new[$0.index] })
  }
}
