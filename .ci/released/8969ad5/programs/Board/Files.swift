import Foundation
import TidingsJSON

extension Board {
  /// The board in `file`, or an empty one if there is no such file yet.
  static func load(from file: URL) -> Board {
    orQuit("Can't read \(file.path)") {
      let board = Board()
      do {
        let report = try board.restore(fromJSON: Data(contentsOf: file))
        guard report.unknownKeys.isEmpty else { throw UnknownKeys(keys: report.unknownKeys) }
      } catch CocoaError.fileReadNoSuchFile {}
      return board
    }
  }

  /// Replaces `file` in one go, so that a crash never leaves half a board.
  func save(to file: URL) {
    orQuit("Can't save \(file.path)") { try jsonData().write(to: file, options: .atomic) }
    print("Saved.")
  }
}

private struct UnknownKeys: Error, CustomStringConvertible {
  let keys: [String]

  var description: String { "Saving it would lose \(keys.joined(separator: ", "))." }
}

/// Runs `body`. If that throws, it ends the program with the reason, and status 1.
@discardableResult
func orQuit<Result>(_ failure: String, _ body: () throws -> Result) -> Result {
  do {
    return try body()
  } catch {
    let cause = (error as? CocoaError)?.underlying as NSError?
    let reason =
      cause?.domain == NSPOSIXErrorDomain
      ? String(cString: strerror(Int32(cause!.code))) : "\(error)"
    FileHandle.standardError.write(Data("\(failure): \(reason)\n".utf8))
    exit(1)
  }
}
