/// A JSON value. What comes from a text is parsed one level at a time, as it is asked for, so a part that
/// nobody reads costs nothing but its bytes.
enum JSON: Sendable {
  typealias Member = (key: String, value: JSON)

  case null
  case bool(Bool)
  /// It stays text, so that it passes through exactly.
  case number(String)
  case string(String)
  case array([JSON])
  case object([Member])
  /// An array, an object, or a string that is not valid Unicode, in a text whose syntax has been checked.
  case unparsed(JSONText, at: Int)

  init(_ number: Int) { self = .number(String(number)) }

  var isNull: Bool { if case .null = self { true } else { false } }
  var isObject: Bool { if case .object = self { true } else { opens(with: "{") } }
  var isArray: Bool { if case .array = self { true } else { opens(with: "[") } }
  var string: String? { if case .string(let text) = self { text } else { nil } }
  var integer: Int? { if case .number(let text) = self { Int(text) } else { nil } }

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
  struct Children: Sequence, IteratorProtocol {
    fileprivate var given: ArraySlice<JSON> = []
    fileprivate var parser: JSONParser?

    mutating func next() -> JSON? { given.popFirst() ?? parser?.nextChild() }
  }

  var children: Children {
    switch self {
    case .array(let elements): Children(given: elements[...])
    case .object(let members): Children(given: members.flatMap { [.string($0), $1] }[...])
    case .unparsed(let text, let start) where isArray || isObject:
      Children(parser: JSONParser(text, at: start + 1))
    default: Children()
    }
  }

  /// Nil unless it is an object. Throws if a key is there twice with different values.
  func members() throws(Refusal) -> [Member]? {
    if case .object(let members) = self { return members }
    guard isObject else { return nil }
    var (members, children, indices) = ([Member](), children, [String: Int]())
    members.reserveCapacity(8)
    while let key = children.next(), let value = children.next() {
      guard let key = key.string else { throw Refusal("A key is not valid Unicode.") }
      // Searching a few keys is quicker than hashing them.
      if members.count == 16 {
        for index in members.indices { indices[members[index].key] = index }
      }
      guard
        let first = members.count < 16 ? members.firstIndex(where: { $0.key == key }) : indices[key]
      else {
        if members.count >= 16 { indices[key] = members.count }
        members.append((key, value))
        continue
      }
      if members[first].value.text() == value.text() { continue }
      throw Refusal("The key \"\(key.shortened)\" is there twice, with different values.")
    }
    return members
  }

  /// The member or element that `key` names.
  subscript(key: PathKey) -> JSON? {
    if let offset = key.intValue, isArray { return children.dropFirst(offset).first { _ in true } }
    return (try? members())?[key.stringValue]
  }

  /// How many bytes it roughly takes, and how many arrays and objects lie inside each other in it.
  var extent: (size: Int, height: Int) {
    var (open, size, height) = ([Children(given: [self])], 0, 0)
    while !open.isEmpty {
      switch open[open.count - 1].next() {
      case nil: open.removeLast()
      case .string(let text), .number(let text): size += text.utf8.count + 3
      case .null, .bool: size += 5
      case let nested?:
        open.append(nested.children)
        (size, height) = (size + 3, max(height, open.count - 1))
      }
    }
    return (size, height)
  }

  /// Equality as RFC 6902 has it: numbers by value, strings by code point, members in any order.
  func isEqual(to other: JSON) -> Bool {
    var open = [(Children(given: [self]), Children(given: [other]))]
    while !open.isEmpty {
      switch (open[open.count - 1].0.next(), open[open.count - 1].1.next()) {
      case (nil, nil): open.removeLast()
      case (.null, .null): break
      case (.bool(let one), .bool(let other)) where one == other: break
      case (.string(let one), .string(let other)) where one.utf8.elementsEqual(other.utf8): break
      case (.number(let one), .number(let other))
      where one == other || ExactNumber(one) == ExactNumber(other):
        break
      case (let one?, let other?) where one.isArray && other.isArray:
        open.append((one.children, other.children))
      case (let one?, let other?):
        guard let one = try? one.members(), let other = try? other.members() else { return false }
        open.append((JSON(sorting: one).children, JSON(sorting: other).children))
      default: return false
      }
    }
    return true
  }

  /// An object with its keys in the order of their code points.
  init(sorting members: [Member]) {
    self = .object(members.sorted { $0.key.utf8.lexicographicallyPrecedes($1.key.utf8) })
  }
}

extension [JSON.Member] {
  subscript(key: String) -> JSON? { first { $0.key == key }?.value }
}

/// Why something can't be done with a piece of JSON. Whoever catches it knows where that piece is.
struct Refusal: Error {
  let reason: String

  init(_ reason: String) { self.reason = reason }
}

/// A JSON number in a form that is the same for all of its spellings, with no rounding.
struct ExactNumber: Equatable {
  private var isNegative = false
  /// With no zero at either end.
  private var digits: [UInt8] = []
  private var exponent = 0
  /// An exponent that is too long to compute with.
  private var vastExponent = ""

  init(_ text: String) {
    let parts = Array(text.utf8).split { $0 | 0x20 == ascii("e") }
    let all = parts[0].filter(\.isDigit)
    guard let last = all.lastIndex(where: { $0 != ascii("0") }) else { return }
    (isNegative, digits) = (text.hasPrefix("-"), Array(all[...last].drop { $0 == ascii("0") }))
    exponent = all.count - 1 - last - parts[0].drop { $0 != ascii(".") }.dropFirst().count
    guard parts.count > 1 else { return }
    let written = String(decoding: parts[1], as: UTF8.self)
    if let power = Int(written), power.magnitude < Int.max / 2 {
      exponent += power
    } else {
      vastExponent = written
    }
  }

  var isZero: Bool { digits.isEmpty }

  /// Its plain digits, if it is a whole number that some integer type could hold.
  var integerText: String? {
    guard vastExponent.isEmpty, 0...40 ~= exponent else { return nil }
    return (isNegative ? "-0" : "0") + String(decoding: digits, as: UTF8.self)
      + String(repeating: "0", count: exponent)
  }
}

extension String {
  /// Text from a document, cut to a length that suits an error.
  var shortened: String { shortened(to: 60) }

  func shortened(to length: Int) -> String {
    unicodeScalars.dropFirst(length).isEmpty ? self : String(unicodeScalars.prefix(length)) + "..."
  }
}
