/// Whether no closure could tell two equal values apart, so that none has to run again (V7). When
/// in doubt it says no, which only costs a run.
@inlinable @inline(__always)
package func areInterchangeable<Value>(_ old: Value, _ new: Value) -> Bool {
  haveSameBits(old, new) || areAlikeInside(old, new)
}

@usableFromInline
func areAlikeInside<Value>(_ old: Value, _ new: Value) -> Bool {
  Value.self is any Plain.Type || (Value.self as? any Container.Type)?.areAlike(old, new) == true
}

/// Whether two values, which need not be equal or `Equatable`, are interchangeable field by field.
/// Unlike their bits, that doesn't depend on a struct's padding, but it takes reflection.
func haveSameFields(_ old: Any, _ new: Any) -> Bool {
  func isSame<Value>(as type: Value.Type) -> Bool {
    let (old, new) = (old as! Value, new as! Value)
    return haveSameBits(old, new)
      || (Value.self is any Plain.Type || Value.self is any Container.Type)
        && Equality.dynamic.areEqual(old, new) && areAlikeInside(old, new)
  }
  guard type(of: old) == type(of: new) else { return false }
  if _openExistential(type(of: old), do: isSame) { return true }
  if type(of: old) is AnyClass { return false }
  let (old, new) = (Mirror(reflecting: old), Mirror(reflecting: new))
  // A custom mirror may leave fields out, and a build without reflection shows none.
  guard !(old.subjectType is any CustomReflectable.Type) || old.subjectType is any Ordered.Type,
    !old.children.isEmpty, old.children.count == new.children.count
  else { return false }
  return zip(old.children, new.children).allSatisfy {
    $0.label == $1.label && haveSameFields($0.value, $1.value)
  }
}

/// A standard type whose mirror shows all of its content, in order.
private protocol Ordered {}

extension Optional: Ordered {}
extension Array: Ordered {}

/// A standard type whose equal values are interchangeable. Floating-point numbers go by their bits
/// instead, since the two zeros are equal.
private protocol Plain {}

extension Bool: Plain {}
extension Int: Plain {}
extension Int8: Plain {}
extension Int16: Plain {}
extension Int32: Plain {}
extension Int64: Plain {}
extension UInt: Plain {}
extension UInt8: Plain {}
extension UInt16: Plain {}
extension UInt32: Plain {}
extension UInt64: Plain {}
extension Optional: Plain where Wrapped: Plain {}
extension Array: Plain where Element: Plain {}
extension ContiguousArray: Plain where Element: Plain {}
extension Set: Plain where Element: Plain {}
extension Dictionary: Plain where Key: Plain, Value: Plain {}

/// A standard type whose equal values are interchangeable if their elements are.
private protocol Container {
  func isAlike(_ other: Self) -> Bool
}

extension Container {
  fileprivate static func areAlike<Same>(_ old: Same, _ new: Same) -> Bool {
    (old as! Self).isAlike(new as! Self)
  }
}

extension Container where Self: Sequence {
  fileprivate func isAlike(_ other: Self) -> Bool { elementsEqual(other, by: areInterchangeable) }
}

// Equal strings may have other code points, as the two spellings of "é" do.

extension Container where Self: StringProtocol {
  fileprivate func isAlike(_ other: Self) -> Bool { utf8.elementsEqual(other.utf8) }
}

extension String: Container {
  fileprivate func isAlike(_ other: Self) -> Bool { haveSameBytes(self, other) }
}
extension Substring: Container {}

extension Character: Container {
  fileprivate func isAlike(_ other: Self) -> Bool { utf8.elementsEqual(other.utf8) }
}

extension Array: Container {}
extension ContiguousArray: Container {}

extension Optional: Container {
  fileprivate func isAlike(_ other: Self) -> Bool {
    guard let self, let other else { return self == nil && other == nil }
    return areInterchangeable(self, other)
  }
}

extension Set: Container {
  fileprivate func isAlike(_ other: Self) -> Bool {
    allSatisfy { mine in
      other.firstIndex(of: mine).map { areInterchangeable(mine, other[$0]) } == true
    }
  }
}

extension Dictionary: Container {
  fileprivate func isAlike(_ other: Self) -> Bool {
    allSatisfy { key, value in
      guard let index = other.index(forKey: key) else { return false }
      return areInterchangeable(key, other[index].key)
        && areInterchangeable(value, other[index].value)
    }
  }
}
