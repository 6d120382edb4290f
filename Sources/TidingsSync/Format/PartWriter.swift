/// Turns a part into bytes. The manual's page on the replica format describes them, and `PartReader` mirrors this.
struct PartWriter {
  private let sites: Sites
  private var out = ByteWriter()
  /// By site, each with the last counter that was written for it.
  private var spans = KeyedList<Int, (span: Part.Span, counter: Int64)>()
  private var keys = KeyedList<Heading, Void>()
  private var containers = KeyedList<UInt64, Void>()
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
    let names: [String]
  }

  static func bytes(of part: Part, in sites: Sites) -> [UInt8] {
    var writer = PartWriter(sites: sites)
    writer.out.bytes.reserveCapacity(96)
    for span in part.spans { writer.spans.set((span, span.to), for: span.site) }
    writer.last.site = part.spans.first?.site ?? -1
    for span in part.spans { if let profile = span.profile { writer.write(profile) } }
    writer.out.write(number: part.containers.count)
    for record in part.containers { writer.writeHead(of: record) }
    for record in part.containers { writer.writeBody(of: record) }
    // The sites that the records name are known only now.
    var head = ByteWriter()
    head.bytes.reserveCapacity(writer.out.bytes.count + 12 * writer.spans.all.count + 4)
    head.write(number: writer.spans.all.count << 1 | (part.isCatchUp ? 1 : 0))
    for (_, (span, _)) in writer.spans.all {
      head.write(fixed: sites[span.site].id, size: Sites.idSize)
      head.write(number: span.from << 1 | (span.to > span.from ? 1 : 0))
      guard span.to > span.from else { continue }
      if span.round > 0 { head.bytes += [0, span.round] }
      head.write(number: span.to - span.from)
    }
    head.bytes += writer.out.bytes
    return head.bytes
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
    lazy var count = sites[dot.site].count
    let (span, counter) =
      spans[dot.site] ?? (Part.Span(site: dot.site, from: count, to: count), count)
    spans.set((span, dot.counter), for: dot.site)
    let isOther = exchange(&last.site, with: dot.site) != dot.site
    out.write(number: (dot.counter - counter).zigzag << 2 | (isOther ? 1 : 0))
    if isOther { out.write(number: spans.index(of: dot.site)!) }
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
    let heading = Heading(shape: shape, names: key.names)
    let index = keys.index(of: heading)
    // A new key is its shape, and whether it has had other names.
    let code = index.map { $0 + 16 } ?? Int(shape.rawValue) << 1 | (key.names.count > 1 ? 1 : 0)
    out.write(number: code << 1 | (isLast ? 1 : 0))
    guard index == nil else { return }
    keys.set((), for: heading)
    if key.names.count > 1 { out.write(number: key.names.count) }
    for name in key.names { out.write(name) }
  }

  private mutating func write(_ list: ListName) {
    write(container: list.owner)
    write(list.key, list.shape)
  }

  // MARK: Containers

  private mutating func writeHead(of record: ContainerRecord) {
    let definition = record.definition
    let home = definition?.home
    let isAtLastHome = home != nil && home == last.home
    let naming: UInt8 = record.name == 0 ? 0 : home == nil ? 1 : isAtLastHome ? 3 : 2
    write(
      UInt8(
        naming[0], naming[1], definition != nil, definition?.kind != nil,
        definition?.stamp == last.stamp,
        !record.presence.isEmpty, !record.places.isEmpty, !record.members.isEmpty))
    if naming == 1 { out.write(fixed: record.name) }
    if naming == 2 {
      write(home!)
      last.home = home
    }
    if let definition {
      out.write(definition.id)
      if let kind = definition.kind { out.write(kind) }
      write(definition.stamp)
    }
    containers.set((), for: record.name)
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
    for (index, (list, seat)) in record.places.enumerated() {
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
    for (index, member) in record.members.enumerated() {
      write(member.key, member.shape, isLast: index == record.members.count - 1)
      write(member)
    }
  }

  // MARK: Members

  private mutating func write(_ member: MemberRecord) {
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
    for (index, entry) in register.entries.enumerated() {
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
      && (lhs.key === rhs.key || lhs.key.names == rhs.key.names)
  }
}
