// What a delta or a saved state says, between its bytes and the state that it is joined with. A record has only
// what the other side lacks, and joining one twice changes nothing.

/// One step of a replica's state: some edits, and what must be there before them.
final class Part {
  /// The edits of a site after `from` and up to `to`. The first `from` must be there already.
  struct Span {
    let site: Int
    let from: Int64
    let to: Int64
    /// That of the last of these edits, as `Echo` counts them.
    var round: UInt8 = 0

    var hasEdits: Bool { to > from }
    var needed: Dot { Dot(site: site, counter: from) }
    var last: Dot { Dot(site: site, counter: to) }
  }

  /// If not, it is one change, whose author had seen all of its spans.
  let isCatchUp: Bool
  let spans: Few<Span>
  let containers: Few<ContainerRecord>
  /// If it has been read, its bytes, and by site the profiles of the spans whose `from` is 0.
  let bytes: ArraySlice<UInt8>?
  let profiles: [(site: Int, profile: Sites.Profile)]

  init(
    isCatchUp: Bool, spans: Few<Span> = Few(), containers: Few<ContainerRecord> = Few(),
    bytes: ArraySlice<UInt8>? = nil, profiles: [(site: Int, profile: Sites.Profile)] = []
  ) {
    (self.isCatchUp, self.spans, self.containers) = (isCatchUp, spans, containers)
    (self.bytes, self.profiles) = (bytes, profiles)
  }
}

final class ContainerRecord {
  /// How an element came to be, which travels once.
  struct Definition {
    var stamp: Stamp
    /// Null for a child that has none.
    var id: JSON
    var kind: String?
    /// The list that it was made in, if its name follows from that.
    var home: ListName?
  }

  let name: UInt64
  let definition: Definition?
  @exclusivity(unchecked) var presence: [Presence] = []
  @exclusivity(unchecked) var places = Few<(list: ListName, seat: Seat)>()
  @exclusivity(unchecked) var members = Few<MemberRecord>()

  init(name: UInt64, definition: Definition?) { (self.name, self.definition) = (name, definition) }

  var isEmpty: Bool { definition == nil && presence.isEmpty && places.isEmpty && members.isEmpty }
}

final class MemberRecord {
  let key: Key
  let shape: Shape
  @exclusivity(unchecked) var register = Register()
  @exclusivity(unchecked) var counts: [(dot: Dot, sum: Int64)] = []
  /// The keys of a set or a dictionary, by their identities.
  @exclusivity(unchecked) var keys: [(identity: UInt64, register: Register)] = []
  @exclusivity(unchecked) var bases: [Base] = []
  /// By site, and then ascending.
  @exclusivity(unchecked) var runs: [Run] = []
  @exclusivity(unchecked) var rows: [(id: Dot, row: ValueRow)] = []

  init(key: Key, shape: Shape) { (self.key, self.shape) = (key, shape) }
}

/// How a member is merged. Versions of an app that disagree on that have two members.
enum Shape: UInt8 {
  case value, counter, set, dictionary, text, values, elements, child

  var holdsContainers: Bool { self == .elements || self == .child }
}

/// The keys that a member is saved under, the oldest first. Two that have one in common are the same member.
final class Key {
  let oldest: String
  private let later: [String]

  init(_ name: String) { (oldest, later) = (name, []) }
  init(_ names: [String]) { (oldest, later) = (names[0], Array(names[1...])) }

  var names: [String] { [oldest] + later }
  var isRenamed: Bool { !later.isEmpty }

  func matches(_ other: Key) -> Bool {
    self === other || oldest == other.oldest
      || (isRenamed || other.isRenamed) && names.contains(where: other.names.contains)
  }

  func hasSameNames(as other: Key) -> Bool {
    self === other || oldest == other.oldest && later == other.later
  }

  /// `other` must match it.
  func adding(_ other: Key) -> Key {
    if !other.isRenamed || other.names.allSatisfy(names.contains) { return self }
    return Key(names + other.names.filter { !names.contains($0) })
  }
}

/// A list of containers, or a child, by the name of the container that has it.
struct ListName {
  let owner: UInt64
  let key: Key
  let shape: Shape

  /// The name of an element that is made here. So two that are made at once, with the same id, are one. Each that
  /// follows a removed one has the next generation.
  func name(id: UInt64, kind: String?, generation: UInt64 = 0) -> UInt64 {
    var digest = Digest()
    digest.add(owner)
    digest.add(key.oldest)
    digest.add(id)
    if let kind { digest.add(kind) }
    return digest.value &+ generation &* 0x9E37_79B9_7F4A_7C15
  }
}
