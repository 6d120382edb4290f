/// A property that is backed by a ``Variable``, which `$name` gives you.
///
/// ```swift
/// final class Player {
///   @ObservableVar var score = 0
/// }
/// observer.observe(player.$score) { update in print(update.new) }
/// player.score += 1
/// ```
@propertyWrapper
public struct ObservableVar<Value> {
  /// The Var behind the property.
  public let projectedValue: Variable<Value>

  /// Makes a property that holds `wrappedValue`.
  @inlinable
  public init(wrappedValue: Value) { projectedValue = Variable(wrappedValue) }

  /// Makes a property that holds `wrappedValue`.
  @inlinable
  public init(wrappedValue: Value) where Value: Equatable {
    projectedValue = Variable(wrappedValue)
  }

  /// The Var's value.
  @inlinable
  public var wrappedValue: Value {
    get { projectedValue.value }
    nonmutating set { projectedValue.set(newValue) }
    nonmutating _modify { yield &projectedValue.value }
  }
}

/// A Var, or a property wrapper around one.
package protocol VariableStorage {
  associatedtype Value
  var variable: Variable<Value> { get }
}

extension Variable: VariableStorage {
  package var variable: Variable { self }
}

extension ObservableVar: VariableStorage {
  package var variable: Variable<Value> { projectedValue }
}
