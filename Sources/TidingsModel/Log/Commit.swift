/// The edits that one author made for one reason, with nobody else's in between.
package final class Commit {
  package let author: AnyAuthor
  package let reason: ChangeSet.Reason
  /// That of its first edit.
  package let position = Transaction.current.position
  /// For each reader, the moment of its channel. A commit is for those who observed before it began (D3).
  let moments: Few<UInt64>
  let needsParts: Bool
  let needsRows: Bool
  @exclusivity(unchecked) package private(set) var records: [Record] = []
  /// The time of its last record. Times count the records of an action.
  package private(set) var time: Int
  /// How many records have been read as parts.
  private var readCount = 0
  /// The order of each list of containers before the first removal or move that is still unread.
  private var orders: [ObjectIdentifier: RowTable.Snapshot] = [:]
  private var keptPlaces: [Int: [(member: Member, offset: Int)]]?

  init(after last: Commit?, of model: AnyObject, for readers: Few<any LogReader>) {
    let (author, tag) = Transaction.current.credit
    (self.author, reason, time) = (author ?? model, ChangeSet.Reason(tag), last?.time ?? 0)
    var (moments, needsParts, needsRows) = (Few<UInt64>(), false, false)
    for reader in readers {
      moments.append(reader.channel?.moment ?? 0)
      if reader.needs == .parts { (needsParts, needsRows) = (true, needsRows || reader.needsRows) }
    }
    (self.moments, self.needsParts, self.needsRows) = (moments, needsParts, needsRows)
  }

  /// Whether an edit that is made now belongs to it.
  func takesEdits(of model: AnyObject, for readers: Few<any LogReader>) -> Bool {
    let (author, tag) = Transaction.current.credit
    return self.author === author ?? model && reason == ChangeSet.Reason(tag)
      && moments.elementsEqual(readers) { $0 == $1.channel?.moment ?? 0 }
  }

  var hasUnreadRecords: Bool { readCount < records.count }

  func openRecord(of member: Member) -> Record? {
    hasUnreadRecords && records.last?.member === member ? records.last : nil
  }

  func add<Kind: Record>(_ record: Kind) -> Kind {
    time += 1
    record.time = time
    records.append(record)
    return record
  }

  /// Sends a feed's message about this commit, once the action has ended.
  package func send<Message>(
    _ message: Message, on channel: Channel, at moment: UInt64, from other: AnyAuthor? = nil,
    onDrop: @escaping () -> Void = {}
  ) {
    Transaction.current.sendSummary(
      message, on: channel, from: other ?? author, tagged: reason.tag, sentAt: moment,
      onDrop: onDrop)
  }

  // MARK: Parts

  func keepOrder(of member: Member) {
    guard needsRows, orders[ObjectIdentifier(member)] == nil else { return }
    orders[ObjectIdentifier(member)] = member.rows?.snapshot
  }

  /// Some records that follow each other, merged into one for each member.
  package struct Parts {
    /// With the rows of lists filled in.
    package var changed = Few<Record>()
    /// Those that leave an equal value, which may still be saved differently.
    package var quiet: [Record] = []
    /// The times before the first record and at the last.
    package let start: Int, end: Int
  }

  func takeParts(stoppingAt unfinished: Record?, _ replay: Replay, in index: ModelIndex) -> Parts {
    let unread = records[readCount...].prefix { $0 !== unfinished }
    readCount += unread.count
    let end = time - (records.count - readCount)
    var parts = Parts(start: end - unread.count, end: end)
    for record in Record.mergedByMember(unread.count == records.count ? records : Array(unread)) {
      let isChange = record.isChangeOfParts(replay)
      if isChange && needsRows { record.findRows(from: orders[record.target.id], in: index) }
      if needsRows { record.member.returningRows = nil }
      if isChange { parts.changed.append(record) } else { parts.quiet.append(record) }
    }
    if !orders.isEmpty && !hasUnreadRecords { orders = [:] }
    return parts
  }

  // MARK: Places

  /// The members that held a node as the commit ended, with its offset in each. The node must be on the
  /// way to one of the records.
  package func places(of node: ModelNode) -> [(member: Member, offset: Int)] {
    keptPlaces?[node.number] ?? node.parents.map { ($0, $0.rows?.offset(of: node.number) ?? 0) }
  }

  /// Call this before a later commit changes the index.
  func keepPlaces() {
    var (kept, due) = ([Int: [(member: Member, offset: Int)]](), records.flatMap(\.member.owners))
    while let node = due.popLast()?.node {
      guard kept[node.number] == nil else { continue }
      kept[node.number] = places(of: node)
      due += node.parents.flatMap(\.owners)
    }
    keptPlaces = kept
  }
}

extension ChangeSet.Reason {
  private static let all: [Self] = [.edit, .undo, .redo, .restore, .patch]

  fileprivate init(_ tag: Origin.Tag) { self = Self.all[Int(tag.code)] }

  /// What answers a restore or a patch is the model's own edit, so that it reaches the other side (M3).
  fileprivate var tag: Origin.Tag {
    .init(UInt8(Self.all.firstIndex(of: self)!), isPrivate: self == .restore || self == .patch)
  }
}

/// Runs `body` as a batch whose edits have this reason.
package func withBatch(
  as author: AnyAuthor?, for reason: ChangeSet.Reason, isolation: isolated (any Actor)?,
  _ body: () -> Void
) {
  withBatch(as: author, tagged: reason.tag, isolation: isolation, body)
}
