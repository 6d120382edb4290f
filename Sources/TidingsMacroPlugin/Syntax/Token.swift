/// A token, or a bracketed group of them.
struct Token {
  enum Kind {
    /// An identifier, keyword or number, or a `#` directive.
    case word
    /// A string or a regular expression, with its interpolations.
    case literal
    case `operator`
    /// One of `. , : ; @ \`.
    case punctuation
    case group
  }

  let kind: Kind
  /// For a group, only its opening bracket.
  let text: String
  /// Where the space and comments before it begin. They end where `range` begins.
  let triviaStart: Int
  let range: Range<Int>
  let startsLine: Bool
  /// Whether it is a word that follows a dot, and so can't be a keyword.
  let isMemberName: Bool
  /// A group's tokens, or those of a string's interpolations.
  var children: [Token] = []

  var hasSpaceBefore: Bool { triviaStart < range.lowerBound }

  /// Whether it is `=`, or an operator like `+=`.
  var isAssignmentOperator: Bool {
    kind == .operator && text.hasSuffix("=")
      && !["==", "!=", "<=", ">=", "===", "!==", "~="].contains(text)
  }

  func isKeyword(in keywords: Set<String>) -> Bool {
    kind == .word && !isMemberName && keywords.contains(text)
  }
}
