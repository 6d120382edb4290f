/// Reads UTF-8 text from front to back, as the lexer and the JSON reader do.
protocol ByteScanner {
  var bytes: [UInt8] { get }
  var index: Int { get set }
}

extension ByteScanner {
  func peek(_ distance: Int = 0) -> UInt8? {
    index + distance < bytes.count ? bytes[index + distance] : nil
  }

  func isAt(_ text: String) -> Bool { bytes[index...].starts(with: text.utf8) }

  /// Moves past `text` if it comes next, and says whether it did.
  mutating func take(_ text: String) -> Bool {
    guard isAt(text) else { return false }
    index += text.utf8.count
    return true
  }
}

extension UInt8 {
  /// Whether this byte is one of the ASCII `characters`.
  func isAny(of characters: StaticString) -> Bool {
    characters.withUTF8Buffer { $0.contains(self) }
  }
}
