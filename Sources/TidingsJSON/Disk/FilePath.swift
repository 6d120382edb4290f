import Foundation

/// An absolute path. Unlike a `URL`, it never asks the disk what it names.
package struct FilePath: Hashable, Sendable, CustomStringConvertible {
  package let description: String

  private init(_ text: String) { description = text }

  package init(_ url: URL) throws(FileError) {
    guard url.isFileURL, !url.path.utf8.contains(0) else {
      throw FileError(.system, at: url.absoluteString, "This is not the URL of a file.")
    }
    description = url.path
  }

  /// By scalars, since a slash and an accent that follows it are one `Character`.
  private var lastSlash: String.Index {
    description.unicodeScalars.lastIndex(of: "/") ?? description.startIndex
  }

  package var name: String { String(description.unicodeScalars[lastSlash...].dropFirst()) }

  package var folder: FilePath {
    let text = String(description.unicodeScalars[..<lastSlash])
    return FilePath(text.isEmpty ? "/" : text)
  }

  package subscript(name: String) -> FilePath { FilePath(description + "/" + name) }

  /// Where it leads if it is a symbolic link, whether or not anything is there.
  package var target: FilePath {
    var path = self
    for _ in 0..<40 {
      guard var next = try? FileManager.default.destinationOfSymbolicLink(atPath: path.description)
      else { break }
      while next.utf8.count > 1 && next.utf8.last == ascii("/") { next.unicodeScalars.removeLast() }
      path = next.utf8.first == ascii("/") ? FilePath(next) : path.folder[next]
    }
    return path
  }

  /// The same for all paths of one file.
  var canonical: String { URL(fileURLWithPath: description).resolvingSymlinksInPath().path }

  /// Such as `board (conflict).json` beside `board.json`, and `board (conflict 2).json` for the second attempt.
  func sibling(noted note: String, attempt: Int) -> FilePath {
    let name = name.unicodeScalars
    let dot = name.dropFirst().suffix(16).lastIndex(of: ".") ?? name.endIndex
    let ending = " (\(note)\(attempt > 1 ? " \(attempt)" : ""))" + String(name[dot...])
    var stem = String(name[..<dot])
    while stem.utf8.count + ending.utf8.count > 255 { stem.removeLast() }
    return folder[stem + ending]
  }
}

extension FileError {
  package init(_ kind: Kind, at path: FilePath, _ reason: String) {
    self.init(kind, at: path.description, reason)
  }
}
