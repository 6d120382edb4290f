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
    case role(Field.Role)
    case kinds(Kinds)
  }

  let member: AnyObject?
  let effect: Effect
  var makeChild: (() -> any VarContainer)?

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

  /// Makes the container in `variable` part of the model, so that its own members are heard and saved.
  ///
  /// ```swift
  /// .child(reminder) { Reminder() }
  /// ```
  ///
  /// A restore or a patch keeps the object that is there, and calls `make` if there is none.
  public static func child<Child: VarContainer>(
    _ variable: Variable<Child?>, make: @escaping () -> Child
  ) -> VarOption {
    VarOption(member: variable, effect: .role(.child), makeChild: make)
  }

  /// Lets `list` hold these subclasses. Each element is saved with its name under the key `"type"`.
  ///
  /// ```swift
  /// .kinds(shapes, ["circle": Circle.self, "box": Box.self])
  /// ```
  public static func kinds<Element: IdentifiedContainer>(
    _ list: VarList<Element>, _ kinds: [String: Element.Type]
  ) -> VarOption {
    VarOption(member: list, effect: .kinds(Kinds(types: kinds)))
  }

  /// Has `variable` undone and merged by characters, so that people can type in it at once.
  public static func text(_ variable: Variable<String>) -> VarOption {
    VarOption(member: variable, effect: .role(.text))
  }

  /// Has the changes of `variable` add up, so that an undo subtracts, and concurrent ones all count.
  public static func counter(_ variable: Variable<Int>) -> VarOption {
    VarOption(member: variable, effect: .role(.counter))
  }
}

extension Field {
  /// A new container for this `.child` of `container`.
  package func makeChild(for container: any VarContainer) -> any VarContainer {
    let variable = source(in: container)
    return container.varOptions.last { $0.member === variable && $0.makeChild != nil }!.makeChild!()
  }
}
