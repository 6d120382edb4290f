/// An element's position in one list, and how it came there.
struct Seat {
  /// What has been settled about a move that could not be made, in the order in which they beat each other.
  enum Verdict: UInt8 { case none, blocked, dismissed }

  /// The seat that a base gives.
  static var first: Seat {
    Seat(position: Dot(base: 0, offset: 0), turn: 0, entry: .none, entryTurn: 0)
  }

  var position: Dot
  /// Greater than that of every move that its author had seen.
  var turn: Int64
  /// The same for the edit that brought the element into the list. Moves within the list keep them.
  var entry: Dot
  var entryTurn: Int64
  var verdict = Verdict.none
  /// An edit that gave that verdict.
  var mark = Dot.none
}

struct Place {
  let list: ElementListState
  var seat: Seat
}

/// One edit of whether an element is in the model. Of concurrent ones, a removal wins.
struct Presence {
  enum Kind: UInt8 {
    case removed, restored
    /// A conflict was dismissed.
    case noted
    /// The trash was emptied of this element, or of one that it was inside. Nothing overwrites these.
    case erased, erasedInside
  }

  var kind: Kind
  var dot: Dot
  /// The edits in and under the element that its author had seen, as the last of each site, ascending. The
  /// author's own go without saying, except in a dismissal, which is about one author's. A return has seen none.
  var seen: [Dot] = []

  var isErasure: Bool { kind == .erased || kind == .erasedInside }

  func hasSeen(_ edit: Dot) -> Bool {
    let index = partition(seen.indices) { seen[$0].site < edit.site }
    return (kind == .removed || isErasure) && edit.site == dot.site && edit.counter <= dot.counter
      || index < seen.count && seen[index].site == edit.site && seen[index].counter >= edit.counter
  }
}

/// What a replica keeps of one container: the model itself, an element, a child or a nested one.
final class ContainerState {
  /// A move that fails falls back to an earlier list. So many are kept.
  static var placeLimit: Int { 8 }

  /// It holds all containers.
  unowned(unsafe) let document: Document
  /// The same on every replica. The model's is 0.
  let name: UInt64
  /// Its index in the document.
  let number: Int
  /// Nil for the model, and once it is erased.
  @exclusivity(unchecked) var definition: ContainerRecord.Definition?
  /// That of its id.
  var identity: UInt64 = 0
  @exclusivity(unchecked) private(set) var members: [MemberState] = []
  /// Whether two of them have one key.
  private(set) var hasRivalMembers = false
  /// Whether any of them holds containers.
  private(set) var hasLists = false
  /// The tick of its first change, and the `bit` of each member that has changed later. They spare an export a look at
  /// the others.
  var (firstTick, editedMembers) = (Int.max, UInt64(0))
  @exclusivity(unchecked) private(set) var presence: [Presence] = []
  /// Its newest seat in each of the last lists that it was put in, the newest first.
  @exclusivity(unchecked) private(set) var places = Few<Place>()
  /// The one of them that it has got. `Placement` finds it.
  @exclusivity(unchecked) var place: Place?
  @exclusivity(unchecked) var scratch = Placement.Scratch()
  @exclusivity(unchecked) var binding = ContainerBinding()

  init(named name: UInt64, number: Int, in document: Document) {
    (self.name, self.number, self.document) = (name, number, document)
  }

  var isRoot: Bool { number == 0 }
  var isErased: Bool { presence.contains(where: \.isErasure) }
  var isRemoved: Bool { presence.contains { $0.kind == .removed || $0.isErasure } }
  var lists: [ElementListState] {
    guard hasLists else { return [] }
    return members.compactMap { $0.shape.holdsContainers ? knownObject($0) : nil }
  }

  /// The list of its place or, if it has none, the one that it was last put in.
  var list: ElementListState? { place?.list ?? places.first?.list }

  /// Itself and the containers that it is in, as far as a model can be deep.
  var ancestry: some Sequence<ContainerState> {
    sequence(first: self) { $0.place?.list.owner }.prefix(ModelPath.maximumDepth + 2)
  }

  var isInModel: Bool { ancestry.first { $0.isRoot || $0.isRemoved }?.isRoot == true }

  /// Whether it was erased while someone else brought it back, or moved it out of what was erased.
  var outlivesErasure: Bool {
    let kinds = presence.map(\.kind)
    guard isErased, let place = places.first, place.seat.turn > 0, !kinds.contains(.noted),
      !kinds.contains(.removed)
    else { return false }
    return (kinds.contains(.restored) || !kinds.contains(.erased)) && place.list.owner.isInModel
      && !presence.contains { $0.hasSeen(place.seat.position) }
  }

  func member(_ key: Key, _ shape: Shape) -> MemberState {
    for member in members where member.key.matches(key) {
      guard member.shape == shape else {
        hasRivalMembers = true
        continue
      }
      if key.isRenamed { member.key = member.key.adding(key) }
      return member
    }
    if members.isEmpty { members.reserveCapacity(4) }
    if shape.holdsContainers { hasLists = true }
    let member = MemberState.make(key, shape, of: self)
    member.bit = Self.bit(at: members.count)
    members.append(member)
    return member
  }

  private static func bit(at index: Int) -> UInt64 {
    1 &<< UInt64(index % 64)
  }

  func define(_ new: ContainerRecord.Definition) {
    guard let known = definition else { return (definition, identity) = (new, new.id.identity) }
    if document.sites.replaces(new.stamp, known.stamp) { definition?.stamp = new.stamp }
  }

  func clear() {
    document.placement.release(self)
    (definition, members, places, place, binding) = (nil, [], Few(), nil, ContainerBinding())
  }

  // MARK: Places

  /// The places that it may get, the best first.
  var candidates: Few<Place> {
    if isErased || definition == nil { return Few() }
    if places.allSatisfy({ $0.seat.verdict == .none && $0.list.shape == .elements }) {
      return places
    }
    let open = places.filter { $0.seat.turn > 0 || $0.list.admitsBase(of: self) }
    return open.filter { $0.seat.verdict == .none } + open.filter { $0.seat.verdict != .none }
  }

  /// Joins a seat with those that it has.
  func add(_ seat: Seat, in list: ElementListState) {

    func isNewer(_ one: Seat, _ other: Seat) -> Bool {
      one.turn == other.turn
        ? document.sites.precedes(other.position, one.position) : one.turn > other.turn
    }
    var isRearranged = true
    if let index = places.firstIndex(where: { $0.list === list }) {
      let known = places[index].seat
      guard
        known.position == seat.position
          ? seat.verdict.rawValue > known.verdict.rawValue : isNewer(seat, known)
      else { return }
      isRearranged =
        index > 0 || known.entry != seat.entry || known.verdict != .none || seat.verdict != .none
      places.removeAll { $0.list === list }
    }
    if let index = places.firstIndex(where: { isNewer(seat, $0.seat) }) {
      places.insert(Place(list: list, seat: seat), at: index)
    } else {
      places.append(Place(list: list, seat: seat))
    }
    if places.count > (isErased ? 1 : Self.placeLimit) { places.removeLast() }
    document.placement.noteMove(of: self, isRearranged: isRearranged)
  }

  /// Keeps a move that could not be made from taking effect later, when what blocked it has gone.
  func settle(_ place: Place, as verdict: Seat.Verdict, in change: Change) {
    var seat = place.seat
    (seat.verdict, seat.mark) = (verdict, change.nextDot())
    add(seat, in: place.list)
    document.noteChange(in: self)
  }

  // MARK: Presence

  func mark(_ new: Presence, in change: Change) {
    let isKept = { (old: Presence) in new.kind == .noted || old.isErasure }
    for old in presence where !isKept(old) { change.noteSeen(old.dot) }
    setPresence(presence.filter(isKept) + [new])
    document.noteChange(in: self)
  }

  func join(_ theirs: [Presence], _ join: Join) {
    let erasures = presence.filter(\.isErasure)
    var others = Few(presence.filter { !$0.isErasure })
    join.join(&others, with: Few(theirs)) { $0.dot }
    setPresence(erasures + others)
  }

  private func setPresence(_ new: [Presence]) {
    presence = new
    document.placement.noteMove(of: self, isRearranged: true)
    guard isErased else { return }
    if definition != nil { document.erasureCount += 1 }
    // A list keeps its positions, which say nothing of the content, since others may be putting elements in it.
    document.placement.release(self)
    members.removeAll { !$0.shape.holdsContainers }
    editedMembers = .max
    places = Few(places.prefix(1))
    definition = nil
  }

  /// Visits the edits that have made it what it is, apart from those of the elements inside.
  func forEachEdit(_ visit: (Dot) -> Void) {
    for member in members { member.forEachEdit(visit) }
    if let definition { visit(definition.stamp.dot) }
  }

  /// The same for the edits that have put it where it is.
  func forEachMove(_ visit: (Dot) -> Void) {
    for place in places where place.seat.turn > 0 {
      visit(place.seat.position)
      visit(place.seat.entry)
    }
    for entry in presence where entry.kind == .restored { visit(entry.dot) }
  }

  // MARK: Exporting

  func record(after cut: Cut) -> ContainerRecord {
    let isNew = !cut.covers(definition?.stamp.dot ?? .none)
    let record = ContainerRecord(name: name, definition: isNew ? definition : nil)
    if presence.contains(where: { !cut.covers($0.dot) }) { record.presence = presence }
    for place in places where place.seat.turn > 0 {
      guard !cut.covers(place.seat.position) || !cut.covers(place.seat.mark) else { continue }
      record.places.append((place.list.name, place.seat))
    }
    let edited = isNew || cut.tick <= firstTick ? .max : editedMembers
    for index in members.indices where edited & Self.bit(at: index) != 0 {
      let member = members[index]
      let part = MemberRecord(key: member.key, shape: member.shape)
      // An empty list has no edit, but it says that a new element doesn't have its class's default.
      if member.export(to: part, cut) || isNew && member is SequenceState {
        record.members.append(part)
      }
    }
    return record
  }
}
