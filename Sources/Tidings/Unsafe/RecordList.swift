/// A doubly linked list of observations, stored in the first property of its owner.
///
/// Invariant: the owner empties the list before it is freed. So a thread that takes the list's lock
/// and finds that a record is still a member may use the list.
protocol RecordList: Equatable {
  var address: UnsafeMutableRawPointer { get }

  /// The links that this kind of list uses in `record`.
  static func links(of record: ObservationRecord) -> ObservationRecord.Links
  static func setLinks(_ links: ObservationRecord.Links, of record: ObservationRecord)
}

struct RecordListHead {
  /// Atomic, and therefore first. Each kind of list gives it its own meaning.
  var state: UInt64 = 0
  var first: ObservationRecord?
  var last: ObservationRecord?
  var count = 0
  /// Records that ended during the current delivery. Only a source has any.
  var firstEnded: ObservationRecord?
}

extension RecordList {
  @inline(__always)
  var head: UnsafeMutablePointer<RecordListHead> {
    address.assumingMemoryBound(to: RecordListHead.self)
  }

  @inline(__always) var state: AtomicWord { AtomicWord(at: address) }
  @inline(__always) var locked: Lock { Lock(guarding: address) }
  var count: Int { locked { head.pointee.count } }

  /// Appends `record`. The caller holds the lock.
  @inline(__always)
  func link(_ record: ObservationRecord) {
    let last = head.pointee.last
    Self.setLinks(.init(previous: last, next: nil), of: record)
    setNext(after: last, to: record)
    head.pointee.last = record
    head.pointee.count = head.pointee.count + 1
  }

  /// Takes `record` out. The caller holds the lock.
  @inline(__always)
  func unlink(_ record: ObservationRecord) {
    let links = Self.links(of: record)
    setNext(after: links.previous, to: links.next)
    if let next = links.next {
      var following = Self.links(of: next)
      following.previous = links.previous
      Self.setLinks(following, of: next)
    } else {
      head.pointee.last = links.previous
    }
  }

  /// Stops counting one record, which may stay linked for a while. The caller holds the lock.
  @inline(__always)
  func discount() { head.pointee.count = head.pointee.count - 1 }

  @inline(__always)
  private func setNext(after previous: ObservationRecord?, to record: ObservationRecord?) {
    guard let previous else { return head.pointee.first = record }
    var preceding = Self.links(of: previous)
    preceding.next = record
    Self.setLinks(preceding, of: previous)
  }

  /// Visits every record under the lock.
  @inline(__always)
  func forEach(_ visit: (ObservationRecord) -> Void) {
    locked { forEachWhileLocked(visit) }
  }

  @inline(__always)
  func forEachWhileLocked(_ visit: (ObservationRecord) -> Void) {
    var next = head.pointee.first
    while let record = next {
      next = Self.links(of: record).next
      visit(record)
    }
  }

  /// Those of the observations that have not ended.
  var handlesWhileLocked: [ObservationHandle] {
    var handles: [ObservationHandle] = []
    forEachWhileLocked { if $0.isActive { handles.append($0.borrowedHolder().object) } }
    return handles
  }

  /// Ends the chosen observations. All are marked before any handler is released, because a
  /// release can run a `deinit` that sends to the others (D4).
  @inline(__always)
  func endAll(where isChosen: (ObservationRecord) -> Bool = { _ in true }) {
    // Most lists hold one record, and that needs no array.
    var first: ObservationRecord?
    var others: [ObservationRecord] = []
    forEach { record in
      guard isChosen(record) else { return }
      record.flags.insert(ObservationRecord.Flag.ended)
      _ = record.holder.retain()
      if first == nil { first = record } else { others.append(record) }
    }
    guard let first else { return }
    first.end()
    first.holder.release()
    for record in others {
      record.end()
      record.holder.release()
    }
  }
}
