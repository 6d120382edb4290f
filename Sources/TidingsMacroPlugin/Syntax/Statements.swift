/// Finds the statements of a block, by Swift's rules for when a line goes on.
enum Statements {
  private static let directives: Set<String> = ["#if", "#elseif", "#else", "#endif"]
  private static let infixKeywords: Set<String> = ["as", "catch", "else", "in", "is", "where"]
  private static let prefixKeywords: Set<String> = [
    "await", "case", "for", "guard", "if", "let", "return", "switch", "throw", "try", "var",
    "while",
  ]
  private static let statementKeywords: Set<String> = [
    "case", "defer", "do", "for", "func", "guard", "if", "let", "repeat", "return", "switch",
    "throw", "typealias", "var", "while",
  ]

  /// Splits `tokens`. Semicolons are dropped, and each `#if` line is a statement of its own.
  ///
  /// An expression with `#if` inside it is an error or, unless `isStrict`, gives no statements.
  static func split(_ tokens: [Token], isStrict: Bool = true) throws(Failure) -> [ArraySlice<Token>]
  {
    var statements: [ArraySlice<Token>] = []
    var start = 0
    for (index, token) in tokens.enumerated() {
      if token.text == ";" {
        statements.append(tokens[start..<index])
        start = index + 1
      } else if index > start && token.startsLine {
        let isNew = !continues(tokens[start..<index], with: tokens[index...])
        if tokens[start].isKeyword(in: directives) && token.text == "." {
          if !isStrict { return [] }
          throw Failure(
            "@TrackedBindings can't split an expression that has #if inside it. Put the #if around "
              + "whole statements.", at: token.range.lowerBound)
        }
        if isNew {
          statements.append(tokens[start..<index])
          start = index
        }
      }
    }
    return (statements + [tokens[start...]]).filter { !$0.isEmpty }
  }

  /// The left side of `statement`, if it is a plain assignment to something other than `_`.
  static func target(of statement: ArraySlice<Token>) -> ArraySlice<Token>? {
    guard let equals = statement.firstIndex(where: { $0.text == "=" }) else { return nil }
    let target = statement[..<equals]
    let isOtherStatement = target.contains { $0.isKeyword(in: statementKeywords) }
    return isOtherStatement || target.isEmpty || target.map(\.text) == ["_"] ? nil : target
  }

  /// Whether `statement` has blocks of statements.
  static func isCompound(_ statement: ArraySlice<Token>) -> Bool {
    statement.first?.isKeyword(in: ["do", "for", "guard", "if", "repeat", "switch", "while"])
      == true
  }

  /// `statement` without the cases or the label before it.
  static func withoutLabels(_ statement: ArraySlice<Token>) -> ArraySlice<Token> {
    guard let first = statement.first, let colon = statement.firstIndex(where: { $0.text == ":" })
    else { return statement }
    let isCase = first.isKeyword(in: ["case", "default"]) || first.text == "@"
    guard isCase || colon == statement.startIndex + 1 else { return statement }
    // The colon may belong to a conditional in a `where` clause, or to a declaration.
    let isCertain = !statement[..<colon].contains { $0.text == "?" && $0.hasSpaceBefore }
    return isCertain && (first.text != "@" || statement[colon - 1].text == "default")
      ? withoutLabels(statement[(colon + 1)...]) : []
  }

  private static func continues(_ before: ArraySlice<Token>, with after: ArraySlice<Token>) -> Bool
  {
    guard let last = before.last, let next = after.first else { return false }
    if last.text == "return" && next.isKeyword(in: ["case", "default"]) { return false }
    return isUnfinished(before, last: last) || extends(next, following: after.dropFirst().first)
  }

  private static func isUnfinished(_ tokens: ArraySlice<Token>, last: Token) -> Bool {
    switch last.kind {
    case .punctuation: true
    case .word: last.isKeyword(in: infixKeywords) || last.isKeyword(in: prefixKeywords)
    case .operator:
      // With no space before it, it is a postfix operator, or the end of `try?` or `as!`.
      last.hasSpaceBefore || last.text == "="
        || tokens.dropLast().last?.isKeyword(in: ["try", "as"]) == true
    case .literal, .group: false
    }
  }

  /// Whether `next`, the first token on its line, belongs to the statement before.
  private static func extends(_ next: Token, following: Token?) -> Bool {
    switch next.kind {
    case .punctuation: [".", ",", ":"].contains(next.text)
    case .word: next.isKeyword(in: infixKeywords)
    // With no space after it, it is a prefix operator.
    case .operator: following?.hasSpaceBefore != false
    case .group: next.text == "{"
    case .literal: false
    }
  }
}
