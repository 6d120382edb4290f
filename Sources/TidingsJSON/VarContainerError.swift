import Foundation

/// Why a model could not be saved or restored.
public struct VarContainerError: LocalizedError, CustomStringConvertible {
  /// The dotted path of the property at fault, such as `author.tags[2]`. It is empty if the fault
  /// lies with the document as a whole.
  public let keyPath: String

  /// What is wrong there.
  public let reason: String

  /// The coder's own error, if there was one.
  public let underlyingError: (any Error)?

  /// The key path and the reason.
  public var description: String { keyPath.isEmpty ? reason : "\(keyPath): \(reason)" }

  /// The key path and the reason.
  public var errorDescription: String? { description }

  init(at path: [String], _ reason: String) {
    keyPath = path.joined(separator: ".")
    self.reason = reason
    underlyingError = nil
  }

  /// On Linux, `JSONDecoder` doesn't say what is wrong with a document, but `JSONSerialization`
  /// does.
  init(syntaxError error: any Error, in data: Data) {
    var reason = Self.explain(error).reason
    do {
      _ = try JSONSerialization.jsonObject(with: data, options: .fragmentsAllowed)
    } catch {
      reason = "The document is not valid JSON.\(Self.detail(of: error))"
    }
    keyPath = ""
    self.reason = reason
    underlyingError = error
  }

  /// Runs `body`, and explains any error as one at `path`, or deeper if the coder knows better.
  static func naming<Result>(_ path: [String], _ body: () throws -> Result) throws -> Result {
    do {
      return try body()
    } catch {
      throw error as? VarContainerError ?? VarContainerError(error, at: path)
    }
  }

  private init(_ error: any Error, at path: [String]) {
    let (keys, reason) = Self.explain(error)
    keyPath = keys.dropFirst(path.count).reduce(path.joined(separator: ".")) { text, key in
      if let index = key.intValue { return "\(text)[\(index)]" }
      return text.isEmpty ? key.stringValue : "\(text).\(key.stringValue)"
    }
    self.reason = reason
    underlyingError = error
  }

  private static func explain(_ error: any Error) -> (keys: [any CodingKey], reason: String) {
    switch error {
    case DecodingError.keyNotFound(let key, let context):
      (context.codingPath + [key], "The key is missing.")
    case DecodingError.valueNotFound(let type, let context):
      (context.codingPath, "Expected \(type), but found null.")
    case DecodingError.typeMismatch(_, let context), DecodingError.dataCorrupted(let context):
      (context.codingPath, context.debugDescription + detail(of: context.underlyingError))
    case EncodingError.invalidValue(_, let context):
      (context.codingPath, context.debugDescription + detail(of: context.underlyingError))
    default:
      ([], "The value can't be coded: \(error)")
    }
  }

  /// The parser's own words, which hold the line and column.
  private static func detail(of error: (any Error)?) -> String {
    guard let error else { return "" }
    return " \((error as NSError).userInfo[NSDebugDescriptionErrorKey] ?? error)"
  }
}
