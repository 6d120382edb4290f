/// Finds the expressions in statements that run once, so that each can be checked for tracked reads
/// (T9). The check puts an expression in a closure, so it leaves alone any whose meaning that could
/// change, and any that it can't delimit with certainty.
struct RunOnceCheck {
  struct Expression {
    let tokens: ArraySlice<Token>
    let isThrowing: Bool
    /// The type that its declaration names. Repeating it keeps the compiler's errors plain.
    var type: ArraySlice<Token>?
  }

  private static let notExpressions: Set<String> = [
    "actor", "async", "break", "class", "continue", "defer", "discard", "enum", "fallthrough",
    "final", "func", "indirect", "lazy", "nonisolated", "protocol", "return", "struct", "throw",
    "typealias", "unowned", "weak",
  ]
  private static let obstacles: Set<String> = ["await", "consume", "throw"]

  /// Whether a `try` here may throw any error, and so may do that through a closure.
  private var allowsTry: Bool
  /// Names that may be consumed, or sent to another isolation domain. A closure would prevent both.
  private var delicate: Set<String> = []
  /// Names that a binding captures, which can be neither.
  private let captured: Set<String>
  /// Names in the statements that suspend or start a task.
  private let crossing: Set<String>

  init(signature: ArraySlice<Token>, statements: [ArraySlice<Token>]) {
    let effect = signature.firstIndex { $0.isKeyword(in: ["throws"]) }
    allowsTry = effect.map { signature[($0 + 1)...].first?.text != "(" } ?? false
    captured = Set(statements.filter { Statements.target(of: $0) != nil }.flatMap(Locals.names))
    crossing = Set(
      statements.map(Locals.names).filter { !Set($0).isDisjoint(with: ["await", "async", "Task"]) }
        .joined())
    for parameter in signature.flatMap({ $0.children.split { $0.text == "," } })
    where parameter.contains(where: { $0.isKeyword(in: ["borrowing", "consuming", "sending"]) }) {
      delicate.formUnion(parameter.prefix { $0.text != ":" }.suffix(1).map(\.text))
    }
  }

  /// Takes in the next statement that runs once.
  mutating func expressions(in statement: ArraySlice<Token>) throws(Failure) -> [Expression] {
    let statement = Statements.withoutLabels(statement)
    guard let first = statement.first, first.text != "@", !first.text.hasPrefix("#"),
      !first.isKeyword(in: Self.notExpressions)
    else { return [] }
    if Statements.isCompound(statement) { return try expressions(inCompound: statement) }
    guard let equals = statement.firstIndex(where: { $0.text == "=" }) else {
      return first.isKeyword(in: ["let", "var"]) ? [] : expression(statement)
    }
    let value = statement[(equals + 1)...]
    if first.isKeyword(in: ["let", "var"]), !declare(statement.dropFirst().prefix(1), as: value) {
      return []
    }
    let hasObservers = value.last?.children.contains { $0.isKeyword(in: ["willSet", "didSet"]) }
    guard hasObservers != true, !value.contains(where: { $0.text == "," }) else { return [] }
    let type = statement[..<equals].drop { $0.text != ":" }.dropFirst()
    let isPlainType =
      !type.isEmpty && !type.contains { $0.text == ":" || $0.text.hasSuffix("!") }
      && Set(Locals.names(in: type)).isDisjoint(with: ["_", "some"])
    return expression(value).map {
      Expression(tokens: $0.tokens, isThrowing: $0.isThrowing, type: isPlainType ? type : nil)
    }
  }

  /// Notes a local, and says whether its value may come out of a closure.
  private mutating func declare(_ pattern: ArraySlice<Token>, as value: ArraySlice<Token>) -> Bool {
    let names = Set(Locals.names(in: pattern)).subtracting(captured)
    // Only a call can make a value that is noncopyable, or that belongs to no actor yet.
    guard !names.isEmpty, ["(", "{"].contains(value.last?.text) else { return true }
    delicate.formUnion(names)
    let isNew = value.first?.text == "." || value.first?.text.first?.isUppercase == true
    return !isNew && crossing.isDisjoint(with: names)
  }

  private func expressions(inCompound statement: ArraySlice<Token>) throws(Failure) -> [Expression]
  {
    var check = self
    // A `do` infers the type of its errors from what is thrown in it.
    if statement.first?.text == "do" { check.allowsTry = false }
    var (found, rest): ([Expression], _) = ([], statement)
    while let block = rest.firstIndex(where: { $0.text == "{" }) {
      let head = rest[..<block]
      rest = rest[(block + 1)...]
      // Otherwise the block is a closure in the head.
      guard rest.first?.isKeyword(in: ["else", "catch", "while"]) ?? true,
        head.first?.text != "guard" || rest.isEmpty
      else { break }
      found += expressions(inHead: head.drop { $0.text == "else" })
      for inner in try Statements.split(statement[block].children, isStrict: false) {
        found += try check.expressions(in: inner)
      }
    }
    return found
  }

  private func expressions(inHead head: ArraySlice<Token>) -> [Expression] {
    guard let keyword = head.first?.text else { return [] }
    let rest = head.dropFirst().prefix { !$0.isKeyword(in: ["else"]) }
    switch keyword {
    case "switch": return expression(rest)
    case "for":
      let parts = rest.drop { !$0.isKeyword(in: ["in"]) }.dropFirst()
      return parts.split { $0.isKeyword(in: ["where"]) }.flatMap(expression)
    case "if", "guard", "while":
      let conditions = rest.split { $0.text == "," }
      // A comma may also separate generic arguments.
      if conditions.count > 1 && rest.contains(where: { $0.text == "<" && !$0.hasSpaceBefore }) {
        return []
      }
      return conditions.flatMap { condition -> [Expression] in
        guard condition.first?.isKeyword(in: ["let", "var", "case"]) == true else {
          return expression(condition)
        }
        return expression(condition.drop { $0.text != "=" }.dropFirst())
      }
    default: return []
    }
  }

  private func expression(_ tokens: ArraySlice<Token>) -> [Expression] {
    let names = Locals.names(in: tokens)
    let isConstant = names.allSatisfy {
      ["true", "false", "nil"].contains($0) || $0.first?.isNumber == true
    }
    guard let first = tokens.first, !isConstant, first.text != "{", !first.text.hasPrefix("#"),
      Self.obstacles.isDisjoint(with: names), delicate.isDisjoint(with: names)
    else { return [] }
    let isThrowing = Self.hasBareTry(tokens, inGroups: false)
    guard isThrowing ? allowsTry : !Self.hasBareTry(tokens, inGroups: true) else { return [] }
    return [Expression(tokens: tokens, isThrowing: isThrowing)]
  }

  private static func hasBareTry(_ tokens: ArraySlice<Token>, inGroups: Bool) -> Bool {
    tokens.indices.contains { index in
      guard tokens[index].isKeyword(in: ["try"]) else {
        return inGroups && hasBareTry(tokens[index].children[...], inGroups: true)
      }
      let next = tokens[(index + 1)...].first
      return next?.hasSpaceBefore != false || !["?", "!"].contains(next?.text)
    }
  }
}
