import Foundation

extension RestorePlan {
  /// Reads a whole document, as a file has it.
  func read(document data: Data, into model: any VarContainer) throws {
    if data.isEmpty { throw VarContainerError(at: [], "The document is empty.") }
    // Foundation takes this mark of UTF-32 for that of UTF-16, and does fine without it.
    let data = data.starts(with: [0xFF, 0xFE, 0, 0]) ? Data(data.dropFirst(4)) : data
    var isParsed = false
    do {
      try decode(data) { decoder in
        isParsed = true
        try self.read(model, at: Seat(root: model), from: decoder.container(keyedBy: NamedKey.self))
        try self.finish()
      }
      // A cycle is refused wherever it is, and reading has followed only what stays in its place.
      if pool.hasReleased { try check(model, at: Seat(root: model)) }
    } catch {
      let explained = VarContainerError(error, at: [], skipping: 0)
      guard !isParsed || explained.reason == VarContainerError.invalidText else { throw explained }
      // On Linux, the decoder doesn't say what is wrong or where.
      let fault = data.isUTF8 ? JSONScanner.fault(in: Array(data)) : nil
      throw VarContainerError(
        at: explained.steps, VarContainerError.invalidText + (fault.map { " " + $0 } ?? ""),
        underlying: explained.underlyingError)
    }
  }

  /// Has the user's decoder parse `data`, and calls `body` with the root.
  func decode(_ data: Data, _ body: @escaping (any Decoder) throws -> Void) throws {
    let decoder = codecs.decoder!
    outline = Outline(of: data, for: decoder)
    defer { pool.clear() }
    try Root.$body.withValue(Confined(body)) { _ = try decoder.decode(Root.self, from: data) }
  }
}

private struct Root: Decodable {
  /// Hands the work over without changing the user's decoder. Decoding is synchronous, so the closure
  /// stays in the caller's domain.
  @TaskLocal static var body: Confined<(any Decoder) throws -> Void>?

  init(from decoder: any Decoder) throws { try Self.body?.value(decoder) }
}
