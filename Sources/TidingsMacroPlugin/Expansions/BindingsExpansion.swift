/// `@TrackedBindings`: copies a method's body, and wraps each top-level assignment in a binding.
struct BindingsExpansion {
  private let source: Source
  /// The group's name, as a Swift literal. The method's place makes it unique, so that an override
  /// doesn't replace the bindings of the method that it calls through `super`.
  private let group: String

  static func expand(_ source: Source) throws(Failure) -> Expansion {
    let declaration = try Declaration(source)
    guard declaration.keyword?.text == "func", !declaration.modifiers.contains("static"),
      let body = try Lexer.tokens(of: source.bytes).last, body.text == "{"
    else {
      throw Failure(
        "@TrackedBindings is for an instance method of an Observer. Elsewhere, call "
          + "addTrackedBinding(named:) or track(_:).", at: declaration.offset)
    }
    let fileName = source.fileName.split(separator: "/").last ?? ""
    let group = "\(fileName):\(source.offset + declaration.offset)".debugDescription
    return Expansion(source: try BindingsExpansion(source: source, group: group).rewrite(body))
  }

  private func rewrite(_ body: Token) throws(Failure) -> String {
    var copied = body.range.lowerBound + 1
    var result = "{\nself.cancelTrackedBindings(in: \(group))" + moving(to: copied)
    for statement in try Statements.split(body.children) {
      guard let target = Statements.target(of: statement) else { continue }
      let range = span(of: statement)
      result += source.text(copied..<range.lowerBound) + binding(named: name(of: target), range)
      copied = range.upperBound
    }
    return result + source.text(copied..<body.range.upperBound - 1) + "\n#sourceLocation()\n}"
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
      + "}; self.addTrackedBinding(named: \(name.debugDescription), in: \(group)) "
      + "{ _ in __tidingsAssign() } }; __tidingsBind() }"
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
