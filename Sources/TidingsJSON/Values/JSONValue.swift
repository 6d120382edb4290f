import Foundation

/// Any JSON value, such as the document that a migration edits.
///
/// ```swift
/// var json: JSONValue = ["label": "Trip", "cards": [["id": 7]]]
/// json["title"] = json["label"]
/// json["label"] = nil
/// json["cards"][0]["done"] = false
/// ```
///
/// A number keeps its digits, however many it has. Values are equal if they mean the same: numbers by their exact
/// value, strings by their code points, and an object's members in any order.
public struct JSONValue: Sendable {
  /// All of its levels are parsed.
  var json: JSON

  init(json: JSON) { self.json = json }

  /// JSON's `null`. Assigning `nil` to a key removes that key instead.
  public static var null: JSONValue { JSONValue(json: .null) }

  /// Makes a string.
  public init(_ string: String) { json = .string(string) }

  /// Makes `true` or `false`.
  public init(_ bool: Bool) { json = .bool(bool) }

  /// Makes a whole number.
  public init(_ number: some BinaryInteger) { json = .number(String(number)) }

  /// Makes a number of the fewest digits that stand for `number`. One that is not finite can't be saved.
  public init(_ number: Double) { json = JSON(floatingPoint: number) }

  /// Makes a number with the digits of `number`.
  public init(_ number: Decimal) { json = .number(number.description) }

  /// Makes an array.
  public init(_ elements: [JSONValue]) { json = .array(elements.map(\.json)) }

  /// Makes an object, whose keys are in order.
  public init(_ members: [String: JSONValue]) {
    json = .object(members.sorted { $0.key < $1.key }.map { ($0, $1.json) })
  }

  /// Reads JSON text, in any form that `restore(fromJSON:)` takes.
  ///
  /// - Throws: A `VarContainerError` that names the cause.
  public init(jsonData data: Data) throws {
    do { json = try JSON(document: data, for: JSONDecoder()).parsed() } catch {
      throw VarContainerError(error, at: ModelPath())
    }
  }

  /// The value as UTF-8 JSON, with sorted keys.
  ///
  /// - Throws: A `VarContainerError` if it has a number that is not finite, or is nested too deep.
  public func jsonData() throws -> Data { Data(try json.sorted(at: ModelPath()).text()) }

  // MARK: Reading

  /// Whether it is `null`.
  public var isNull: Bool { json.isNull }

  /// Its text, if it is a string.
  public var string: String? { json.string }

  /// Its value, if it is `true` or `false`.
  public var bool: Bool? { if case .bool(let isTrue) = json { isTrue } else { nil } }

  /// Its characters as they were written, if it is a number.
  public var digits: String? { if case .number(let text) = json { text } else { nil } }

  /// Its value, if it is a whole number that fits, however that is written.
  public var int: Int? { digits.flatMap { ExactNumber($0).integerText }.flatMap { Int($0) } }

  /// The nearest `Double`, if it is a number.
  public var double: Double? { digits.flatMap { Double($0) } }

  /// Its value, if it is a number that a `Decimal` holds exactly.
  public var decimal: Decimal? {
    digits.flatMap { Decimal(string: $0) }.flatMap { JSONValue($0) == self ? $0 : nil }
  }

  /// Its elements, if it is an array.
  public var array: [JSONValue]? {
    if case .array(let elements) = json { elements.map(JSONValue.init(json:)) } else { nil }
  }

  /// Its members, if it is an object.
  public var object: [String: JSONValue]? {
    guard case .object(let members) = json else { return nil }
    return Dictionary(uniqueKeysWithValues: members.map { ($0, JSONValue(json: $1)) })
  }
}

extension JSONValue: Hashable {
  /// Whether the two mean the same.
  public static func == (one: JSONValue, other: JSONValue) -> Bool {
    one.json.isEqual(to: other.json)
  }

  /// Hashes what all ways to write the value have in common.
  public func hash(into hasher: inout Hasher) {
    hasher.combine(string)
    hasher.combine(double)
    if stackLacksRoom() { return }
    hasher.combine(array)
    hasher.combine(object)
  }
}

extension JSONValue: CustomStringConvertible {
  /// The value as JSON text, with its keys in the order that they came.
  public var description: String { String(decoding: json.text(), as: UTF8.self) }
}
