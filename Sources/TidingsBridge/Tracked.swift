/// A property that trackers follow on every system, and that Observation sees where it exists.
///
/// ```swift
/// final class Counter {
///   @Tracked var count = 0
/// }
/// ```
///
/// It is an `@ObservableVar` in every other way: `$count` is its Var, and it codes as its value.
/// Setting `$count` skips the property's `didSet`, and works even if it is `private(set)`.
@propertyWrapper
public struct Tracked<Value> {
  /// The Var behind the property. Observation sees changes made through it too.
  public let projectedValue: Variable<Value>

  /// Makes a property that holds `wrappedValue`.
  public init(wrappedValue: Value) {
    projectedValue = Variable(wrappedValue)
    projectedValue.mirror(to: TrackedMirror<Value>())
  }

  /// The Var's value.
  @inlinable
  public var wrappedValue: Value {
    get { projectedValue.value }
    nonmutating set { projectedValue.set(newValue) }
    nonmutating _modify { yield &projectedValue.value }
  }
}

/// Passes a property's reads and changes on to Observation. A read changes nothing in it, so threads
/// may read the property at once.
private final class TrackedMirror<Value>: VariableMirror {
  private let observed = ObservationSupport.makeMirror()

  func didRead() {
    TrackingRequirement.check("a @Tracked \(Value.self)")
    observed?.didRead()
  }

  func willChange() { observed?.willChange() }
  func didChange() { observed?.didChange() }
}

extension Tracked: VariableStorage {
  package var variable: Variable<Value> { projectedValue }
}

extension Tracked: Encodable where Value: Encodable {
  /// Encodes the property as its Var.
  public func encode(to encoder: any Encoder) throws { try projectedValue.encode(to: encoder) }
}

extension Tracked: Decodable where Value: Decodable {
  /// Decodes the property as its Var.
  public init(from decoder: any Decoder) throws {
    self.init(wrappedValue: try Variable.decodeValue(from: decoder))
  }
}

extension KeyedEncodingContainer {
  /// Encodes an optional property, and leaves the key out if it is nil.
  public mutating func encode<Wrapped: Encodable>(_ property: Tracked<Wrapped?>, forKey key: Key)
    throws
  {
    try encode(property.projectedValue, forKey: key)
  }
}

extension KeyedDecodingContainer {
  /// Decodes an optional property, which is nil if the key is missing.
  public func decode<Wrapped: Decodable>(
    _ type: Tracked<Wrapped?>.Type, forKey key: Key
  ) throws -> Tracked<Wrapped?> {
    try decodeIfPresent(type, forKey: key) ?? Tracked(wrappedValue: nil)
  }
}
