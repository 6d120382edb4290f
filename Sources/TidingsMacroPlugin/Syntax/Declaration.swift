/// The start of a declaration: its attributes, modifiers and keyword.
struct Declaration {
  private static let keywords: Set<String> = [
    "actor", "associatedtype", "case", "class", "deinit", "enum", "extension", "func", "init",
    "let",
    "protocol", "struct", "subscript", "typealias", "var",
  ]

  /// Without the `@` and any module name.
  private(set) var attributes: [String] = []
  private(set) var modifiers: Set<String> = []
  /// Nil for something else, such as a macro call. For `class func` and `class var` it is `class`.
  let keyword: Token?

  /// Reads no further than the keyword, so that code that no macro touches can't cause an error.
  init(_ source: Source) throws(Failure) {
    let tokens = try Lexer.tokens(of: source.bytes) { $0.isKeyword(in: Self.keywords) }
    keyword = tokens.last.flatMap { $0.isKeyword(in: Self.keywords) ? $0 : nil }
    for (index, token) in tokens.enumerated().dropLast() where token.kind == .word {
      if index > 0 && tokens[index - 1].text == "@" {
        attributes.append(token.text)
      } else if token.isMemberName && !attributes.isEmpty {
        attributes[attributes.count - 1] = token.text
      } else {
        modifiers.insert(token.text)
      }
    }
  }

  /// Where a message about the declaration points.
  var offset: Int { keyword?.range.lowerBound ?? 0 }
}
