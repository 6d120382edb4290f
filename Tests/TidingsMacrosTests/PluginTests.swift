import Testing

@testable import TidingsMacroPlugin

/// What can't be tested by running an expansion: refusals, warnings and the wire.
@Suite struct PluginTests {
  private func expand(_ macro: String, _ role: String, _ source: String) -> (
    source: String?, diagnostic: JSON?
  ) {
    let location: JSON = [
      "fileName": .string("A.swift"), "offset": .number("100"), "line": .number("3"),
      "column": .number("1"),
    ]
    let request: JSON = [
      "expandAttachedMacro": [
        "macro": ["typeName": .string(macro)], "macroRole": .string(role), "futureKey": .bool(true),
        "declSyntax": ["source": .string(source), "location": location],
      ]
    ]
    let result = Plugin.reply(to: request.serialized)["expandMacroResult"]
    guard case .array(let diagnostics)? = result?["diagnostics"] else { return (nil, nil) }
    return (result?["expandedSource"]?.string, diagnostics.first)
  }

  @available(iOS 16, macOS 13, tvOS 16, watchOS 9, *)
  @Test(arguments: [
    "weak var a: A?", "unowned(unsafe) var a: A", "private lazy var a = 1", "var a = 1, b = 2",
    "var a, b: Int", "var (a, b) = (1, 2)", "@Combine.Published var a = 1",
    "nonisolated(unsafe) var a = 1",
  ])
  func propertyThatCannotBeWrappedGetsAWarningWithARemedy(source: String) {
    let (expansion, diagnostic) = expand("Trackable", "memberAttribute", source)
    #expect(expansion == "" && diagnostic?["severity"]?.string == "warning")
    #expect(diagnostic?["message"]?.string?.contains("@Untracked") == true)
    #expect(
      diagnostic?["position"]?["offset"]?.integer == 100
        + source.prefix(upTo: source.firstRange(of: "var")!.lowerBound).count)
  }

  @Test(arguments: [
    ("Trackable", "member", "@Trackable struct A {}", "for classes"),
    ("Trackable", "member", "@Observable @Trackable class A {}", "Remove"),
    ("TrackedBindings", "body", "static func a() {}", "instance method"),
    ("TrackedBindings", "body", "init() {}", "instance method"),
    ("TrackedBindings", "body", "func a() { b = c /d/ e }", "#/.../#"),
    ("TrackedBindings", "body", "func a() { b = c\n#if X\n.d\n#endif\n}", "#if"),
    ("TrackedBindings", "body", "func a() { b = \"c\n }", "never ends"),
    ("Unknown", "peer", "var a = 1", "no peer macro"),
  ])
  func misuseIsAnError(macro: String, role: String, source: String, message: String) {
    let (expansion, diagnostic) = expand(macro, role, source)
    #expect(expansion == nil && diagnostic?["severity"]?.string == "error")
    #expect(diagnostic?["message"]?.string?.contains(message) == true)
  }

  @Test(arguments: [
    ("a = 1; b = 2", ["a = 1", "b = 2"]),
    ("a = b\n+ c\n-d", ["a = b\n+ c"]),
    ("a = b ?\nc\n: d\n(e, f) = g", ["a = b ?\nc\n: d", "(e, f) = g"]),
    (
      "a = try?\nb()\nc = d as\nE\nf = g!\nh = I<J>\nk()",
      ["a = try?\nb()", "c = d as\nE", "f = g!", "h = I<J>"]
    ),
    ("a = .in\nb.case = c\n{ d }", ["a = .in", "b.case = c\n{ d }"]),
    ("let a = 1\nlazy var b = 2\nif case .c = d,\nlet e = f {}\ng += 1\n_ = h\ni == j", []),
    (
      "a = b.reduce(1, /) / c(d / e)\r\nf = !/[)}]/.g",
      ["a = b.reduce(1, /) / c(d / e)", "f = !/[)}]/.g"]
    ),
    ("a = b ±\nc\n`d e` = 1", ["a = b ±\nc", "`d e` = 1"]),
  ])
  func assignmentsAreFoundWhole(source: String, expected: [String]) throws {
    let bytes = Array(source.utf8)
    let found = try Statements.split(Lexer.tokens(of: bytes)).filter {
      Statements.target(of: $0) != nil
    }
    let texts = found.map {
      String(decoding: bytes[$0.first!.range.lowerBound..<$0.last!.range.upperBound], as: UTF8.self)
    }
    #expect(texts == expected)
  }

  @Test func capabilityIsAnsweredAndNonsenseIsAnError() {
    let reply = Plugin.reply(to: Array(#"{"getCapability":{}}"#.utf8))
    #expect(reply["getCapabilityResult"]?["capability"]?["protocolVersion"]?.integer == 7)
    for nonsense in ["{", #"{"newMessage":{}}"#] {
      #expect(
        Plugin.reply(to: Array(nonsense.utf8))["expandMacroResult"]?["expandedSource"] == .null)
    }
  }

  @Test func framesSurviveShortReadsAndEndCleanly() {
    let payload = [UInt8](repeating: 7, count: 300)
    for ending in [Framing.frame([]), [], [0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 1]] {
      var input = (Framing.frame(payload) + ending)[...]
      let read = { (count: Int) in (0..<min(count, 3)).compactMap { _ in input.popFirst() } }
      #expect(Framing.readFrame(from: read) == payload)
      #expect(Framing.readFrame(from: read) == nil)
    }
  }

  @Test(arguments: [
    ("var t = 0\nt = m.x\nlabel = t", true), ("let t: Int\nt = m.x\nlabel = [f(t)]", true),
    ("var t = 0\nif c { t += m.x }\nlabel = \"\\(t)\"", true),
    ("let t: Int\nswitch c { case .a: t = 1\ndefault: t = 2 }\nlabel = c ? t : 0", true),
    ("var t = S()\nt.x = m.x\nlabel = t.x", true), ("var a = 0, t = 0\n(a, t) = m.x\nb = t", true),
    ("let t = 1\nlabel = t", false), ("let t = View()\nt.x = m.x\nlabel = t.x", false),
    ("var t = 0\nt = m.x\nlabel = m.t + f(t: 1) + \"t\"", false),
    ("let t: Int\nt = withoutTracking { m.x }\nlabel = t", false), ("t = m.x\nlabel = t", false),
  ])
  func bindingThatUsesAnAssignedLocalGetsAWarning(body: String, isWarned: Bool) {
    let (expansion, diagnostic) = expand("TrackedBindings", "body", "func a() {\n\(body)\n}")
    #expect(expansion != nil && (diagnostic != nil) == isWarned)
    #expect(diagnostic?["message"]?.string?.contains("the local 't'") ?? true)
    #expect(diagnostic?["severity"]?.string ?? "warning" == "warning")
  }
}
