/// A JSON value. What comes from a text is parsed one level at a time, as it is asked for, so a part that
/// nobody reads costs nothing but its bytes.
package enum JSON: Sendable {
  package typealias Member = (key: String, value: JSON)

  case null
  case bool(Bool)
  /// It stays text, so that it passes through exactly.
  case number(String)
  case string(String)
  case array([JSON])
  case object([Member])
  /// An array, an object, or a string that is not valid Unicode or is kept as it was spelt, in a text whose syntax has
  /// been checked.
  case unparsed(JSONText, at: Int)

  init(_ number: Int) { self = .number(String(number)) }

  init(floatingPoint number: some LosslessStringConvertible) {
    let text = number.description
    self = .number(text.hasSuffix(".0") ? String(text.dropLast(2)) : text)
  }

  package var isNull: Bool { if case .null = self { true } else { false } }
  package var isObject: Bool { if case .object = self { true } else { opens(with: "{") } }
  var isArray: Bool { if case .array = self { true } else { opens(with: "[") } }
  package var string: String? { if case .string(let text) = self { text } else { nil } }
  package var integer: Int? { if case .number(let text) = self { Int(text) } else { nil } }

  /// Whether it is a number that JSON can hold. A `JSONValue` can be made of one that is not.
  var isFinite: Bool { if case .number(let text) = self { text.utf8.last!.isDigit } else { false } }

  private func opens(with bracket: Unicode.Scalar) -> Bool {
    if case .unparsed(let text, let start) = self {
      text.bytes[start] == ascii(bracket)
    } else {
      false
    }
  }

  /// What it is, for an error.
  var noun: String {
    switch self {
    case .null: "null"
    case .bool: "a Boolean"
    case .number: "a number"
    case .string: "a string"
    default: isObject ? "an object" : isArray ? "an array" : "a string that is not valid Unicode"
    }
  }

  /// An array's elements, or an object's keys and values in turn.
  package struct Children: Sequence, IteratorProtocol {
    fileprivate var given: ArraySlice<JSON> = []
    fileprivate var parser: JSONParser?

    package mutating func next() -> JSON? { given.popFirst() ?? parser?.nextChild() }
  }

  package var children: Children {
    switch self {
    case .array(let elements): Children(given: elements[...])
    case .object(let members): Children(given: members.flatMap { [.string($0), $1] }[...])
    case .unparsed(let text, let start) where isArray || isObject:
      Children(parser: JSONParser(text, at: start + 1))
    default: Children()
    }
  }

  /// Nil unless it is an object. Throws if a key is there twice with different values.
  package func members(limit: Int = .max) throws(Refusal) -> [Member]? {
    if case .object(let members) = self { return members }
    guard isObject, case .unparsed(let text, let start) = self else { return nil }
    var (members, parser) = (KeyedList<String, JSON>(), JSONParser(text, at: start + 1))
    while let key = parser.nextChild(), let value = parser.nextChild() {
      if members.all.count == limit { throw Refusal("The object has more than \(limit) keys.") }
      guard let key = key.string else { throw Refusal("A key is not valid Unicode.") }
      guard let other = members.set(value, for: key), other.text() != value.text() else { continue }
      throw Refusal("The key \"\(key.shortened)\" is there twice, with different values.")
    }
    return members.all
  }

  /// The same value with all of its levels parsed, so that each can be changed in place.
  func parsed() throws(Refusal) -> JSON {
    if stackLacksRoom() { throw Refusal(tooDeepForStack) }
    if var members = try members() {
      for index in members.indices { members[index].value = try members[index].value.parsed() }
      return .object(members)
    }
    guard isArray else { return self }
    var elements: [JSON] = []
    for element in children { elements.append(try element.parsed()) }
    return .array(elements)
  }

  /// The member or element that `key` names.
  subscript(key: PathKey) -> JSON? {
    if let offset = key.intValue, isArray { return children.dropFirst(offset).first { _ in true } }
    return (try? members())?[key.stringValue]
  }

  /// How many bytes it roughly takes, and how many arrays and objects lie inside each other in it.
  var extent: (size: Int, height: Int) {
    switch self {
    case .string(let text), .number(let text): return (text.utf8.count + 3, 0)
    case .null, .bool: return (5, 0)
    case _ where stackLacksRoom(): return (0, PatchLimits.depth + 1)
    default:
      return children.reduce((3, 1)) { sum, child in
        let (size, height) = child.extent
        return (sum.0 + size, max(sum.1, height + 1))
      }
    }
  }

  /// Equality as RFC 6902 has it: numbers by value, strings by code point, members in any order.
  func isEqual(to other: JSON) -> Bool {
    switch (self, other) {
    case (.null, .null): return true
    case (.bool(let one), .bool(let other)): return one == other
    case (.string(let one), .string(let other)): return one.utf8.elementsEqual(other.utf8)
    case (.number(let one), .number(let other)):
      return one == other || ExactNumber(one) == ExactNumber(other)
    case (.unparsed, .unparsed) where !isArray && !isObject: return text() == other.text()
    default: break
    }
    // What is too deep for the stack is never taken for equal.
    if stackLacksRoom() { return false }
    if isArray && other.isArray {
      return children.elementsEqual(other.children) { $0.isEqual(to: $1) }
    }
    guard var one = try? members(), var other = try? other.members() else { return false }
    one.sortByKey()
    other.sortByKey()
    return one.elementsEqual(other) {
      $0.key.utf8.elementsEqual($1.key.utf8) && $0.value.isEqual(to: $1.value)
    }
  }
}

extension [JSON.Member] {
  subscript(key: String) -> JSON? { first { $0.key == key }?.value }

  mutating func sortByKey() { sort { $0.key < $1.key } }
}

/// Why something can't be done with a piece of JSON. Whoever catches it knows where that piece is.
package struct Refusal: Error {
  let reason: String

  init(_ reason: String) { self.reason = reason }
}

extension String {
  /// Text from a document, cut to a length that suits an error.
  package var shortened: String { shortened(to: 60) }

  func shortened(to length: Int) -> String {
    unicodeScalars.dropFirst(length).isEmpty ? self : String(unicodeScalars.prefix(length)) + "..."
  }
}
