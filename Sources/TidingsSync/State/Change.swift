/// The local edits that one author is making, which will travel as one delta.
final class Change {
  let sites: Sites
  let site: Int
  let time: Int64
  let tick: Int
  /// The site's count before these edits.
  let from: Int64
  /// The other sites that the delta must name: those with the newest edits, and those whose edits it overwrites.
  private(set) var predecessors = Vector()

  init(by site: Int, at time: Int64, in sites: Sites) {
    sites.beginChange()
    (self.sites, self.site, self.time, tick) = (sites, site, time, sites.tick)
    from = sites[site].count
    for head in sites.heads { noteSeen(sites.last(of: head)) }
  }

  var isEmpty: Bool { sites[site].count == from }

  /// Takes `count` dots, and returns the first.
  func next(_ count: Int = 1) -> Stamp {
    let first = sites.last(of: site) + 1
    if first.counter == 1 {
      let predecessors = sites.frontier(of: sites.vector)
      sites.introduce(site, as: .init(name: sites[site].profile.name, predecessors: predecessors))
    }
    sites.advance(to: first + (count - 1))
    return Stamp(dot: first, time: time)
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
  /// Nil if the other side lacks only the edits of `change`.
  let vector: Vector?
  let change: Change?

  func covers(_ dot: Dot) -> Bool {
    vector?.covers(dot) ?? !change!.has(dot)
  }

  /// The first item at or after `dot` that the other side lacks.
  func firstNew(from dot: Dot) -> Dot {
    let count =
      vector?[dot.site] ?? (dot.site == change?.site ? change!.from : Dot.counterLimit - 2)
    return Dot(site: dot.site, counter: max(dot.counter, count + 1))
  }

  func lacks(_ register: Register) -> Bool { register.entries.contains { !covers($0.stamp.dot) } }
}
