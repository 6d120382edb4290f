/// `@TrackedBindings`: copies a method's body, and wraps each top-level assignment in a binding. The
/// expressions that run once are wrapped in a check.
struct BindingsExpansion {
  private let source: Source
  /// The group's name, as a Swift literal. The method's place makes it unique, so that an override
  /// doesn't replace the bindings of the method that it calls through `super`.
  private let group: String

  static func expand(_ source: Source) throws(Failure) -> Expansion {
    let declaration = try Declaration(source)
    let tokens = try Lexer.tokens(of: source.bytes)
    guard declaration.keyword?.text == "func", !declaration.modifiers.contains("static"),
      let body = tokens.last, body.text == "{"
    else {
      throw Failure(
        "@TrackedBindings is for an instance method of an Observer. Elsewhere, call "
          + "addTrackedBinding(named:) or track(_:).", at: declaration.offset)
    }
    let group = "\(source.shortFileName):\(source.offset + declaration.offset)".debugDescription
    return try BindingsExpansion(source: source, group: group)
      .rewrite(body, signature: tokens.dropLast())
  }

  private func rewrite(_ body: Token, signature: ArraySlice<Token>) throws(Failure) -> Expansion {
    var copied = body.range.lowerBound + 1
    var result = "{\nself.cancelTrackedBindings(in: \(group))" + moving(to: copied)
    func replace(_ tokens: ArraySlice<Token>, with text: (Range<Int>) -> String) {
      let range = span(of: tokens)
      result += source.text(copied..<range.lowerBound) + text(range)
      copied = range.upperBound
    }
    let statements = try Statements.split(body.children)
    var check = RunOnceCheck(signature: signature, statements: statements)
    var locals = Locals()
    var warnings: [(text: String, offset: Int)] = []
    for statement in statements {
      if let target = Statements.target(of: statement), !locals.isInitialization(of: target) {
        replace(statement) { binding(named: name(of: target), $0) }
        if let (local, offset) = locals.firstAssigned(in: statement[target.endIndex...]) {
          warnings.append((Self.warning(about: local), offset))
        }
      } else {
        for expression in try check.expressions(in: statement) {
          replace(expression.tokens) { checked(expression, at: $0) }
        }
      }
      try locals.note(statement)
    }
    result += source.text(copied..<body.range.upperBound - 1) + "\n#sourceLocation()\n}"
    return Expansion(source: result, warnings: warnings, in: source)
  }

  private static func warning(about local: String) -> String {
    "This binding uses the local '\(local)', and won't run again when what was assigned to that "
      + "changes. Compute the value inside the binding, or assign it from withoutTracking { }."
  }

  private func checked(_ expression: RunOnceCheck.Expression, at range: Range<Int>) -> String {
    let place = "\(source.shortFileName):\(source.position(of: range.lowerBound).line)"
    // A type that spans lines would shift the lines after it.
    let type = expression.type.map { source.text(span(of: $0)) }
    let signature = type.flatMap { $0.contains(where: \.isNewline) ? nil : "() -> (\($0)) in " }
    return (expression.isThrowing ? "try " : "") + "_tidingsRunOnce(at: \(place.debugDescription), "
      + "{ \(signature ?? "")\(source.text(range)) })"
  }

  /// The assignment stays where it was, so every name in it means what it meant.
  ///
  /// - A capture list directly in a body macro doesn't compile, hence the local function.
  /// - `weak self` would drop an actor's isolation. `unowned` keeps it, and is safe because a
  ///   binding runs only while its observer is held.
  /// - In an actor, the compiler rejects such a closure as a direct argument, hence the constant.
  private func binding(named name: String, _ range: Range<Int>) -> String {
    "do { func __tidingsBind() { let __tidingsAssign: () -> Void = { [unowned self] in _ = self"
      + moving(to: range.lowerBound) + source.text(range) + moving(to: range.upperBound)
      + "}; self.addTrackedBinding(named: \(name.debugDescription), in: \(group), "
      + "line: \(source.position(of: range.lowerBound).line)) { _ in __tidingsAssign() } }; __tidingsBind() }"
  }

  /// The target as it was written, on one line and without a leading `self.`.
  private func name(of target: ArraySlice<Token>) -> String {
    let isExplicit = target.prefix(2).map(\.text) == ["self", "."]
    return target.dropFirst(isExplicit ? 2 : 0).map { source.text($0.range) }.joined()
  }

  private func span(of tokens: ArraySlice<Token>) -> Range<Int> {
    tokens[tokens.startIndex].range.lowerBound..<tokens[tokens.endIndex - 1].range.upperBound
  }

  /// Starts a new line, which the compiler takes for the user's own line and column at `index`.
  private func moving(to index: Int) -> String {
    let (line, column) = source.position(of: index)
    return "\n#sourceLocation(file: \(source.fileName.debugDescription), line: \(line))\n"
      + String(repeating: " ", count: max(column - 1, 0))
  }
}
