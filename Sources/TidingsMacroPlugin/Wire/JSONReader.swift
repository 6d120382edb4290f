/// Parses UTF-8 JSON.
struct JSONReader: ByteScanner {
  static let maximumDepth = 64

  let bytes: [UInt8]
  var index = 0

  static func read(_ bytes: [UInt8]) throws(Failure) -> JSON {
    var reader = JSONReader(bytes: bytes)
    let value = try reader.value(depth: 0)
    reader.skipSpace()
    guard reader.peek() == nil else { throw reader.failure("Expected the end") }
    return value
  }

  private func failure(_ what: String) -> Failure {
    Failure("\(what) at byte \(index) of the compiler's JSON message.", at: index)
  }

  private mutating func skipSpace() {
    while peek()?.isAny(of: " \t\r\n") == true { index += 1 }
  }

  private mutating func takeAfterSpace(_ text: String) -> Bool {
    skipSpace()
    return take(text)
  }

  private mutating func value(depth: Int) throws(Failure) -> JSON {
    if takeAfterSpace("\"") { return .string(try restOfString()) }
    if take("null") { return .null }
    if take("true") { return .bool(true) }
    if take("false") { return .bool(false) }
    guard peek()?.isAny(of: "[{") == true else { return try number() }
    guard depth < Self.maximumDepth else { throw failure("Nesting over \(Self.maximumDepth) deep") }
    let isArray = isAt("[")
    index += 1
    var elements: [JSON] = []
    var members: [String: JSON] = [:]
    while !takeAfterSpace(isArray ? "]" : "}") {
      guard (elements.isEmpty && members.isEmpty) || take(",") else {
        throw failure("Expected a comma")
      }
      if isArray {
        elements.append(try value(depth: depth + 1))
      } else {
        guard takeAfterSpace("\"") else { throw failure("Expected a key") }
        let key = try restOfString()
        guard takeAfterSpace(":") else { throw failure("Expected a colon") }
        members[key] = try value(depth: depth + 1)
      }
    }
    return isArray ? .array(elements) : .object(members)
  }

  private mutating func number() throws(Failure) -> JSON {
    let start = index
    while peek()?.isAny(of: "+-.0123456789eE") == true { index += 1 }
    let text = String(decoding: bytes[start..<index], as: UTF8.self)
    guard Double(text) != nil else { throw failure("Expected a value") }
    return .number(text)
  }

  private mutating func restOfString() throws(Failure) -> String {
    var result: [UInt8] = []
    while let byte = peek() {
      index += 1
      if byte == UInt8(ascii: "\"") { return String(decoding: result, as: UTF8.self) }
      if byte == UInt8(ascii: "\\") {
        result += try restOfEscape().utf8
      } else {
        result.append(byte)
      }
    }
    throw failure("Expected a closing quote")
  }

  private static let escapes: [String: Unicode.Scalar] = [
    "\"": "\"", "\\": "\\", "/": "/", "b": "\u{8}", "f": "\u{C}", "n": "\n", "r": "\r", "t": "\t",
  ]

  private mutating func restOfEscape() throws(Failure) -> String {
    for (letter, scalar) in Self.escapes where take(letter) { return String(scalar) }
    guard take("u") else { throw failure("Expected an escape") }
    var units = [try codeUnit()]
    while UTF16.isLeadSurrogate(units[units.count - 1]) && take("\\u") {
      units.append(try codeUnit())
    }
    return String(decoding: units, as: UTF16.self)
  }

  private mutating func codeUnit() throws(Failure) -> UInt16 {
    let digits = bytes[index...].prefix(4)
    guard digits.count == 4, digits.allSatisfy({ $0.isAny(of: "0123456789abcdefABCDEF") }),
      let unit = UInt16(String(decoding: digits, as: UTF8.self), radix: 16)
    else { throw failure("Expected four hexadecimal digits") }
    index += 4
    return unit
  }
}
