/// A set of edits, given by the last one of each site. As a sequence it has those in the order that they came.
struct Vector: Sequence {
  /// Most have no more than two sites. These are filled in turn.
  private var (one, two) = (Dot.none, Dot.none)
  private var others: KeyedList<Int, Int64>?

  init() {}
  init(_ dots: some Sequence<Dot>) { for dot in dots { add(dot) } }

  subscript(site: Int) -> Int64 {
    one.site == site ? one.counter : two.site == site ? two.counter : others?[site] ?? 0
  }

  var count: Int { one == .none ? 0 : two == .none ? 1 : 2 + (others?.all.count ?? 0) }
  var sites: [Int] { map(\.site) }
  /// By site.
  var dots: [Dot] { sorted { $0.site < $1.site } }

  func covers(_ dot: Dot) -> Bool { dot.counter <= self[dot.site] }

  mutating func add(_ dot: Dot) {
    guard !covers(dot) else { return }
    if one == .none || one.site == dot.site { return one = dot }
    if two == .none || two.site == dot.site { return two = dot }
    if others == nil { others = KeyedList() }
    others!.set(dot.counter, for: dot.site)
  }

  func makeIterator() -> some IteratorProtocol<Dot> {
    (0..<count).lazy.map { index in
      guard index > 1 else { return index == 0 ? one : two }
      return Dot(site: others!.all[index - 2].key, counter: others!.all[index - 2].value)
    }.makeIterator()
  }
}
