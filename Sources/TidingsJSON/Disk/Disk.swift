internal import CTidings
import Foundation

/// What tells one version of a file from another, with no need to read it.
package struct FileStamp: Equatable, Sendable {
  package let isFile: Bool, isFolder: Bool
  package let size: Int
  private let inode: UInt64
  private let modified: Int64
  private let changed: Int64

  fileprivate init(_ facts: tidings_file_facts) {
    (isFile, isFolder, size) = (facts.is_file, facts.is_folder, Int(clamping: facts.size))
    (inode, modified, changed) = (facts.inode, facts.modified, facts.changed)
  }

  /// The seconds since anything about the file changed.
  package var age: Double { Date().timeIntervalSince1970 - Double(changed) / 1e9 }

  /// For how many more seconds a write may leave this stamp as it is, since the kernel's clock for files ticks only every
  /// few milliseconds. Nil once that is over.
  var freshness: Double? { 0..<0.012 ~= age ? max(0, 0.012 - age) : nil }

  /// Whether the two differ by no more than a rename or a change of permissions.
  func hasContent(of other: FileStamp) -> Bool {
    (inode, size, modified) == (other.inode, other.size, other.modified)
  }
}

/// One version of a file.
package struct FileContent: Sendable {
  package let data: Data
  package let stamp: FileStamp
  /// Whether a write that came after the read may have left the stamp as it was.
  package var wasFresh = false
}

/// Looks at files and reads them. It takes no file lock, since iOS kills an app that is suspended with one.
package enum Disk {
  /// Nil if nothing is there.
  package static func stamp(of path: FilePath) throws(FileError) -> FileStamp? {
    var facts = tidings_file_facts()
    if tidings_facts_at(path.description, &facts) == 0 { return FileStamp(facts) }
    if errno == ENOENT { return nil }
    throw failure("It can't be reached", at: path)
  }

  static func stamp(ofOpen file: Int32) -> FileStamp {
    var facts = tidings_file_facts()
    tidings_facts_of(file, &facts)
    return FileStamp(facts)
  }

  /// Nil if nothing is there. Throws for what is no plain file, or is too large to be a document.
  package static func read(_ path: FilePath) throws(FileError) -> FileContent? {
    // Opening a pipe would wait for its writer.
    let file = open(path.description, O_RDONLY | O_NONBLOCK | O_CLOEXEC)
    if file < 0 && errno == ENOENT { return nil }
    guard file >= 0 else { throw failure("It can't be read", at: path) }
    defer { close(file) }
    let stamp = stamp(ofOpen: file)
    guard stamp.isFile else {
      throw FileError(
        .system, at: path, stamp.isFolder ? "It is a folder." : "It is no plain file.")
    }
    guard stamp.size <= DocumentLimits.size else {
      throw FileError(.tooLarge, at: path, "It is over \(DocumentLimits.size >> 20) MiB.")
    }
    let wasFresh = stamp.freshness != nil
    var data = Data(count: stamp.size)
    let count = data.withUnsafeMutableBytes { bytes in
      transfer(bytes.count) { Foundation.read(file, bytes.baseAddress! + $0, bytes.count - $0) }
    }
    guard let count else { throw failure("It can't be read", at: path) }
    return FileContent(data: data.prefix(count), stamp: stamp, wasFresh: wasFresh)
  }

  /// Repeats a read or a write, which gets its offset, until `count` bytes have moved or the file ends. Nil if it fails.
  static func transfer(_ count: Int, _ call: (Int) -> Int) -> Int? {
    var done = 0
    while done < count, case let moved = call(done), moved != 0 {
      if moved < 0 && errno != EINTR { return nil }
      done += max(0, moved)
    }
    return done
  }

  /// Nil if there is no such folder.
  package static func names(in folder: FilePath) throws(FileError) -> [String]? {
    guard let stamp = try stamp(of: folder) else { return nil }
    guard stamp.isFolder else { throw FileError(.system, at: folder, "It is no folder.") }
    do { return try FileManager.default.contentsOfDirectory(atPath: folder.description) } catch {
      throw FileError(
        .system, at: folder.description, "It can't be listed. \(error.localizedDescription)",
        underlying: error)
    }
  }

  /// Whether iCloud has the file, and has left only a stub of it here. If so, it is asked for the file.
  package static func fetchIfStub(_ path: FilePath) -> Bool {
    guard (try? stamp(of: path.folder[".\(path.name).icloud"])) != nil else { return false }
    #if canImport(Darwin)
      try? FileManager.default.startDownloadingUbiquitousItem(
        at: URL(fileURLWithPath: path.description))
    #endif
    return true
  }

  /// The error for the system call that has just failed.
  static func failure(_ what: String, at path: FilePath) -> FileError {
    FileError(.system, at: path, "\(what). \(String(cString: strerror(errno))).")
  }
}
