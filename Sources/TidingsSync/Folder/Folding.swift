import Foundation

/// Keeps a folder near the size of its document, and its files few. It needs no model, so it runs off the actor.
///
/// Devices fold with no word to each other, so none must delete a file for the sake of another that is being deleted for
/// the sake of the first. Hence there are only two ways for a file to go:
///
/// - For a *snapshot*, a file that needs no other and has all of it. Of two equal snapshots, the smaller stays, and then
///   the one with the first name.
/// - For a *bundle*, a new file with the same parts. Snapshots are never bundled.
///
/// Either way it is outranked, by an order that all devices agree on and that has no circle.
struct Folding {
  private static var fileLimit: Int { 48 }
  private static var snapshotLimit: Int { 8 }

  /// Set if the next snapshot is due whatever it saves.
  var mustRewrite = false
  /// The size of the last snapshot that was worked out, and that of the files then.
  private var measured: (snapshot: Int, files: Int)?

  mutating func run(in catalog: FolderCatalog) throws {
    let (files, version) = (catalog.wholeFiles, catalog.coverage.version)
    let size = files.filter { $0.isCovered(by: version) }.reduce(0) { $0 + $1.stamp.size }
    let snapshots = files.filter { $0.ownVersion != nil }.map(\.stamp.size)
    let documentSize = max(measured?.snapshot ?? 0, snapshots.max() ?? 0)
    let isCrowded = files.count > Self.fileLimit
    let isForced = mustRewrite || snapshots.count > Self.snapshotLimit
    // The document may have shrunk, which only a snapshot shows. Its cost is spread over the bytes that were saved.
    let isWorthMeasuring =
      isCrowded && abs(size - (measured?.files ?? documentSize)) > documentSize / 64
    if isForced || isWorthMeasuring || size > documentSize + max(documentSize, 1000) {
      let snapshot = try snapshot(of: files, in: catalog)
      measured = (snapshot.bytes.count, size)
      if isForced || 2 * size > 3 * snapshot.bytes.count {
        try replace(files, by: snapshot, in: catalog)
        (measured, mustRewrite) = (nil, false)
      }
    }
    if catalog.wholeFiles.count > Self.fileLimit { try bundle(in: catalog) }
  }

  /// All that the files have, but for what waits.
  private func snapshot(of files: [FolderFile], in catalog: FolderCatalog) throws
    -> FolderCatalog.Piece
  {
    let document = Document()
    let inbox = Inbox(of: document)
    for file in files.sorted(by: { ($1.stamp.size, $0.name) < ($0.stamp.size, $1.name) }) {
      inbox.take(try inbox.read(catalog.data(of: file), in: catalog.envelope)) {
        _ = document.join($0)
      }
    }
    let bytes = document.bytes(after: Vector())
    return (bytes, try Extent(of: bytes, in: bytes.indices))
  }

  private func replace(
    _ files: [FolderFile], by snapshot: FolderCatalog.Piece, in catalog: FolderCatalog
  )
    throws
  {
    func rank(_ file: FolderFile) -> (Int, Int, String) {
      (file.stamp.size, file.name.utf8.count, file.name)
    }
    let version = Coverage(of: [snapshot.extent]).version
    let size = catalog.envelope.data(of: [snapshot.bytes]).count
    let present = files.filter { $0.ownVersion == version && $0.stamp.size <= size }
    let keeper = try present.min { rank($0) < rank($1) } ?? catalog.add([snapshot])
    catalog.delete(files.filter { $0.name != keeper.name && $0.isCovered(by: version) })
  }

  /// Puts the smallest files into one. A larger one joins them only if that doubles it, so no byte is written often.
  private func bundle(in catalog: FolderCatalog) throws {
    var (chosen, size) = ([FolderFile](), 0)
    for file in catalog.wholeFiles.sorted(by: { $0.stamp.size < $1.stamp.size })
    where file.ownVersion == nil {
      guard chosen.count < Self.fileLimit * 2 / 3 || file.stamp.size <= size else { break }
      chosen.append(file)
      size += file.stamp.size
    }
    var (pieces, seen) = ([FolderCatalog.Piece](), Set<ArraySlice<UInt8>>())
    for file in chosen.sorted(by: { $0.name < $1.name }) {
      let (bytes, ranges) = try catalog.envelope.open(catalog.data(of: file))
      for range in ranges where seen.insert(bytes[range]).inserted {
        // One part that can't be read would have the whole bundle refused.
        _ = try PartReader.part(from: ByteReader(bytes, in: range), in: Sites())
        pieces.append((Array(bytes[range]), try Extent(of: bytes, in: range)))
      }
    }
    guard chosen.count > 1 else { return }
    try catalog.add(pieces)
    catalog.delete(chosen)
  }
}
