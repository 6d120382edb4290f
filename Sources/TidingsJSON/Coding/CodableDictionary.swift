/// A dictionary of any Codable types.
protocol CodableDictionary: Keyed {
  /// If so, key strategies leave its keys alone.
  static var hasStringKeys: Bool { get }
  static var hasIntegerKeys: Bool { get }
  static var valueType: any Codable.Type { get }

  static func with(_ value: Any, for key: AnyHashable) -> any Encodable
}

extension Dictionary: CodableDictionary where Key: Codable, Value: Codable {
  static var hasStringKeys: Bool { Key.self == String.self }
  static var hasIntegerKeys: Bool { Key.self == Int.self }
  static var valueType: any Codable.Type { Value.self }

  static func with(_ value: Any, for key: AnyHashable) -> any Encodable {
    [key.base as! Key: value as! Value]
  }
}
