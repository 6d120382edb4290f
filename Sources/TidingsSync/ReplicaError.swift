import Foundation

/// Why a ``Replica`` could not be made, or could not merge some data. Nothing has changed.
public struct ReplicaError: Error, Sendable, CustomStringConvertible, LocalizedError {
  /// What went wrong. Later releases may add kinds.
  public struct Kind: Hashable, Sendable, CustomStringConvertible {
    /// The kind's name, such as `damaged`.
    public let description: String

    /// The model has a part that can't be saved or heard, or an object that is in two places.
    public static let unfitModel: Kind = Kind(description: "unfitModel")
    /// The data is damaged, cut short, or not a replica's at all.
    public static let damaged: Kind = Kind(description: "damaged")
    /// The data is of a document with another name.
    public static let otherDocument: Kind = Kind(description: "otherDocument")
    /// A later version of Tidings wrote the data, in a format that this one doesn't know.
    public static let newerFormat: Kind = Kind(description: "newerFormat")
    /// The data is past one of the stated limits.
    public static let tooLarge: Kind = Kind(description: "tooLarge")
    /// The other end of a link has sent an edit, and may only watch.
    public static let readOnly: Kind = Kind(description: "readOnly")
    /// The call came from code that the replica itself was running, such as a value's `encode(to:)`.
    public static let busy: Kind = Kind(description: "busy")
  }

  /// What went wrong.
  public let kind: Kind

  /// The cause, in words.
  public let description: String

  /// The same as `description`.
  public var errorDescription: String? { description }

  init(_ kind: Kind, _ description: String) { (self.kind, self.description) = (kind, description) }
}
