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
  @exclusivity(unchecked) private(set) var containers: [ContainerState] = []
  @exclusivity(unchecked) private var numbers: [UInt64: Int] = [:]
  @exclusivity(unchecked) private var log = ChangeLog<Int>()
  /// The members that have something new to show.
  @exclusivity(unchecked) var unshown = Few<MemberState>()

  /// Where conflicts may be: members, and the numbers of removed elements.
  @exclusivity(unchecked) var contested: [ObjectIdentifier: MemberState] = [:]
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
    if let number = name == 0 && !containers.isEmpty ? 0 : numbers[name] {
      return containers[number]
    }
    numbers[name] = containers.count
    containers.append(ContainerState(named: name, number: containers.count, in: self))
    return containers[containers.count - 1]
  }

  func list(_ name: ListName) -> ElementListState {
    knownObject(container(name.owner).member(name.key, name.shape))
  }

  // MARK: Noting changes

  func noteChange(in container: ContainerState) {
    log.note(container.number, at: sites.tick)
    container.firstTick = min(container.firstTick, sites.tick)
  }

  func noteChange(of member: MemberState) {
    noteChange(in: member.owner)
    if sites.tick > member.owner.firstTick { member.owner.editedMembers |= member.bit }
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
  func settle() -> Few<ContainerState> {
    guard placement.hasMoves else { return Few() }
    let isRearranged = placement.hasRearrangements
    let hadTrouble = !contested.isEmpty || !troubled.isEmpty || !placement.displaced.isEmpty
    let moved = placement.settle()
    guard isRearranged || hadTrouble && !moved.isEmpty else { return moved }
    if hadTrouble && isRearranged || !placement.displaced.isEmpty { conflictsMayDiffer = true }
    moved.forEach(noteTrouble)
    return moved
  }

  private func noteTrouble(in container: ContainerState) {
    if container.isRoot { return }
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
  func hasNews(in spans: Few<Part.Span>) -> Bool { spans.contains { !sites.covers($0.last) } }

  /// Takes in a part that has news, and whose predecessors are here. It can't fail: what only forged data says is left out. Returns the
  /// elements that may have new places.
  func join(_ part: Part) -> Few<ContainerState> {
    sites.beginChange()
    var (seen, total) = (Vector(), sites.total)
    for span in part.spans {
      seen.add(span.last)
      total += max(0, span.to - sites[span.site].count)
    }
    let join = Join(
      sites: sites, context: part.isCatchUp ? sites.closure(of: seen) : seen, total: total)
    for (site, profile) in part.profiles { sites.introduce(site, as: profile) }
    numbers.makeRoom(for: part.containers.count)
    // The containers are numbered in the part's order, and not as its lists name them.
    var states = Few<ContainerState>()
    for record in part.containers { states.append(container(record.name)) }
    for index in states.indices { self.join(part.containers[index], with: states[index], join) }
    // A seat needs its position, which any later record may have.
    for index in states.indices where !part.containers[index].places.isEmpty {
      joinPlaces(of: part.containers[index], with: states[index], join)
    }
    for span in part.spans {
      if !part.isCatchUp && !span.hasEdits { sites.retire(CollectionOfOne(span.last)) }
      guard !sites.covers(span.last) else { continue }
      sites.advance(to: span.last)
      sites.setRound(of: span.site, to: span.round)
    }
    // A site may have come before one of its predecessors in the list.
    for (site, _) in part.profiles { sites.retire(sites[site].profile.predecessors) }
    if part.profiles.contains(where: { $0.profile.isStart }) { yieldPrivateStart() }
    let moved = settle()
    states.forEach(noteTrouble)
    return moved
  }

  private func join(_ record: ContainerRecord, with state: ContainerState, _ join: Join) {
    noteChange(in: state)
    if !record.presence.isEmpty && !state.isRoot { state.join(record.presence, join) }
    let isErased = state.isErased
    if record.definition != nil && !isErased && !state.isRoot {
      state.define(record.definition!)
      placement.noteMove(of: state, isRearranged: true)
    }
    for record in record.members where !isErased || record.shape.holdsContainers {
      let count = state.members.count
      let member = state.member(record.key, record.shape)
      let hasNews = member.join(record, join) || state.members.count > count
      if hasNews && state.binding.layout != nil { noteUnshown(member) }
      noteChange(of: member)
    }
  }

  private func joinPlaces(of record: ContainerRecord, with state: ContainerState, _ join: Join) {
    for (name, var seat) in record.places where !state.isRoot {
      (seat.turn, seat.entryTurn) = (min(seat.turn, join.total), min(seat.entryTurn, join.total))
      list(name).join(seat, of: state)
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
      isCatchUp: true, spans: Few((news + frontier).map { span(of: $0, from: vector[$0]) }),
      containers: records(after: Cut(after: vector, since: tick)))
  }

  func bytes(after other: Vector) -> [UInt8] { PartWriter.bytes(of: part(after: other), in: sites) }

  /// The edits of a change that has just ended.
  func part(of change: Change) -> Part {
    var spans = Few(one: span(of: change.site, from: change.from))
    for dot in change.predecessors { spans.append(span(of: dot.site, from: sites[dot.site].count)) }
    return Part(
      isCatchUp: false, spans: spans,
      containers: records(after: Cut(before: change)))
  }

  private func span(of site: Int, from: Int64) -> Part.Span {
    Part.Span(
      site: site, from: from, to: sites[site].count,
      round: sites[site].round)
  }

  private func records(after cut: Cut) -> Few<ContainerRecord> {
    var records = Few<ContainerRecord>()
    for number in log.keys(since: cut.tick).sorted(by: <) {
      let record = containers[number].record(after: cut)
      if !record.isEmpty { records.append(record) }
    }
    return records
  }
}
