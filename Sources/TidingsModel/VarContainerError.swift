/// Why a model could not be saved, restored, patched or followed.
public struct VarContainerError: Error, CustomStringConvertible {
  /// The dotted path of the property at fault, such as `author.tags[2]`, with offsets in brackets. It
  /// is empty if the fault lies with the whole. For a patch, it is the `path` of the operation.
  public let keyPath: String

  /// What is wrong there.
  public let reason: String

  /// The coder's own error, if there was one.
  public let underlyingError: (any Error)?

  /// The operation of a patch that is at fault, counted from 0.
  public let operation: Int?

  package let keys: [PathKey]

  /// The operation, the key path and the reason.
  public var description: String {
    if let operation { return "Operation \(operation) (\"\(keyPath)\"): \(reason)" }
    return keyPath.isEmpty ? reason : "\(keyPath): \(reason)"
  }

  package init(at keys: [PathKey], _ reason: String, underlying: (any Error)? = nil) {
    (keyPath, self.reason, underlyingError) = (keys.dotted, reason, underlying)
    (operation, self.keys) = (nil, keys)
  }

  package init(operation: Int, path: String, _ reason: String, underlying: (any Error)? = nil) {
    (keyPath, self.reason, underlyingError) = (path, reason, underlying)
    (self.operation, keys) = (operation, [])
  }
}
