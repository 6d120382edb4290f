import Foundation

/// Keeps a model in a JSON file.
///
/// ```swift
/// let file = try ModelFile(board, at: url)
/// board.title <- "Trip"  // On disk within about a second.
/// ```
///
/// It saves for as long as it lives, and once more as it dies, so store it. It holds the model only while that has
/// edits to hand over, so the model may own it. Both belong to one actor or task.
public final class ModelFile {
  private let saver: Autosaver
  private let state: SaveStatus

  /// Restores `model` from the file, if that exists, and saves it from then on.
  ///
  /// - Parameters:
  ///   - model: The root of the document.
  ///   - url: The file. It may be a symbolic link, and missing folders are made.
  ///   - migrations: Each brings the document from one version to the next. Only ever add to the end.
  ///   - encoder: Supplies formatting, strategies and `userInfo`. By default it matches the decoder.
  ///   - decoder: Supplies strategies and `userInfo`. By default it matches the encoder.
  ///   - isolation: The model's actor. With none, changes from outside wait for a flush or a reload.
  /// - Throws: A ``FileError`` that names the file and the cause. The file and the model are as they were.
  public init(
    _ model: some VarContainer, at url: URL, migrations: [(inout JSONValue) throws -> Void] = [],
    encoder: JSONEncoder? = nil, decoder: JSONDecoder? = nil,
    isolation: isolated (any Actor)? = #isolation
  ) throws {
    let path = try FilePath(url)
    OpenSavers.settle(at: path, on: isolation)
    let store = FileStore(at: path)
    let scribe = try FileScribe(
      of: model, for: store, migrations: migrations, encoder: encoder, decoder: decoder)
    let found = try store.read()
    let document = try found.map { try scribe.read($0, for: model) }
    saver = Autosaver(at: path, store, on: isolation)
    state = SaveStatus()
    (scribe.saver, scribe.file) = (saver, self)
    // Handlers may edit in answer to the restore, or look at the status.
    withBatch(isolation: isolation) {
      if let document { scribe.restore(from: document, isolation: isolation) }
      if document?.formerVersion != nil { saver.workNow(.alone) }
      saver.start(with: scribe, state)
    }
  }

  deinit { saver.close() }

  /// Whether the file has all edits.
  public var status: SaveStatus {
    saver.refreshStatus()
    return state
  }

  /// Returns once the edits so far would survive a power cut.
  ///
  /// - Throws: A ``FileError`` that says why they can't be saved. They are tried again each second.
  public func flush(isolation: isolated (any Actor)? = #isolation) async throws {
    try await saver.flush(isolation: isolation)
  }

  /// Takes in now what another program has changed, as happens each second anyway. The author of those edits is this file.
  ///
  /// - Throws: A ``FileError`` that says why the file can't be read. The file and the model are as they were.
  public func reload(isolation: isolated (any Actor)? = #isolation) async throws {
    try await saver.reload(isolation: isolation)
  }

  /// What the timer calls.
  package var tick: @Sendable () async -> Void { saver.tick }
}
