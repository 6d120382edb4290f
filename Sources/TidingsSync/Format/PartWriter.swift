/// Turns a part into bytes. The manual's page on the replica format describes them, and `PartReader` mirrors this.
struct PartWriter {
  private let sites: Sites
  private var out = ByteWriter()
  /// The last counter that was written for each site. They are in the order of the spans.
  private var counters = Few<(site: Int, last: Int64)>()
  private var spanIndices = IndexTable<Int>()
  private var keys = IndexTable<Heading>()
  private var containers = IndexTable<UInt64>()
  private var last = Previous()

  /// What was written last. Most things are written as their difference from it.
  struct Previous {
    var site = -1
    var baseOffset: Int64 = 0
    var stamp = Stamp.none
    var turn: Int64 = 0
    var container = 0
    var home: ListName?
    var seen: [Dot] = []
  }

  private struct Heading: Hashable {
    let shape: Shape
    let key: Key

    static func == (lhs: Heading, rhs: Heading) -> Bool {
      lhs.shape == rhs.shape && lhs.key.hasSameNames(as: rhs.key)
    }

    func hash(into hasher: inout Hasher) { hasher.combine(key.oldest) }
  }

  /// Numbers things in the order that they come.
  private struct IndexTable<Item: Hashable> {
    private var first: Item?
    private var others: KeyedList<Item, Void>?

    func index(of item: Item) -> Int? { item == first ? 0 : others?.index(of: item).map { $0 + 1 } }

    mutating func add(_ item: Item) {
      guard first != nil else { return first = item }
      if others == nil { others = KeyedList() }
      others!.set((), for: item)
    }
  }

  static func bytes(of part: Part, in sites: Sites) -> [UInt8] {
    var writer = PartWriter(sites: sites)
    writer.out.bytes.reserveCapacity(96)
    for span in part.spans { writer.addSpan(of: span.site, to: span.to) }
    writer.last.site = part.spans.first?.site ?? -1
    for span in part.spans where span.from == 0 { writer.write(sites[span.site].profile) }
    writer.out.write(number: part.containers.count)
    for record in part.containers { writer.writeHead(of: record) }
    for record in part.containers { writer.writeBody(of: record) }
    // The spans come first, but the sites that the records name are known only now.
    let bodySize = writer.out.bytes.count
    writer.out.write(number: writer.counters.count << 1 | (part.isCatchUp ? 1 : 0))
    for span in part.spans { writer.write(span) }
    for index in part.spans.count..<writer.counters.count {
      let site = writer.counters[index].site
      writer.write(Part.Span(site: site, from: sites[site].count, to: sites[site].count))
    }
    writer.out.moveToFront(from: bodySize)
    return writer.out.bytes
  }

  private mutating func addSpan(of site: Int, to end: Int64) {
    spanIndices.add(site)
    counters.append((site, end))
  }

  private mutating func write(_ span: Part.Span) {
    out.write(fixed: sites[span.site].id, size: Sites.idSize)
    out.write(number: span.from << 1 | (span.hasEdits ? 1 : 0))
    guard span.hasEdits else { return }
    if span.round > 0 { out.bytes += [0, span.round] }
    out.write(number: span.to - span.from)
  }

  private init(sites: Sites) { self.sites = sites }

  private mutating func write(_ flags: UInt8) { out.bytes.append(flags) }

  private mutating func write(_ profile: Sites.Profile) {
    out.write(number: profile.predecessors.count << 1 | (profile.isStart ? 1 : 0))
    out.write(profile.name)
    for dot in profile.predecessors { write(dot) }
  }

  // MARK: References

  private mutating func write(_ dot: Dot) {
    if dot == .none { return write(3) }
    if let base = dot.base {
      out.write(
        number: (dot.counter - exchange(&last.baseOffset, with: dot.counter)).zigzag << 2 | 2)
      return out.write(number: base)
    }
    let known = spanIndices.index(of: dot.site)
    if known == nil { addSpan(of: dot.site, to: sites[dot.site].count) }
    let index = known ?? counters.count - 1
    let step = dot.counter - counters[index].last
    counters[index] = (dot.site, dot.counter)
    let isOther = exchange(&last.site, with: dot.site) != dot.site
    out.write(number: step.zigzag << 2 | (isOther ? 1 : 0))
    if isOther { out.write(number: index) }
  }

  /// Writes nothing if it is the last one again, which a flag says.
  private mutating func write(_ stamp: Stamp) {
    guard stamp != last.stamp else { return }
    write(stamp.dot)
    out.write(signed: stamp.time &- exchange(&last.stamp, with: stamp).time)
  }

  private mutating func write(turn: Int64) {
    out.write(signed: turn - exchange(&last.turn, with: turn))
  }

  private mutating func write(container name: UInt64) {
    if name == 0 { return write(0) }
    guard let index = containers.index(of: name) else {
      write(1)
      return out.write(fixed: name)
    }
    out.write(number: Int64(index - exchange(&last.container, with: index)).zigzag + 2)
  }

  private mutating func write(_ key: Key, _ shape: Shape, isLast: Bool = false) {
    let heading = Heading(shape: shape, key: key)
    let index = keys.index(of: heading)
    // A new key is its shape, and whether it has had other names.
    let code = index.map { $0 + 16 } ?? Int(shape.rawValue) << 1 | (key.isRenamed ? 1 : 0)
    out.write(number: code << 1 | (isLast ? 1 : 0))
    guard index == nil else { return }
    keys.add(heading)
    guard key.isRenamed else { return out.write(key.oldest) }
    out.write(number: key.names.count)
    for name in key.names { out.write(name) }
  }

  private mutating func write(_ list: ListName) {
    write(container: list.owner)
    write(list.key, list.shape)
  }

  // MARK: Containers

  private mutating func writeHead(of record: ContainerRecord) {
    defer { containers.add(record.name) }
    let content = UInt8(
      false, false, false, false, false, !record.presence.isEmpty, !record.places.isEmpty,
      !record.members.isEmpty)
    guard let definition = record.definition else {
      write(content | (record.name == 0 ? 0 : 1))
      if record.name != 0 { out.write(fixed: record.name) }
      return
    }
    let home = definition.home
    let isAtLastHome = home != nil && home == last.home
    let naming: UInt8 = home == nil ? 1 : isAtLastHome ? 3 : 2
    write(
      content | naming
        | UInt8(false, false, true, definition.kind != nil, definition.stamp == last.stamp))
    if naming == 1 { out.write(fixed: record.name) }
    if naming == 2 {
      write(home!)
      last.home = home
    }
    out.write(definition.id)
    if let kind = definition.kind { out.write(kind) }
    write(definition.stamp)
  }

  private mutating func writeBody(of record: ContainerRecord) {
    if let definition = record.definition { last.stamp = definition.stamp }
    for (index, entry) in record.presence.enumerated() {
      let isSame = entry.seen == last.seen
      write(UInt8(index == record.presence.count - 1, isSame) | entry.kind.rawValue << 2)
      write(entry.dot)
      guard !isSame else { continue }
      last.seen = entry.seen
      out.write(number: entry.seen.count)
      for dot in entry.seen { write(dot) }
    }
    for index in record.places.indices {
      let (list, seat) = record.places[index]
      let flags = UInt8(
        index == record.places.count - 1, list == record.definition?.home,
        seat.position == record.definition?.stamp.dot, seat.entry == seat.position)
      write(flags | seat.verdict.rawValue << 4)
      if !flags[1] { write(list) }
      if !flags[2] { write(seat.position) }
      write(turn: seat.turn)
      if !flags[3] {
        write(seat.entry)
        out.write(number: seat.entryTurn)
      }
      if seat.verdict != .none { write(seat.mark) }
    }
    for index in record.members.indices {
      write(record.members[index], isLast: index == record.members.count - 1)
    }
  }

  // MARK: Members

  private mutating func write(_ member: MemberRecord, isLast: Bool) {
    write(member.key, member.shape, isLast: isLast)
    if member.shape == .value { return write(member.register) }
    let flags = UInt8(
      !member.register.isEmpty, !member.counts.isEmpty, !member.keys.isEmpty, !member.bases.isEmpty,
      !member.runs.isEmpty, !member.rows.isEmpty)
    write(flags)
    if flags[0] { write(member.register, isBare: member.shape == .text) }
    if flags[1] { out.write(number: member.counts.count) }
    for (dot, sum) in member.counts {
      write(dot)
      out.write(signed: sum)
    }
    if flags[2] { out.write(number: member.keys.count) }
    for (identity, register) in member.keys {
      write(register)
      if !register.entries.contains(where: { $0.value != nil }) { out.write(fixed: identity) }
    }
    for (index, base) in member.bases.enumerated() {
      write(base, isLast: index == member.bases.count - 1)
    }
    if flags[4] { out.write(number: member.runs.count) }
    for run in member.runs { write(run, isText: member.shape == .text) }
    if flags[5] { out.write(number: member.rows.count) }
    for (id, row) in member.rows {
      write(UInt8(!row.content.isEmpty, row.move != nil))
      write(id)
      if !row.content.isEmpty { write(row.content) }
      guard let (position, turn) = row.move else { continue }
      write(position)
      write(turn: turn)
    }
  }

  /// A bare one has only dots.
  private mutating func write(_ register: Register, isBare: Bool = false) {
    for index in register.entries.indices {
      let entry = register.entries[index]
      let isLast = index == register.entries.count - 1
      write(
        UInt8(
          isLast, entry.stamp == last.stamp, isLast && register.spent.count == 1,
          isLast && register.spent.count > 1) | entry.kind.rawValue << 4)
      if isBare {
        write(entry.stamp.dot)
      } else {
        write(entry.stamp)
        out.write(entry.value)
      }
    }
    if register.spent.count > 1 { out.write(number: register.spent.count) }
    for digest in register.spent { out.write(fixed: UInt64(digest), size: 4) }
  }

  private mutating func write(_ base: Base, isLast: Bool) {
    let isWhole = base.content.isWhole
    write(
      UInt8(isLast, !base.isWithdrawn, isWhole, base.wasSet, base.stamp == last.stamp) | base.use
        .rawValue << 5)
    if !isWhole { out.write(fixed: base.digest) }
    if !base.isWithdrawn { write(base.stamp) }
    if base.use != .none { write(base.mark) }
    switch base.content {
    case .known: break
    case .text(let text?, _): out.write(text)
    case .text(nil, let length): out.write(number: length)
    case .values(let values):
      out.write(number: values.count)
      for value in values { out.write(value) }
    case .elements(let names):
      out.write(number: names.count)
      for name in names { write(container: name) }
    }
  }

  private mutating func write(_ run: Run, isText: Bool) {
    let follows = run.id.counter > 0 && run.anchor == Anchor(parent: run.id + -1)
    let flags = UInt8(
      run.anchor != nil, follows, run.anchor?.isLeft == true, run.deletion != .none, run.length > 1)
    write(flags)
    write(run.id)
    if flags[4] { out.write(number: run.length) }
    if let anchor = run.anchor, !follows { write(anchor.parent) }
    if flags[3] { write(run.deletion) } else if isText { out.bytes += run.bytes }
  }
}

extension ListName: Equatable {
  static func == (lhs: ListName, rhs: ListName) -> Bool {
    lhs.owner == rhs.owner && lhs.shape == rhs.shape
      && lhs.key.hasSameNames(as: rhs.key)
  }
}
