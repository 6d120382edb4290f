/// Says how a ``VarContainer`` treats one of its members.
///
/// ```swift
/// var varOptions: [VarOption] {
///   [.key(title, "name", formerly: ["label"]), .transient(isSelected), .transient(named: "parent")]
/// }
/// ```
///
/// A member is a Var, a list or a nested container. For a wrapped property, pass `$name`.
public struct VarOption {
  enum Effect: Equatable {
    case key(String?, formerly: [String])
    case transient
    case transientProperty(named: String)
  }

  let member: AnyObject?
  let effect: Effect

  /// Saves `member` under `key`, or under its own name if that is nil.
  ///
  /// Where a document lacks that key, the first of the `formerly` keys that it has is read.
  public static func key(_ member: AnyObject, _ key: String? = nil, formerly: [String] = [])
    -> VarOption
  {
    VarOption(member: member, effect: .key(key, formerly: formerly))
  }

  /// Leaves `member` out of the model: it is not saved, restored or heard by a feed.
  public static func transient(_ member: AnyObject) -> VarOption {
    VarOption(member: member, effect: .transient)
  }

  /// Leaves any stored property out of the model, such as a weak reference to the parent.
  public static func transient(named name: String) -> VarOption {
    VarOption(member: nil, effect: .transientProperty(named: name))
  }
}
