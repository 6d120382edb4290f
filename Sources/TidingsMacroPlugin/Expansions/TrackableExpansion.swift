/// `@Trackable`: decides, for each member of a class, whether it gets `@Tracked`.
enum TrackableExpansion {
  /// Properties with these are tracked already, or have opted out.
  private static let settledAttributes: Set<String> = ["Tracked", "ObservableVar", "Untracked"]

  static func checkType(_ source: Source) throws(Failure) -> Expansion {
    let declaration = try Declaration(source)
    guard declaration.keyword?.text == "class" else {
      throw Failure(
        "@Trackable is for classes. Elsewhere, put @Tracked on each property.",
        at: declaration.offset)
    }
    guard !declaration.attributes.contains("Observable") else {
      throw Failure(
        "Trackers follow an @Observable class as it is. Remove @Trackable or @Observable.",
        at: declaration.offset)
    }
    return Expansion(source: "")
  }

  static func expand(_ source: Source) throws(Failure) -> Expansion {
    let declaration = try Declaration(source)
    guard declaration.keyword?.text == "var",
      declaration.modifiers.isDisjoint(with: ["static", "override"]),
      settledAttributes.isDisjoint(with: declaration.attributes)
    else { return Expansion(source: "") }
    let binding = try Lexer.tokens(of: source.bytes).filter {
      $0.range.lowerBound > declaration.offset
    }
    if isComputed(binding) { return Expansion(source: "") }
    guard let (cause, remedy) = obstacle(in: declaration, binding: binding) else {
      return Expansion(source: "@Tracked")
    }
    let warning = "@Trackable can't track \(cause). \(remedy), or mark it @Untracked."
    return Expansion(warnings: [(warning, declaration.offset)], in: source)
  }

  private static func isComputed(_ binding: [Token]) -> Bool {
    guard let block = binding.last, block.text == "{",
      !binding.contains(where: { $0.kind == .operator && $0.text.contains("=" as Character) })
    else { return false }
    return !block.children.contains { $0.isKeyword(in: ["willSet", "didSet"]) }
  }

  private static func obstacle(
    in declaration: Declaration, binding: [Token]
  ) -> (cause: String, remedy: String)? {
    let byHand = "Report its reads and writes to a TrackingRegistrar"
    for modifier in ["weak", "unowned", "lazy", "nonisolated"]
    where declaration.modifiers.contains(modifier) {
      return ("a property that is \(modifier)", byHand)
    }
    // The language's own attributes start in lower case. Any other may be a wrapper.
    if let other = declaration.attributes.first(where: {
      $0.first?.isUppercase == true && $0 != "MainActor"
    }) {
      return ("a property that has @\(other)", "Add @Tracked yourself if the two fit together")
    }
    return namesSeveral(binding)
      ? ("several properties in one declaration", "Give each its own 'var'") : nil
  }

  /// A comma may also separate generic arguments, but those are never followed by `:` or `=`.
  private static func namesSeveral(_ binding: [Token]) -> Bool {
    binding.first?.kind == .group
      || zip(binding, binding.dropFirst(2)).contains {
        $0.text == "," && [":", "="].contains($1.text)
      }
  }
}
