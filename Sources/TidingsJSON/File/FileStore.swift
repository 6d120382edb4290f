import Foundation

/// The disk side of a `ModelFile`. It writes the outline, but only over a version of the file that is accounted for.
///
/// Invariant for Sendable: apart from `shared`, it is used by one call of `work` at a time, or before the first.
final class FileStore: DiskSide, @unchecked Sendable {
  /// What the model side makes of a version that another program has written.
  enum Verdict {
    case open
    /// It can't be read, so it stays.
    case refused(FileError)
    /// The model has changed too, so that version is to be kept under another name.
    case overruled
    /// The model has died, so nobody can tell.
    case unasked
  }

  struct Shared: Sendable {
    var outline = Outline()
    var style = TextStyle()
    /// These count the outline's changes: all so far, and those that the file or else the rescue copy has.
    var (revision, saved, rescued) = (0, 0, -1)
    /// Whether the outline is of a model that has never been read from a file, saved or edited.
    var isBlank = false
    /// The version of the file that the model was last read from or saved as, and whether that has been synced.
    var base: (content: FileContent, isDurable: Bool)?
    /// The version that the file has in place of that.
    var foreign: (content: FileContent, verdict: Verdict)?
    /// The file as it was before it was migrated, until a copy is beside it.
    var original: (data: Data, version: Int)?

    var isBehind: Bool { revision != saved || isBlank }

    mutating func begin(from content: FileContent, in style: TextStyle, formerVersion: Int?) {
      (base, foreign, self.style, isBlank) = ((content, false), nil, style, false)
      original = formerVersion.map { (content.data, $0) }
      (revision, saved) = (revision + (original == nil ? 1 : 2), revision + 1)
    }
  }

  let path: FilePath
  let shared = Locked(Shared())
  /// The text of one revision, until it is saved.
  private var rendered: (revision: Int, text: Result<Data, FileError>)?
  /// What the last write tried to save, which may be in the file though that failed.
  private var attempted: Data?
  /// Where the edits are while the file can't be written to.
  private var rescue: (path: FilePath, stamp: FileStamp)?
  private var hasDeletedLeftovers = false
  private var report = DiskReport()

  init(at path: FilePath) { self.path = path }

  var isBehind: Bool { shared { $0.isBehind } }
  var hasUnwritten: Bool { shared { $0.isBehind && $0.rescued != $0.revision } }

  /// The version that waits for a verdict, and whether there are edits that are not saved.
  var openQuestion: (content: FileContent, isUnsaved: Bool)? {
    shared {
      guard case (let content, .open)? = $0.foreign else { return nil }
      return (content, $0.revision != $0.saved)
    }
  }

  func answer(_ verdict: Verdict, about content: FileContent) {
    shared { if $0.foreign?.content.stamp == content.stamp { $0.foreign?.verdict = verdict } }
  }

  // MARK: Reading

  /// The file as it is now, or nil if there is none.
  func read() throws(FileError) -> FileContent? {
    if let rest = try Disk.stamp(of: path)?.freshness { Thread.sleep(forTimeInterval: rest) }
    if let content = try Disk.read(path) { return content }
    guard Disk.fetchIfStub(path.target) else { return nil }
    throw FileError(.busy, at: path, "iCloud has not brought it to this device yet.")
  }

  /// The version that is there, with the model side's verdict unless that is the base. Nil if there is no file.
  private func look(at state: Shared) throws(FileError) -> (FileContent, Verdict?)? {
    let stamp = try Disk.stamp(of: path)
    if let foreign = state.foreign, foreign.content.stamp == stamp { return foreign }
    if let base = state.base?.content, base.stamp == stamp {
      // Some file systems keep times to the second, so before a write only the content is trusted.
      if !state.isBehind { return (base, nil) }
      if try Disk.read(path)?.data == base.data { return (base, nil) }
    }
    let content = try read()
    let isBase = content.map { $0.data == state.base?.content.data || $0.data == attempted } == true
    shared { shared in
      // The model side may have taken a version since `state` was read.
      guard shared.saved == state.saved else { return }
      shared.foreign = isBase ? nil : content.map { ($0, .open) }
      if isBase { shared.base = (content!, false) }
    }
    return content.map { ($0, isBase ? nil : .open) }
  }

  // MARK: Working

  func work(_ occasion: Occasion) -> DiskReport {
    report = DiskReport()
    // A write is given up if the file changes under it.
    if !(0..<3).contains(where: { _ in attempt(occasion, with: shared { $0 }) }) {
      report.saveFailure = FileError(.busy, at: path, "Another program keeps changing it.")
    }
    // A model that nobody has edited is worth one try.
    shared { if $0.isBlank { $0.rescued = $0.revision } }
    return report
  }

  /// Says whether it has come to an end.
  private func attempt(_ occasion: Occasion, with state: Shared) -> Bool {
    let found: (content: FileContent, verdict: Verdict?)?
    do { found = try look(at: state) } catch { return standBy(for: error, with: state) }
    switch found?.verdict {
    case .refused(let error): return standBy(for: error, with: state)
    case .open where occasion != .alone:
      report.hasNews = occasion != .parting || !state.isBlank
      return true
    case .open, .unasked:
      report.hasNews = occasion == .alone
      guard state.revision != state.saved else { return true }
      let reason = "Another program has changed it, and the model has changed too."
      return standBy(for: FileError(.busy, at: path, reason), with: state)
    case .overruled, nil: break
    }
    do {
      if found == nil || found?.verdict != nil || state.isBehind {
        return try save(state, over: found)
      }
      if occasion == .flush && shared({ $0.base?.isDurable }) == false {
        for path in [path, path.target.folder] { try Disk.sync(path) }
        shared { $0.base?.isDurable = true }
      }
    } catch {
      report.saveFailure = error
      if occasion == .parting || occasion == .alone { saveBeside(state) }
    }
    return true
  }

  private func save(_ state: Shared, over found: (content: FileContent, verdict: Verdict?)?)
    throws(FileError) -> Bool
  {
    let (data, target) = (try text(of: state), path.target)
    if !exchange(&hasDeletedLeftovers, with: true) { Disk.deleteLeftovers(in: target.folder) }
    if let (original, version) = state.original {
      _ = try Disk.keep(original, beside: target, noted: "version \(version)")
    }
    let stamp: FileStamp?
    if let (content, verdict) = found {
      if verdict != nil && content.data != data {
        noteConflict(in: try Disk.keep(content.data, beside: target, noted: "conflict").path)
      }
      if verdict == nil && content.data == data && shared({ $0.base?.isDurable }) == true {
        stamp = content.stamp
      } else {
        attempted = data
        stamp = try Disk.replace(content.stamp, at: target, with: data, keep: keepAsConflict)
      }
    } else {
      attempted = data
      stamp = try Disk.create(target, with: data)
    }
    guard let stamp else { return false }
    shared { shared in
      guard shared.saved == state.saved else { return }
      (shared.base, shared.foreign) = ((FileContent(data: data, stamp: stamp), true), nil)
      (shared.saved, shared.isBlank, shared.original) = (state.revision, false, nil)
    }
    (rendered, attempted) = (nil, nil)
    dropRescue()
    return true
  }

  private func text(of state: Shared) throws(FileError) -> Data {
    if rendered?.revision != state.revision {
      let text = Result {
        let json = try Outline.json(of: state.outline.root) { state.outline.entries[$0] }
        let data = Data(json.text(in: state.style))
        // What is saved must open again, and an element may have moved to where its values lie too deep.
        _ = try JSON(document: data, for: JSONDecoder())
        return data
      }
      rendered = (
        state.revision,
        text.mapError { FileError(.unfitModel, at: path, ($0 as? Refusal)?.reason ?? "\($0)") }
      )
    }
    return try rendered!.text.get()
  }

  private func keepAsConflict(_ file: FilePath) {
    noteConflict(in: Disk.move(file, beside: path.target, noted: "conflict"))
  }

  private func noteConflict(in copy: FilePath) {
    let text =
      "\(path) has changed both here and in another program. The other's version is kept as \(copy)."
    report.notes.append((.fileConflict, text))
  }

  // MARK: When the file can't be written

  private func standBy(for error: FileError, with state: Shared) -> Bool {
    (report.saveFailure, report.readFailure) = (error, error)
    saveBeside(state)
    return true
  }

  /// Saves the edits in the rescue copy, which lasts until the file has them.
  private func saveBeside(_ state: Shared) {
    guard state.revision != state.saved, state.revision != state.rescued,
      let data = try? text(of: state)
    else { return }
    let target = path.target
    if let (copy, old) = rescue,
      let stamp = try? Disk.replace(old, at: copy, with: data, keep: keepAsConflict)
    {
      rescue = (copy, stamp)
    } else if let copy = try? Disk.keep(data, beside: target, noted: "unsaved") {
      rescue = copy
      report.notes.append(
        (.fileConflict, "\(path) can't be saved, so the model is kept as \(copy.path)."))
    } else {
      return
    }
    shared { $0.rescued = state.revision }
  }

  private func dropRescue() {
    guard let (copy, stamp) = rescue.take() else { return }
    if (try? Disk.stamp(of: copy))?.hasContent(of: stamp) == true { Disk.delete(copy) }
  }
}
