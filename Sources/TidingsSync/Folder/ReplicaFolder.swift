import Foundation

/// Keeps a replica in a folder, which any number of processes and devices may share.
///
/// ```swift
/// let replica = try Replica(board, document: "trip", as: "ann")
/// let folder = try ReplicaFolder(replica, at: url)
/// ```
///
/// It saves all that the replica has, whoever edited it, and merges what others put there. It does so for as long as it
/// lives, and saves once more as it dies, so store it. It holds the replica, and belongs to that one's actor or task.
public final class ReplicaFolder {
  private let saver: Autosaver
  private let state = SaveStatus()

  /// Merges what the folder has of the replica's document, and saves there from then on.
  ///
  /// - Parameters:
  ///   - replica: The replica.
  ///   - url: The folder, which is made if it is missing. Files that are not this document's are left alone.
  ///   - isolation: The model's actor. With none, others' changes wait for a flush or a reload.
  /// - Throws: A `FileError` if the folder is something else, or can't be listed.
  public init(_ replica: Replica, at url: URL, isolation: isolated (any Actor)? = #isolation) throws
  {
    let path = try FilePath(url)
    OpenSavers.settle(at: path, on: isolation)
    _ = try Disk.names(in: path)
    let store = FolderStore(at: path, in: replica.synchronizer.envelope)
    saver = Autosaver(at: path, store, on: isolation)
    let scribe = FolderScribe(of: replica, for: store, saver)
    withBatch(isolation: isolation) {
      if saver.workNow(.routine).hasNews && scribe.takeNews(isolation: isolation) {
        saver.workNow(.alone)
      }
      saver.start(with: scribe, state)
    }
  }

  deinit { saver.close() }

  /// Whether the folder has all edits.
  public var status: SaveStatus {
    saver.refreshStatus()
    return state
  }

  /// Returns once the edits so far would survive a power cut.
  ///
  /// - Throws: A `FileError` that says why they can't be saved. They are tried again each second.
  public func flush(isolation: isolated (any Actor)? = #isolation) async throws {
    try await saver.flush(isolation: isolation)
  }

  /// Merges now what others have put in the folder, as happens each second anyway.
  ///
  /// - Throws: A `FileError` if one of the document's files can't be read. The others have been merged. A file that has
  ///   come only in part is no error.
  public func reload(isolation: isolated (any Actor)? = #isolation) async throws {
    try await saver.reload(isolation: isolation)
  }

  /// What the timer calls.
  package var tick: @Sendable () async -> Void { saver.tick }
}
