import Foundation

/// The choices in a JSON text that mean nothing: its white space, and whether it escapes slashes.
struct TextStyle: Sendable {
  /// Empty if the text is one line.
  var newline: [UInt8] = []
  var indent: [UInt8] = []
  /// A colon with its spaces, or empty if it has none.
  var colon: [UInt8] = []
  /// What follows the last bracket.
  var ending: [UInt8] = []
  var escapesSlashes = false

  /// Whether an empty array or object has a blank line inside, as in Foundation's own style.
  var opensEmpty: Bool { colon.first == ascii(" ") && !newline.isEmpty }
}

extension TextStyle {
  /// The style that `JSONEncoder` has with these options.
  init(_ options: JSONEncoder.OutputFormatting) {
    escapesSlashes = !options.contains(.withoutEscapingSlashes)
    guard options.contains(.prettyPrinted) else { return }
    (newline, indent, colon) = ([ascii("\n")], Array("  ".utf8), Array(" : ".utf8))
  }

  /// Takes on the style that a document's text shows in its first member, so that an edit changes few of its lines.
  mutating func follow(_ document: JSON) {
    guard case .unparsed(let text, let start) = document else { return }
    let (bytes, spaces) = (text.bytes, [0x20, 0x09] as [UInt8])
    let firstLine = bytes[(start + 1)...].prefix { $0 <= 0x20 }
    if let end = firstLine.lastIndex(of: ascii("\n")), bytes[firstLine.endIndex] == ascii("\"") {
      let key = text.bytes(ofValueAt: firstLine.endIndex)
      let gap = bytes[key.endIndex...].prefix { spaces.contains($0) || $0 == ascii(":") }
      newline = Array((bytes[end - 1] == ascii("\r") ? "\r\n" : "\n").utf8)
      // A style must not multiply the size of the document.
      indent = Array(firstLine[(end + 1)...].filter(spaces.contains).prefix(8))
      colon = gap.contains(ascii(":")) && gap.count <= 3 ? Array(gap) : Array(": ".utf8)
    }
    ending = bytes.last != ascii("\n") ? [] : newline.isEmpty ? [ascii("\n")] : newline
    if let slash = bytes.firstIndex(of: ascii("/")) {
      escapesSlashes = bytes[slash - 1] == ascii("\\")
    }
  }
}

extension JSON {
  /// Like `children`, but a string that has an escape stays as it is spelt. An object's keys are left out.
  var spelledValues: [JSON] {
    guard case .unparsed(let text, let start) = self else {
      if case .object(let members) = self { return members.map(\.value) }
      return Array(children)
    }
    var (parser, values, hasKeys) = (JSONParser(text, at: start + 1), [JSON](), isObject)
    parser.keepsEscapes = true
    while !hasKeys || parser.nextChild() != nil, let value = parser.nextChild() {
      values.append(value)
    }
    return values
  }

  /// Like `members()`, with such values. Nil unless it is an object that can be read.
  var spelledMembers: [Member]? {
    guard let members = try? members() else { return nil }
    // Of a key that is there twice, only one is among the members.
    guard case let values = spelledValues, values.count == members.count else { return members }
    return zip(members, values).map { ($0.key, $1) }
  }

  /// The same value as a decoder needs it, with no string in it that is kept as it was spelt.
  var readable: JSON {
    if case .unparsed = self, isArray || isObject { return self }
    return (try? JSON(parsing: text(), depthLimit: .max, allowsTrailingCommas: true)) ?? self
  }
}
