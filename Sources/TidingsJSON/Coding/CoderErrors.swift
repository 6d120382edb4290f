import Foundation

extension VarContainerError: LocalizedError {
  /// The same as `description`.
  public var errorDescription: String? { description }
}

extension VarContainerError {
  /// Puts an error that came from the value at `path` into words. It may name a place further in.
  init(_ error: any Error, at path: ModelPath) {
    let (inside, reason): ([any CodingKey], String)
    switch error {
    case let explained as VarContainerError:
      self = explained
      return
    case DecodingError.keyNotFound(let key, let context):
      (inside, reason) = (context.codingPath + [key], "The key is missing.")
    case DecodingError.valueNotFound(_, let context), DecodingError.typeMismatch(_, let context),
      DecodingError.dataCorrupted(let context):
      (inside, reason) = (context.codingPath, context.debugDescription)
    case EncodingError.invalidValue(_, let context):
      (inside, reason) = (context.codingPath, context.debugDescription)
    case let refusal as Refusal: (inside, reason) = ([], refusal.reason)
    default: (inside, reason) = ([], "The value can't be coded: \(error)")
    }
    let keys = inside.map { $0 as? PathKey ?? .key($0.stringValue) }
    self.init(
      at: keys.starts(with: path.keys) ? keys : path.keys, reason,
      underlying: error is Refusal ? nil : error)
  }
}

// The errors are those that any decoder throws, since a type's own code may catch them.

extension DecodingError {
  static func corrupt(_ reason: String, at path: ModelPath) -> DecodingError {
    .dataCorrupted(Context(codingPath: path.keys, debugDescription: reason))
  }
}

extension JSON {
  func mismatch(_ type: Any.Type, _ expected: String, at path: ModelPath) -> DecodingError {
    let context = DecodingError.Context(
      codingPath: path.keys, debugDescription: "Expected \(expected), but found \(noun).")
    return isNull ? .valueNotFound(type, context) : .typeMismatch(type, context)
  }
}
