/// A list as it was before an edit.
struct FormerList {
  let count: Int
  /// The offsets next to which the edit touches it.
  let sites: [Int]
  private let edit: ListEdit<Any>
  private let after: (count: Int, at: (Int) -> Any)

  init(_ edit: ListEdit<Any>, of source: any MemberSource, _ coder: Coder) {
    let (list, state) = (source as! any AnyVarList, ListState(edit.splice))
    (self.edit, after) = (edit, list.elements(in: coder.pastValue?(list)))
    count = after.count - edit.new.count + edit.old.count
    let gaps = edit.new.indices.map { state.offset(of: .arrival($0)) }
    let near =
      edit.splice.departures.flatMap { [$0 - 1, $0, $0 + 1] } + gaps.flatMap { [$0 - 1, $0] }
    sites = near.sorted().reduce(into: []) { [count] in
      if 0..<count ~= $1 && $0.last != $1 { $0.append($1) }
    }
  }

  subscript(offset: Int) -> Any {
    switch edit.splice.counterpart(of: offset) {
    case .entry(let index): edit.old[index]
    case .untouched(let offset): after.at(offset)
    }
  }

  /// Whether the edit leaves the same text, as it does when equal values change places.
  func isSpeltAlikeAfterwards(_ save: (Any) throws -> JSON) rethrows -> Bool {
    guard count == after.count, let first = sites.first, let last = sites.last else { return false }
    return try (first...last).allSatisfy { try save(self[$0]).isSpelt(like: save(after.at($0))) }
  }
}

/// The tests that make an edit of a list fail after any other edit that it wouldn't commute with (J7).
extension PatchWriter {
  /// Ids are unique, so it is enough to know the length and the neighbours of each change.
  func testNeighbours(in before: FormerList, of slot: Slot, at path: Pointer) throws {
    let type = slot.field.identifiedType!
    if before.count == 0 { add(.test(.array([])), at: path) }
    for offset in before.sites {
      let id = try type.saveID(of: type.cast(before[offset]), coder, at: slot.outer)
      let count = offset == before.sites[0] ? before.count : nil
      add(.test(id), at: path[offset][key(Schema.idKey)], expecting: Expectation(count: count))
    }
  }

  /// Values may repeat, so neighbours prove less. A short list is tested whole. In a long one, a digest covers 32
  /// values from each change on, or all the rest if two of those are equal.
  func testValues(of list: FormerList, at path: Pointer, _ save: (Any) throws -> JSON) throws {
    func values(_ offsets: Range<Int>) throws -> [JSON] { try offsets.map { try save(list[$0]) } }
    guard list.count > 8 else { return add(.test(.array(try values(0..<list.count))), at: path) }
    var covered = 0
    for start in list.sites where start >= covered {
      var span = try values(start..<min(start + 32, list.count))
      if Set(span.map { $0.text() }).count < span.count {
        span += try values(start + span.count..<list.count)
      }
      let expected = Expectation(
        count: list.count, span: span.count, digest: JSON.array(span).digest)
      add(.test(span[0]), at: path[start], expecting: expected)
      covered = start + span.count
    }
  }
}
