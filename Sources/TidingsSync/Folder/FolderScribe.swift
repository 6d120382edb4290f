import Foundation

/// The model side of a `ReplicaFolder`. It stages what the replica has and the folder lacks, and merges the folder's files.
final class FolderScribe: ReplicaFollower, ModelSide {
  private let replica: Replica
  private let store: FolderStore
  /// It holds this scribe until it is closed.
  private let saver: Autosaver
  private var synchronizer: Synchronizer { replica.synchronizer }

  /// The parts that wait in the replica, and that the folder has.
  private var savedWaiting: Set<[UInt8]> = []
  /// The document's count of erasures, as of the last that the folder knows of.
  private var erasureCount = 0
  private var isMerging = false

  init(of replica: Replica, for store: FolderStore, _ saver: Autosaver) {
    (self.replica, self.store, self.saver) = (replica, store, saver)
    synchronizer.add(self)
  }

  func replicaDidChange() { if !isMerging { saver.noteEdit() } }

  var canWait: Bool {
    let (held, sites) = (synchronizer.echo.held, synchronizer.document.sites)
    guard !held.isEmpty else { return false }
    let covered = store.shared { $0.coverage.version }
    let due = sites.all.indices.map { site in held.first { $0.site == site } ?? sites.last(of: site)
    }
    return due.allSatisfy { covered[sites[$0.site].id] >= $0.counter }
  }

  func stage() throws(FileError) {
    let (version, covered) = (replica.version, store.shared { $0.coverage.version })
    let document = synchronizer.document
    var parts: [[UInt8]] = []
    if !covered.covers(version) {
      synchronizer.catchUp()
      parts.append(document.bytes(after: covered.vector(in: document.sites)))
    }
    let waiting = synchronizer.inbox.waitingParts
    parts += waiting.filter { !savedWaiting.contains($0) }
    savedWaiting = Set(waiting)
    let hasErased = exchange(&erasureCount, with: document.erasureCount) != document.erasureCount
    // These bytes have been written or read here before.
    let extents = parts.map { try! Extent(of: $0, in: $0.indices) }
    store.shared { shared in
      shared.staged += zip(parts, extents).map { ($0, $1) }
      shared.coverage.add(extents)
      shared.wanted = version
      if hasErased { shared.hasErased = true }
    }
    if let omission = synchronizer.recorder.omission() {
      throw FileError(.unfitModel, at: store.path.description, omission)
    }
  }

  func takeNews(isolation: isolated (any Actor)?) -> Bool {
    // Large files mostly bring what the small ones need.
    let offers = store.shared { exchange(&$0.offers, with: [:]) }.sorted {
      ($1.value.count, $0.key) < ($0.value.count, $1.key)
    }
    let unsaved = synchronizer.inbox.waitingParts.filter { !savedWaiting.contains($0) }
    let erasures = synchronizer.document.erasureCount
    isMerging = true
    let refusals =
      offers.isEmpty
      ? [:] : try? synchronizer.merge(each: offers.map(\.value), isolation: isolation)
    isMerging = false
    savedWaiting = Set(synchronizer.inbox.waitingParts).subtracting(unsaved)
    erasureCount += synchronizer.document.erasureCount - erasures
    return store.shared { shared in
      for (offset, offer) in offers.enumerated() {
        if refusals == nil { shared.offers[offer.key] = offer.value }
        shared.refusals[offer.key] = refusals?[offset]
      }
      return !shared.refusals.isEmpty || shared.hasLostFiles
    }
  }
}
