import Foundation

/// What a whole document may be. Saving keeps to the same limits, so what was saved always opens.
package enum DocumentLimits {
  package static var size: Int { 256 << 20 }
  /// How many arrays and objects may lie inside each other.
  package static var depth: Int { 512 }

  /// How many keys a container may have. Each unknown one is reported, which takes more memory than its bytes.
  static var keys: Int { 10_000 }

  /// Throws unless an array or an object may begin at `path`.
  static func checkDepth(at path: ModelPath) throws {
    if stackLacksRoom() { throw path.error(tooDeepForStack) }
    if path.length >= depth { throw path.error("It is nested over \(depth) deep.") }
  }

  static func check(size: Int) throws {
    if size > Self.size { throw ModelPath().error("The document is over \(Self.size >> 20) MiB.") }
  }
}

extension JSON {
  /// Reads a file as people save it: in any of JSON's encodings, and perhaps with a comma too many.
  init(document data: Data, for decoder: JSONDecoder) throws {
    if data.isEmpty { throw ModelPath().error("The document is empty.") }
    try DocumentLimits.check(size: data.count)
    do {
      try self.init(
        parsing: Self.utf8(of: data), depthLimit: DocumentLimits.depth, allowsTrailingCommas: true)
    } catch {
      guard #available(iOS 15, macOS 12, tvOS 15, watchOS 8, *), decoder.allowsJSON5,
        let lenient = try? decoder.decode(JSONValue.self, from: data)
      else { throw ModelPath().error("The document is not valid JSON. " + error.reason) }
      self = lenient.json
    }
  }

  /// A JSON text begins with a byte order mark or with ASCII, so its first bytes name its encoding.
  private static func utf8(of data: Data) -> [UInt8] {
    let start = Array(data.prefix(4)) + [1, 1, 1]
    let encoding: String.Encoding? =
      switch (start[0], start[1], start[2], start[3]) {
      case (0, 0, _, _): .utf32BigEndian
      case (_, _, 0, 0): .utf32LittleEndian
      case (0, _, _, _), (0xFE, 0xFF, _, _): .utf16BigEndian
      case (_, 0, _, _), (0xFF, 0xFE, _, _): .utf16LittleEndian
      default: nil
      }
    return encoding.flatMap { String(data: data, encoding: $0) }.map { Array($0.utf8) }
      ?? Array(data)
  }
}
