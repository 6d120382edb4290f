import Foundation

// A folder is a heap of files that each have some parts of the document, and never change. Nothing says which belong
// together. From the spans at the start of each part, the store works out which version the files add up to, and the
// scribe stages whatever the replica has beyond that. So one rule saves a new edit, passes on one that came over the
// network, and makes up for a file that was deleted or damaged.

/// The disk side of a `ReplicaFolder`.
///
/// Invariant for Sendable: apart from `shared`, it is used by one call of `work` at a time.
final class FolderStore: DiskSide, @unchecked Sendable {
  struct Shared: Sendable {
    /// The parts that are yet to be written.
    var staged: [FolderCatalog.Piece] = []
    /// What the files and those parts add up to, and what the replica had when it last staged.
    var coverage = Coverage()
    var wanted = Replica.Version()
    /// Whether the last look found that the files lack something that was staged. `coverage` can't tell that later, since
    /// the next staging fills the gap, and a flush must still go on until that is written.
    var hasLostFiles = false
    /// Whether the trash has been emptied, so that older files have what must go.
    var hasErased = false
    /// The files that the replica is to merge, and those that it has refused, by their names.
    var offers: [String: Data] = [:]
    var refusals: [String: ReplicaError] = [:]
  }

  let path: FilePath
  let shared = Locked(Shared())
  private let catalog: FolderCatalog
  private var folding = Folding()
  private var hasDeletedLeftovers = false

  init(at path: FilePath, in envelope: Envelope) {
    (self.path, catalog) = (path, FolderCatalog(of: path, in: envelope))
  }

  var isBehind: Bool { shared { !$0.staged.isEmpty || !$0.coverage.version.covers($0.wanted) } }
  var hasUnwritten: Bool { shared { !$0.staged.isEmpty } }

  func work(_ occasion: Occasion) -> DiskReport {
    var (report, hasSaved) = (DiskReport(), false)
    // Saving comes first, since a look may have to wait for a sync service.
    do { hasSaved = try save() } catch { report.saveFailure = error }
    do {
      try look(isMerging: occasion == .routine || occasion == .flush)
      report.readFailure = catalog.firstFailure
    } catch {
      (report.saveFailure, report.readFailure) = (report.saveFailure ?? error, error)
    }
    report.notes = catalog.takeDamaged().map {
      (
        .unsavable,
        "\($0) is damaged or cut short. Its edits are missing, unless another file has them."
      )
    }
    if report.saveFailure == nil && (hasSaved || occasion == .flush) {
      // What has been saved is of use only with the files that it builds on.
      do { try catalog.syncAll() } catch { report.saveFailure = error }
    }
    if report.saveFailure == nil && hasSaved {
      if shared({ exchange(&$0.hasErased, with: false) }) { folding.mustRewrite = true }
      // The folder is whole without this, and the next save tries again.
      try? folding.run(in: catalog)
    }
    report.hasNews = shared {
      $0.hasLostFiles = !$0.coverage.version.covers($0.wanted)
      return $0.hasLostFiles || !$0.offers.isEmpty
    }
    return report
  }

  /// Says whether there was anything to save.
  private func save() throws(FileError) -> Bool {
    let staged = shared { $0.staged }
    guard !staged.isEmpty else { return false }
    if !exchange(&hasDeletedLeftovers, with: true) { Disk.deleteLeftovers(in: path) }
    try catalog.add(staged)
    shared { $0.staged.removeFirst(staged.count) }
    return true
  }

  private func look(isMerging: Bool) throws(FileError) {
    let (refusals, wanted) = shared { (exchange(&$0.refusals, with: [:]), $0.wanted) }
    for (name, error) in refusals { catalog.refuse(name, for: error) }
    let offers = try catalog.look(forNewsTo: isMerging ? wanted : nil)
    let onDisk = catalog.coverage
    shared { shared in
      shared.offers.merge(offers) { $1 }
      shared.coverage = onDisk
      shared.coverage.add(shared.staged.map(\.extent))
    }
  }
}
