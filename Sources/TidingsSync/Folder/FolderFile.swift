/// What is known of one of a document's files in a folder.
struct FolderFile: Sendable {
  enum State {
    /// A read has begun, which may take until a sync service has fetched the file.
    case reading(PendingRead)
    case whole([Extent])
    /// Its checksum is wrong, most likely because the rest is yet to come.
    case partial
    case unreadable(FileError)
  }

  let name: String
  let stamp: FileStamp
  let state: State
  /// The version that it gives a new replica, if it needs no other file.
  private(set) var ownVersion: Replica.Version?
  /// The least version that has all of it.
  private var reach = Replica.Version()
  /// Whether the replica has been given it, or had all of it anyway.
  var isOffered = false
  var isSynced = false
  var isReported = false
  /// Whether it had only just been written when it was read, so that a further write may not show in its stamp.
  var wasFresh = false

  init(name: String, stamp: FileStamp, _ state: State) {
    (self.name, self.stamp, self.state) = (name, stamp, state)
    guard let parts else { return }
    for span in parts.lazy.flatMap(\.spans) { reach.raise(span.site, to: span.to) }
    if Coverage(of: parts).waiting.isEmpty { ownVersion = reach }
  }

  /// Nil unless it is whole.
  var parts: [Extent]? { if case .whole(let parts) = state { parts } else { nil } }

  func isCovered(by version: Replica.Version) -> Bool { parts != nil && version.covers(reach) }
}
