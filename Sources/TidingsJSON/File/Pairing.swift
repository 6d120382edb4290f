/// Tells which elements of two arrays of plain values stand for the same thing, in linear time.
struct Pairing {
  private let (own, other): ([JSON], [JSON])
  /// For each of its own elements, the offset of its partner.
  private var partners: [Int?]
  private var isTaken: [Bool]

  /// Finds where the file has the elements that the model has read from it. A set has them in another order, and some
  /// types skip what they can't read.
  static func offsets(ofRewritten own: [JSON], in file: [JSON]) -> [Int?] {
    if own.count == file.count && !zip(own, file).contains(where: clash) {
      return Array(own.indices)
    }
    return Pairing(own, file, heedsIDs: false).partners
  }

  /// Finds where the elements of an edited array were before.
  static func offsets(ofEdited own: [JSON], in old: [JSON]) -> [Int?] {
    Pairing(own, old, heedsIDs: true).partners
  }

  /// Whether a string or a whole number, which have one spelling, shows that the two are not the same.
  private static func clash(_ one: JSON, _ other: JSON) -> Bool {
    if let one = one.string, let other = other.string { return one != other }
    if let one = one.integer, let other = other.integer { return one != other }
    guard !stackLacksRoom(), let own = try? one.members(), let others = try? other.members() else {
      return false
    }
    let keyed = KeyedList(others)
    return own.contains { key, value in keyed[key].map { clash(value, $0) } == true }
  }

  private init(_ own: [JSON], _ other: [JSON], heedsIDs: Bool) {
    (self.own, self.other) = (own, other)
    (partners, isTaken) = (own.map { _ in nil }, other.map { _ in false })
    func id(_ json: JSON) -> [UInt8]? { json[.key(Schema.idKey)]?.text() }
    func mayPair(_ offset: Int, _ partner: Int) -> Bool {
      !heedsIDs || id(own[offset]) == id(other[partner])
    }
    pairEqualOnes()
    pairByUniqueMarks(where: mayPair) { id($0).map { [$0] } ?? [] }
    pairByUniqueMarks(where: mayPair, marks: Self.members)
    pairByPlace(where: mayPair)
  }

  private static func members(of json: JSON) -> [[UInt8]] {
    ((try? json.members()) ?? []).map { Array($0.key.utf8) + [0xFF] + $0.value.text() }
  }

  /// What is left has been edited in place, if it follows the same element as before. Where elements have also come or
  /// gone, the two must have a member in common.
  private mutating func pairByPlace(where mayPair: (Int, Int) -> Bool) {
    for run in own.indices.split(whereSeparator: { [partners] in partners[$0] != nil }) {
      let start = run.lowerBound == 0 ? 0 : partners[run.lowerBound - 1]! + 1
      let gap = (start..<other.count).prefix(run.count + 1).prefix(while: isFree)
      for (offset, partner) in zip(run, gap) where mayPair(offset, partner) {
        let isAlike =
          gap.count == run.count
          || !Set(Self.members(of: own[offset])).isDisjoint(with: Self.members(of: other[partner]))
        if isAlike { pair(offset, partner) }
      }
    }
  }

  private func isFree(_ partner: Int) -> Bool { other.indices ~= partner && !isTaken[partner] }

  private mutating func pair(_ offset: Int, _ partner: Int) {
    (partners[offset], isTaken[partner]) = (partner, true)
  }

  private mutating func pairEqualOnes() {
    let (texts, otherTexts) = (own.map { $0.text() }, other.map { $0.text() })
    // The two ends go first, so that equal elements keep their order around an edit.
    for (offset, partner) in zip(own.indices, other.indices) {
      guard texts[offset] == otherTexts[partner] else { break }
      pair(offset, partner)
    }
    for (offset, partner) in zip(own.indices.reversed(), other.indices.reversed()) {
      guard partners[offset] == nil, isFree(partner), texts[offset] == otherTexts[partner] else {
        break
      }
      pair(offset, partner)
    }
    var free = Dictionary(grouping: other.indices.reversed().filter(isFree)) { otherTexts[$0] }
    for offset in own.indices where partners[offset] == nil {
      if let partner = free[texts[offset]]?.popLast() { pair(offset, partner) }
    }
  }

  /// Pairs two elements if, of those that are left, they alone have some mark.
  private mutating func pairByUniqueMarks(
    where mayPair: (Int, Int) -> Bool, marks: (JSON) -> [[UInt8]]
  ) {
    var holders: [[UInt8]: (own: Int, others: [Int])] = [:]
    let left = own.indices.filter { partners[$0] == nil }.map { ($0, marks(own[$0])) }
    for mark in left.flatMap(\.1) { holders[mark, default: (0, [])].own += 1 }
    for partner in other.indices where !left.isEmpty && isFree(partner) {
      for mark in marks(other[partner]) { holders[mark]?.others.append(partner) }
    }
    for (offset, marks) in left {
      let votes = marks.compactMap { holders[$0] }.filter { $0.own == 1 && $0.others.count == 1 }
      let counts = Dictionary(votes.map { ($0.others[0], 1) }, uniquingKeysWith: +)
      let best = counts.filter { isFree($0.key) && mayPair(offset, $0.key) }.max {
        ($0.value, $1.key) < ($1.value, $0.key)
      }
      if let best { pair(offset, best.key) }
    }
  }
}
