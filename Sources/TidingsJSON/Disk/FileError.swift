import Foundation

/// Why a file or a folder could not be opened or saved.
public struct FileError: Error, Sendable, CustomStringConvertible, LocalizedError {
  /// What went wrong. Later releases may add kinds.
  public struct Kind: Hashable, Sendable, CustomStringConvertible {
    /// The kind's name, such as `unreadable`.
    public let description: String

    /// The file is not JSON, doesn't fit the model, or made a migration throw.
    public static let unreadable: Kind = Kind(description: "unreadable")
    /// A later version of the app, or of Tidings, wrote the file.
    public static let newer: Kind = Kind(description: "newer")
    /// The file is past one of the stated limits.
    public static let tooLarge: Kind = Kind(description: "tooLarge")
    /// The model has a part that can't be saved, or that could change unheard.
    public static let unfitModel: Kind = Kind(description: "unfitModel")
    /// Another program is changing the file, or has yet to deliver it.
    public static let busy: Kind = Kind(description: "busy")
    /// The system refused, as it does for a full disk or a missing permission.
    public static let system: Kind = Kind(description: "system")
  }

  /// What went wrong.
  public let kind: Kind

  /// The path of the file or folder.
  public let path: String

  /// The cause, in words.
  public let reason: String

  /// The error behind it, such as a `VarContainerError` or what a migration threw.
  public let underlyingError: (any Error)?

  /// The path and the reason.
  public var description: String { "\(path): \(reason)" }

  /// The same as `description`.
  public var errorDescription: String? { description }

  package init(_ kind: Kind, at path: String, _ reason: String, underlying: (any Error)? = nil) {
    (self.kind, self.path, self.reason, underlyingError) = (kind, path, reason, underlying)
  }

  /// Puts `error` into words, unless it is one of these already.
  package init(_ kind: Kind, at path: String, _ error: any Error) {
    self = error as? FileError ?? FileError(kind, at: path, "\(error)", underlying: error)
  }
}

extension FileError: Equatable {
  /// Whether the two have the same kind, path and reason.
  public static func == (one: FileError, other: FileError) -> Bool {
    (one.kind, one.path, one.reason) == (other.kind, other.path, other.reason)
  }
}
