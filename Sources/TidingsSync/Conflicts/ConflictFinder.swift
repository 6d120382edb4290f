/// Finds the conflicts of a document, from its state alone.
struct ConflictFinder {
  /// What a conflict is about.
  enum Subject {
    case loss(Loss, MemberState)
    /// Edits in a removed element.
    case edits(in: ContainerState, by: String)
    case move(Place, of: ContainerState)
    /// An element that has no place at all.
    case homeless(ContainerState)
    case erased(ContainerState)
  }

  typealias Found = (conflict: Conflict, subject: Subject)

  private let synchronizer: Synchronizer
  private var binder: Binder { synchronizer.binder }
  private var document: Document { synchronizer.document }
  private var sites: Sites { document.sites }

  init(_ synchronizer: Synchronizer) { self.synchronizer = synchronizer }

  func all() -> [Conflict] {
    var found =
      document.contested.values.flatMap(losses) + document.placement.displaced.flatMap(displacement)
    for number in document.troubled {
      let removals = removals(document.containers[number])
      if removals.isEmpty && !document.containers[number].mayConflictLater {
        document.troubled.remove(number)
      }
      found += removals
    }
    return found.map(\.conflict).sorted {
      ($0.path, $0.author.name, $0.id.site, $0.id.counter, $0.id.part, $0.id.container)
        < ($1.path, $1.author.name, $1.id.site, $1.id.counter, $1.id.part, $1.id.container)
    }
  }

  /// Nil if the conflict is over.
  func subject(of conflict: Conflict) -> Subject? {
    guard document.hasContainer(conflict.id.container) else { return nil }
    let container = document.container(conflict.id.container)
    let found =
      conflict.id.key == nil
      ? displacement(container) + removals(container) : container.members.flatMap(losses)
    return found.first { $0.conflict.id == conflict.id }?.subject
  }

  private func conflict(
    _ kind: Conflict.Kind, in container: ContainerState, by dot: Dot, at path: String,
    part: UInt64 = 0, key: String? = nil,
    lostValue: @escaping (AnyObject) -> Any? = { _ in nil }
  ) -> Conflict {
    Conflict(
      id: .init(
        container: container.name, site: sites[dot.site].id, counter: dot.counter, part: part,
        key: key), kind: kind,
      path: path, author: synchronizer.authors.collaborator(at: dot.site),
      lostValue: lostValue)
  }

  private func losses(of member: MemberState) -> [Found] {
    guard member.owner.isInModel else { return [] }
    return member.losses.map { loss in
      let conflict = conflict(
        loss.isRemoved ? .removed : .overwritten, in: member.owner, by: loss.dot,
        at: binder.path(to: member), part: loss.part,
        key: member.key.names.min()
      ) { [weak binder] source in
        guard binder?.member(showing: source, in: member.owner) === member else { return nil }
        return member.read(member.json(with: loss))
      }
      return (conflict, .loss(loss, member))
    }
  }

  private func displacement(_ element: ContainerState) -> [Found] {
    guard let newest = element.places.first, newest.list !== element.place?.list,
      !element.isRemoved,
      let origin = element.definition?.stamp.dot
    else { return [] }
    if let place = element.place {
      guard newest.seat.verdict != .dismissed, element.isInModel else { return [] }
      let path = binder.path(to: element, in: place.list)
      return [
        (
          conflict(
            .displaced, in: element, by: newest.seat.turn > 0 ? newest.seat.position : origin,
            at: path), .move(newest, of: element)
        )
      ]
    }
    // A child that was only ever a default is no loss.
    let dot =
      newest.seat.turn > 0
      ? newest.seat.position
      : newest.list.wasSet(with: element) ? origin : unseenEdits(in: element).first
    guard let dot, newest.list.owner.isInModel else { return [] }
    let (kind, path) = (
      newest.list.shape == .child ? Conflict.Kind.overwritten : .displaced,
      binder.path(to: element, in: newest.list)
    )
    return [(conflict(kind, in: element, by: dot, at: path), .homeless(element))]
  }

  private func removals(_ element: ContainerState) -> [Found] {
    guard element.isRemoved else { return [] }
    if element.outlivesErasure {
      let place = element.places[0]
      return [
        (
          conflict(.removed, in: element, by: place.seat.position, at: binder.path(to: place.list)),
          .erased(element)
        )
      ]
    }
    let edits = unseenEdits(in: element)
    guard !edits.isEmpty else { return [] }
    let path =
      element.list.map { binder.path(to: element, in: $0) } ?? ""
    var names: Set<String> = []
    return edits.compactMap { dot in
      let name = sites[dot.site].profile.name
      guard names.insert(name).inserted else { return nil }
      let conflict = conflict(.removed, in: element, by: dot, at: path) { [weak binder] source in
        binder?.lostValue(of: source, in: element, by: name)
      }
      return (conflict, .edits(in: element, by: name))
    }
  }

  /// Of each site, the last edit in or under `element` that neither its removal nor a dismissal has seen.
  private func unseenEdits(in element: ContainerState) -> [Dot] {
    var unseen = Vector()
    document.forEach(inRemoved: element) { container, witnesses in
      func note(_ dot: Dot) { if document.isMissed(dot, by: witnesses) { unseen.add(dot) } }
      container.forEachEdit(note)
      guard container !== element else { return }
      container.forEachMove(note)
      // The removal may have seen an element leave that has since fallen back into it.
      if let newest = container.places.first, newest.list !== container.list,
        newest.seat.verdict == .none, newest.seat.turn > 0,
        !element.presence.contains(where: { $0.kind == .noted && $0.hasSeen(newest.seat.position) })
      {
        unseen.add(newest.seat.position)
      }
    }
    return unseen.dots.sorted(by: sites.precedes)
  }
}

extension Document {
  fileprivate func isMissed(_ edit: Dot, by witnesses: [Presence]) -> Bool {
    sites.isEdit(edit) && !witnesses.contains { $0.hasSeen(edit) }
  }

  /// Visits a removed element and what went with it, each with the removals and dismissals that speak for its edits. Of
  /// several removals, only those do that had the container where it is.
  fileprivate func forEach(
    inRemoved element: ContainerState, _ visit: (ContainerState, _ witnesses: [Presence]) -> Void
  ) {
    var witnesses: [Int: [Presence]] = [:]
    forEach(in: element) { container in
      guard container === element || !container.isRemoved else { return false }
      var own = container.list.flatMap { witnesses[$0.owner.number] } ?? element.presence
      if container !== element, let position = container.place?.seat.position, position.site >= 0,
        own.contains(where: { $0.kind != .noted && $0.hasSeen(position) })
      {
        own.removeAll { $0.kind != .noted && !$0.hasSeen(position) }
      }
      witnesses[container.number] = own
      visit(container, own)
      return true
    }
  }
}

extension ContainerState {

  /// Whether it may become a conflict by what happens to other containers.
  fileprivate var mayConflictLater: Bool {
    isErased && places.first.map { document.isMissed($0.seat.position, by: presence) } == true
  }
}

extension MemberState {
  /// A value of this member's Var or list.
  func read(_ json: JSON?) -> Any? {
    guard let json, let codec = binding.field?.codec else { return nil }
    return try? .some(codec.value(from: json, at: ModelPath()))
  }
}

extension Binder {
  /// The value of a Var inside a removed element, if this author has edited it unseen.
  fileprivate func lostValue(of source: AnyObject, in element: ContainerState, by name: String)
    -> Any?
  {
    var value: Any?
    document.forEach(inRemoved: element) { container, witnesses in
      guard let member = member(showing: source, in: container) else { return }
      var isTheirs = false
      member.forEachEdit {
        if document.isMissed($0, by: witnesses) && document.sites[$0.site].profile.name == name {
          isTheirs = true
        }
      }
      if isTheirs { value = member.read(member.json) }
    }
    return value
  }
}
