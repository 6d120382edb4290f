/// The compiler's request to expand an attached macro.
struct Request {
  let macro: String
  let role: String
  let declaration: Source

  init(_ json: JSON?) throws(Failure) {
    let syntax = json?["declSyntax"]
    let location = syntax?["location"]
    guard let macro = json?["macro"]?["typeName"]?.string, let role = json?["macroRole"]?.string,
      let text = syntax?["source"]?.string, let fileName = location?["fileName"]?.string,
      let offset = location?["offset"]?.integer, let line = location?["line"]?.integer,
      let column = location?["column"]?.integer
    else {
      throw Failure(
        "Tidings' macros don't understand this compiler's request. Update Tidings, or use @Tracked "
          + "and addTrackedBinding(named:) directly.")
    }
    self.macro = macro
    self.role = role
    declaration = Source(
      bytes: Array(text.utf8), fileName: fileName, offset: offset, line: line, column: column)
  }
}

/// The answer to a request.
struct Expansion {
  /// Empty for no expansion, and nil for a failure.
  private let source: String?
  private var diagnostics: [JSON] = []

  init(source: String) { self.source = source }

  init(source: String = "", warnings: [(text: String, offset: Int)], in origin: Source) {
    self.source = source
    diagnostics = warnings.map { Self.diagnostic("warning", $0.text, at: $0.offset, in: origin) }
  }

  init(failure: Failure, in origin: Source?) {
    source = nil
    diagnostics = [Self.diagnostic("error", failure.message, at: failure.offset, in: origin)]
  }

  var reply: JSON {
    let source = source.map(JSON.string) ?? .null
    return ["expandMacroResult": ["expandedSource": source, "diagnostics": .array(diagnostics)]]
  }

  private static func diagnostic(
    _ severity: String, _ message: String, at offset: Int, in origin: Source?
  ) -> JSON {
    [
      "message": .string(message), "severity": .string(severity),
      "position": [
        "fileName": .string(origin?.fileName ?? ""),
        "offset": .number("\(origin.map { $0.offset + offset } ?? 0)"),
      ],
      "highlights": .array([]), "notes": .array([]), "fixIts": .array([]),
    ]
  }
}
