/// Checks UTF-8 text against RFC 8259, with no recursion and next to no memory.
struct JSONScanner {
  struct Fault: Error {
    let reason: String
  }

  private let bytes: [UInt8]
  private var index = 0

  init(_ bytes: [UInt8]) {
    self.bytes = bytes
    if bytes.starts(with: [0xEF, 0xBB, 0xBF]) { index = 3 }
  }

  /// What is wrong with a document that Foundation has refused, and where.
  static func fault(in bytes: [UInt8]) -> String? {
    var scanner = JSONScanner(bytes)
    do {
      try scanner.scan(depthLimit: 512, begin: { _ in }, end: { _ in })
      return nil
    } catch {
      return scanner.explain(error)
    }
  }

  /// The reason for an error of `scan`, with its line and column.
  func explain(_ fault: Fault) -> String {
    let before = bytes[..<index]
    let line = before.count { $0 == 0x0A } + 1
    let lineStart = before.lastIndex(of: 0x0A).map { $0 + 1 } ?? 0
    let column = before[lineStart...].count { $0 & 0xC0 != 0x80 } + 1
    return "\(fault.reason) at line \(line), column \(column)."
  }

  /// Calls `begin` and `end` with the bounds of each value, and of each key.
  @inline(__always)
  mutating func scan(depthLimit: Int, begin: (Int) -> Void, end: (Int) throws(Fault) -> Void)
    throws(Fault)
  {
    /// The bracket that will close each open array or object.
    var closers: [UInt8] = []
    repeat {
      if closers.last == ascii("}") {
        guard peek() == ascii("\"") else { throw expected("a key in quotes") }
        begin(index)
        try skipString()
        try end(index)
        guard take(ascii(":")) else { throw expected("a colon") }
      }
      let first = peek()
      begin(index)
      if first == ascii("[") || first == ascii("{") {
        guard closers.count < depthLimit else {
          throw Fault(reason: "It is nested over \(depthLimit) deep")
        }
        index += 1
        // Each closing bracket comes two after its opening one.
        if !take(first! + 2) {
          closers.append(first! + 2)
          continue
        }
      } else {
        try skipScalar()
      }
      try end(index)
      while let closer = closers.last, !take(ascii(",")) {
        guard take(closer) else { throw expected("a comma or \(Unicode.Scalar(closer))") }
        closers.removeLast()
        try end(index)
      }
    } while !closers.isEmpty
    guard peek() == nil else { throw expected("the end of the text") }
  }

  private var current: UInt8? { index < bytes.count ? bytes[index] : nil }

  /// The next byte that is not white space.
  private mutating func peek() -> UInt8? {
    while let byte = current, byte == 0x20 || byte == 0x0A || byte == 0x0D || byte == 0x09 {
      index += 1
    }
    return current
  }

  private mutating func take(_ byte: UInt8) -> Bool { peek() == byte && skip(byte) }

  private mutating func skip(_ byte: UInt8) -> Bool {
    guard current == byte else { return false }
    index += 1
    return true
  }

  private func expected(_ what: String) -> Fault {
    Fault(reason: current == nil ? "It ends too early" : "Expected \(what)")
  }

  private mutating func skipScalar() throws(Fault) {
    switch current {
    case ascii("\""): try skipString()
    case ascii("t"): try skip("true")
    case ascii("f"): try skip("false")
    case ascii("n"): try skip("null")
    default: try skipNumber()
    }
  }

  private mutating func skip(_ word: String) throws(Fault) {
    for byte in word.utf8 where !skip(byte) { throw expected(word) }
  }

  private mutating func skipNumber() throws(Fault) {
    let isNegative = skip(ascii("-"))
    if !skip(ascii("0")) { try skipDigits(or: isNegative ? "a digit" : "a value") }
    if skip(ascii(".")) { try skipDigits(or: "a digit") }
    guard skip(ascii("e")) || skip(ascii("E")) else { return }
    _ = skip(ascii("+")) || skip(ascii("-"))
    try skipDigits(or: "a digit")
  }

  private mutating func skipDigits(or what: String) throws(Fault) {
    let start = index
    while current?.isDigit == true { index += 1 }
    if index == start { throw expected(what) }
  }

  private mutating func skipString() throws(Fault) {
    var (start, isASCII) = (index, true)
    index += 1
    while !skip(ascii("\"")) {
      guard let byte = current, byte >= 0x20 else { throw expected("a closing quote") }
      isASCII = isASCII && byte < 0x80
      if byte != ascii("\\") {
        index += 1
      } else if bytes.unescape(at: &index) == nil {
        throw expected("a valid escape")
      }
    }
    let text = bytes[start..<index]
    guard !isASCII, !String(decoding: text, as: UTF8.self).utf8.elementsEqual(text) else { return }
    swap(&index, &start)
    throw Fault(reason: "A string is not valid UTF-8")
  }
}

extension [UInt8] {
  /// Reads the escape that begins at `index`, and moves past it if it is valid.
  func unescape(at index: inout Int) -> Unicode.Scalar? {
    func unit(at start: Int) -> UInt32? {
      guard start + 6 <= count, self[start] == ascii("\\"), self[start + 1] == ascii("u"),
        self[start + 2] >= ascii("0")
      else { return nil }
      return UInt32(String(decoding: self[start + 2..<start + 6], as: UTF8.self), radix: 16)
    }
    guard index + 1 < count else { return nil }
    if let short = zip(#""\/bfnrt"#.utf8, "\"\\/\u{8}\u{C}\n\r\t".unicodeScalars)
      .first(where: { $0.0 == self[index + 1] })
    {
      index += 2
      return short.1
    }
    guard let first = unit(at: index) else { return nil }
    if let scalar = Unicode.Scalar(first) {
      index += 6
      return scalar
    }
    guard first < 0xDC00, let second = unit(at: index + 6), (0xDC00..<0xE000).contains(second)
    else { return nil }
    index += 12
    return Unicode.Scalar(0x10000 + (first - 0xD800) << 10 + (second - 0xDC00))
  }

  /// Appends `text` as a JSON string.
  mutating func append(quoting text: String) {
    append(ascii("\""))
    for byte in text.utf8 {
      if byte < 0x20 {
        self += ((byte < 0x10 ? #"\u000"# : #"\u00"#) + String(byte, radix: 16)).utf8
      } else {
        if byte == ascii("\"") || byte == ascii("\\") { append(ascii("\\")) }
        append(byte)
      }
    }
    append(ascii("\""))
  }
}

@_transparent
func ascii(_ scalar: Unicode.Scalar) -> UInt8 { UInt8(truncatingIfNeeded: scalar.value) }

extension UInt8 {
  var isDigit: Bool { self >= ascii("0") && self <= ascii("9") }
}
