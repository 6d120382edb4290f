extension JSON {
  /// The value as UTF-8, with no white space. What has not been parsed is copied as it stands.
  package func text() -> [UInt8] { text(in: TextStyle()) }

  func text(in style: TextStyle) -> [UInt8] {
    var writer = JSONWriter(style: style)
    writer.bytes.reserveCapacity(256)
    writer.write(self, depth: 0)
    writer.bytes += style.ending
    return writer.bytes
  }

  /// A short stand-in for the value's text.
  var digest: JSON { .string(String(FNV(of: text()).value, radix: 16)) }

  /// Whether the two are saved as the same bytes. It parses nothing, so a small stack gives the same answer.
  package func isSpelt(like other: JSON) -> Bool {
    switch (self, other) {
    case (.string(let one), .string(let other)), (.number(let one), .number(let other)):
      haveSameBytes(one, other)
    default: text() == other.text()
    }
  }

  var excerpt: String { String(decoding: text().prefix(400), as: UTF8.self).shortened }
}

/// It takes far less stack for each level than encoding the value did.
private struct JSONWriter {
  let style: TextStyle
  var bytes: [UInt8] = []

  mutating func write(_ json: JSON, depth: Int) {
    switch json {
    case .array(let elements):
      for index in elements.indices {
        begin(index == 0 ? "[" : ",", depth: depth + 1)
        write(elements[index], depth: depth + 1)
      }
      end("]", isEmpty: elements.isEmpty, depth: depth)
    case .object(let members):
      for index in members.indices {
        begin(index == 0 ? "{" : ",", depth: depth + 1)
        quote(members[index].key)
        if style.colon.isEmpty { bytes.append(ascii(":")) } else { bytes += style.colon }
        write(members[index].value, depth: depth + 1)
      }
      end("}", isEmpty: members.isEmpty, depth: depth)
    case .null: bytes += "null".utf8
    case .bool(let isTrue): bytes += (isTrue ? "true" : "false").utf8
    case .number(let text): bytes += text.utf8
    case .string(let text): quote(text)
    case .unparsed(let text, let start): bytes += text.bytes(ofValueAt: start)
    }
  }

  private mutating func begin(_ mark: Unicode.Scalar, depth: Int) {
    bytes.append(ascii(mark))
    if !style.newline.isEmpty { breakLine(depth: depth) }
  }

  private mutating func end(_ mark: Unicode.Scalar, isEmpty: Bool, depth: Int) {
    if isEmpty { bytes.append(ascii(mark == "]" ? "[" : "{")) }
    if isEmpty && style.opensEmpty { breakLine(depth: 0) }
    if isEmpty ? style.opensEmpty : !style.newline.isEmpty { breakLine(depth: depth) }
    bytes.append(ascii(mark))
  }

  private mutating func breakLine(depth: Int) {
    bytes += style.newline
    for _ in 0..<depth { bytes += style.indent }
  }

  private mutating func quote(_ text: String) {
    var text = text
    let slash = style.escapesSlashes ? ascii("/") : 0
    text.withUTF8 { text in
      var start = 0
      bytes.append(ascii("\""))
      for (index, byte) in text.enumerated()
      where byte < 0x20 || byte == ascii("\"") || byte == ascii("\\") || byte == slash {
        let letter = shortEscapes.first { $0.byte == byte }.map { [$0.letter] }
        let code = (byte < 0x10 ? "u000" : "u00") + String(byte, radix: 16)
        bytes += text[start..<index] + [ascii("\\")] + (letter ?? Array(code.utf8))
        start = index + 1
      }
      bytes += UnsafeBufferPointer(rebasing: text[start...])
      bytes.append(ascii("\""))
    }
  }
}
