extension JSON {
  /// The value as UTF-8, laid out as `JSONEncoder` would. What has not been parsed is copied as it stands.
  func text(isPretty: Bool = false, escapesSlashes: Bool = false) -> [UInt8] {
    var writer = JSONWriter(isPretty: isPretty, escapesSlashes: escapesSlashes)
    writer.write(self)
    return writer.bytes
  }

  /// A short stand-in for the value's text, by 64-bit FNV-1a. It tells edits apart, but not forgeries.
  var digest: JSON {
    .string(
      String(
        text().reduce(0xCBF2_9CE4_8422_2325 as UInt64) { ($0 ^ UInt64($1)) &* 0x100_0000_01B3 },
        radix: 16))
  }

  var excerpt: String { String(decoding: text().prefix(400), as: UTF8.self).shortened }
}

/// It uses no recursion, so any thread can write any value.
private struct JSONWriter {
  let isPretty: Bool
  let escapesSlashes: Bool
  private(set) var bytes: [UInt8] = []
  /// Each open array or object, with how many of its parts have been written.
  private var open: [(json: JSON, count: Int)] = []

  init(isPretty: Bool, escapesSlashes: Bool) {
    (self.isPretty, self.escapesSlashes) = (isPretty, escapesSlashes)
  }

  mutating func write(_ json: JSON) {
    bytes.reserveCapacity(256)
    begin(json)
    while let (json, count) = open.last {
      open[open.count - 1].count += 1
      switch json {
      case .array(let elements) where count < elements.count:
        separate(isFirst: count == 0)
        begin(elements[count])
      case .object(let members) where count < members.count:
        separate(isFirst: count == 0)
        quote(members[count].key)
        if isPretty { bytes += " : ".utf8 } else { bytes.append(ascii(":")) }
        begin(members[count].value)
      default:
        open.removeLast()
        if isPretty && count == 0 { bytes.append(ascii("\n")) }
        separate(isFirst: true)
        bytes.append(json.isArray ? ascii("]") : ascii("}"))
      }
    }
  }

  private mutating func separate(isFirst: Bool) {
    if !isFirst { bytes.append(ascii(",")) }
    if isPretty { bytes += [ascii("\n")] + repeatElement(ascii(" "), count: 2 * open.count) }
  }

  private mutating func begin(_ json: JSON) {
    switch json {
    case .null: bytes += "null".utf8
    case .bool(let isTrue): bytes += (isTrue ? "true" : "false").utf8
    case .number(let text): bytes += text.utf8
    case .string(let text): quote(text)
    case .array, .object:
      bytes.append(json.isArray ? ascii("[") : ascii("{"))
      open.append((json, 0))
    case .unparsed(let text, let start):
      var parser = JSONParser(text, at: start)
      bytes += parser.nextBytes()
    }
  }

  private mutating func quote(_ text: String) {
    bytes.append(ascii("\""))
    for byte in text.utf8 {
      if byte >= 0x20 && byte != ascii("\"") && byte != ascii("\\")
        && !(escapesSlashes && byte == ascii("/"))
      {
        bytes.append(byte)
      } else if let letter = shortEscapes.first(where: { $0.byte == byte })?.letter {
        bytes += [ascii("\\"), letter]
      } else {
        bytes += ((byte < 0x10 ? #"\u000"# : #"\u00"#) + String(byte, radix: 16)).utf8
      }
    }
    bytes.append(ascii("\""))
  }
}
