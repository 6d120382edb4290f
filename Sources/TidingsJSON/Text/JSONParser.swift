/// UTF-8 text whose syntax has been checked.
package final class JSONText: Sendable {
  let bytes: [UInt8]
  /// Where some arrays and objects end, by where they begin, so that nested ones are not scanned at each level.
  fileprivate let ends: [Int: Int]

  fileprivate init(_ bytes: [UInt8], ends: [Int: Int] = [:]) {
    (self.bytes, self.ends) = (bytes, ends)
  }

  func bytes(ofValueAt start: Int) -> ArraySlice<UInt8> {
    var parser = JSONParser(self, at: start)
    _ = parser.nextChild()
    return bytes[start..<parser.index]
  }
}

extension JSON {
  package struct SyntaxError: Error {
    let reason: String
    /// Which element of the outermost array the fault is in, if it is in one.
    let element: Int?
  }

  /// Checks `bytes` against RFC 8259, with no recursion and next to no memory. A byte order mark may come first.
  package init(parsing bytes: [UInt8], depthLimit: Int, allowsTrailingCommas: Bool = false)
    throws(SyntaxError)
  {
    let start = bytes.starts(with: [0xEF, 0xBB, 0xBF]) ? 3 : 0
    var parser = JSONParser(JSONText(bytes), at: start)
    let ends = try parser.check(depthLimit: depthLimit, allowsTrailingCommas: allowsTrailingCommas)
    parser = JSONParser(JSONText(bytes, ends: ends), at: start)
    self = parser.nextChild()!
  }
}

/// A position in a text, from which it checks the syntax, or reads what has been checked.
struct JSONParser {
  private let text: JSONText
  private let bytes: [UInt8]
  fileprivate var index: Int
  /// Whether the next string, if it has an escape, is left unparsed.
  var keepsEscapes = false

  init(_ text: JSONText, at index: Int) {
    (self.text, bytes, self.index) = (text, text.bytes, index)
  }

  /// Zero at the end.
  private var current: UInt8 { index < bytes.count ? bytes[index] : 0 }

  /// The next byte that is not white space.
  private mutating func peek() -> UInt8 {
    while current == 0x20 || current == 0x0A || current == 0x0D || current == 0x09 { index += 1 }
    return current
  }

  private mutating func take(_ byte: UInt8) -> Bool { peek() == byte && skip(byte) }

  private mutating func skip(_ byte: UInt8) -> Bool {
    guard current == byte else { return false }
    index += 1
    return true
  }

  // MARK: Checking

  /// Returns the ends that are worth keeping: one for each 512 bytes at most.
  fileprivate mutating func check(depthLimit: Int, allowsTrailingCommas: Bool) throws(JSON
    .SyntaxError)
    -> [Int: Int]
  {
    /// Each open array or object, with how many of its bytes a kept end passes over.
    var open: [(closer: UInt8, start: Int, passed: Int)] = []
    var (ends, element) = ([Int: Int](), 0)
    open.reserveCapacity(8)
    do {
      repeat {
        if open.last?.closer == ascii("}") {
          guard peek() == ascii("\""), skipString() else { throw expected("a key in quotes") }
          guard take(ascii(":")) else { throw expected("a colon") }
        }
        // The two opening brackets differ in one bit, and each closing one comes two after its own.
        if case let first = peek(), first | 0x20 == ascii("{") {
          guard open.count < depthLimit else {
            throw Refusal("It is nested over \(depthLimit) deep")
          }
          open.append((first + 2, index, 0))
          index += 1
          if peek() != first + 2 { continue }
        } else {
          try skipScalar()
        }
        while let (closer, start, passed) = open.last {
          if take(ascii(",")) && !(allowsTrailingCommas && peek() == closer) { break }
          guard take(closer) else { throw expected("a comma or \(Unicode.Scalar(closer))") }
          open.removeLast()
          let isKept = index - start - passed >= 512
          if isKept { ends[start] = index }
          if !open.isEmpty { open[open.count - 1].passed += isKept ? index - start : passed }
        }
        if open.count == 1 { element += 1 }
      } while !open.isEmpty
      guard peek() == 0, index == bytes.count else { throw expected("the end of the text") }
      return ends
    } catch {
      let before = bytes[..<index]
      let (line, start) = (before.count { $0 == 0x0A } + 1, before.lastIndex(of: 0x0A) ?? -1)
      let column = before[(start + 1)...].count { $0 & 0xC0 != 0x80 } + 1
      throw JSON.SyntaxError(
        reason: "\((error as! Refusal).reason) at line \(line), column \(column).",
        element: open.first?.closer == ascii("]") ? element : nil)
    }
  }

  private func expected(_ what: String) -> Refusal {
    Refusal(index == bytes.count ? "It ends too early" : "Expected \(what)")
  }

  private mutating func skipScalar() throws(Refusal) {
    switch current {
    case ascii("\""): if !skipString() { throw expected("a closing quote") }
    case ascii("t"): try skip("true")
    case ascii("f"): try skip("false")
    case ascii("n"): try skip("null")
    default:
      let isNegative = skip(ascii("-"))
      if !skip(ascii("0")) { try skipDigits(or: isNegative ? "a digit" : "a value") }
      if skip(ascii(".")) { try skipDigits(or: "a digit") }
      guard skip(ascii("e")) || skip(ascii("E")) else { return }
      _ = skip(ascii("+")) || skip(ascii("-"))
      try skipDigits(or: "a digit")
    }
  }

  private mutating func skip(_ word: String) throws(Refusal) {
    for byte in word.utf8 where !skip(byte) { throw expected(word) }
  }

  private mutating func skipDigits(or what: String) throws(Refusal) {
    guard current.isDigit else { throw expected(what) }
    while current.isDigit { index += 1 }
  }

  /// Returns whether the string has an end. What is in it is checked only if it is read.
  private mutating func skipString() -> Bool {
    var end = index + 1
    while end < bytes.count && bytes[end] != ascii("\"") {
      end += bytes[end] == ascii("\\") ? 2 : 1
    }
    index = min(end + 1, bytes.count)
    return end < bytes.count
  }

  // MARK: Reading

  /// The next element, key or value, or nil at the closing bracket.
  mutating func nextChild() -> JSON? {
    while peek() == ascii(",") || current == ascii(":") { index += 1 }
    let (first, start) = (current, index)
    switch first {
    case ascii("]"), ascii("}"): return nil
    case ascii("["), ascii("{"):
      skipNested()
      return .unparsed(text, at: start)
    case ascii("\""): return nextString().map(JSON.string) ?? .unparsed(text, at: start)
    default: try? skipScalar()
    }
    if first == ascii("t") || first == ascii("f") { return .bool(first == ascii("t")) }
    return first == ascii("n") ? .null : .number(String(bytes, start..<index))
  }

  private mutating func skipNested() {
    var depth = 0
    repeat {
      let byte = bytes[index]
      if byte == ascii("\"") {
        _ = skipString()
      } else if byte | 0x20 == ascii("{"), let end = text.ends[index] {
        index = end
      } else {
        depth += byte | 0x20 == ascii("{") ? 1 : byte | 0x20 == ascii("}") ? -1 : 0
        index += 1
      }
    } while depth > 0
  }

  /// Nil if it has a control character, a bad escape or bytes that are not UTF-8.
  private mutating func nextString() -> String? {
    let start = index + 1
    var end = start
    while 0x20..<0x80 ~= bytes[end] && bytes[end] != ascii("\"") && bytes[end] != ascii("\\") {
      end += 1
    }
    if bytes[end] == ascii("\"") {
      index = end + 1
      return String(bytes, start..<end)
    }
    _ = skipString()
    if keepsEscapes && bytes[end..<index].contains(ascii("\\")) { return nil }
    var (rest, plain) = (bytes[start..<index - 1], [UInt8]())
    while let byte = rest.popFirst() {
      guard byte >= 0x20 else { return nil }
      if byte != ascii("\\") {
        plain.append(byte)
      } else {
        guard let scalar = Self.unescape(&rest) else { return nil }
        plain += UTF8.encode(scalar)!
      }
    }
    let text = String(decoding: plain, as: UTF8.self)
    return text.utf8.elementsEqual(plain) ? text : nil
  }

  /// Reads what follows a backslash.
  private static func unescape(_ rest: inout ArraySlice<UInt8>) -> Unicode.Scalar? {
    func unit() -> UInt32? {
      guard rest.count >= 4, rest.first! >= ascii("0") else { return nil }
      defer { rest.removeFirst(4) }
      return UInt32(String(decoding: rest.prefix(4), as: UTF8.self), radix: 16)
    }
    let letter = rest.popFirst()
    guard letter == ascii("u") else {
      return shortEscapes.first { $0.letter == letter }.map { .init($0.byte) }
    }
    guard let first = unit() else { return nil }
    if let scalar = Unicode.Scalar(first) { return scalar }
    guard first < 0xDC00, rest.popFirst() == ascii("\\"), rest.popFirst() == ascii("u"),
      let second = unit(),
      0xDC00..<0xE000 ~= second
    else { return nil }
    return Unicode.Scalar(0x10000 + (first - 0xD800) << 10 + (second - 0xDC00))
  }
}

extension String {
  /// Quicker than going through a slice.
  fileprivate init(_ bytes: [UInt8], _ range: Range<Int>) {
    self = bytes.withUnsafeBufferPointer {
      String(decoding: UnsafeBufferPointer(rebasing: $0[range]), as: UTF8.self)
    }
  }
}

let shortEscapes: [(letter: UInt8, byte: UInt8)] = Array(
  zip(#""\/bfnrt"#.utf8, "\"\\/\u{8}\u{C}\n\r\t".utf8))

@_transparent
func ascii(_ scalar: Unicode.Scalar) -> UInt8 { UInt8(truncatingIfNeeded: scalar.value) }

extension UInt8 {
  var isDigit: Bool { self >= ascii("0") && self <= ascii("9") }
}
