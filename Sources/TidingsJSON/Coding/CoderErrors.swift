import Foundation

extension VarContainerError: LocalizedError {
  /// The same as `description`.
  public var errorDescription: String? { description }
}

/// Puts a coder's errors into words of the document and the model.
extension VarContainerError {
  /// An error for the value at `steps`, which the coder had under one key of the container at `path`.
  init(_ error: any Error, at steps: [Step], under path: [any CodingKey]) {
    self.init(error, at: steps, skipping: path.count + 1)
  }

  /// The coder's path may lead further in. Its first `skipped` keys stand for `steps`.
  init(_ error: any Error, at steps: [Step], skipping skipped: Int) {
    if let explained = error as? VarContainerError {
      self = explained
      return
    }
    let (keys, reason) = Self.explain(error)
    let inside = keys.dropFirst(skipped).map {
      $0.intValue.map(Step.offset) ?? .key($0.stringValue)
    }
    self.init(at: steps + inside, reason, underlying: error)
  }

  private static func explain(_ error: any Error) -> (keys: [any CodingKey], reason: String) {
    switch error {
    case DecodingError.keyNotFound(let key, let context):
      (context.codingPath + [key], "The key is missing.")
    case DecodingError.valueNotFound(let type, let context):
      (context.codingPath, "Expected \(noun(for: type)), but found null.")
    case DecodingError.typeMismatch(let type, let context):
      (context.codingPath, mismatch(of: type, context.debugDescription))
    case DecodingError.dataCorrupted(let context):
      (context.codingPath, context.debugDescription + detail(of: context.underlyingError))
    case EncodingError.invalidValue(_, let context):
      (context.codingPath, context.debugDescription + detail(of: context.underlyingError))
    default:
      ([], parserReason(for: error) ?? "The value can't be coded: \(error)")
    }
  }

  private static func noun(for type: Any.Type) -> String {
    let name = "\(type)"
    if ["Dictionary<", "KeyedDecoding"].contains(where: name.hasPrefix) { return "an object" }
    if ["Array<", "UnkeyedDecoding"].contains(where: name.hasPrefix) { return "an array" }
    return name
  }

  /// The decoder's own sentence names its own types. Any other comes from the user's code.
  private static func mismatch(of type: Any.Type, _ sentence: String) -> String {
    guard sentence.hasPrefix("Expected to decode") else { return sentence }
    let words = sentence.lowercased().split(separator: " ").drop { $0 != "found" }.joined()
    let kinds = [
      ("dictionary", "an object"), ("array", "an array"), ("string", "a string"),
      ("bool", "a Boolean"), ("number", "a number"), ("null", "null"),
    ]
    let found = kinds.first { words.contains($0.0) }?.1 ?? "something else"
    return "Expected \(noun(for: type)), but found \(found)."
  }

  /// The parser reads numbers and strings only when they are asked for, and then throws errors of a
  /// private type.
  private static func parserReason(for error: any Error) -> String? {
    let name = String(reflecting: type(of: error))
    guard name.hasPrefix("Foundation"), name.hasSuffix(".JSONError") else { return nil }
    let parts = "\(error)".split(separator: "\"")
    guard parts.count > 1, parts[0].hasPrefix("numberIsNot") else { return invalidText }
    return "The number \(String(parts[1]).shortened) doesn't fit its type."
  }

  static var invalidText: String { "The document is not valid JSON." }

  private static func detail(of error: (any Error)?) -> String {
    guard let error else { return "" }
    if let reason = parserReason(for: error) { return " " + reason }
    return " \((error as NSError).userInfo[NSDebugDescriptionErrorKey] ?? error)"
  }
}

extension String {
  /// Text from a document, cut to a length that suits an error.
  var shortened: String { shortened(to: 60) }

  func shortened(to length: Int) -> String {
    unicodeScalars.dropFirst(length).isEmpty ? self : String(unicodeScalars.prefix(length)) + "..."
  }
}
