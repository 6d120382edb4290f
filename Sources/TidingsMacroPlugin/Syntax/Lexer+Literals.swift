/// Strings and regular expressions, inside which brackets and comments mean nothing.
extension Lexer {
  /// Skips the literal that starts here, if one does, and collects the tokens that it interpolates.
  mutating func skipLiteral(after previous: Token?, isSpaced: Bool, into tokens: inout [Token])
    throws(Failure) -> Bool
  {
    let start = index
    while take("#") {}
    let hashes = String(repeating: "#", count: index - start)
    if isAt("\"") {
      tokens = try skipString(hashes: hashes, start: start)
      return true
    }
    if !hashes.isEmpty && take("/") {
      while !take("/" + hashes) {
        guard peek() != nil else { throw Failure("This regular expression never ends.", at: start) }
        index += isAt("\\") && peek(1) != nil ? 2 : 1
      }
      return true
    }
    guard hashes.count <= 1 else { throw Failure("Expected a string after these.", at: start) }
    index = start
    guard isAt("/") else { return false }
    return try skipBareRegex(after: previous, isSpaced: isSpaced)
  }

  private mutating func skipString(hashes: String, start: Int) throws(Failure) -> [Token] {
    var tokens: [Token] = []
    // Three quotes open a multi-line string only at the end of a line: `#"""#` is one quote.
    let isMultiline = isAt("\"\"\"") && (hashes.isEmpty || peek(3)?.isAny(of: "\r\n") == true)
    let quote = isMultiline ? "\"\"\"" : "\""
    index += quote.utf8.count
    while !take(quote + hashes) {
      guard let byte = peek(), isMultiline || !byte.isAny(of: "\r\n") else {
        throw Failure("This string never ends.", at: start)
      }
      if take("\\" + hashes) && isAt("(") {
        tokens += try group()
      } else if peek() != nil {
        index += 1
      }
    }
    return tokens
  }

  private static let keywordsBeforeExpression: Set<String> = [
    "await", "case", "else", "guard", "if", "in", "return", "switch", "throw", "try", "where",
    "while",
  ]

  /// A slash is division, an operator used as a value, or the start of `/regex/`.
  private mutating func skipBareRegex(after previous: Token?, isSpaced: Bool) throws(Failure)
    -> Bool
  {
    var expectsOperand = true
    if let previous {
      expectsOperand =
        previous.kind == .operator || previous.isKeyword(in: Self.keywordsBeforeExpression)
        || [",", ":", ";"].contains(previous.text)
    }
    guard expectsOperand || isSpaced, let end = bareRegexEnd else { return false }
    let endsInComment = end < bytes.count && bytes[end].isAny(of: "/*")
    guard expectsOperand && !endsInComment else {
      throw Failure(
        "Tidings' macros can't tell whether this slash starts a regular expression. Write one as "
          + "#/.../#, and put spaces around a division.", at: index)
    }
    index = end
    return true
  }

  /// Where the bare regex would end that starts at the current slash, if Swift allows one here.
  private var bareRegexEnd: Int? {
    guard peek(1)?.isAny(of: " \t") == false else { return nil }
    var (distance, parentheses, classes) = (1, 0, 0)
    while let byte = peek(distance), !byte.isAny(of: "\r\n") {
      switch Unicode.Scalar(byte) {
      case "/":
        return bytes[index + distance - 1].isAny(of: " \t") && !isEscaped(distance - 1)
          ? nil : index + distance + 1
      case "\\": distance += 1
      case "[": classes += 1
      case "]": classes = max(classes - 1, 0)
      case "(" where classes == 0: parentheses += 1
      case ")" where classes == 0:
        if parentheses == 0 { return nil }
        parentheses -= 1
      default: break
      }
      distance += 1
    }
    return nil
  }

  private func isEscaped(_ distance: Int) -> Bool { peek(distance - 1) == UInt8(ascii: "\\") }

  /// Whether the prefix operator that began at `start` ends here, as the `!` in `!/a/` does.
  func endsOperatorBeforeRegex(start: Int) -> Bool {
    isAt("/") && (start == 0 || bytes[start - 1].isAny(of: " \t\r\n([{,:;")) && bareRegexEnd != nil
  }
}
