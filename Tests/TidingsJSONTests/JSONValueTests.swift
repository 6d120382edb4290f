import Foundation
import SampleModel
import Testing

struct JSONValueTests {
  private func read(_ text: String) throws -> JSONValue { try JSONValue(jsonData: Data(text.utf8)) }

  @Test func literalsMakeEveryKind() throws {
    let json: JSONValue = ["z": [1, 2.5, true, nil], "a": "x\(1)", "o": [:]]
    #expect(json.description == #"{"z":[1,2.5,true,null],"a":"x1","o":{}}"#)
    #expect(try json.jsonData() == Data(#"{"a":"x1","o":{},"z":[1,2.5,true,null]}"#.utf8))
    #expect(json["z"][0]?.int == 1 && json["z"]?[1]?.double == 2.5 && json["z"][2]?.bool == true)
    #expect(json["z"][3]?.isNull == true && json["a"]?.string == "x1" && json["o"]?.object == [:])
    #expect(json["z"]?.array?.count == 4 && json["a"]?.array == nil && json["z"][1]?.int == nil)
  }

  @Test func subscriptsSetRemoveAndAppend() {
    var json: JSONValue = ["label": "Trip", "cards": [["id": 7], 1]]
    json["title"] = json["label"]
    json["label"] = nil
    json["gone"] = json["missing"]
    json["unless"] = json.isNull ? 1 : nil
    json["due"] = .null
    json["cards"]?[0]?["done"] = false
    json["cards"][1] = nil
    json["cards"][1] = "last"
    json["look"]["tags"][0] = "new"
    json["never"]["there"] = nil
    #expect(
      json.description
        == #"{"cards":[{"id":7,"done":false},"last"],"title":"Trip","due":null,"look":{"tags":["new"]}}"#
    )
  }

  @Test func placeThatIsNotThereGivesNil() {
    let before: JSONValue = ["title": "Trip", "cards": [1], "0": 5]
    var json = before
    json["title"]["inner"] = nil
    json[0] = nil
    for offset in [-1, 2, .max, .min] { json["cards"][offset] = nil }
    #expect(json == before)
    #expect(
      [json[0], json["cards"]["0"], json["cards"][-1], json["x"][0]].allSatisfy { $0 == nil })
  }

  @Test func whatIsAssignedIsNeverDropped() {
    var json: JSONValue = ["look": .null, "notes": "none", "cards": [1]]
    json["look"]["zoom"] = 2
    json["notes"][0] = "Pack"
    json["tags"][3] = "new"
    for (offset, number) in [(5, 2), (-1, 0), (.max, 3), (.min, -1)] {
      json["cards"][offset] = JSONValue(number)
    }
    #expect(
      json == ["look": ["zoom": 2], "notes": ["Pack"], "cards": [-1, 0, 1, 2, 3], "tags": ["new"]])
  }

  @Test func numbersAreExact() throws {
    let text = "[123456789012345678901234567890123456789012345,0.10,1e2,9007199254740993,1e999]"
    let json = try read(text)
    #expect(json.description == text && json[1]?.digits == "0.10" && json[2] == 100)
    #expect(json[0]?.int == nil && json[0]?.decimal == nil && json[2]?.int == 100)
    #expect(json[1]?.decimal == Decimal(string: "0.1") && json[3] != 9_007_199_254_740_992)
    #expect(JSONValue(UInt64.max).description == "18446744073709551615")
  }

  @Test func valuesThatMeanTheSameAreEqual() throws {
    let texts = [#"{"a":[1.0,"\u00e9",-0],"b":"\ud800"}"#, #"{"b":"\ud800","a":[10e-1,"é",0]}"#]
    #expect(Set(try texts.map(read)).count == 1)
    #expect(Set<JSONValue>(["é", "e\u{301}", 1, "1", true, [1], .null]).count == 7)
    #expect(JSONValue(Double.nan) != 0 && JSONValue(Double.infinity).int == nil)
  }

  @Test func badTextAndNumbersAreRefusedWithTheCause() {
    for (text, cause) in [("[1,", "ends too early"), (#"[{"a":1,"a":2}]"#, "twice")] {
      #expect(#expect(throws: VarContainerError.self) { try read(text) }!.reason.contains(cause))
    }
    let error = #expect(throws: VarContainerError.self) {
      try JSONValue(["ratio": [JSONValue(-Double.infinity)]]).jsonData()
    }
    #expect(error?.description == "ratio[0]: JSON can't hold -inf.")
  }

  @Test func varOfAValueKeepsKeysAndDigits() throws {
    final class Model: VarContainer { let extraData = Var<JSONValue>(.null) }
    let (model, encoder, decoder) = (Model(), JSONEncoder(), JSONDecoder())
    (encoder.keyEncodingStrategy, decoder.keyDecodingStrategy) = (
      .convertToSnakeCase, .convertFromSnakeCase
    )
    let text = #"{"extra_data":{"b_c":0.1000000000000000000000000000000000000000001,"aB":[null]}}"#
    let report = try model.restore(fromJSON: Data(text.utf8), decoder: decoder)
    #expect(report.unknownKeys.isEmpty)
    #expect(
      String(decoding: try model.jsonData(encoder: encoder), as: UTF8.self)
        == #"{"extra_data":{"aB":[null],"b_c":0.1000000000000000000000000000000000000000001}}"#)
  }

  @Test func foundationsCodersTakeIt() throws {
    let json = try read(#"{"a":[1,0.1,1e300,12345678901234567890.5,"1",true,null],"b":{}}"#)
    #expect(try JSONDecoder().decode(JSONValue.self, from: JSONEncoder().encode(json)) == json)
  }
}
