/// What a method does with its local variables, as far as its tokens show.
struct Locals {
  /// Those that the method's top level declares.
  private var constants: Set<String> = []
  private var variables: Set<String> = []
  /// Those of them that are declared with no value.
  private var deferred: Set<String> = []
  /// Those that a later statement assigns, other than from `withoutTracking`.
  private var assigned: Set<String> = []

  /// Takes in the next statement of the top level.
  mutating func note(_ statement: ArraySlice<Token>) throws(Failure) {
    guard let keyword = statement.firstIndex(where: { $0.isKeyword(in: ["let", "var"]) }),
      statement[..<keyword].allSatisfy({ $0.isKeyword(in: ["weak", "unowned", "lazy"]) })
    else { return try noteAssignments(in: statement) }
    let isConstant = statement[keyword].text == "let"
    for binding in statement[(keyword + 1)...].split(whereSeparator: { $0.text == "," }) {
      // A comma between generic arguments leaves a piece that starts with a type.
      guard binding.count == 1 || [":", "="].contains(binding.dropFirst().first?.text) else {
        continue
      }
      let names = Self.names(in: binding.prefix(1))
      if isConstant { constants.formUnion(names) } else { variables.formUnion(names) }
      let hasValue =
        statement.contains { $0.text == "=" }
        || !isConstant && ["?", "!", "{"].contains(statement.last?.text.suffix(1))
      if !hasValue { deferred.formUnion(names) }
    }
  }

  /// Whether an assignment to `target` gives a local its first value, which no closure can do.
  func isInitialization(of target: ArraySlice<Token>) -> Bool {
    target.count == 1 && !deferred.isDisjoint(with: Self.names(in: target))
  }

  /// The first assigned local that `expression` uses, and where.
  func firstAssigned(in expression: ArraySlice<Token>) -> (name: String, offset: Int)? {
    for token in expression {
      if let name = Self.names(in: [token]).first(where: assigned.contains) {
        return (name, token.range.lowerBound)
      }
    }
    return nil
  }

  private mutating func noteAssignments(in statement: ArraySlice<Token>) throws(Failure) {
    let statement = Statements.withoutLabels(statement)
    if Statements.isCompound(statement) {
      for block in statement where block.text == "{" {
        for inner in try Statements.split(block.children, isStrict: false) {
          try noteAssignments(in: inner)
        }
      }
    } else if let sign = statement.firstIndex(where: \.isAssignmentOperator),
      statement.dropFirst(sign - statement.startIndex + 1).first?.text != "withoutTracking"
    {
      // A constant's member belongs to an object, and is no state of the method's own.
      let target = statement[..<sign]
      let locals = target.count == 1 ? variables.union(constants) : variables
      assigned.formUnion(locals.intersection(Self.names(in: target.prefix(1))))
    }
  }

  /// The names that `tokens` use on their own: no members, and no labels.
  static func names(in tokens: ArraySlice<Token>) -> [String] {
    tokens.indices.flatMap { index -> [String] in
      let token = tokens[index]
      guard token.kind == .word else { return names(in: token.children[...]) }
      let isLabel =
        tokens.dropFirst(index - tokens.startIndex + 1).first?.text == ":"
        && (index == tokens.startIndex || tokens[index - 1].text == ",")
      return token.isMemberName || isLabel ? [] : [token.text]
    }
  }
}
