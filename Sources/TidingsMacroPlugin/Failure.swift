/// Why input can't be handled. It becomes a compiler error.
struct Failure: Error, Equatable {
  let message: String
  /// Where in the input, in bytes.
  let offset: Int

  init(_ message: String, at offset: Int = 0) {
    self.message = message
    self.offset = offset
  }
}

extension UInt8 {
  /// Whether this byte is one of the ASCII `characters`.
  func isAny(of characters: StaticString) -> Bool {
    characters.withUTF8Buffer { $0.contains(self) }
  }
}
