internal import CTidings
import Foundation

// Every file is written the same way, so that a crash or a power cut at any point leaves the old one or the new one:
//
// 1. The bytes go into a hidden, temporary file in the same folder.
// 2. That file is synced.
// 3. It gets its name, in one step.
// 4. The folder is synced.

extension Disk {
  /// Writes a file where none is, with the permissions of `model` if that exists. Nil if the name is taken.
  package static func create(_ path: FilePath, with data: Data, like model: FilePath? = nil)
    throws(FileError) -> FileStamp?
  {
    try makeFolder(path.folder)
    let temporary = try TemporaryFile(of: data, for: path, like: model)
    guard tidings_rename_to_new(temporary.path.description, path.description) == 0 else {
      if errno == EEXIST { return nil }
      throw failure("It can't be saved", at: path)
    }
    return try temporary.finish()
  }

  /// Writes a file in place of one version of it. Nil if that is no longer there.
  ///
  /// Another program may save between the last look and the swap. Then `keep` gets the path that its version has now,
  /// and must move it from there.
  static func replace(
    _ expected: FileStamp, at path: FilePath, with data: Data, keep: (FilePath) -> Void
  ) throws(FileError) -> FileStamp? {
    // A rename would get past the permissions of a file that is meant to stay as it is.
    guard access(path.description, W_OK) == 0 || errno == ENOENT else {
      throw failure("It can't be saved", at: path)
    }
    let temporary = try TemporaryFile(of: data, for: path, like: path)
    guard try stamp(of: path)?.hasContent(of: expected) == true else { return nil }
    if tidings_swap(temporary.path.description, path.description) == 0 {
      if (try? stamp(of: temporary.path))?.hasContent(of: expected) == true {
        delete(temporary.path)
      } else {
        keep(temporary.path)
      }
    } else if errno == ENOENT {
      return nil
    } else if errno != ENOTSUP || rename(temporary.path.description, path.description) != 0 {
      throw failure("It can't be saved", at: path)
    }
    return try temporary.finish()
  }

  /// Writes a file beside `path`, with its permissions and with `note` in its name, unless an equal one is there.
  static func keep(_ data: Data, beside path: FilePath, noted note: String) throws(FileError)
    -> (path: FilePath, stamp: FileStamp)
  {
    for attempt in 1... {
      let copy = path.sibling(noted: note, attempt: attempt)
      if let present = try stamp(of: copy) {
        guard present.size == data.count, (try? read(copy))?.data == data else { continue }
        try sync(copy)
        return (copy, present)
      }
      if let stamp = try create(copy, with: data, like: path) { return (copy, stamp) }
    }
    fatalError("No folder has that many files.")
  }

  /// Gives `file` a name beside `path`, and returns where it is then.
  static func move(_ file: FilePath, beside path: FilePath, noted note: String) -> FilePath {
    for attempt in 1... {
      let copy = path.sibling(noted: note, attempt: attempt)
      if tidings_rename_to_new(file.description, copy.description) == 0 { return copy }
      guard errno == EEXIST else { break }
    }
    return file
  }

  /// Says whether the file is gone.
  @discardableResult
  package static func delete(_ path: FilePath) -> Bool {
    unlink(path.description) == 0 || errno == ENOENT
  }

  /// Makes a file or a folder survive a power cut, whoever wrote it. One that has gone, or that may not be read, is let be.
  package static func sync(_ path: FilePath) throws(FileError) {
    let file = open(path.description, O_RDONLY | O_NONBLOCK | O_CLOEXEC)
    defer { if file >= 0 { close(file) } }
    guard file >= 0 ? tidings_sync(file) == 0 : errno == ENOENT || errno == EACCES else {
      throw failure("It can't be synced", at: path)
    }
  }

  private static func makeFolder(_ link: FilePath) throws(FileError) {
    guard try stamp(of: link) == nil, case let folder = link.target else { return }
    try makeFolder(folder.folder)
    guard mkdir(folder.description, 0o777) == 0 || errno == EEXIST else {
      throw failure("The folder can't be made", at: folder)
    }
    try sync(folder.folder)
  }

  /// Deletes the temporary files of processes that were killed as they wrote.
  package static func deleteLeftovers(in folder: FilePath) {
    for name in (try? names(in: folder)) ?? [] {
      guard let writer = TemporaryFile.writer(of: name) else { continue }
      // A process id is given out again in time.
      let isOld = (try? stamp(of: folder[name]))?.age ?? 0 > 3600
      if isOld || kill(writer, 0) != 0 && errno == ESRCH { delete(folder[name]) }
    }
  }
}

/// A file that has its content and is synced, but doesn't have its name yet. It is deleted unless it is finished.
private final class TemporaryFile {
  let path: FilePath
  private let goal: FilePath
  private let file: Int32
  private var written: FileStamp?
  private var isFinished = false

  init(of data: Data, for goal: FilePath, like model: FilePath?) throws(FileError) {
    let model = model.flatMap { (try? Disk.stamp(of: $0))?.isFile == true ? $0 : nil }
    let path = goal.folder[".tidings-\(getpid())-\(UInt64.random(in: 0 ... .max)).tmp"]
    let file = open(
      path.description, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, model == nil ? 0o666 : 0o600)
    guard file >= 0 else { throw Disk.failure("It can't be saved", at: goal) }
    (self.path, self.goal, self.file) = (path, goal, file)
    let count = data.withUnsafeBytes { bytes in
      Disk.transfer(bytes.count) { write(file, bytes.baseAddress! + $0, bytes.count - $0) }
    }
    guard count == data.count else { throw Disk.failure("It can't be saved", at: goal) }
    tidings_touch(file)
    guard
      model.map({ tidings_copy_attributes($0.description, file) == 0 || errno == ENOENT }) != false,
      tidings_sync(file) == 0
    else { throw Disk.failure("It can't be saved", at: goal) }
    written = Disk.stamp(ofOpen: file)
  }

  deinit {
    close(file)
    if !isFinished { Disk.delete(path) }
  }

  /// Call this once it has been renamed.
  func finish() throws(FileError) -> FileStamp {
    isFinished = true
    // The rename has changed the stamp. So has anyone who has written to the file since, which must still show.
    let stamp = Disk.stamp(ofOpen: file)
    try Disk.sync(goal.folder)
    return stamp.hasContent(of: written!) ? stamp : written!
  }

  /// The process that made a file of this name, if it is one of these.
  static func writer(of name: String) -> Int32? {
    guard name.hasPrefix(".tidings-"), name.hasSuffix(".tmp") else { return nil }
    let parts = name.dropLast(4).split(separator: "-")
    return parts.count == 3 && UInt64(parts[2]) != nil ? Int32(parts[1]) : nil
  }
}
