/// Keeps the rows of all the groups of one list. It holds no group's live list, since each of those holds it.
final class Grouping<Key: Hashable, Element> {
  /// One group's rows. A ticket's outer number is the origin's slot.
  final class Bucket {
    let key: Key
    let members = GatheredRows<Element>()
    weak var list: LiveList<Element>?
    /// Its own slot among the buckets, once it has one.
    fileprivate var slot: Int?
    /// The origin's row that was last taken out, with its slot here, and the one that was last put in.
    @exclusivity(unchecked) fileprivate var lastOut = (row: -1, slot: 0)
    @exclusivity(unchecked) fileprivate var lastIn = -1

    init(_ key: Key) { self.key = key }
  }

  /// In the order that they were made.
  let buckets = GatheredRows<Bucket>()
  private let origin: RowSource<Element>
  private let closures: RowClosures
  private let keys: SlotTable<Few<Key>>
  @exclusivity(unchecked) private var bucketsByKey: [Key: Bucket] = [:]
  /// By the origin's slot, the buckets that the row is in and its slot in each.
  @exclusivity(unchecked) private var memberships: [Few<(bucket: Bucket, slot: Int)>] = []
  /// Counts the edits of `buckets`.
  private var round = 0

  init(_ origin: RowSource<Element>, by closure: RowClosure, in keys: SlotTable<Few<Key>>) {
    (self.origin, self.keys) = (origin, keys)
    closures = RowClosures(closure, for: origin.rows)
  }

  func update() {
    origin.read()
    closures.update()
    stopRecordingReads()
    closures.takeMarks { marks in
      var touched: [Bucket] = []
      memberships.grow(toHold: marks.news.count - 1, with: Few())
      for row in marks.slots { regroup(row, news: marks.news[row], touching: &touched) }
      apply(touched)
    }
  }

  private func regroup(_ row: Int, news: RowHistory.News, touching touched: inout [Bucket]) {
    for (bucket, slot) in exchange(&memberships[row], with: Few()) {
      if !bucket.members.gathering.isTouched { touched.append(bucket) }
      bucket.members.gathering.takeOut(slot)
      bucket.lastOut = (row, slot)
    }
    guard let element = origin.elements[row], let keys = keys[row] else { return }
    for key in keys {
      let bucket = bucketsByKey[key] ?? addBucket(for: key)
      guard exchange(&bucket.lastIn, with: row) != row else { continue }
      if !bucket.members.gathering.isTouched { touched.append(bucket) }
      let formerSlot = bucket.lastOut.row == row ? bucket.lastOut.slot : nil
      bucket.members.put(element, ticket: (row, 0), formerSlot: formerSlot, news: news)
    }
  }

  private func addBucket(for key: Key) -> Bucket {
    let bucket = Bucket(key)
    // A key that differs from itself, as NaN does, could never be found again.
    if key == key { bucketsByKey[key] = bucket }
    return bucket
  }

  private func apply(_ touched: [Bucket]) {
    let order = origin.rows.order
    var added: [Bucket] = []
    for bucket in touched {
      (bucket.lastOut.row, bucket.lastIn) = (-1, -1)
      // A list that has died can't say that its observers have gone.
      if bucket.list == nil { extendLifetime(bucket.members.rows.unannounced.take()) }
      bucket.members.apply(rank: { (order.offset(of: $0.outer) ?? .max, 0) }) { ticket, slot in
        memberships[ticket.outer].append((bucket, slot))
      }
      if bucket.slot == nil {
        buckets.put(bucket, ticket: (round, added.count), formerSlot: nil, news: .born)
        added.append(bucket)
      } else if bucket.members.rows.order.count == 0 {
        buckets.gathering.takeOut(bucket.slot!)
        bucketsByKey[bucket.key] = nil
      }
    }
    guard buckets.gathering.isTouched else { return }
    buckets.apply(rank: { $0 }) { ticket, slot in added[ticket.inner].slot = slot }
    round += 1
  }
}
