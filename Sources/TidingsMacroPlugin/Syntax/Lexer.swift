/// Splits Swift source into a tree of tokens. What it can't split with certainty is an error.
struct Lexer: ByteScanner {
  /// How deep brackets and interpolations may nest.
  static let maximumDepth = 100

  let bytes: [UInt8]
  var index = 0
  private var depth = 0

  init(_ bytes: [UInt8]) { self.bytes = bytes }

  /// The top-level tokens, up to and including the first for which `isLast` is true.
  static func tokens(of bytes: [UInt8], through isLast: (Token) -> Bool = { _ in false })
    throws(Failure) -> [Token]
  {
    var lexer = Lexer(bytes)
    var tokens: [Token] = []
    while let token = try lexer.token(after: tokens.last) {
      tokens.append(token)
      if isLast(token) { return tokens }
    }
    guard lexer.peek() == nil else {
      throw Failure("This bracket closes nothing.", at: lexer.index)
    }
    return tokens
  }

  /// The next token, or nil at a closing bracket or the end.
  private mutating func token(after previous: Token?) throws(Failure) -> Token? {
    let triviaStart = index
    try skipTrivia()
    let start = index
    guard let byte = peek(), !byte.isAny(of: ")]}") else { return nil }
    let startsLine = bytes[triviaStart..<start].contains { $0.isAny(of: "\r\n") }
    var children: [Token] = []
    let kind: Token.Kind
    if byte.isAny(of: "([{") {
      kind = .group
      children = try group()
    } else if try skipLiteral(after: previous, isSpaced: triviaStart < start, into: &children) {
      kind = .literal
    } else {
      kind = try skipSimpleToken(byte)
    }
    return Token(
      kind: kind,
      text: String(decoding: bytes[start..<(kind == .group ? start + 1 : index)], as: UTF8.self),
      triviaStart: triviaStart, range: start..<index, startsLine: startsLine,
      isMemberName: previous?.text == ".", children: children)
  }

  /// Reads from an opening bracket through its partner, and returns the tokens between.
  mutating func group() throws(Failure) -> [Token] {
    let start = index
    guard depth < Self.maximumDepth else {
      throw Failure(
        "Brackets nest over \(Self.maximumDepth) deep here. Move some code out.", at: start)
    }
    let closer = isAt("(") ? ")" : isAt("[") ? "]" : "}"
    index += 1
    depth += 1
    var children: [Token] = []
    while let child = try token(after: children.last) { children.append(child) }
    depth -= 1
    guard take(closer) else {
      throw Failure("This bracket has no matching '\(closer)'.", at: start)
    }
    return children
  }

  private mutating func skipTrivia() throws(Failure) {
    while let byte = peek() {
      let start = index
      if byte.isAny(of: " \t\r\n\u{B}\u{C}\0") {
        index += 1
      } else if take("//") {
        while peek()?.isAny(of: "\r\n") == false { index += 1 }
      } else if take("/*") {
        var open = 1
        while open > 0 {
          guard peek() != nil else { throw Failure("This comment never ends.", at: start) }
          if take("/*") { open += 1 } else if take("*/") { open -= 1 } else { index += 1 }
        }
      } else if !take("\u{FEFF}") {
        return
      }
    }
  }

  private mutating func skipSimpleToken(_ first: UInt8) throws(Failure) -> Token.Kind {
    let start = index
    if take("`") {
      while peek()?.isAny(of: "`\r\n") == false { index += 1 }
      guard take("`") else { throw Failure("This backtick has no partner.", at: start) }
      return .word
    }
    let allowsDots = isAt("..")
    if allowsDots || operatorLength > 0 {
      repeat {
        index += max(operatorLength, 1)
      } while (operatorLength > 0 || (allowsDots && isAt("."))) && !isAt("//") && !isAt("/*")
        && !endsOperatorBeforeRegex(start: start)
      return .operator
    }
    index += 1
    if first.isAny(of: ".,:;@\\") { return .punctuation }
    guard first.isWordPart || first == UInt8(ascii: "#") else {
      throw Failure("This character is not valid Swift here.", at: start)
    }
    while peek()?.isWordPart == true && operatorLength == 0 { index += 1 }
    return .word
  }

  /// How many bytes the operator character at the current position has, or zero if there is none.
  private var operatorLength: Int {
    guard let byte = peek() else { return 0 }
    if byte < 0x80 { return byte.isAny(of: "/=-+!*%<>&|^~?") ? 1 : 0 }
    let scalar = String(decoding: bytes[index...].prefix(4), as: UTF8.self).unicodeScalars.first!
    return Self.operatorScalars.contains { $0.contains(scalar.value) } ? UTF8.width(scalar) : 0
  }

  /// The characters beyond ASCII that Swift's grammar lets an operator start with.
  private static let operatorScalars: [ClosedRange<UInt32>] = [
    0xA1...0xA7, 0xA9...0xA9, 0xAB...0xAC, 0xAE...0xAE, 0xB0...0xB1, 0xB6...0xB6, 0xBB...0xBB,
    0xBF...0xBF, 0xD7...0xD7, 0xF7...0xF7, 0x2016...0x2017, 0x2020...0x2027, 0x2030...0x203E,
    0x2041...0x2053, 0x2055...0x205E, 0x2190...0x23FF, 0x2500...0x2775, 0x2794...0x2BFF,
    0x2E00...0x2E7F, 0x3001...0x3003, 0x3008...0x3020, 0x3030...0x3030,
  ]
}

extension UInt8 {
  fileprivate var isWordPart: Bool {
    self >= 0x80 || isAny(of: "_$0123456789") || (0x61...0x7A).contains(self | 0x20)
  }
}
