import Foundation

typealias ObjectWriter = KeyedEncodingContainer<NamedKey>
typealias ObjectReader = KeyedDecodingContainer<NamedKey>

/// The keys and coders of the members of one shape of container.
final class Codec {
  final class Entry {
    let field: Field
    let coder: MemberCoder
    let key: NamedKey
    /// The key as the encoder writes it.
    var written: String
    /// The keys, as the decoder gives them, that the member is read from. The first that is there wins.
    var spellings: [NamedKey]

    fileprivate init(for field: Field, coder: MemberCoder) {
      (self.field, self.coder) = (field, coder)
      (key, written) = (NamedKey(stringValue: field.key), field.key)
      spellings = ([field.key] + field.formerKeys).map(NamedKey.init(stringValue:))
    }
  }

  static let idKey = NamedKey(stringValue: Shape.idKey)

  let entries: [Entry]
  /// The id's key as the encoder writes it, if the container has an id.
  private(set) var writtenID: String?

  fileprivate init(of layout: Layout, at seat: Seat, codecs: Codecs) throws {
    entries = try layout.shape.fields.map { field in
      Entry(for: field, coder: try MemberCoder(for: layout[field], at: seat[field]))
    }
    writtenID = layout.shape.isIdentified ? Shape.idKey : nil
    try findWrittenKeys(codecs, at: seat)
    if case .convertFromSnakeCase = codecs.decoder?.keyDecodingStrategy { try addSnakeSpellings() }
  }

  private func findWrittenKeys(_ codecs: Codecs, at seat: Seat) throws {
    guard codecs.changesKeys else { return }
    var written = try codecs.written([Shape.idKey] + entries.map(\.field.key))[...]
    let id = written.removeFirst()
    var owners = writtenID == nil ? [:] : [id: Shape.idKey]
    if writtenID != nil { writtenID = id }
    for (index, key) in written.enumerated() {
      entries[index].written = key
      guard let owner = owners.updateValue(entries[index].field.key, forKey: key) else { continue }
      throw VarContainerError(
        at: seat[entries[index].field].steps(),
        "The encoder writes both this and \(owner) as \"\(key)\". Give one another key.")
    }
  }

  /// Snake case doesn't lead back to every name: `userID` is written as `user_id`, and read as `userId`.
  private func addSnakeSpellings() throws {
    let (encoder, decoder) = (JSONEncoder(), JSONDecoder())
    encoder.keyEncodingStrategy = .convertToSnakeCase
    decoder.keyDecodingStrategy = .convertFromSnakeCase
    let keys = entries.flatMap { $0.spellings.map(\.stringValue) }
    var returned = try KeyProbe.send(keys, through: encoder, and: decoder)[...]
    for index in entries.indices {
      entries[index].spellings = entries[index].spellings.flatMap { key in
        let other = returned.removeFirst()
        return keys.contains(other) ? [key] : [key, NamedKey(stringValue: other)]
      }
    }
  }
}

/// The user's coders, and what has been found out about the model's classes, for one job or one feed.
final class Codecs {
  let surveyor: Surveyor
  let encoder: JSONEncoder?
  let decoder: JSONDecoder?
  let wrapsVars: Bool

  init(encoder: JSONEncoder? = nil, decoder: JSONDecoder? = nil, mindsSkipping: Bool) {
    (self.encoder, self.decoder) = (encoder, decoder)
    surveyor = Surveyor(mindsSkipping: mindsSkipping)
    wrapsVars = encoder?.userInfo[.varFormat] as? VarFormat == .wrapped
  }

  func describe(_ container: any VarContainer, at seat: Seat) throws -> (Layout, Codec) {
    if stackLacksRoom() { throw VarContainerError(at: seat.steps, tooDeepForStack) }
    let layout = try surveyor.layout(of: container, at: seat)
    return (layout, try codec(for: layout, at: seat))
  }

  func codec(for layout: Layout, at seat: Seat) throws -> Codec {
    if let known = layout.shape.note { return knownObject(known) }
    let codec = try Codec(of: layout, at: seat, codecs: self)
    layout.shape.note = codec
    return codec
  }

  var changesKeys: Bool {
    if case .useDefaultKeys = encoder?.keyEncodingStrategy ?? .useDefaultKeys {
      false
    } else {
      true
    }
  }

  /// `keys` as the encoder writes them.
  func written(_ keys: [String]) throws -> [String] {
    guard let encoder, changesKeys else { return keys }
    return try KeyProbe.send(keys, through: encoder, and: JSONDecoder())
  }
}

/// An object with one key, which shows what a coder's strategy makes of that key.
private struct KeyProbe: Codable {
  let key: String

  static func send(_ keys: [String], through encoder: JSONEncoder, and decoder: JSONDecoder) throws
    -> [String]
  {
    let data = try encoder.encode(keys.map(KeyProbe.init))
    return try decoder.decode([KeyProbe].self, from: data).map(\.key)
  }

  init(key: String) { self.key = key }

  init(from decoder: any Decoder) throws {
    key = try decoder.container(keyedBy: NamedKey.self).allKeys[0].stringValue
  }

  func encode(to encoder: any Encoder) throws {
    var object = encoder.container(keyedBy: NamedKey.self)
    try object.encode(0, forKey: NamedKey(stringValue: key))
  }
}
