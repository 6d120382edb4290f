/// The local edits that one author is making, which will travel as one delta.
final class Change {
  let sites: Sites
  let site: Int
  /// Nil so long as it has only edits of texts, which need none.
  var time: Int64?
  let tick: Int
  /// The site's count before these edits.
  let from: Int64
  /// The other sites that the delta must name: those with the newest edits, and those whose edits it overwrites.
  @exclusivity(unchecked) private(set) var predecessors = Vector()

  init(by site: Int, in sites: Sites) {
    sites.beginChange()
    (self.sites, self.site, tick) = (sites, site, sites.tick)
    from = sites[site].count
    for head in sites.heads { noteSeen(sites.last(of: head)) }
  }

  var isEmpty: Bool { sites[site].count == from }

  func next() -> Stamp { Stamp(dot: nextDot(), time: time!) }

  /// Takes `count` dots, and returns the first.
  func nextDot(_ count: Int = 1) -> Dot {
    let first = sites.last(of: site) + 1
    if first.counter == 1 { sites.introduceOwn(site) }
    sites.advance(to: first + (count - 1))
    return first
  }

  func has(_ dot: Dot) -> Bool { dot.site == site && dot.counter > from }
  func noteSeen(_ dot: Dot) { if dot.site != site { predecessors.add(sites.last(of: dot.site)) } }
}

/// The edit or the start that gives a member its first value.
struct Birth {
  let stamp: Stamp
  /// Whether the value was there before anyone edited it, as a default that a newer class has was too.
  let isStart: Bool

  func entry(_ value: JSON?, wasSet: Bool) -> Register.Entry {
    Register.Entry(kind: !wasSet ? .initial : isStart ? .start : .edit, stamp: stamp, value: value)
  }
}

/// What a delta or a catch-up leaves out, since the other side has it.
struct Cut {
  /// Nothing else has changed since before this tick.
  let tick: Int
  private let vector: Vector
  /// If it is set, the other side lacks only the edits of this site that `vector` lacks.
  private var onlySite: Int?

  init(after vector: Vector, since tick: Int) { (self.vector, self.tick) = (vector, tick) }

  init(before change: Change) {
    self.init(
      after: Vector(CollectionOfOne(Dot(site: change.site, counter: change.from))),
      since: change.tick)
    onlySite = change.site
  }

  @inline(__always)
  func covers(_ dot: Dot) -> Bool { onlySite ?? dot.site != dot.site || vector.covers(dot) }

  /// How many of the `length` items from `dot` on the other side has.
  func coveredCount(from dot: Dot, length: Int) -> Int {
    covers(dot + (length - 1)) ? length : Int(max(0, vector[dot.site] + 1 - dot.counter))
  }

  func lacks(_ register: Register) -> Bool { register.entries.contains { !covers($0.stamp.dot) } }
}
