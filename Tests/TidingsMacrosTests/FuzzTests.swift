import Foundation
import TestSupport
import Testing

@testable import TidingsMacroPlugin

@Suite struct FuzzTests {
  /// Rebuilds source from tokens alone, apart from trailing space and comments, which it checks.
  private func joined(_ tokens: [Token], in bytes: [UInt8], _ range: Range<Int>) throws -> [UInt8] {
    var result: [UInt8] = []
    for token in tokens {
      result += bytes[token.triviaStart..<token.range.lowerBound]
      if token.kind == .group {
        let inside = token.range.dropFirst().dropLast()
        result +=
          try token.text.utf8 + joined(token.children, in: bytes, inside) + [
            bytes[inside.upperBound]
          ]
      } else {
        result += bytes[token.range]
      }
    }
    let rest = Array(bytes[(tokens.last?.range.upperBound ?? range.lowerBound)..<range.upperBound])
    #expect(try Lexer.tokens(of: rest).isEmpty)
    return result + rest
  }

  private func randomText(from pieces: [String], _ random: inout SeededRandom) -> [UInt8] {
    (0..<random.below(14)).flatMap { _ in
      random.below(40) == 0
        ? [UInt8(random.below(256))] : Array(pieces[random.below(pieces.count)].utf8)
    }
  }

  @Test func everySwiftFileInTheRepositoryJoinsBack() throws {
    let root = URL(fileURLWithPath: #filePath).deletingLastPathComponent().appendingPathComponent(
      "../.."
    ).standardized
    let files = FileManager.default.enumerator(
      at: root, includingPropertiesForKeys: nil, options: .skipsHiddenFiles)!
      .compactMap { $0 as? URL }.filter { $0.pathExtension == "swift" }
    #expect(files.count > 50)
    for file in files {
      let bytes = Array(try Data(contentsOf: file))
      #expect(throws: Never.self, "\(file.lastPathComponent)") {
        let rejoined = try joined(Lexer.tokens(of: bytes), in: bytes, bytes.indices)
        #expect(rejoined == bytes)
      }
    }
  }

  @Test func lexerJoinsBackOrRefuses() throws {
    let pieces =
      #"a var = . .. , ; : @ ( ) [ ] { } () {} " "" """ # #if \ \( / // /* */ ! ` é ± try"#
      .split(separator: " ").map(String.init) + [" ", " ", "\n", "\r\n"]
    var (random, accepted) = (SeededRandom(seed: 1), 0)
    for _ in 0..<20_000 {
      let bytes = randomText(from: pieces, &random)
      guard let tokens = try? Lexer.tokens(of: bytes) else { continue }
      accepted += 1
      #expect(try joined(tokens, in: bytes, bytes.indices) == bytes)
      let source =
        {
          Source(
            bytes: Array($0.utf8) + bytes + Array($1.utf8), fileName: "A", offset: 0, line: 1,
            column: 1)
        } as (String, String) -> Source
      _ = try? BindingsExpansion.expand(source("func a() {", "\n}"))
      _ = try? TrackableExpansion.expand(source("var ", ""))
    }
    #expect((2000..<18_000).contains(accepted))
  }

  @Test func jsonReaderRoundTripsOrRefuses() throws {
    let pieces =
      #"{ } [ ] , : " "a" "a": \ \u d83d \ude42 00 1 - .5 e null true é"#.split(separator: " ").map(
        String.init) + [" ", "\n"]
    var (random, accepted) = (SeededRandom(seed: 2), 0)
    for round in 0..<30_000 {
      let (open, close) = [("", ""), ("\"", "\""), ("[", "]"), ("{\"k\":", "}")][round % 4]
      guard
        let value = try? JSONReader.read(open.utf8 + randomText(from: pieces, &random) + close.utf8)
      else { continue }
      accepted += 1
      #expect(try JSONReader.read(value.serialized) == value)
    }
    #expect((2000..<28_000).contains(accepted))
  }

  @Test func jsonEscapesAreDecoded() throws {
    let value = try JSONReader.read(Array(#" ["\ud83d\ude42\u00e9\n\"\\\/", -1.5e3, false] "#.utf8))
    #expect(value == .array([.string("🙂é\n\"\\/"), .number("-1.5e3"), .bool(false)]))
  }

  @Test func nestingPastTheLimitIsAClearError() throws {
    func nested(_ open: String, _ close: String, _ depth: Int) -> [UInt8] {
      Array((String(repeating: open, count: depth) + String(repeating: close, count: depth)).utf8)
    }
    #expect(try Lexer.tokens(of: nested("(", ")", 100)).count == 1)
    #expect(try JSONReader.read(nested("[", "]", 64)) != .null)
    for bytes in [nested("(", ")", 101), nested("\"\\(", ")\"", 100_000)] {
      #expect(
        #expect(throws: Failure.self) { try Lexer.tokens(of: bytes) }?.message.contains(
          "over 100 deep") == true)
    }
    #expect(
      #expect(throws: Failure.self) { try JSONReader.read(nested("[", "]", 65)) }?.message.contains(
        "over 64 deep") == true)
  }
}
