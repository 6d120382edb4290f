/// Names one edit, or one inserted character or row: the site that made it, and a count from 1 in that site.
///
/// `site` is an index into this replica's own `Sites`. A negative one means a list's or a text's `Base`, whose items
/// count from 0.
struct Dot: Hashable {
  static var none: Dot { Dot(site: 0, counter: 0) }
  static var counterLimit: Int64 { 1 << 40 }

  private let bits: Int64

  init(site: Int, counter: Int64) { bits = Int64(site) << 40 | counter }
  init(base: Int, offset: Int64) { self.init(site: -1 - base, counter: offset) }

  var site: Int { Int(bits >> 40) }
  var counter: Int64 { bits & (Self.counterLimit - 1) }
  var base: Int? { site < 0 ? -1 - site : nil }

  static func + (dot: Dot, distance: some BinaryInteger) -> Dot {
    Dot(site: dot.site, counter: dot.counter + Int64(distance))
  }
}

/// An edit, and its time by its author's clock, in microseconds since 1970.
struct Stamp: Equatable {
  static var none: Stamp { Stamp(dot: .none, time: 0) }

  var dot: Dot
  var time: Int64
}

/// Stands in for chance in the ids of sites, so that a seeded test runs the same way each time.
package final class IdentitySource: Sendable {
  @TaskLocal package static var current: IdentitySource?

  fileprivate let next: @Sendable () -> UInt64

  package init(_ next: @escaping @Sendable () -> UInt64) { self.next = next }
}

/// All who have edited a document, and how many of their edits this replica has.
///
/// A site is one author on one replica, or one replica's start. A replica that has an edit has all that its site
/// had seen.
final class Sites {
  struct Profile {
    var name = ""
    var isStart = false
    /// What it had seen before its first edit, as a frontier.
    var predecessors: [Dot] = []
  }

  struct Site {
    let id: UInt64
    var count: Int64 = 0
    var profile = Profile()
    /// That of its last change, as `Echo` counts them.
    fileprivate(set) var round: UInt8 = 0
    /// Its index among the heads.
    fileprivate var head: Int?
    /// Some of the ticks at which its edits came, each with the count before.
    fileprivate var arrivals: [(count: Int64, tick: Int)] = []
  }

  static var idSize: Int { 6 }
  private static var idMask: UInt64 { 1 << (8 * idSize) - 1 }
  static var limit: Int { 1 << 22 }

  @exclusivity(unchecked) private(set) var all: [Site] = []
  @exclusivity(unchecked) private var indices: [UInt64: Int] = [:]
  /// The sum of all counts. It is greater after an edit than it was after any that this had seen.
  private(set) var total: Int64 = 0
  /// Counts the changes that this replica has made or merged.
  private(set) var tick = 0
  /// The sites whose last edits, together, have seen all others.
  @exclusivity(unchecked) private(set) var heads: [Int] = []
  /// This replica's own start, until it is first written out. So long it may still give way.
  var privateStart: Int?

  subscript(site: Int) -> Site { @inline(__always) _read { yield all[site] } }
  func index(of id: UInt64) -> Int? { indices[id] }

  func add(_ id: UInt64) -> Int {
    if let known = indices[id] { return known }
    indices[id] = all.count
    all.append(Site(id: id))
    return all.count - 1
  }

  /// A replica's first site has a random id, and its others have those that follow.
  let firstOwnID = (IdentitySource.current?.next() ?? .random(in: 0...UInt64.max)) >> 16
  private var ownCount: UInt64 = 0

  func addOwn(_ profile: Profile) -> Int {
    let site = add((firstOwnID + ownCount) & Self.idMask)
    (all[site].profile, ownCount) = (profile, ownCount + 1)
    return site
  }

  /// It knows only a replica's first 256 sites, so that chance hardly ever gives it another's.
  static func isOwn(_ id: UInt64, ofReplicaWithFirst first: UInt64) -> Bool {
    (id &- first) & idMask < 256
  }

  /// Forgets the sites that only refused data has named.
  func keepFirst(_ count: Int) {
    while all.count > count { indices[all.removeLast().id] = nil }
  }

  // MARK: Counting

  func covers(_ dot: Dot) -> Bool { dot.counter <= all[dot.site].count }
  func isEdit(_ dot: Dot) -> Bool {
    dot != .none && dot.site >= 0 && !all[dot.site].profile.isStart
  }
  var vector: Vector { Vector(all.indices.map(last)) }
  func last(of site: Int) -> Dot { Dot(site: site, counter: all[site].count) }

  func beginChange() { tick += 1 }

  /// Call this before a site's first edit is taken in.
  func introduce(_ site: Int, as profile: Profile) {
    if all[site].count == 0 { all[site].profile = profile }
  }

  @inline(never)
  func introduceOwn(_ site: Int) { all[site].profile.predecessors = frontier(of: vector) }

  /// Takes in the edits of a site up to `dot`.
  func advance(to dot: Dot) {
    let (site, count) = (dot.site, all[dot.site].count)
    guard dot.counter > count else { return }
    if count == 0 { retire(all[site].profile.predecessors) }
    if all[site].arrivals.last?.tick != tick {
      // A missing entry only makes a catch-up look at more than it needs to.
      if all[site].arrivals.count == 64 {
        var index = -1
        all[site].arrivals.removeAll { _ in
          index += 1
          return index % 2 == 1 && index < 40
        }
      }
      all[site].arrivals.append((count, tick))
    }
    (all[site].count, total) = (dot.counter, total + dot.counter - count)
    guard all[site].head == nil else { return }
    all[site].head = heads.count
    heads.append(site)
  }

  func setRound(of site: Int, to round: UInt8) { all[site].round = round }

  /// Notes that a later edit has seen these.
  func retire(_ dots: some Sequence<Dot>) {
    for dot in dots where dot.counter >= all[dot.site].count { removeHead(dot.site) }
  }

  private func removeHead(_ site: Int) {
    guard let index = all[site].head.take(), let last = heads.popLast(), last != site else {
      return
    }
    (heads[index], all[last].head) = (last, index)
  }

  func withdrawPrivateStart() {
    guard let site = privateStart.take() else { return }
    (all[site].count, all[site].arrivals, total) = (0, [], total - 1)
    removeHead(site)
  }

  /// A tick at or before which the first edit came that `vector` lacks, or nil if it lacks none.
  func firstTick(after vector: Vector) -> Int? {
    all.indices.lazy.filter { self.all[$0].count > vector[$0] }.compactMap { site in
      self.all[site].arrivals.last { $0.count <= vector[site] }?.tick
    }.min()
  }

  // MARK: Frontiers

  /// The entries of `vector` that its sites' predecessors don't imply. They are few, however many sites have ended.
  func frontier(of vector: Vector) -> [Dot] {
    let implied = Vector(vector.sites.flatMap { all[$0].profile.predecessors })
    return vector.dots.filter { !implied.covers($0) }
  }

  /// The vector that has this frontier.
  func closure(of frontier: Vector) -> Vector {
    var (vector, due) = (frontier, frontier.sites)
    while let site = due.popLast() {
      for dot in all[site].profile.predecessors {
        if vector[dot.site] == 0 { due.append(dot.site) }
        vector.add(dot)
      }
    }
    return vector
  }

  // MARK: Ranking

  /// An order of dots that is the same on every replica.
  func precedes(_ one: Dot, _ other: Dot) -> Bool {
    if one.site == other.site { return one.counter < other.counter }
    return one.site < 0 || other.site < 0
      ? one.site < other.site : all[one.site].id < all[other.site].id
  }

  /// An edit beats a start, the later of two edits wins, and the older of two starts.
  func beats(_ one: Stamp, _ other: Stamp) -> Bool {
    let isEdit = isEdit(one.dot)
    if isEdit != self.isEdit(other.dot) { return isEdit }
    if one.time != other.time { return isEdit == (one.time > other.time) }
    return precedes(other.dot, one.dot)
  }

  /// Whether `stamp` is to stand for something that `present` has given too. A private start gives way, so that
  /// opening a document adds nothing to it.
  func replaces(_ stamp: Stamp, _ present: Stamp) -> Bool {
    present == .none || present.dot.site == privateStart || beats(stamp, present)
  }
}
