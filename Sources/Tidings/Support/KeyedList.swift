/// Values by their keys, in the order that they came. It hashes the keys only once there are too many to search.
@usableFromInline
package struct KeyedList<Key: Hashable, Value> {
  @usableFromInline package internal(set) var all: [(key: Key, value: Value)]
  @usableFromInline var indices: [Key: Int] = [:]

  @inlinable
  package init(_ all: [(key: Key, value: Value)] = []) {
    self.all = all
    indexIfLong()
  }

  @inlinable
  package func index(of key: Key) -> Int? {
    all.count < 16 ? all.firstIndex { $0.key == key } : indices[key]
  }

  @inlinable
  package subscript(key: Key) -> Value? { index(of: key).map { all[$0].value } }

  /// Returns the value that the key had.
  @inlinable @discardableResult
  package mutating func set(_ value: Value, for key: Key) -> Value? {
    if let index = index(of: key) { return exchange(&all[index].value, with: value) }
    if all.isEmpty { all.reserveCapacity(8) }
    all.append((key, value))
    if all.count > 16 { indices[key] = all.count - 1 } else { indexIfLong() }
    return nil
  }

  @inlinable
  mutating func indexIfLong() {
    if all.count >= 16 { for index in all.indices.reversed() { indices[all[index].key] = index } }
  }
}
