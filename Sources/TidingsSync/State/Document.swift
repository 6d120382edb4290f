// A replica keeps the state of its document beside the model, as plain JSON values, so it also has what this version
// of the app can't read. When Ann runs `card.title <- "Sea"`, and Bob merges the delta:
//
// 1. Ann's `EditRecorder` reads the edit from the model's log, and writes it in the card's `ValueState`, under a new dot.
// 2. As the action ends, her document gives the `Part` that has all that is newer than before, and the `PartWriter`
//    turns that into the delta's bytes.
// 3. Bob's `Inbox` has the `PartReader` check and read them, and holds the part until he has all that Ann had seen.
// 4. His document joins it with its own state, and notes that the member has something new to show.
// 5. His `Presenter` sets the Var as Ann's `Collaborator`.
//
// A saved state is a part that has all that is newer than nothing.

/// The state of all containers, and all that is known of who has edited them. It knows no objects.
final class Document {
  let sites = Sites()
  let placement = Placement()
  private(set) var containers: [ContainerState] = []
  private var numbers: [UInt64: Int] = [:]
  private var log = ChangeLog<Int>()
  /// The members that have something new to show.
  var unshown: [MemberState] = []

  /// Where conflicts may be: members, and the numbers of removed elements.
  var contested: [ObjectIdentifier: MemberState] = [:]
  var troubled: Set<Int> = []
  var conflictsMayDiffer = false
  /// Grows whenever a container is erased.
  var erasureCount = 0

  init() { _ = container(0) }

  /// Lists and their elements hold each other.
  deinit {
    for container in containers {
      for list in container.lists { list.holders = nil }
    }
  }

  var root: ContainerState { containers[0] }

  func hasContainer(_ name: UInt64) -> Bool { numbers[name] != nil }

  /// The container of this name, which is added if it is new.
  func container(_ name: UInt64) -> ContainerState {
    if let number = numbers[name] { return containers[number] }
    numbers[name] = containers.count
    containers.append(ContainerState(named: name, number: containers.count, in: self))
    return containers[containers.count - 1]
  }

  func list(_ name: ListName) -> ElementListState {
    knownObject(container(name.owner).member(name.key, name.shape))
  }

  // MARK: Noting changes

  func noteChange(in container: ContainerState) { log.note(container.number, at: sites.tick) }

  func noteChange(of member: MemberState) {
    noteChange(in: member.owner)
    if member.isContested {
      contested[ObjectIdentifier(member)] = member
    } else if contested.isEmpty || contested.removeValue(forKey: ObjectIdentifier(member)) == nil {
      return
    }
    conflictsMayDiffer = true
  }

  func noteUnshown(_ member: MemberState) {
    guard member.unshownSince == nil else { return }
    member.unshownSince = sites.tick
    unshown.append(member)
  }

  /// Finds the places of what has moved, and returns the elements that may have new ones.
  func settle() -> [ContainerState] {
    guard placement.hasMoves else { return [] }
    let isRearranged = placement.hasRearrangements
    let hadTrouble = !contested.isEmpty || !troubled.isEmpty || !placement.displaced.isEmpty
    let moved = placement.settle()
    guard isRearranged || hadTrouble && !moved.isEmpty else { return moved }
    if hadTrouble && isRearranged || !placement.displaced.isEmpty { conflictsMayDiffer = true }
    moved.forEach(noteTrouble)
    return moved
  }

  private func noteTrouble(in container: ContainerState) {
    var (next, depth) = (Optional(container), 0)
    while let container = next, !container.isRemoved, depth <= ModelPath.maximumDepth {
      (next, depth) = (container.list?.owner, depth + 1)
    }
    guard let next, next.isRemoved else { return }
    troubled.insert(next.number)
    conflictsMayDiffer = true
    // An element that is moved out of an erased one is a conflict of its own, and one that comes back is its parent's.
    if next === container, let outer = next.place?.list.owner.ancestry.first(where: \.isRemoved) {
      troubled.insert(outer.number)
    }
  }

  // MARK: Joining

  func isReady(for part: Part) -> Bool { part.spans.allSatisfy { sites.covers($0.needed) } }
  func hasNews(in spans: [Part.Span]) -> Bool { spans.contains { !sites.covers($0.last) } }

  /// Takes in a part that has news, and whose predecessors are here. It can't fail: what only forged data says is left out. Returns the
  /// elements that may have new places.
  func join(_ part: Part) -> [ContainerState] {
    sites.beginChange()
    let seen = Vector(part.spans.lazy.map(\.last))
    let join = Join(
      sites: sites, context: part.isCatchUp ? sites.closure(of: seen) : seen,
      total: part.spans.reduce(sites.total) { $0 + max(0, $1.to - sites[$1.site].count) })
    for span in part.spans {
      if let profile = span.profile { sites.introduce(span.site, as: profile) }
    }
    numbers.reserveCapacity(part.containers.count)
    let states = part.containers.map { container($0.name) }
    for (state, record) in zip(states, part.containers) { self.join(record, with: state, join) }
    // A seat needs its position, which any later record may have.
    for (state, record) in zip(states, part.containers) where !state.isRoot {
      for (name, var seat) in record.places {
        (seat.turn, seat.entryTurn) = (min(seat.turn, join.total), min(seat.entryTurn, join.total))
        list(name).join(seat, of: state)
      }
    }
    if !part.isCatchUp { sites.retire(part.spans.lazy.filter { $0.from == $0.to }.map(\.last)) }
    for span in part.spans where !sites.covers(span.last) {
      sites.advance(to: span.last)
      sites.setRound(of: span.site, to: span.round)
    }
    // A site may have come before one of its predecessors in the list.
    for span in part.spans where span.profile != nil {
      sites.retire(sites[span.site].profile.predecessors)
    }
    if part.spans.contains(where: { $0.profile?.isStart == true }) { yieldPrivateStart() }
    let moved = settle()
    states.forEach(noteTrouble)
    return moved
  }

  private func join(_ record: ContainerRecord, with state: ContainerState, _ join: Join) {
    noteChange(in: state)
    if !record.presence.isEmpty && !state.isRoot { state.join(record.presence, join) }
    let isErased = state.isErased
    if let definition = record.definition, !isErased && !state.isRoot {
      state.define(definition)
      placement.noteMove(of: state, isRearranged: true)
    }
    for part in record.members where !isErased || part.shape.holdsContainers {
      let count = state.members.count
      let member = state.member(part.key, part.shape)
      let hasNews = member.join(part, join) || state.members.count > count
      if hasNews && state.binding.layout != nil { noteUnshown(member) }
      noteChange(of: member)
    }
  }

  /// Drops what this replica's start has in common with others. If that is all of it, nobody needs to hear of it.
  private func yieldPrivateStart() {
    guard let start = sites.privateStart else { return }
    var isLeft = false
    for container in containers where container.binding.layout != nil {
      if container.definition?.stamp.dot.site == start { isLeft = true }
      for member in container.members {
        if member.yield(start) { isLeft = true }
        if member.needsWholeValue { noteUnshown(member) }
      }
    }
    if !isLeft { sites.withdrawPrivateStart() }
  }

  // MARK: Exporting

  /// All that is here and not in `vector`.
  func part(after other: Vector) -> Part {
    sites.privateStart = nil
    let vector = Vector(
      other.dots.map { Dot(site: $0.site, counter: min($0.counter, sites[$0.site].count)) })
    guard let tick = sites.firstTick(after: vector) else { return Part(isCatchUp: true) }
    let news = sites.all.indices.filter { sites[$0].count > vector[$0] }
    let frontier = sites.frontier(of: vector).map(\.site).filter { sites[$0].count == vector[$0] }
    return Part(
      isCatchUp: true, spans: (news + frontier).map { span(of: $0, from: vector[$0]) },
      containers: records(after: Cut(tick: tick, vector: vector, change: nil)))
  }

  func bytes(after other: Vector) -> [UInt8] { PartWriter.bytes(of: part(after: other), in: sites) }

  /// The edits of a change that has just ended.
  func part(of change: Change) -> Part {
    let others = change.predecessors.sites
    return Part(
      isCatchUp: false,
      spans: [span(of: change.site, from: change.from)]
        + others.map { span(of: $0, from: sites[$0].count) },
      containers: records(after: Cut(tick: change.tick, vector: nil, change: change)))
  }

  private func span(of site: Int, from: Int64) -> Part.Span {
    Part.Span(
      site: site, from: from, to: sites[site].count, profile: from == 0 ? sites[site].profile : nil,
      round: sites[site].round)
  }

  private func records(after cut: Cut) -> [ContainerRecord] {
    log.keys(since: cut.tick).sorted().compactMap {
      let record = containers[$0].record(after: cut)
      return record.isEmpty ? nil : record
    }
  }
}
