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
