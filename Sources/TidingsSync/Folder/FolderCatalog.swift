import Foundation

/// Knows one document's files in a folder, and reads only those that are new or have changed.
final class FolderCatalog {
  typealias Piece = (bytes: [UInt8], extent: Extent)

  /// How many seconds a look waits for files that a sync service has to fetch. A later one takes those that come late.
  private static var patience: Double { 5 }
  /// After how many seconds with no change a partial file is taken for damaged.
  private static var deliveryTime: Double { 60 }

  private let path: FilePath
  let envelope: Envelope
  private let names: FolderNames
  private var files: [String: FolderFile] = [:]
  /// Nil once a whole file has gone.
  private var knownCoverage: Coverage? = Coverage()

  init(of path: FilePath, in envelope: Envelope) {
    (self.path, self.envelope, names) = (path, envelope, FolderNames(in: envelope))
  }

  /// The oldest first, as far as the clocks are right.
  var wholeFiles: [FolderFile] {
    files.values.filter { $0.parts != nil }.sorted { $0.name < $1.name }
  }

  /// What the whole files add up to.
  var coverage: Coverage {
    knownCoverage = knownCoverage ?? Coverage(of: wholeFiles.flatMap { $0.parts! })
    return knownCoverage!
  }

  var firstFailure: FileError? {
    let failures = files.values.compactMap {
      if case .unreadable(let error) = $0.state { error } else { nil }
    }
    return failures.min { $0.path < $1.path }
  }

  /// The partial files that nobody seems to be finishing, each once.
  func takeDamaged() -> [FilePath] {
    files.values.compactMap { file in
      guard case .partial = file.state, !file.isReported, file.stamp.age > Self.deliveryTime else {
        return nil
      }
      files[file.name]?.isReported = true
      return path[file.name]
    }
  }

  private func set(_ file: FolderFile?, for name: String) {
    if exchange(&files[name], with: file)?.parts != nil { knownCoverage = nil }
    knownCoverage?.add(file?.parts ?? [])
  }

  func refuse(_ name: String, for error: ReplicaError) {
    guard let stamp = files[name]?.stamp else { return }
    set(FolderFile(name: name, stamp: stamp, unreadable(name, for: error)), for: name)
  }

  private func unreadable(_ name: String, for error: ReplicaError) -> FolderFile.State {
    let kind: FileError.Kind =
      error.kind == .newerFormat ? .newer : error.kind == .tooLarge ? .tooLarge : .unreadable
    return .unreadable(FileError(kind, at: path[name].description, error))
  }

  // MARK: Looking

  /// Brings the catalog up to date. Given a replica's version, it returns the files that this has yet to merge.
  func look(forNewsTo version: Replica.Version?) throws(FileError) -> [String: Data] {
    var news: [String: Data] = [:]
    let deadline = DispatchTime.now() + Self.patience
    // If a file goes between the listing and the read, another process is folding, and has written one in its place.
    for _ in 0..<5 {
      let (begun, wasSteady) = try beginReads(forNewsTo: version)
      var isSteady = wasSteady
      for file in files.values.sorted(by: { $0.name < $1.name }) {
        guard case .reading(let read) = file.state,
          let result = read.result(by: begun.contains(file.name) ? deadline : .now())
        else { continue }
        var (found, data) = examine(result, of: file)
        if let version, found?.parts != nil {
          found?.isOffered = true
          if found?.isCovered(by: version) == false { news[file.name] = data }
        }
        set(found, for: file.name)
        isSteady = isSteady && found != nil
      }
      if isSteady { break }
    }
    // One that would have made too much wait may have found its predecessors.
    for file in files.values where !news.isEmpty {
      if case .unreadable(let error) = file.state, error.kind == .tooLarge,
        file.stamp.size <= DocumentLimits.size
      {
        set(nil, for: file.name)
      }
    }
    return news
  }

  private func beginReads(forNewsTo version: Replica.Version?) throws(FileError) -> (
    begun: Set<String>, isSteady: Bool
  ) {
    var (present, begun, isSteady) = (Set<String>(), Set<String>(), true)
    for name in try Disk.names(in: path) ?? [] {
      if let original = names.original(ofStub: name) { _ = Disk.fetchIfStub(path[original]) }
      guard names.includes(name) else { continue }
      let stamp = try Disk.stamp(of: path[name])
      isSteady = isSteady && stamp != nil
      guard let stamp, stamp.isFile else { continue }
      present.insert(name)
      if let known = files[name], !needsReading(known, at: stamp, for: version) { continue }
      set(FolderFile(name: name, stamp: stamp, .reading(PendingRead(of: path[name]))), for: name)
      begun.insert(name)
    }
    for name in files.keys where !present.contains(name) { set(nil, for: name) }
    return (begun, isSteady)
  }

  private func needsReading(_ file: FolderFile, at stamp: FileStamp, for version: Replica.Version?)
    -> Bool
  {
    switch file.state {
    case .reading: false
    case _ where file.stamp != stamp: true
    case .whole: !file.isOffered && version.map(file.isCovered) == false
    case .partial: file.wasFresh
    case .unreadable(let error): error.kind == .system
    }
  }

  /// What a read has shown. Nil if the file has gone.
  private func examine(_ result: Result<FileContent?, FileError>, of file: FolderFile) -> (
    FolderFile?, Data?
  ) {
    let name = file.name
    switch result {
    case .failure(let error):
      return (FolderFile(name: name, stamp: file.stamp, .unreadable(error)), nil)
    case .success(nil): return (nil, nil)
    case .success(let content?):
      let state: FolderFile.State
      do {
        let (bytes, ranges) = try envelope.open(content.data)
        state = .whole(
          try ranges.map { range throws(ReplicaError) in try Extent(of: bytes, in: range) })
      } catch {
        state = error.kind == .damaged ? .partial : unreadable(name, for: error)
      }
      var found = FolderFile(name: name, stamp: content.stamp, state)
      found.wasFresh = content.wasFresh
      return (found, content.data)
    }
  }

  // MARK: Writing

  /// Writes a new file of these parts.
  @discardableResult
  func add(_ pieces: [Piece]) throws(FileError) -> FolderFile {
    let (name, data) = (names.make(), envelope.data(of: pieces.map(\.bytes)))
    guard data.count <= DocumentLimits.size else {
      throw FileError(.tooLarge, at: path, "The edits are over \(DocumentLimits.size >> 20) MiB.")
    }
    let stamp: FileStamp?
    do { stamp = try Disk.create(path[name], with: data) } catch {
      // The name is new at each try, and the failure is not.
      throw FileError(error.kind, at: path, error.reason)
    }
    guard let stamp else { return try add(pieces) }
    var file = FolderFile(name: name, stamp: stamp, .whole(pieces.map(\.extent)))
    file.isSynced = true
    set(file, for: name)
    return file
  }

  /// Makes the files that others have put there survive a power cut.
  func syncAll() throws(FileError) {
    let due = files.values.filter { !$0.isSynced && $0.parts != nil }.map(\.name)
    guard !due.isEmpty else { return }
    for name in due { try Disk.sync(path[name]) }
    try Disk.sync(path)
    for name in due { files[name]?.isSynced = true }
  }

  /// The content of a whole file. Throws if it is no longer as it was.
  func data(of file: FolderFile) throws(FileError) -> Data {
    if let content = try Disk.read(path[file.name]), content.stamp == file.stamp {
      return content.data
    }
    throw FileError(.busy, at: path[file.name], "It has changed.")
  }

  /// Deletes files whose content is in others, which are synced.
  func delete(_ redundant: [FolderFile]) {
    for file in redundant where Disk.delete(path[file.name]) { files[file.name] = nil }
  }
}
