/// Values by their keys, in the order that they came. It hashes the keys only once there are too many to search.
struct KeyedList<Value> {
  private(set) var all: [(key: String, value: Value)] = []
  private var indices: [String: Int] = [:]

  init(_ all: [(key: String, value: Value)] = []) {
    self.all = all
    indexIfLong()
  }

  func index(of key: String) -> Int? {
    all.count < 16 ? all.firstIndex { $0.key == key } : indices[key]
  }

  subscript(key: String) -> Value? { index(of: key).map { all[$0].value } }

  /// Returns the value that the key had.
  @discardableResult
  mutating func set(_ value: Value, for key: String) -> Value? {
    if let index = index(of: key) { return exchange(&all[index].value, with: value) }
    if all.isEmpty { all.reserveCapacity(8) }
    all.append((key, value))
    if all.count > 16 { indices[key] = all.count - 1 } else { indexIfLong() }
    return nil
  }

  private mutating func indexIfLong() {
    if all.count >= 16 { for index in all.indices.reversed() { indices[all[index].key] = index } }
  }
}
