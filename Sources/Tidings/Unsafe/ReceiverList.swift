/// The observations that one receiver owns. Its state is 1 while it is paused.
struct ReceiverList: RecordList {
  let address: UnsafeMutableRawPointer

  @inline(__always)
  static func links(of record: ObservationRecord) -> ObservationRecord.Links {
    record.fields.pointee.inReceiver
  }

  @inline(__always)
  static func setLinks(_ links: ObservationRecord.Links, of record: ObservationRecord) {
    record.fields.pointee.inReceiver = links
  }

  var isPaused: Bool { state.value != 0 }

  func add(_ record: ObservationRecord) {
    locked {
      if isPaused { record.flags.insert(ObservationRecord.Flag.receiverPaused) }
      link(record)
      record.fields.pointee.isInReceiver = true
    }
  }

  func remove(_ record: ObservationRecord) {
    locked {
      guard record.fields.pointee.isInReceiver else { return }
      record.fields.pointee.isInReceiver = false
      discount()
      unlink(record)
    }
  }

  /// Pauses or resumes every observation, and returns the holders of those that now receive again.
  func setPaused(_ paused: Bool) -> [AnyObject] {
    let flag = ObservationRecord.Flag.receiverPaused
    var resumed: [AnyObject] = []
    locked {
      state.store(paused ? 1 : 0)
      forEachWhileLocked { record in
        if paused {
          record.flags.insert(flag)
        } else if record.flags.remove(flag) == flag {
          resumed.append(record.holder.takeUnretainedValue())
        }
      }
    }
    return resumed
  }

  // These two search the shorter list, so that neither one observer of many sources nor many
  // observers of one source take quadratic time to part.

  func observes(_ source: SourceList) -> Bool {
    var found = false
    let visit = { (record: ObservationRecord) in
      if joins(record, to: source) && record.isActive { found = true }
    }
    if count <= source.count { forEach(visit) } else { source.forEach(visit) }
    return found
  }

  func endAll(of source: SourceList) {
    if count <= source.count {
      endAll { joins($0, to: source) }
    } else {
      source.endAll { joins($0, to: source) }
    }
  }

  private func joins(_ record: ObservationRecord, to source: SourceList) -> Bool {
    record.fields.pointee.source == source && record.fields.pointee.receiver == self
  }
}
