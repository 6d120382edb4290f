import Foundation

extension JSONEncoder {
  /// One with the settings that `other` has now.
  convenience init(copying other: JSONEncoder) {
    self.init()
    (outputFormatting, userInfo) = (other.outputFormatting, other.userInfo)
    keyEncodingStrategy = other.keyEncodingStrategy
    dateEncodingStrategy = other.dateEncodingStrategy
    dataEncodingStrategy = other.dataEncodingStrategy
    nonConformingFloatEncodingStrategy = other.nonConformingFloatEncodingStrategy
  }

  /// One that writes what `decoder` reads, as far as its strategies have counterparts.
  convenience init(matching decoder: JSONDecoder) {
    self.init()
    userInfo = decoder.userInfo
    if case .convertFromSnakeCase = decoder.keyDecodingStrategy {
      keyEncodingStrategy = .convertToSnakeCase
    }
    if case .deferredToData = decoder.dataDecodingStrategy {
      dataEncodingStrategy = .deferredToData
    }
    if case .convertFromString(let up, let down, let nan) = decoder
      .nonConformingFloatDecodingStrategy
    {
      nonConformingFloatEncodingStrategy = .convertToString(
        positiveInfinity: up, negativeInfinity: down, nan: nan)
    }
    switch decoder.dateDecodingStrategy {
    case .iso8601: dateEncodingStrategy = .iso8601
    case .secondsSince1970: dateEncodingStrategy = .secondsSince1970
    case .millisecondsSince1970: dateEncodingStrategy = .millisecondsSince1970
    default: break
    }
  }
}

extension JSONDecoder {
  /// One that reads what `encoder` writes, as far as its strategies have counterparts. ISO 8601 needs none.
  convenience init(matching encoder: JSONEncoder) {
    self.init()
    userInfo = encoder.userInfo
    if case .convertToSnakeCase = encoder.keyEncodingStrategy {
      keyDecodingStrategy = .convertFromSnakeCase
    }
    if case .deferredToData = encoder.dataEncodingStrategy {
      dataDecodingStrategy = .deferredToData
    }
    if case .convertToString(let up, let down, let nan) = encoder.nonConformingFloatEncodingStrategy
    {
      nonConformingFloatDecodingStrategy = .convertFromString(
        positiveInfinity: up, negativeInfinity: down, nan: nan)
    }
    switch encoder.dateEncodingStrategy {
    case .secondsSince1970: dateDecodingStrategy = .secondsSince1970
    case .millisecondsSince1970: dateDecodingStrategy = .millisecondsSince1970
    default: break
    }
  }
}
