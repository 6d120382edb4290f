/// Decides what a Var or a computed value sends (V1).
@usableFromInline
package struct Equality<Value> {
  @usableFromInline let areEqual: (Value, Value) -> Bool
  /// Whether the user gave it, and so vouches that equal values are interchangeable (V7).
  @usableFromInline let isCustom: Bool

  @inlinable
  init(isCustom: Bool = false, _ areEqual: @escaping (Value, Value) -> Bool) {
    self.areEqual = areEqual
    self.isCustom = isCustom
  }

  /// The type's `==`, found at run time, so that generic and decoding code behave like code that
  /// knows the type. Values that are not `Equatable` are never equal.
  @usableFromInline
  package static var dynamic: Equality {
    (Self.self as? any EqualityWitness.Type)?.equality(of: Value.self) ?? Equality { _, _ in false }
  }
}

private protocol EqualityWitness {
  /// `Same` is the witness's own value type, which the caller can't name to the compiler.
  static func equality<Same>(of type: Same.Type) -> Equality<Same>
}

extension Equality: EqualityWitness where Value: Equatable {
  fileprivate static func equality<Same>(of type: Same.Type) -> Equality<Same> {
    Equality { $0 == $1 } as Any as! Equality<Same>
  }
}
