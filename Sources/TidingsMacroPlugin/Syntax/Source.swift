/// A piece of a user's file, and where it starts there.
struct Source {
  let bytes: [UInt8]
  let fileName: String
  let offset: Int
  let line: Int
  let column: Int

  var shortFileName: Substring { fileName.split(separator: "/").last ?? "" }

  func text(_ range: Range<Int>) -> String { String(decoding: bytes[range], as: UTF8.self) }

  /// The line and column in the file of the byte at `index`.
  func position(of index: Int) -> (line: Int, column: Int) {
    var position = (line: line, column: column)
    for current in 0..<index {
      let isCRLF = bytes[current...].starts(with: "\r\n".utf8)
      if bytes[current].isAny(of: "\r\n") && !isCRLF {
        position = (position.line + 1, 1)
      } else {
        position.column += 1
      }
    }
    return position
  }
}
