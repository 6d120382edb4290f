/// A value in a JSON text that has been checked. It stays text, so numbers pass through exactly.
struct JSON {
  /// A key. Unlike two `String`s, two keys are equal only if their code points are.
  struct Key: Hashable {
    let text: String

    init(_ text: String) { self.text = text }

    static func == (lhs: Key, rhs: Key) -> Bool { lhs.text.utf8.elementsEqual(rhs.text.utf8) }

    func hash(into hasher: inout Hasher) { for byte in text.utf8 { hasher.combine(byte) } }
  }

  struct SyntaxError: Error {
    let reason: String
    /// Which element of the outermost array the fault is in, if it is in one.
    let element: Int?
  }

  /// A value or a key. Those inside it follow it, up to `next`.
  private struct Node {
    let start: Int32
    var end: Int32 = 0
    var next: Int32 = 0
    var height: Int32 = 0
  }

  private let text: [UInt8]
  private let nodes: [Node]
  private let index: Int

  /// Parses `text`. An object that has a key twice is an error.
  init(_ text: [UInt8], depthLimit: Int = .max) throws(SyntaxError) {
    guard text.count <= Int32.max else {
      throw SyntaxError(reason: "It is over 2 GB.", element: nil)
    }
    var (scanner, nodes, open, elements) = (JSONScanner(text), [Node](), [Int](), 0)
    do {
      try scanner.scan(depthLimit: depthLimit) { start in
        open.append(nodes.count)
        let isNested = text[start..<min(start + 1, text.count)].contains { $0 | 0x20 == ascii("{") }
        nodes.append(Node(start: Int32(start), height: isNested ? 1 : 0))
      } end: { end throws(JSONScanner.Fault) in
        let index = open[open.count - 1]
        (nodes[index].end, nodes[index].next) = (Int32(end), Int32(nodes.count))
        if let key = JSON(text, nodes, index).repeatedKey {
          throw JSONScanner.Fault(
            reason: "The key \"\(key.shortened)\" is twice in the object that ends")
        }
        open.removeLast()
        if open.count == 1 { elements += 1 }
        guard let outer = open.last else { return }
        nodes[outer].height = max(nodes[outer].height, nodes[index].height + 1)
      }
    } catch {
      let isInArray = open.count > 1 && text[Int(nodes[0].start)] == ascii("[")
      throw SyntaxError(reason: scanner.explain(error), element: isInArray ? elements : nil)
    }
    self.init(text, nodes, 0)
  }

  private init(_ text: [UInt8], _ nodes: [Node], _ index: Int) {
    (self.text, self.nodes, self.index) = (text, nodes, index)
  }

  /// Where the value lies in the text that it was parsed from.
  var range: Range<Int> { Int(nodes[index].start)..<Int(nodes[index].end) }
  var bytes: ArraySlice<UInt8> { text[range] }
  /// How many arrays and objects lie inside each other in it.
  var height: Int { Int(nodes[index].height) }

  private var first: UInt8 { text[Int(nodes[index].start)] }
  var isNull: Bool { first == ascii("n") }
  var isArray: Bool { first == ascii("[") }
  var isObject: Bool { first == ascii("{") }

  /// An array's elements, or an object's keys and values in turn.
  var children: [JSON] {
    var (children, next) = ([JSON](), index + 1)
    while next < nodes[index].next {
      children.append(JSON(text, nodes, next))
      next = Int(nodes[next].next)
    }
    return children
  }

  /// Nil unless it is an object.
  var members: [Key: JSON]? {
    guard isObject else { return nil }
    let children = children
    var members = [Key: JSON](minimumCapacity: children.count / 2)
    for index in stride(from: 0, to: children.count, by: 2) {
      members[Key(children[index].string!)] = children[index + 1]
    }
    return members
  }

  private var repeatedKey: String? {
    guard isObject else { return nil }
    let children = children
    var seen = Set<Key>(minimumCapacity: children.count / 2)
    for index in stride(from: 0, to: children.count, by: 2) {
      let key = children[index].string!
      if !seen.insert(Key(key)).inserted { return key }
    }
    return nil
  }

  /// Nil unless it is a string.
  var string: String? {
    guard first == ascii("\"") else { return nil }
    let inside = bytes.dropFirst().dropLast()
    guard inside.contains(ascii("\\")) else { return String(decoding: inside, as: UTF8.self) }
    var (plain, index) = ([UInt8](), inside.startIndex)
    while index < inside.endIndex {
      if text[index] == ascii("\\") {
        plain += String(text.unescape(at: &index)!).utf8
      } else {
        plain.append(text[index])
        index += 1
      }
    }
    return String(decoding: plain, as: UTF8.self)
  }

  /// Equality as RFC 6902 has it: numbers by value, strings by code point, members in any order.
  func isEqual(to other: JSON) -> Bool {
    var due = [(self, other)]
    while let (one, other) = due.popLast() {
      if let members = one.members {
        guard let others = other.members, members.count == others.count else { return false }
        for (key, value) in members {
          guard let counterpart = others[key] else { return false }
          due.append((value, counterpart))
        }
      } else if one.isArray {
        let (elements, others) = (one.children, other.children)
        guard other.isArray, elements.count == others.count else { return false }
        due += zip(elements, others)
      } else if one.bytes != other.bytes {
        let isSameText = one.string.map { Key($0) == other.string.map(Key.init) }
        guard isSameText ?? ExactNumber(one.bytes).map({ $0 == ExactNumber(other.bytes) }) ?? false
        else { return false }
      }
    }
    return true
  }
}

/// A JSON number in a form that is the same for all of its spellings, with no rounding.
private struct ExactNumber: Equatable {
  private var isNegative = false
  /// With no zero at either end.
  private var digits: [UInt8] = []
  private var exponent = 0
  /// An exponent that is too long to compute with.
  private var vastExponent = ""

  init?(_ text: ArraySlice<UInt8>) {
    guard let first = text.first, first.isDigit || first == ascii("-") else { return nil }
    let parts = text.split { $0 | 0x20 == ascii("e") }
    let all = parts[0].filter(\.isDigit)
    guard let last = all.lastIndex(where: { $0 != ascii("0") }) else { return }
    (isNegative, digits) = (first == ascii("-"), Array(all[...last].drop { $0 == ascii("0") }))
    let fraction = parts[0].drop { $0 != ascii(".") }.dropFirst().count
    exponent = all.count - 1 - last - fraction
    guard parts.count > 1 else { return }
    let written = String(decoding: parts[1], as: UTF8.self)
    if let power = Int(written), power.magnitude < Int.max / 2 {
      exponent += power
    } else {
      vastExponent = written
    }
  }
}
