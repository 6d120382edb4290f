/// Says whether two values are equal. For a type that is not `Equatable`, they never are.
@usableFromInline
package typealias Equality<Value> = (Value, Value) -> Bool

/// The equality of `Value`, found at run time, so that generic and decoding code behave like code
/// that knows the type (V1).
@usableFromInline
package func dynamicEquality<Value>(of type: Value.Type) -> Equality<Value> {
  guard let witness = Witness<Value>.self as? any EqualityWitness.Type else {
    return { _, _ in false }
  }
  return witness.equality(of: Value.self)
}

private enum Witness<Value> {}

private protocol EqualityWitness {
  /// `Same` is the witness's own value type, which the caller can't name to the compiler.
  static func equality<Same>(of type: Same.Type) -> Equality<Same>
}

extension Witness: EqualityWitness where Value: Equatable {
  static func equality<Same>(of type: Same.Type) -> Equality<Same> {
    (Box<Value>(areEqual: { $0 == $1 }) as Any as! Box<Same>).areEqual
  }
}

/// Casting a struct leaves the function in it alone, where casting the function would wrap it.
private struct Box<Value> {
  let areEqual: Equality<Value>
}
