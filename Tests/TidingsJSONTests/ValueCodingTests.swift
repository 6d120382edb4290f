import Foundation
import SampleModel
import TestSupport
import Testing

private enum Mark: Codable, Equatable {
  case none
  case point(x: Int8, UInt64)
}

private class Base: Codable {
  var baseName = "a/b"
}

private final class Sub: Base {
  var marks = [Mark.none, .point(x: -1, .max)]

  private enum Keys: CodingKey { case ownMarks, nested }

  override init() { super.init() }

  required init(from decoder: any Decoder) throws {
    let object = try decoder.container(keyedBy: Keys.self)
    var array = try object.nestedContainer(keyedBy: Keys.self, forKey: .nested)
      .nestedUnkeyedContainer(forKey: .ownMarks)
    marks = try (0..<array.count!).map { _ in try array.decode(Mark.self) }
    try super.init(from: object.superDecoder())
  }

  override func encode(to encoder: any Encoder) throws {
    var object = encoder.container(keyedBy: Keys.self)
    var nested = object.nestedContainer(keyedBy: Keys.self, forKey: .nested)
    var array = nested.nestedUnkeyedContainer(forKey: .ownMarks)
    try array.encode(contentsOf: marks)
    try super.encode(to: object.superEncoder())
  }
}

private struct Everything: Codable {
  var (dueDate, blob, link) = (
    Date(timeIntervalSince1970: 86400), Data([0, 255]), URL(string: "https://a.example/b")!
  )
  var (price, ratio, sizes) = (
    Decimal(string: "0.10000000000000000001")!, Float(0.1),
    [1e21, -0.0, .leastNonzeroMagnitude, 100]
  )
  var (byName, byNumber) = (
    ["Keep_Me": [Int](), "a10": [1], "a9": [], "é": []], [2: [String: Int](), 10: [:]]
  )
  var (holes, text, sub) = ([nil, true], "\"\\\n\u{1}\u{7F}日本🙂", Sub())
}

/// The library's own encoder and decoder, and what a document may be (J8, J9, M5).
@Suite struct ValueCodingTests {
  @Test(arguments: 0..<4)
  func valuesAreCodedAsFoundationDoes(settings: Int) throws {
    let (encoder, decoder) = (JSONEncoder(), JSONDecoder())
    encoder.outputFormatting = [[], .prettyPrinted, .withoutEscapingSlashes, []][settings]
    encoder.outputFormatting.insert(.sortedKeys)
    var value = Everything()
    if settings == 1 {
      (encoder.keyEncodingStrategy, decoder.keyDecodingStrategy) = (
        .convertToSnakeCase, .convertFromSnakeCase
      )
      (encoder.dateEncodingStrategy, decoder.dateDecodingStrategy) = (.iso8601, .iso8601)
    } else if settings == 2 {
      (encoder.dataEncodingStrategy, decoder.dataDecodingStrategy) = (
        .deferredToData, .deferredToData
      )
      encoder.nonConformingFloatEncodingStrategy = .convertToString(
        positiveInfinity: "+", negativeInfinity: "-", nan: "?")
      decoder.nonConformingFloatDecodingStrategy = .convertFromString(
        positiveInfinity: "+", negativeInfinity: "-", nan: "?")
      value.ratio = -.infinity
    } else if settings == 3 {
      encoder.dateEncodingStrategy = .custom {
        try [$1.codingPath.last!.stringValue: $0.timeIntervalSince1970].encode(to: $1)
      }
      decoder.dateDecodingStrategy = .custom {
        Date(timeIntervalSince1970: try [String: Double](from: $0)["dueDate"]!)
      }
    }
    let (expected, opened) = (try encoder.encode(["content": value]), Holder(Var<Everything?>()))
    #expect(try Holder(Var(value)).jsonData(encoder: encoder) == expected)
    #expect(try opened.restore(fromJSON: expected, decoder: decoder).unknownKeys.isEmpty)
    #expect(try opened.jsonData(encoder: encoder) == expected)
  }

  @Test func equalSetsAndDictionariesSaveAlikeAtAnyDepth() throws {
    struct Tables: Codable { var words: Set<String>, numbers: [Set<Int>], pairs = [[Int]: Bool]() }
    for room in 0..<20 {
      var tables = Tables(
        words: Set(minimumCapacity: room * 9), numbers: [Set(minimumCapacity: room * 9)])
      tables.words.formUnion(["b", "a b", "a"])
      tables.numbers[0].formUnion([10, 9, -1])
      tables.pairs = [[2]: true, [1]: false]
      #expect(
        try Holder(Var(tables)).json
          == #"{"content":{"numbers":[[-1,9,10]],"pairs":[[1],false,[2],true],"words":["a","a b","b"]}}"#
      )
    }
  }

  @Test func everyDroppedKeyIsReportedAndNoOther() throws {
    struct Pen: Codable {
      var (color, tip) = (String?.none, Tip?.none)
    }
    /// It tries two readings, and writes a key that it doesn't read.
    struct Tip: Codable {
      var size: Int

      init(from decoder: any Decoder) throws {
        struct Wide: Decodable { let size: Int, width: Int, height: Int }
        struct Narrow: Decodable { let size: Int }
        let value = try decoder.singleValueContainer()
        size = try (try? value.decode(Wide.self).size) ?? value.decode(Narrow.self).size
      }

      func encode(to encoder: any Encoder) throws {
        try ["size": size, "version": 1].encode(to: encoder)
      }
    }
    let text =
      #"{"content":[{"color":null,"dash":2},{"tip":{"size":1,"width":2,"version":1},"x":null}]}"#
    let expected = ["content[0].dash", "content[1].tip.width", "content[1].x"]
    #expect(try Holder(VarList<Pen>()).restore(text).unknownKeys == expected)
    #expect(try Holder(Var([Pen]())).restore(text).unknownKeys == expected)
  }

  @Test func onlyARootWithNoKnownKeyIsAnotherKindOfDocument() throws {
    #expect(try Board().restore(#"{"look":{"colour":1}}"#).unknownKeys == ["look.colour"])
  }

  @Test func whatWasSavedOpensEvenIfItLooksWrapped() throws {
    struct Loose: Codable { var size: Int? }
    struct Nest: Codable { var inner = Var(["storedValue": [String: Int]()]) }
    let (table, nest) = (Holder(Var(["storedValue": [String: Int]()])), Holder(Var(Nest())))
    let saved = [try table.json, try nest.json]
    try table.restore(saved[0])
    try nest.restore(saved[1])
    #expect(try [table.json, nest.json] == saved)
    let error = #expect(throws: VarContainerError.self) {
      try Holder(Var(Loose())).restore(#"{"content":{"storedValue":{"size":1}}}"#)
    }
    #expect(error?.reason.contains("varFormat") == true)
  }

  @Test(
    arguments: [
      ("2001-01-01T01:00:02.500+01:00", 2.5), ("2001-01-01 00:01", 60), ("2001-01-02", 86400),
      ("2000-12-31T19:00:00-0500", 0), ("2001-01-01t00:00:00,25z", 0.25),
      ("2001-01-01 02:00:00 +02", 0),
      ("1970-01-01T00:00:00Z", -978_307_200), ("2024-02-29T12:00:00.000Z", 730_900_800),
      ("2023-02-29", nil), ("2001-13-01", nil), ("2001-01-01T25:00", nil),
      ("2001-01-01T00:00:00+", nil),
      ("2001-01-01T00:00Zx", nil), ("01/02/2001", nil), ("", nil),
    ] as [(String, Double?)])
  func dateIsReadFromText(text: String, seconds: Double?) {
    let holder = Holder(Var([Date]()))
    _ = try? holder.restore(#"{"content":["\#(text)"]}"#)
    #expect(holder.content.value.first?.timeIntervalSinceReferenceDate == seconds)
  }

  @Test func flawsThatChangeNoMeaningAreForgiven() throws {
    let holder = Holder(Var([Int]()))
    let report = try holder.restore(#"{"content":[1.0,2e1,],"cut":"\ud83d","same":1,"same":1,}"#)
    #expect(holder.content.value == [1, 20] && report.unknownKeys == ["cut", "same"])
  }

  @available(iOS 15, macOS 12, tvOS 15, watchOS 8, *)
  @Test func decoderMayAllowJSON5() throws {
    let (holder, decoder) = (Holder(Var(["": [0.5]])), JSONDecoder())
    decoder.allowsJSON5 = true
    try holder.restore(fromJSON: Data("{content: {'a': [0.1, 2]}} // Mine".utf8), decoder: decoder)
    #expect(holder.content.value == ["a": [0.1, 2]])
  }

  @Test func longPartsAreSkippedAndReadAlike() throws {
    let long = String(repeating: #"[{"a":"]\"}"},[]],"#, count: 100) + "0"
    let report = try Board().restore(#"{"x":[[\#(long)],{"y":[\#(long)]}],"name":"n","z":{}}"#)
    #expect(report.unknownKeys == ["x", "z"])
  }

  @Test func containerWithEndlessKeysIsRefused() {
    let keys = (0...10_000).map { #""\#($0)":0"# }.joined(separator: ",")
    let error = #expect(throws: VarContainerError.self) {
      try Board().restore(#"{"look":{\#(keys)}}"#)
    }
    #expect(error?.description == "look: The object has more than 10000 keys.")
  }

  @Test func oversizedDocumentIsRefusedUnread() {
    let error = #expect(throws: VarContainerError.self) {
      try Board().restore(fromJSON: Data(count: 256 << 20 + 1))
    }
    #expect(error?.reason.contains("256 MiB") == true)
  }
}
