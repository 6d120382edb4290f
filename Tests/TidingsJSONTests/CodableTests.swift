import Foundation
import Testing
import TidingsBridge
import TidingsTesting

/// J1 and J2.
@Suite struct CodableTests {
  struct Plain: Codable {
    var date = Date(timeIntervalSince1970: 0)
    var url = URL(string: "https://example.com")!
    var list: [Int?] = [1, nil]
    var first: String?
    var second: String?
    var third: String?
  }

  struct Observed: Codable {
    var date = Var(Date(timeIntervalSince1970: 0))
    @ObservableVar var url = URL(string: "https://example.com")!
    @Tracked var list: [Int?] = [1, nil]
    var first = Var<String?>()
    @ObservableVar var second: String?
    @Tracked var third: String?
  }

  private func text(_ value: some Encodable, _ format: VarFormat? = nil) throws -> String {
    let encoder = JSONEncoder()
    encoder.outputFormatting = [.sortedKeys, .withoutEscapingSlashes]
    encoder.dateEncodingStrategy = .iso8601
    encoder.userInfo[.varFormat] = format
    return String(decoding: try encoder.encode(value), as: UTF8.self)
  }

  private func decode<Value: Decodable>(
    _ type: Value.Type, _ text: String, _ format: VarFormat? = nil
  ) throws -> Value {
    let decoder = JSONDecoder()
    decoder.dateDecodingStrategy = .iso8601
    decoder.userInfo[.varFormat] = format
    return try decoder.decode(type, from: Data(text.utf8))
  }

  @Test(arguments: [nil, "x"])
  func modelCodesLikeOneWithoutVars(optional: String?) throws {
    let plain = try text(Plain(first: optional, second: optional, third: optional))
    #expect(try text(Observed(first: Var(optional), second: optional, third: optional)) == plain)
    #expect(try text(decode(Observed.self, plain)) == plain)
  }

  @Test func wrappedFormLeavesNilOutAndIsReadWithoutAHint() throws {
    let wrapped = try text(Observed(), .wrapped)
    #expect(
      wrapped
        == #"{"date":{"storedValue":"1970-01-01T00:00:00Z"},"list":{"storedValue":[1,null]},"url":{"storedValue":"https://example.com"}}"#
    )
    for format in [nil, VarFormat.wrapped] {
      #expect(try text(decode(Observed.self, wrapped, format)) == text(Plain()))
    }
    #expect(throws: DecodingError.self) { try decode(Observed.self, wrapped, .plain) }
    #expect(try decode(Var<Int?>.self, #"{"storedValue":null}"#).value == nil)
  }

  @Test func ambiguousDocumentAsksForAFormat() throws {
    struct Options: Codable { var size: Int? }
    let json = #"{"storedValue":{"size":1}}"#
    let error = #expect(throws: DecodingError.self) { try decode(Var<Options>.self, json) }
    #expect("\(error!)".contains("userInfo[.varFormat]"))
    #expect(try decode(Var<Options>.self, json, .wrapped).value.size == 1)
    #expect(try decode(Var<Options>.self, json, .plain).value.size == nil)
  }

  @Test func dictionaryMayUseTheWrappersKey() throws {
    #expect(try decode(Var<[String: Int]>.self, #"{"storedValue":1}"#).value == ["storedValue": 1])
  }

  @Test func decodedVarKnowsItsEquality() throws {
    let number = try decode(Var<Int>.self, "1")
    let updates = Recorder(number)
    number <- 1
    number <- 2
    #expect(try text(updates.messages) == #"[{"new":2,"old":1}]"#)
  }
}
