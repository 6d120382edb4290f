import Foundation

/// A read on a thread of its own, so that one which blocks holds up neither the saves nor the other files.
final class PendingRead: Sendable {
  private let outcome = Locked<Result<FileContent?, FileError>?>(nil)
  private let done = DispatchSemaphore(value: 0)

  init(of path: FilePath) {
    DispatchQueue(label: "Tidings.PendingRead").async {
      let result = Result { () throws(FileError) in try Disk.read(path) }
      self.outcome { $0 = result }
      self.done.signal()
    }
  }

  /// Nil if it has not ended by the deadline.
  func result(by deadline: DispatchTime) -> Result<FileContent?, FileError>? {
    if outcome({ $0 == nil }) { _ = done.wait(timeout: deadline) }
    return outcome { $0 }
  }
}
