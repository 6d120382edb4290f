import Foundation

/// Turns values and containers into `JSON` and back, as the user's encoder and decoder say, for one job or one
/// feed. Neither of them is changed, since other threads may be using it.
package final class Coder {
  let encoder: JSONEncoder
  let decoder: JSONDecoder
  package let schemas: SchemaFinder
  /// Gives the values to save, in place of those that members have now.
  var pastValue: ((any MemberSource) -> Any)?

  private(set) lazy var wrapsVars = encoder.userInfo[.varFormat] as? VarFormat == .wrapped
  private(set) lazy var expectsWrappers = decoder.userInfo[.varFormat] as? VarFormat == .wrapped
  /// One with no strategies, whose keys are those that types ask for.
  private(set) lazy var plain = Coder(mindsSkipping: false)
  private lazy var keyEncoding = encoder.keyEncodingStrategy
  private lazy var keyDecoding = decoder.keyDecodingStrategy
  private var snakeKeys: [String: String] = [:]
  private var camelKeys: [String: String] = [:]

  package init(
    encoder: JSONEncoder = JSONEncoder(), decoder: JSONDecoder = JSONDecoder(), mindsSkipping: Bool
  ) {
    (self.encoder, self.decoder, schemas) = (
      encoder, decoder, SchemaFinder(mindsSkipping: mindsSkipping)
    )
  }

  /// `key`, of the object at `path`, as the encoder writes it.
  func written(_ key: String, in path: @autoclosure () -> ModelPath) -> String {
    switch keyEncoding {
    case .convertToSnakeCase: snakeCase(key)
    case .custom(let convert): convert(path()[key].keys).stringValue
    default: key
    }
  }

  /// The members of the object at `path`, with their keys as the decoder reads them.
  func members(of json: JSON, at path: ModelPath, keepingKeys: Bool = false, limit: Int = .max)
    throws -> [JSON.Member]
  {
    let members: [JSON.Member]?
    do { members = try json.members(limit: limit) } catch {
      throw DecodingError.corrupt(error.reason, at: path)
    }
    guard let members else { throw json.mismatch([String: Any].self, "an object", at: path) }
    return switch keepingKeys ? .useDefaultKeys : keyDecoding {
    case .convertFromSnakeCase: members.map { (camelCase($0), $1) }
    case .custom(let convert): members.map { (convert(path[$0].keys).stringValue, $1) }
    default: members
    }
  }

  /// The key of `schema` that one which has been read stands for. Snake case doesn't lead back to every name:
  /// `userID` is written as `user_id`, and read as `userId`.
  func key(forRead key: String, in schema: Schema) -> String {
    guard case .convertFromSnakeCase = keyDecoding, schema.field(for: key) == nil else {
      return key
    }
    return schema.fields.flatMap(\.keys).first { camelCase(snakeCase($0)) == key } ?? key
  }

  /// The field that the encoder writes as `key`, now or formerly.
  func field(writtenAs key: String, in schema: Schema, at path: ModelPath) -> Field? {
    if case .useDefaultKeys = keyEncoding { return schema.field(for: key) }
    return schema.fields.first {
      $0.keys.contains { written($0, in: path) == key }
    }
  }

  private func snakeCase(_ key: String) -> String {
    if let known = snakeKeys[key] { return known }
    let encoder = JSONEncoder()
    encoder.keyEncodingStrategy = .convertToSnakeCase
    snakeKeys[key] = KeyProbe.send(key, through: encoder, and: JSONDecoder())
    return snakeKeys[key]!
  }

  private func camelCase(_ key: String) -> String {
    if let known = key.utf8.contains(ascii("_")) ? camelKeys[key] : key { return known }
    let decoder = JSONDecoder()
    decoder.keyDecodingStrategy = .convertFromSnakeCase
    camelKeys[key] = KeyProbe.send(key, through: JSONEncoder(), and: decoder)
    return camelKeys[key]!
  }
}

/// An object with one key, which shows what Foundation's strategies make of that key.
private struct KeyProbe: Codable {
  let key: String

  static func send(_ key: String, through encoder: JSONEncoder, and decoder: JSONDecoder) -> String
  {
    (try? decoder.decode(KeyProbe.self, from: encoder.encode(KeyProbe(key: key))))?.key ?? key
  }

  init(key: String) { self.key = key }

  init(from decoder: any Decoder) throws {
    key = try decoder.container(keyedBy: PathKey.self).allKeys[0].stringValue
  }

  func encode(to encoder: any Encoder) throws {
    var object = encoder.container(keyedBy: PathKey.self)
    try object.encode(0, forKey: .key(key))
  }
}
