import Foundation

/// A model's own saving and restoring don't come here, and keep every digit. Other coders get a number as an integer,
/// a `Decimal` or a `Double`, whichever is the first to hold it.
extension JSONValue: Codable {
  /// Reads whatever the decoder has.
  public init(from decoder: any Decoder) throws {
    if stackLacksRoom() { throw Refusal(tooDeepForStack) }
    let value = try decoder.singleValueContainer()
    let readings: [() throws -> JSONValue] = [
      { JSONValue(try value.decode(String.self)) }, { JSONValue(try value.decode(Bool.self)) },
      { JSONValue(try value.decode(Decimal.self)) }, { JSONValue(try value.decode(Int.self)) },
      { JSONValue(try value.decode(Double.self)) },
      { JSONValue(try value.decode([JSONValue].self)) },
    ]
    var found: JSONValue? = value.decodeNil() ? .some(.null) : .none
    for reading in readings where found == .none { found = try? reading() }
    self = try found ?? JSONValue(value.decode([String: JSONValue].self))
  }

  /// Writes the value.
  public func encode(to encoder: any Encoder) throws {
    if stackLacksRoom() { throw Refusal(tooDeepForStack) }
    var value = encoder.singleValueContainer()
    switch json {
    case .null: try value.encodeNil()
    case .bool(let isTrue): try value.encode(isTrue)
    case .string(let text): try value.encode(text)
    case .array: try value.encode(array!)
    case .object: try value.encode(object!)
    case .number:
      if let int { return try value.encode(int) }
      if let decimal, JSONValue(double!) != self { return try value.encode(decimal) }
      try value.encode(double!)
    case .unparsed:
      throw EncodingError.invalidValue(
        self, .init(codingPath: encoder.codingPath, debugDescription: "This is \(json.noun)."))
    }
  }
}
