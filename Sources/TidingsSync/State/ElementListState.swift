/// A list of containers, or a child or a nested container as a list of at most one.
///
/// It has the positions. Which of them an element has is the element's own state, since it may change lists. Its
/// first content is that of all of its bases together.
final class ElementListState: SequenceState {
  /// The piece of each element that a base has, by the element's number.
  private var basePieces: [Int: Int32] = [:]
  /// The element that has each id here, once two might have the same.
  var holders: [UInt64: ContainerState]?

  /// Whether the model has an element here that was refused, and has been reported.
  var hasRefused = false

  var name: ListName { ListName(owner: owner.name, key: key, shape: shape) }

  /// What two elements here must not share.
  func claim(of element: ContainerState) -> UInt64 { shape == .child ? 0 : element.identity }

  private func names(ofBase index: Int) -> [UInt64] {
    if case .elements(let names) = bases[index].content { names } else { [] }
  }

  /// A child that was there from the first gives way to one that was set, or to nil.
  func admitsBase(of element: ContainerState) -> Bool {
    shape == .elements || !bases.contains(where: \.wasSet) || wasSet(with: element)
  }

  /// Whether a base that was set has `element`.
  func wasSet(with element: ContainerState) -> Bool {
    bases.indices.contains { bases[$0].wasSet && names(ofBase: $0).contains(element.name) }
  }

  /// The elements of the bases: those of the best one, with each of the others' after its predecessor there.
  private var baseElements: [ContainerState] {
    if bases.count == 1 { return names(ofBase: 0).map(document.container) }
    var next: [UInt64: UInt64] = [0: 0]
    for (rank, base) in rankedBases.enumerated() {
      let names = names(ofBase: base)
      var previous: UInt64 = 0
      // A list that has nothing in common with those before it comes after them.
      if rank > 0 && names.allSatisfy({ next[$0] == nil }) {
        while next[previous] != 0 { previous = next[previous]! }
      }
      for name in names {
        if next[name] == nil { next[name] = next.updateValue(name, forKey: previous) }
        previous = name
      }
    }
    return sequence(first: 0) { next[$0] == 0 ? nil : next[$0] }.dropFirst().map(document.container)
  }

  /// Visits each element that has ever been here, at each of its positions, in order.
  func forEachSeat(_ visit: (ContainerState, _ position: Dot) -> Void) {
    guard let order else { return baseElements.forEach { visit($0, Seat.first.position) } }
    for piece in order.inOrder where order[piece].content >= 0 {
      let id = order[piece].id
      visit(document.containers[order[piece].content], id.site < 0 ? Seat.first.position : id)
    }
  }

  /// The elements that have their place here, removed ones too.
  var elements: [ContainerState] {
    var found: [ContainerState] = []
    forEachSeat { if $0.place?.list === self && $0.place?.seat.position == $1 { found.append($0) } }
    return found
  }

  /// Those that the model has here.
  var shownElements: [ContainerState] {
    var found: [ContainerState] = []
    forEachSeat { if $0.binding.list === self && $0.binding.position == $1 { found.append($0) } }
    return found
  }

  /// Nil only if the data was forged. The order must be there.
  func piece(of element: ContainerState, at position: Dot) -> Int32? {
    if position.site < 0 { return basePieces[element.number] }
    return order!.find(position).flatMap {
      order![$0.piece].content == element.number ? $0.piece : nil
    }
  }

  override func buildOrder() {
    let new = Order(sites)
    let elements = baseElements
    basePieces = Dictionary(minimumCapacity: elements.count)
    let first = Dot(base: Order.unnamed, offset: 0)
    for (offset, element) in elements.enumerated() {
      let id = bases.count == 1 ? Dot(base: 0, offset: Int64(offset)) : first + offset
      basePieces[element.number] = new.addBase(id, length: 1, content: element.number)
    }
    for index in bases.indices.reversed() where bases.count > 1 {
      for (offset, name) in names(ofBase: index).enumerated() {
        let (piece, id) = (
          basePieces[document.container(name).number]!, Dot(base: index, offset: Int64(offset))
        )
        new.name(piece, id)
        new[piece].id = id
      }
    }
    if let old = order { new.adopt(old) }
    order = new
    showAll()
  }

  /// Gives weight to the positions at which the model has elements.
  func showAll() {
    for piece in order?.all ?? 0..<0 where order![piece].content >= 0 {
      let element = document.containers[order![piece].content]
      order!.show(
        piece,
        element.binding.list === self
          && self.piece(of: element, at: element.binding.position) == piece)
    }
  }

  // MARK: Changing

  func seed(_ elements: [ContainerState], wasSet: Bool, by birth: Birth) {
    seed(.elements(elements.map(\.name)), wasSet: wasSet, by: birth)
    for element in elements { element.add(.first, in: self) }
  }

  /// Gives `element` a new position, as its newest move.
  func seat(_ element: ContainerState, at anchor: Anchor, _ position: Dot) -> Int32 {
    let piece = order!.insert(position, at: anchor, content: element.number)
    var seat = Seat(position: position, turn: sites.total, entry: position, entryTurn: sites.total)
    if let place = element.place, place.list === self, element.places[0].list === self {
      (seat.entry, seat.entryTurn) = (place.seat.entry, place.seat.entryTurn)
    }
    element.add(seat, in: self)
    document.noteChange(in: element)
    return piece
  }

  override func join(_ record: MemberRecord, _ join: Join) -> Bool {
    if !record.bases.isEmpty {
      let (indices, hasChanged) = joinBases(record.bases)
      renumber(record, indices)
      if hasChanged { basesDidChange() }
    }
    if !record.runs.isEmpty { prepareOrder() }
    order?.insert(record.runs) { _, _ in -1 }
    return needsWholeValue
  }

  private func basesDidChange() {
    needsWholeValue = true
    if order != nil { buildOrder() }
    for element in baseElements {
      element.add(.first, in: self)
      if shape == .child { document.placement.noteMove(of: element, isRearranged: true) }
    }
  }

  /// Joins a seat that a record has. Its position must be here.
  func join(_ seat: Seat, of element: ContainerState) {
    guard let (piece, _) = order?.find(seat.position),
      [-1, element.number].contains(order![piece].content)
    else { return }
    order![piece].content = element.number
    element.add(seat, in: self)
  }

  override func export(to record: MemberRecord, _ cut: Cut) -> Bool {
    record.runs = order?.positions(after: cut) ?? []
    exportBases(to: record, cut)
    return !record.runs.isEmpty || !record.bases.isEmpty
  }

  /// The elements have the edits.
  override func forEachEdit(_ visit: (Dot) -> Void) {}

  override func yield(_ start: Int) -> Bool {
    guard let own = bases.firstIndex(where: { !$0.isWithdrawn && $0.stamp.dot.site == start })
    else { return false }
    let others = bases.indices.filter { $0 != own && !bases[$0].isWithdrawn }
    let known = Set(others.flatMap(names))
    let news = names(ofBase: own).filter { !known.contains($0) }.map(document.container)
    if shape == .child && bases[own].wasSet || news.contains(where: admitsBase) { return true }
    for child in news { document.forget(child) }
    withdrawBase(at: own)
    basesDidChange()
    return false
  }
}
