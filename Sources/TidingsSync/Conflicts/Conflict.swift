/// An edit that has lost to a concurrent one. It stays in ``Replica/conflicts`` until someone deals with it.
///
/// ```swift
/// for conflict in replica.conflicts.value {
///   if let title = conflict.value(of: card.title) { print("\(conflict.author.name) wrote \(title)") }
/// }
/// ```
public struct Conflict: Identifiable, Equatable, CustomStringConvertible {
  /// How the edit has lost.
  public enum Kind: Hashable, Sendable {
    /// Someone else set the same Var or key.
    case overwritten
    /// Someone else removed the element that it was made in.
    case removed
    /// An element could not go where it was put.
    case displaced
  }

  /// What tells a conflict from all others. It is the same on every replica.
  public struct ID: Hashable, Sendable {
    let container: UInt64
    let site: UInt64
    let counter: Int64
    /// Which key, row or base it is about, and of which member.
    var part: UInt64 = 0
    var key: String?
  }

  /// What tells it from all others.
  public let id: ID

  /// How the edit has lost.
  public let kind: Kind

  /// The property names, with ids in lists, that lead to the Var, as in `cards[7].title`, or to the element, as in
  /// `cards[7]`. For a displaced element, it is where that is now.
  public let path: String

  /// Who made the edit that lost. It is a collaborator even if that was done here.
  public let author: Collaborator

  /// Gives the value that a Var or a list would have.
  let lostValue: (_ source: AnyObject) -> Any?

  /// The path, the kind and the author.
  public var description: String { "\(path): \(kind) edit by \(author.name)" }

  /// The value that lost, or nil if the conflict is not about `variable`. For a key, it is the whole dictionary with
  /// that key as its author left it.
  public func value<Value>(of variable: Variable<Value>) -> Value? {
    lostValue(variable).map { $0 as! Value }
  }

  /// The same for a list of plain values.
  public func value<Element>(of list: VarList<Element>) -> [Element]? {
    lostValue(list).map { $0 as! [Element] }
  }

  /// Whether both are the same conflict, at the same path.
  public static func == (lhs: Conflict, rhs: Conflict) -> Bool {
    lhs.id == rhs.id && lhs.kind == rhs.kind && lhs.path == rhs.path
  }
}
