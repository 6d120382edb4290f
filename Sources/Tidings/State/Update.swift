/// A change from one value to another: the message of a ``Variable`` or a ``Derived``.
public struct Update<Value> {
  /// The value before the change.
  public let old: Value

  /// The value after the change.
  public let new: Value

  /// Makes an update from `old` to `new`.
  @inlinable
  public init(_ old: Value, _ new: Value) {
    self.old = old
    self.new = new
  }

  /// Makes an update from nil to nil.
  public init<Wrapped>() where Value == Wrapped? { self.init(nil, nil) }
}

extension Update where Value: Equatable {
  /// Whether the two values differ. They don't in a source's `latestMessage`.
  public var isChange: Bool { old != new }
}

extension Update: MergingMessage {
  /// Makes this update lead from its own old value to the new value of `later`.
  public mutating func merge(_ later: Update) { self = Update(old, later.new) }
}

extension Update: Equatable where Value: Equatable {}
extension Update: Hashable where Value: Hashable {}
extension Update: Encodable where Value: Encodable {}
extension Update: Decodable where Value: Decodable {}
extension Update: Sendable where Value: Sendable {}
