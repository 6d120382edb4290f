/// A patch that is being written.
struct PatchText {
  private let codecs: Codecs
  private var bytes: [UInt8] = []
  /// The ids that have been tested since offsets last shifted.
  private var tested: Set<String> = []
  private var changesAnything = false

  init(_ codecs: Codecs) { self.codecs = codecs }

  /// Nil if the patch would change nothing.
  var finished: [UInt8]? { changesAnything ? bytes + [ascii("]")] : nil }

  mutating func add(
    _ operation: String, from: String? = nil, at path: String, value: [UInt8]? = nil
  ) {
    changesAnything = changesAnything || operation != "test"
    bytes += ((bytes.isEmpty ? "[" : ",") + #"{"op":""# + operation + #"","#).utf8
    if let from {
      bytes += #""from":"#.utf8
      bytes.append(quoting: from)
      bytes.append(ascii(","))
    }
    bytes += #""path":"#.utf8
    bytes.append(quoting: path)
    if let value {
      bytes += #","value":"#.utf8
      bytes += value
    }
    bytes.append(ascii("}"))
  }

  mutating func testID(_ id: any Encodable, at path: String) throws {
    guard tested.insert(path).inserted else { return }
    add("test", at: path, value: try codecs.text(of: id, at: []))
  }

  /// Adds an edit of the list at `path`, as operations that each build on the last.
  ///
  /// `id` gives a departure's id, if elements have one, and `value` an arrival's text.
  mutating func add(
    _ splice: Splice, at path: String, idStep: String?, id: (Int) -> (any Encodable)?,
    value: (Int) throws -> [UInt8]
  ) throws {
    for step in splice.steps {
      let target = "\(path)/\(step.offset)"
      let source = step.from.map { "\(path)/\($0)" }
      if let idStep, let id = step.departure.flatMap(id) {
        try testID(id, at: (source ?? target) + idStep)
      }
      let name =
        source != nil
        ? "move" : step.arrival == nil ? "remove" : step.departure == nil ? "add" : "replace"
      add(name, from: source, at: target, value: try step.arrival.map(value))
      if !tested.isEmpty { tested = [] }
    }
  }
}

extension Splice {
  /// A removal, a move, an insertion or a replacement, with offsets in the list as it is by then.
  fileprivate struct Step {
    var offset: Int
    var from: Int?
    /// The indices of the element that is there, and of the one whose text comes.
    var departure: Int?
    var arrival: Int?
  }

  fileprivate var steps: [Step] {
    var successors = [Int?](repeating: nil, count: departures.count)
    for (index, arrival) in arrivals.enumerated() {
      if let link = arrival.link { successors[link] = index }
    }
    let removals = departures.indices.reversed().filter { successors[$0] == nil }
      .map { Step(offset: departures[$0], departure: $0) }
    let entries = arrivals.enumerated()
    let insertions = entries.filter { $1.link == nil }.map { Step(offset: $1.offset, arrival: $0) }
    let replacements = entries.filter { $1.link != nil && $1.isReplaced }
      .map { Step(offset: $1.offset, departure: $1.link, arrival: $0) }
    return removals + moves(successors) + insertions + replacements
  }

  /// The moves, between the removals and the insertions. Each end lies in a gap between the elements that
  /// stay. They are made in the order of their targets, and each goes before those that wait in its gap.
  private func moves(_ successors: [Int?]) -> [Step] {
    var (sources, targets) = ([(gap: Int, departure: Int)](), [(gap: Int, departure: Int)]())
    var passed = 0
    for (index, offset) in departures.enumerated() {
      let isMoved = successors[index].map { arrivals[$0].isMoved }
      if isMoved == true { sources.append((offset - passed, index)) }
      if isMoved != false { passed += 1 }
    }
    passed = 0
    for arrival in arrivals {
      if let link = arrival.link, arrival.isMoved {
        targets.append((arrival.offset - passed, link))
      }
      if arrival.link == nil || arrival.isMoved { passed += 1 }
    }
    var gone = PrefixCounts(size: sources.count)
    return targets.enumerated().map { placed, target in
      let index = partition(sources.indices) { sources[$0].departure < target.departure }
      let gap = sources[index].gap
      let from =
        gap + index - gone.count(below: index) + partition(0..<placed) { targets[$0].gap <= gap }
      gone.add(index)
      let earlier = partition(sources.indices) { sources[$0].gap < target.gap }
      let offset = target.gap + placed + earlier - gone.count(below: earlier)
      return Step(offset: offset, from: from, departure: target.departure)
    }
  }
}

/// A set of small numbers that counts those below a bound in time log n: a Fenwick tree.
private struct PrefixCounts {
  private var sums: [Int]

  init(size: Int) { sums = [Int](repeating: 0, count: size + 1) }

  mutating func add(_ number: Int) {
    var index = number + 1
    while index < sums.count {
      sums[index] += 1
      index += index & -index
    }
  }

  func count(below bound: Int) -> Int {
    var (index, count) = (bound, 0)
    while index > 0 { (count, index) = (count + sums[index], index & (index - 1)) }
    return count
  }
}
