/// Revives and dismisses conflicts.
struct ConflictSettler {
  private let synchronizer: Synchronizer
  private var document: Document { synchronizer.document }

  init(_ synchronizer: Synchronizer) { self.synchronizer = synchronizer }

  private func subject(of conflict: Conflict) -> ConflictFinder.Subject? {
    synchronizer.catchUp()
    return withoutTracking { ConflictFinder(synchronizer).subject(of: conflict) }
  }

  func dismiss(_ conflict: Conflict, as author: AnyAuthor?, isolation: isolated (any Actor)?) {
    guard let subject = subject(of: conflict) else { return }
    synchronizer.edit(as: author, isolation: isolation) { dismiss(subject, in: $0) }
  }

  private func dismiss(_ subject: ConflictFinder.Subject, in change: Change) {
    document.conflictsMayDiffer = true
    switch subject {
    case .loss(let loss, let member):
      member.dismiss(loss, in: change)
      document.noteChange(of: member)
    case .edits(let element, let name):
      document.mark(
        element, as: .noted, about: { document.sites[$0.site].profile.name == name }, in: change)
    case .move(let place, let element): element.settle(place, as: .dismissed, in: change)
    case .homeless(let element): document.mark(element, as: .removed, in: change)
    case .erased(let element): document.mark(element, as: .noted, in: change)
    }
  }

  func revive(_ conflict: Conflict, as author: AnyAuthor?, isolation: isolated (any Actor)?) -> Bool
  {
    guard let subject = subject(of: conflict) else { return false }
    var isDone = false
    func edit(_ body: (Change) -> Bool) {
      synchronizer.edit(as: author, isolation: isolation) { isDone = body($0) }
    }
    withBatch(as: author, isolation: isolation) {
      switch subject {
      case .loss(let loss, let member):
        if let list = member as? ValueListState, loss.part == 0 {
          return edit { change in
            document.noteUnshown(list)
            defer { document.noteChange(of: list) }
            return list.revive(loss, in: change)
          }
        }
        guard let value = member.read(member.json(with: loss)), let source = source(of: member)
        else { return }
        source.setAny(value)
        isDone = true
        // The Var may take the value for one that it has.
        if let subject = self.subject(of: conflict) {
          synchronizer.edit(as: author, isolation: isolation) { dismiss(subject, in: $0) }
        }
      case .edits(let element, _):
        edit { change in element.place.map { bring(element, to: $0, in: change) } ?? false }
      case .move(let place, let element): edit { bring(element, to: place, in: $0) }
      case .homeless(let element): edit { bring(element, to: element.places[0], in: $0) }
      case .erased(let element):
        let list = element.places[0].list
        guard let object = synchronizer.presenter.rescued[element.number],
          let source = source(of: list),
          let field = list.binding.field?.field, let owner = list.owner.binding.object
        else { return }
        let others = field.containers(in: owner)
        if let type = field.identifiedType,
          others.contains(where: { type.id(of: $0) == type.id(of: object) })
        {
          return
        }
        field.commit(to: source) { (Splice(inserting: others.count..<others.count + 1), [object]) }
        edit {
          dismiss(subject, in: $0)
          return true
        }
      }
    }
    return isDone
  }

  /// Nil unless this version of the app has the member in its model.
  private func source(of member: MemberState) -> (any MemberSource)? {
    guard synchronizer.binder.isInside(member.owner), let object = member.owner.binding.object,
      let field = member.binding.field?.field,
      field.role != .nested
    else { return nil }
    return field.source(in: object)
  }

  /// Has `element` be in the model at `place`, with what that is inside. Says whether that can be done.
  private func bring(_ element: ContainerState, to place: Place, in change: Change) -> Bool {
    var chain = [(element: element, place: place)]
    var blocked: ContainerState?
    while case let owner = chain[chain.count - 1].place.list.owner, !owner.isRoot {
      guard chain.count < ModelPath.maximumDepth, let outer = owner.place else { return false }
      guard owner === element else {
        chain.append((owner, outer))
        continue
      }
      // It would be inside itself, so the move that it has lost to must give way.
      let movers = chain.indices.dropFirst().filter { chain[$0].element.candidates.count > 1 }
      guard blocked == nil,
        let index = movers.max(by: {
          chain[$0].place.seat.entryTurn < chain[$1].place.seat.entryTurn
        }),
        let former = chain[index].element.candidates.drop(while: {
          $0.list !== chain[index].place.list
        }).dropFirst().first
      else { return false }
      blocked = chain[index].element
      chain.replaceSubrange(index..., with: [(blocked!, former)])
    }
    let due = chain.filter {
      $0.element === element || $0.element === blocked || $0.element.isRemoved
    }
    let rivals = due.flatMap { element, place in
      place.list.elements.filter {
        $0 !== element && !$0.isRemoved && place.list.claim(of: $0) == place.list.claim(of: element)
      }
    }
    // A child takes the place of the one that is there, as when its Var is set.
    guard rivals.allSatisfy({ $0.place?.list.shape == .child }) else { return false }
    for rival in rivals { document.mark(rival, as: .removed, in: change) }
    for (element, place) in due.reversed() {
      place.list.prepareOrder()
      let anchor = place.list.piece(of: element, at: place.seat.position).map {
        place.list.order!.anchor(after: $0)
      }
      _ = place.list.seat(element, at: anchor ?? Anchor(parent: .none), change.next().dot)
      document.noteChange(of: place.list)
      if element.isRemoved { document.restore(element, in: change) }
    }
    return true
  }
}
