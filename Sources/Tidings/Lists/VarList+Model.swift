/// What the model layer needs of a list.
extension VarList: Journalled {
  package var journals: Few<any Journal> {
    get { variable.journals }
    set { variable.journals = newValue }
  }

  /// The elements, in a read that nothing follows.
  package var storedElements: [Element] { variable.storage.value }

  package var comparer: Comparer<Element> { audience.comparer }

  /// Makes the edit that `plan` gives, as a splice and the elements of its arrivals. A linked one that has
  /// none keeps its own. `plan` is asked again if those who hear of an edit beforehand make one themselves.
  package func commit<Given>(
    _ plan: () -> (splice: Splice, new: [Given]), as element: (Given) -> Element?
  ) {
    perform(as: nil) { elements in
      let (splice, given) = plan()
      let old = elements.picking(splice.departures)
      var new: [Element] = []
      new.reserveCapacity(given.count)
      for index in 0..<given.count {
        new.append(element(given[index]) ?? old[splice.arrivals[index].link!])
      }
      return ListEdit(splice, old: old, new: new)
    }
  }

  /// Returns a function that makes this edit later, given its elements. It keeps whatever was done to the list
  /// in between.
  package func prepare(_ splice: Splice) -> (_ new: [Element?]) -> Void {
    let planned = revision
    var base = storedElements
    return { [self] new in
      // The list would have to copy an array that is held here too.
      if revision == planned && !variable.isMirrored && variable.node?.hasEarlyListeners != true {
        base = []
      }
      commit(
        { revision == planned ? (splice, new) : rebase(splice, new: new, from: base) }, as: { $0 })
    }
  }

  /// Each arrival goes after the nearest element before it that has stayed in the list.
  private func rebase(_ splice: Splice, new: [Element?], from base: [Element])
    -> (Splice, [Element?])
  {
    let since = ListEdit(from: base, to: storedElements, by: comparer).splice
    let (successors, back) = (since.successors, splice.inverted)
    func present(_ offset: Int) -> Int? {
      switch since.counterpart(of: offset) {
      case .untouched(let offset): offset
      case .entry(let index): successors[index].map { since.arrivals[$0].offset }
      }
    }
    var (placed, elements) = ([(anchor: Int, origin: Int?)](), [Element?]())
    var anchor = -1
    for offset in 0..<base.count - splice.departures.count + splice.arrivals.count {
      switch back.counterpart(of: offset) {
      case .untouched(let former): anchor = present(former) ?? anchor
      case .entry(let index):
        let link = splice.arrivals[index].link
        let origin = link.flatMap { present(splice.departures[$0]) }
        guard link == nil || origin != nil else { continue }
        placed.append((anchor, origin))
        elements.append(new[index])
      }
    }
    let removed = back.arrivals.filter { $0.link == nil }.compactMap { present($0.offset) }
    let (rebased, order) = Splice.placing(placed, removing: removed)
    return (rebased, elements.picking(order))
  }
}
