/// The observations of one source, in the order they began.
///
/// Only the source's isolation domain delivers and adds, but any thread may remove (L3). A delivery
/// walks the list with no lock, so the two sides agree through the state word:
///
/// - The sender sets `delivering` for as long as it walks.
/// - A remover takes the lock and sets `edited`. If no delivery is running, it unlinks the record
///   and clears the bit. Otherwise it leaves the record in place, for the sender to unlink.
/// - A sender that finds `edited` set, at either end of a delivery, takes the lock.
struct SourceList: RecordList {
  private enum State {
    static let observed: UInt64 = 1
    static let delivering: UInt64 = 2
    static let edited: UInt64 = 4
  }

  let address: UnsafeMutableRawPointer

  @inline(__always)
  static func links(of record: ObservationRecord) -> ObservationRecord.Links {
    record.fields.pointee.inSource
  }

  @inline(__always)
  static func setLinks(_ links: ObservationRecord.Links, of record: ObservationRecord) {
    record.fields.pointee.inSource = links
  }

  @inline(__always)
  var isObserved: Bool { state.value & State.observed != 0 }

  var isBeingWalked: Bool { state.value & State.delivering != 0 }

  func add(_ record: ObservationRecord) {
    _ = record.holder.retain()
    locked {
      if head.pointee.count == 0 { state.insert(State.observed) }
      link(record)
      record.fields.pointee.isInSource = true
    }
  }

  func remove(_ record: ObservationRecord) {
    var attachment: Attachment?
    let isUnlinked = locked {
      guard record.fields.pointee.isInSource else { return false }
      record.fields.pointee.isInSource = false
      attachment = record.fields.pointee.attachment
      record.fields.pointee.attachment = attachment?.heir
      discount()
      if state.insert(State.edited) & State.delivering != 0 {
        if head.pointee.count == 0 { state.remove(State.observed) }
        record.fields.pointee.nextEnded = head.pointee.firstEnded
        head.pointee.firstEnded = record
        return false
      }
      unlink(record)
      becomeIdle()
      return true
    }
    if isUnlinked { record.dispose() }
    withExtendedLifetime(attachment) {}
  }

  /// Visits, as one delivery, every receiving observation that began by `moment`.
  @inline(__always)
  func forEachReceiving(begunBy moment: UInt64, _ visit: (ObservationRecord) -> Void) {
    whileDelivering {
      var next = head.pointee.first
      while let record = next, record.fields.pointee.start <= moment {
        if _fastPath(record.flags.value == 0) { visit(record) }
        next = record.fields.pointee.inSource.next
      }
    }
  }

  /// Runs `body`, during which no record is unlinked or disposed of. Calls must not nest.
  @inline(__always)
  func whileDelivering(_ body: () -> Void) {
    let busy = State.observed | State.delivering
    if _slowPath(!state.replace(State.observed, with: busy)) { beginAfterEdit() }
    body()
    if _slowPath(!state.replace(busy, with: State.observed)) { finishAfterEdit() }
  }

  @inline(never)
  private func beginAfterEdit() {
    locked { _ = state.insert(State.delivering) }
  }

  @inline(never)
  private func finishAfterEdit() {
    var ended: ObservationRecord?
    locked {
      // Moving the chain reverses it, which restores the order in which the records ended.
      while let record = head.pointee.firstEnded {
        head.pointee.firstEnded = record.fields.pointee.nextEnded
        record.fields.pointee.nextEnded = ended
        ended = record
        unlink(record)
      }
      becomeIdle()
    }
    while let record = ended {
      ended = record.fields.pointee.nextEnded
      record.dispose()
    }
  }

  private func becomeIdle() { state.store(head.pointee.first == nil ? 0 : State.observed) }
}

#if DEBUG
  extension SourceList {
    /// Visits, as one delivery, each observation that had begun before it and has not ended.
    func forEachUnended(_ visit: (ObservationHandle, _ start: UInt64) -> Void) {
      whileDelivering {
        let last = head.pointee.last
        var next = head.pointee.first
        while let record = next {
          let handle: Borrowed<ObservationHandle> = record.borrowedHolder()
          if record.isActive { visit(handle.object, record.fields.pointee.start) }
          next = record == last ? nil : record.fields.pointee.inSource.next
        }
      }
    }

    /// Shows a list to someone who doesn't hold its owner.
    ///
    /// Invariant: the owner closes it before it is freed. The flag is guarded by the list's lock.
    final class Window {
      private let list: SourceList
      private var isOpen = true

      init(on list: SourceList) { self.list = list }

      func close() { list.locked { isOpen = false } }

      var handles: [ObservationHandle] { list.locked { isOpen ? list.handlesWhileLocked : [] } }
    }
  }
#endif
