/// Records where containers come, go and move.
extension EditRecorder {

  /// All elements leave before any comes, so one that changes lists is seen to move.
  func rearrange(_ edits: Few<(list: ElementListState, edit: ListEdit<Any>)>) {
    var due = Few<(list: ElementListState, edit: ListEdit<Any>, leaving: Few<ContainerState>)>()
    for (list, edit) in edits {
      // A new object with an id that was there shows the same element, and only a comparison finds what differs.
      if !edit.old.isEmpty
        && (list.shape == .child || edit.splice.arrivals.contains { $0.isReplaced })
        && edit.new.contains(where: { binder.state(of: $0 as AnyObject) == nil })
      {
        list.binding.isDetached = true
        stale.append(list)
      } else {
        due.append((list, edit, depart(edit.splice, from: list)))
      }
    }
    for (list, edit, leaving) in due {
      arrive(edit.splice, edit.new.map { $0 as! any VarContainer }, in: list, after: leaving)
    }
    compareStale()
  }

  func depart(_ splice: Splice, from list: ElementListState) -> Few<ContainerState> {
    list.prepareOrder()
    var elements = Few<ContainerState>()
    for offset in splice.departures {
      elements.append(
        document.containers[list.order![list.order!.tree.node(at: offset).node].content])
    }
    for (element, successor) in zip(elements, splice.successors)
    where successor.map({ splice.arrivals[$0].isMoved || splice.arrivals[$0].isReplaced }) != false
    {
      leave(element)
    }
    return elements
  }

  private func leave(_ element: ContainerState) {
    guard let list = element.binding.list else { return }
    list.prepareOrder()
    if let piece = list.piece(of: element, at: element.binding.position) {
      list.order!.show(piece, false)
    }
    (element.binding.list, element.binding.hasLeft) = (nil, true)
    departed.append(element)
  }

  func arrive(
    _ splice: Splice, _ objects: [any VarContainer], in list: ElementListState,
    after leaving: Few<ContainerState>
  ) {
    var (refused, identities) = (0, Set<UInt64>?.none)
    lazy var path = binder.modelPath(to: list)
    for (arrival, object) in zip(splice.arrivals, objects) {
      var known = binder.state(of: object)
      let isOwn = known != nil && arrival.link.map { leaving[$0] } === known
      if isOwn && known!.binding.list === list { continue }
      do {
        var new: Description?
        if !isOwn {
          new = try describe(object, in: list, at: path)
          if let element = known, element.binding.list != nil {
            try takeAway(element, for: list, at: path)
          }
          if index?.repeatsID(of: object, in: list.owner.binding.object, list.binding.field!.field)
            != false
          {
            identities = identities ?? Set(list.shownElements.map(\.identity))
            guard identities!.insert(new!.identity).inserted else {
              throw repeated(new!.id, at: path)
            }
          }
          // A list that has another name for its class can't have the same element.
          if known?.definition?.kind != new!.kind || known?.identity != new!.identity {
            known = nil
          }
        }
        let (anchor, stamp) = (list.order!.anchor(at: arrival.offset - refused), change().next())
        let element =
          known
          ?? make(new!, in: list, by: Birth(stamp: stamp, isStart: false), at: path, time: read.end)

        list.order!.show(list.seat(element, at: anchor, stamp.dot), true)
        (element.binding.list, element.binding.position) = (list, stamp.dot)
        element.binding.hasLeft = false
        if element.isRemoved { document.restore(element, in: change()) }
        if known != nil && !isOwn { noteReturn(of: element) }
      } catch {
        refused += 1
        refuse(in: list, error)
      }
    }
    document.noteChange(of: list)
    if list.shape == .child { removeRivals(in: list) }
    takeNewborn()
  }

  /// Takes an element from the list that was last known to have it, or throws if it is really in both.
  private func takeAway(_ element: ContainerState, for list: ElementListState, at path: ModelPath)
    throws
  {
    let former = element.binding.list!
    let owner = former.owner.binding.object.flatMap { index?.contains($0) == true ? $0 : nil }
    let isHeld = owner.flatMap { former.binding.field?.field.containers(in: $0) }?.contains {
      $0 === element.binding.object
    }
    if former === list || isHeld == true { throw doubled(at: path) }
    let isInside = binder.isInside(former.owner)
    leave(element)
    element.binding.hasLeft = isInside
    if !exchange(&former.binding.isDetached, with: true) && owner != nil { refusing.append(former) }
  }

  /// What was edited in an element while it was outside the model counts from now on.
  private func noteReturn(of element: ContainerState) {
    document.forEach(in: element) { container in
      guard container.binding.list != nil else { return false }
      for member in container.members where member.binding.isDetached {
        member.binding.returnRead = read.number
        stale.append(member)
      }
      return true
    }
  }

  /// A child that has lost to another must not turn up when that one goes.
  private func removeRivals(in list: ElementListState) {
    for rival in document.placement.displaced
    where rival.place == nil && rival.binding.list == nil && !rival.isRemoved
      && rival.places.first?.list === list
    {
      document.mark(rival, as: .removed, in: change())
    }
  }

  // MARK: Ending a change

  /// Removes the elements that have left for no other list.
  func finish(_ change: Change) {
    guard !departed.isEmpty || document.placement.hasMoves else { return }
    let removed = exchange(&departed, with: Few()).filter {
      exchange(&$0.binding.hasLeft, with: false)
    }
    guard !removed.isEmpty || document.placement.hasRearrangements else { return }
    // These edits may take away what blocks a move, which must not then happen by itself.
    for element in document.placement.displaced where element.isInModel {
      let turn = element.place!.seat.turn
      for place in element.places
      where place.seat.turn > turn && place.seat.verdict == .none
        && !change.has(place.seat.position)
      {
        element.settle(place, as: .blocked, in: change)
      }
    }
    for element in removed { document.mark(element, as: .removed, in: change) }
  }
}

extension ModelIndex {
  func contains(_ object: any VarContainer) -> Bool { node(of: object).map(contains) ?? false }

  /// Whether another element of the list has the id of `object`, or it can't be told.
  fileprivate func repeatsID(
    of object: any VarContainer, in owner: (any VarContainer)?, _ field: Field
  ) -> Bool {
    guard field.role == .elements else { return false }
    guard let owner, let id = node(of: object)?.id else { return true }
    return member(of: field.source(in: owner))?.count(of: id) != 1
  }
}
