/// Reads the bytes of a part, and throws unless they are well formed. It adds the sites that they name, with no edits.
struct PartReader {
  /// How many members a container may have, and how many concurrent values or bases one member. Joining these takes
  /// the square of their number.
  static var fanLimit: Int { 4096 }

  private let sites: Sites
  private var input: ByteReader
  private var spans = Few<Part.Span>()
  /// For each span, the counter that was read last, and its end.
  private var counters = Few<(site: Int, last: Int64, limit: Int64)>()
  private var span = 0
  private var keys = Few<(key: Key, shape: Shape)>()
  private var records = Few<ContainerRecord>()
  private var last = PartWriter.Previous()
  /// How many bases the member that is being read has.
  private var baseCount = 0

  static func part(from input: ByteReader, in sites: Sites) throws(ReplicaError) -> Part {
    var reader = PartReader(sites: sites, input: input)
    return try reader.part(of: input.rest)
  }

  /// Reads no further than the spans, which come first.
  static func spans(from input: ByteReader, in sites: Sites) throws(ReplicaError) -> Few<Part.Span>
  {
    var reader = PartReader(sites: sites, input: input)
    _ = try reader.readSpans()
    return reader.spans
  }

  private init(sites: Sites, input: ByteReader) { (self.sites, self.input) = (sites, input) }

  /// Returns whether the part is a catch-up.
  private mutating func readSpans() throws(ReplicaError) -> Bool {
    let head = try input.number(below: 2 * Sites.limit)
    for _ in 0..<head >> 1 {
      let site = sites.add(try input.fixed(size: Sites.idSize))
      if site >= Sites.limit {
        throw ReplicaError(.tooLarge, "The document has over \(Sites.limit) editors and starts.")
      }
      let first = try input.number()
      var (from, count, round) = (first >> 1, first & 1 == 1 ? try input.number() : 0, UInt8(0))
      if first & 1 == 1 && count == 0 { (round, count) = (try input.byte(), try input.number()) }
      let limit = UInt64(Dot.counterLimit / 2)
      try input.require(
        from < limit && count < limit - from && from + count > 0, "a count of edits is out of range"
      )
      spans.append(Part.Span(site: site, from: Int64(from), to: Int64(from + count), round: round))
      counters.append((site, Int64(from + count), Int64(from + count)))
    }
    try input.require(
      spans.count < 2 || Vector(spans.lazy.map { $0.last }).count == spans.count,
      "an editor is named twice")
    return head & 1 == 1
  }

  private mutating func part(of bytes: ArraySlice<UInt8>) throws(ReplicaError) -> Part {
    let isCatchUp = try readSpans()
    var profiles: [(site: Int, profile: Sites.Profile)] = []
    for span in spans where span.from == 0 { profiles.append((span.site, try profile())) }
    var allFlags = Few<UInt8>()
    for _ in 0..<(try input.count()) {
      let flags = try input.byte()
      records.append(try readHead(flags))
      allFlags.append(flags)
    }
    for index in records.indices { try readBody(of: records[index], allFlags[index]) }
    try input.require(input.isAtEnd, "a part is longer than its content")
    return Part(
      isCatchUp: isCatchUp, spans: spans, containers: records, bytes: bytes, profiles: profiles)
  }

  private mutating func profile() throws(ReplicaError) -> Sites.Profile {
    let head = try input.number(below: 2 * Sites.limit)
    var profile = Sites.Profile(name: try input.text(), isStart: head & 1 == 1)
    for _ in 0..<head >> 1 { profile.predecessors.append(try edit()) }
    return profile
  }

  /// Reads things until one says that it is the last.
  @inline(__always)
  private mutating func series<List: RangeReplaceableCollection>(
    _ read: (inout Self) throws(ReplicaError) -> (List.Element, isLast: Bool)
  ) throws(ReplicaError) -> List {
    var items = List()
    while true {
      let (item, isLast) = try read(&self)
      items.append(item)
      if isLast { return items }
      if items.count == Self.fanLimit {
        throw ReplicaError(
          .tooLarge,
          "A container has over \(Self.fanLimit) members, or a member as many concurrent values.")
      }
    }
  }

  private func known<Value: RawRepresentable<UInt8>>(_ code: UInt8) throws(ReplicaError) -> Value {
    let value = Value(rawValue: code)
    try input.require(value != nil, "a code has no meaning")
    return value!
  }

  // MARK: References

  /// A position, an edit or none.
  private mutating func dot() throws(ReplicaError) -> Dot {
    let head = try input.number()
    let step = Int64(zigzag: head >> 2)
    switch head & 3 {
    case 3: return .none
    case 2:
      last.baseOffset += step
      try input.require(0..<Int64(Int32.max) ~= last.baseOffset, "a position is out of range")
      return Dot(base: try input.number(below: baseCount), offset: last.baseOffset)
    case let code:
      if code == 1 { span = try input.number(below: counters.count) }
      try input.require(span < counters.count, "an edit is out of range")
      let (site, last, limit) = counters[span]
      try input.require(1...limit ~= last + step, "an edit is out of range")
      counters[span].last += step
      return Dot(site: site, counter: last + step)
    }
  }

  private mutating func edit() throws(ReplicaError) -> Dot {
    let dot = try dot()
    try input.require(dot != .none && dot.site >= 0, "an edit is missing")
    return dot
  }

  private mutating func stamp(isLast: Bool) throws(ReplicaError) -> Stamp {
    if !isLast {
      last.stamp = Stamp(dot: try edit(), time: last.stamp.time &+ (try input.signed()))
    }
    try input.require(last.stamp != .none, "an edit is missing")
    return last.stamp
  }

  private mutating func turn() throws(ReplicaError) -> Int64 {
    last.turn &+= try input.signed()
    try input.require(last.turn > 0, "a move is out of range")
    return last.turn
  }

  private mutating func container() throws(ReplicaError) -> UInt64 {
    let code = try input.number(below: 2 * records.count + 3)
    if code < 2 { return code == 0 ? 0 : try input.fixed() }
    last.container += Int(Int64(zigzag: UInt64(code - 2)))
    try input.require(records.indices.contains(last.container), "a container is not there")
    return records[last.container].name
  }

  private mutating func key() throws(ReplicaError) -> (key: Key, shape: Shape, isLast: Bool) {
    let head = try input.number(below: 2 * (keys.count + 16))
    let (code, isLast) = (head >> 1, head & 1 == 1)
    if code >= 16 { return (keys[code - 16].key, keys[code - 16].shape, isLast) }
    let count = code & 1 == 1 ? try input.count(atMost: 64) : 1
    try input.require(count > 0, "a key has no name")
    let key =
      try count == 1
      ? Key(input.text()) : Key((0..<count).map { _ throws(ReplicaError) in try input.text() })
    let shape: Shape = try known(UInt8(code >> 1))
    keys.append((key, shape))
    return (key, shape, isLast)
  }

  private mutating func list() throws(ReplicaError) -> ListName {
    let (owner, (key, shape, _)) = (try container(), try key())
    try input.require(shape.holdsContainers, "an element is in something that is no list")
    return ListName(owner: owner, key: key, shape: shape)
  }

  // MARK: Containers

  private mutating func readHead(_ flags: UInt8) throws(ReplicaError) -> ContainerRecord {
    try input.require(flags[2] || flags >> 5 != 0, "a container has nothing to say")
    var name = flags & 3 == 1 ? try input.fixed() : 0
    if flags & 3 == 2 { last.home = try list() }
    var definition: ContainerRecord.Definition?
    if flags[2] {
      let (id, kind) = (try input.json() ?? .null, flags[3] ? try input.text() : nil)
      definition = .init(
        stamp: try stamp(isLast: flags[4]), id: id, kind: kind, home: flags[1] ? last.home : nil)
    }
    if flags[1] {
      try input.require(definition?.home != nil, "a container has no name")
      name = last.home!.name(id: definition!.id.identity, kind: definition!.kind)
    }
    return ContainerRecord(name: name, definition: definition)
  }

  private mutating func readBody(of record: ContainerRecord, _ flags: UInt8)
    throws(ReplicaError)
  {
    let definition = record.definition
    if let definition { last.stamp = definition.stamp }
    baseCount = 0
    if flags[5] {
      record.presence = try series { reader throws(ReplicaError) in try reader.presence() }
    }
    if flags[6] {
      record.places = try series { reader throws(ReplicaError) in try reader.place(definition) }
    }
    if flags[7] {
      record.members = try series { reader throws(ReplicaError) in try reader.member() }
    }
  }

  private mutating func presence() throws(ReplicaError) -> (Presence, isLast: Bool) {
    let (flags, dot) = (try input.byte(), try edit())
    if !flags[1] {
      last.seen = []
      for _ in 0..<(try input.count()) { last.seen.append(try edit()) }
      last.seen.sort { $0.site < $1.site }
    }
    return (Presence(kind: try known(flags >> 2), dot: dot, seen: last.seen), flags[0])
  }

  private mutating func place(_ definition: ContainerRecord.Definition?) throws(ReplicaError) -> (
    (list: ListName, seat: Seat), isLast: Bool
  ) {
    let flags = try input.byte()
    let (list, position) = (
      flags[1] ? definition?.home : try list(), flags[2] ? definition?.stamp.dot : try edit()
    )
    try input.require(list != nil && position != nil, "an element has no place")
    let turn = try turn()
    var seat = Seat(
      position: position!, turn: turn, entry: position!, entryTurn: turn,
      verdict: try known(flags >> 4))
    if !flags[3] { (seat.entry, seat.entryTurn) = (try dot(), Int64(clamping: try input.number())) }
    if seat.verdict != .none { seat.mark = try edit() }
    return ((list!, seat), flags[0])
  }

  // MARK: Members

  private mutating func member() throws(ReplicaError) -> (MemberRecord, isLast: Bool) {
    let (key, shape, isLast) = try key()
    let member = MemberRecord(key: key, shape: shape)
    let flags = shape == .value ? 1 : try input.byte()
    baseCount = 0
    if flags[0] { member.register = try register(isBare: shape == .text) }
    guard flags > 1 else { return (member, isLast) }
    for _ in 0..<(flags[1] ? try input.count() : 0) {
      member.counts.append((try edit(), try input.signed()))
    }
    for _ in 0..<(flags[2] ? try input.count() : 0) {
      let register = try register()
      let part = register.entries.lazy.compactMap(\.value).first
      member.keys.append(
        (part == nil ? try input.fixed() : KeyedState.identity(ofPart: part!), register))
    }
    if flags[3] {
      member.bases = try series { reader throws(ReplicaError) in try reader.base(of: shape) }
    }
    baseCount = member.bases.count
    if flags[4] { member.runs = try runs(isText: shape == .text) }
    for _ in 0..<(flags[5] ? try input.count() : 0) {
      let (flags, id) = (try input.byte(), try dot())
      try input.require(id != .none, "a row has no name")
      var row = ValueRow(content: flags[0] ? try register() : Register())
      if flags[1] { row.move = (try edit(), try turn()) }
      member.rows.append((id, row))
    }
    return (member, isLast)
  }

  private mutating func register(isBare: Bool = false) throws(ReplicaError) -> Register {
    var flags: UInt8 = 0
    var register = Register()
    register.entries = try series { reader throws(ReplicaError) in
      flags = try reader.input.byte()
      let stamp =
        isBare ? Stamp(dot: try reader.edit(), time: 0) : try reader.stamp(isLast: flags[1])
      let value = isBare ? nil : try reader.input.json()
      return (
        Register.Entry(kind: try reader.known(flags >> 4), stamp: stamp, value: value), flags[0]
      )
    }
    for _ in 0..<(flags[3] ? try input.count(atMost: Self.fanLimit) : flags[2] ? 1 : 0) {
      register.spent.append(UInt32(try input.fixed(size: 4)))
    }
    return register
  }

  private mutating func base(of shape: Shape) throws(ReplicaError) -> (Base, isLast: Bool) {
    let flags = try input.byte()
    var base = Base(
      digest: flags[2] ? 0 : try input.fixed(), content: .known, use: try known(flags >> 5))
    if flags[1] { (base.stamp, base.wasSet) = (try stamp(isLast: flags[4]), flags[3]) }
    if base.use != .none { base.mark = try edit() }
    if flags[1] { base.content = try content(of: shape, isWhole: flags[2]) }
    try input.require(base.content.isWhole == flags[2], "a first value is not whole")
    if flags[2] { base.digest = base.content.digest }
    return (base, flags[0])
  }

  private mutating func content(of shape: Shape, isWhole: Bool) throws(ReplicaError) -> Base.Content
  {
    if shape == .text {
      let text = isWhole ? try input.text() : nil
      return .text(
        text, length: text == nil ? try input.number(below: Int32.max) : text!.utf8.count)
    }
    let count = try input.count()
    guard shape.holdsContainers else {
      var values: [JSON?] = []
      values.reserveCapacity(count)
      for _ in 0..<count { values.append(try input.json()) }
      return .values(values)
    }
    var names: [UInt64] = []
    for _ in 0..<count { names.append(try container()) }
    let distinct = Set(names)
    try input.require(
      distinct.count == count && !distinct.contains(0) && (shape == .elements || count < 2),
      "a list has an element twice")
    return .elements(names)
  }

  private mutating func runs(isText: Bool) throws(ReplicaError) -> [Run] {
    var (runs, ended) = ([Run](), Set<Int>())
    var end: (site: Int, counter: Int64)?
    for _ in 0..<(try input.count()) {
      let flags = try input.byte()
      var run = Run(id: try dot())
      let limit = run.id.site < 0 || run.id == .none ? Int64(Int32.max) : counters[span].limit + 1
      if flags[4] {
        run.length = try input.number(
          below: isText ? min(Int64(Int32.max), limit - run.id.counter + 1) : 2)
      }
      if let end, end.site != run.id.site { ended.insert(end.site) }
      let start = end?.site == run.id.site ? end!.counter : 0
      end = (run.id.site, run.id.counter + Int64(run.length))
      try input.require(
        run.id != .none && run.length > 0 && run.id.counter >= start && !ended.contains(run.id.site)
          && (run.id.site >= 0 || !flags[0]),
        "positions are out of order")
      if flags[0] {
        run.anchor = Anchor(parent: flags[1] ? run.id + -1 : try dot(), isLeft: flags[2])
      }
      if flags[3] {
        run.deletion = try edit()
      } else if isText {
        run.bytes = try input.bytes(run.length)
      }
      runs.append(run)
    }
    return runs
  }
}
