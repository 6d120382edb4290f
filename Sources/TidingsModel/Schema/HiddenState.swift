/// Whether a plain property holds a Var or a container, which saving would silently miss (J3).
///
/// It looks into collections, optionals, tuples, structs and enums, but not into other objects,
/// whose Vars are their own.
func hidesState(_ property: Any) -> Bool {
  var values = [property]
  while let value = values.popLast() {
    let type = type(of: value)
    if holdsState(type) { return true }
    if isPlain(type) { continue }
    let mirror = Mirror(reflecting: value)
    if mirror.displayStyle != .class { values += mirror.children.map(\.value) }
  }
  return false
}

func isContainer(_ type: Any.Type) -> Bool {
  type is any VarContainer.Type || type == (any VarContainer).self
    || type == (any IdentifiedContainer).self
}

/// Goes by the type, so that an empty array or a nil is caught before it has content to lose.
func holdsState(_ type: Any.Type) -> Bool {
  type is any VariableStorage.Type || type is any AnyVarList.Type || isContainer(type)
    || (type as? any Holder.Type).map { holdsState($0.heldType) } == true
}

/// Whether values of `type` need no look inside, which spares large collections the reflection.
func isPlain(_ type: Any.Type) -> Bool {
  func isTrivial<Value>(_ type: Value.Type) -> Bool { _isPOD(type) }
  return type is AnyClass || type == String.self || _openExistential(type, do: isTrivial)
    || (type as? any Holder.Type).map { isPlain($0.heldType) } == true
}

private protocol Holder {
  static var heldType: Any.Type { get }
}

extension Optional: Holder {
  fileprivate static var heldType: Any.Type { Wrapped.self }
}

extension Array: Holder {
  fileprivate static var heldType: Any.Type { Element.self }
}

extension ContiguousArray: Holder {
  fileprivate static var heldType: Any.Type { Element.self }
}

extension Set: Holder {
  fileprivate static var heldType: Any.Type { Element.self }
}

extension Dictionary: Holder {
  fileprivate static var heldType: Any.Type { holdsState(Key.self) ? Key.self : Value.self }
}
