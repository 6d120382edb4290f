/// A value of the document that a patch is changing. It stands for a part of the model until an
/// operation looks inside, so the cost follows the patch and not the model.
final class Draft {
  enum Source {
    case container(any VarContainer, Seat)
    case list(any OpenList)
    /// A Var, an id or an element of a list of values, and where it is.
    case value(any Encodable, () -> [Step])
  }

  enum Content {
    case unread(Source)
    /// Valid JSON that has not been parsed.
    case copied([UInt8])
    case text(JSON)
    case object
    case array(Pieces<Draft>)
  }

  let source: Source?
  private(set) var content: Content
  /// The text of a source that is unread, once an operation has asked for it.
  private var savedText: JSON?
  /// An open object's. They are not in `content`, where each change would copy them.
  private(set) var members: [JSON.Key: Draft] = [:]
  /// What an open container was found to have.
  private(set) var description: (layout: Layout, codec: Codec)?
  /// For an element of one of the model's lists, that list and its offset there.
  var home: (list: any OpenList, offset: Int)?
  /// At least the number of arrays and objects inside each other that have been read in it.
  var height: Int

  /// The operation that put the value here.
  var writer: Int?
  /// The last operation that changed something inside it.
  var editor: Int?
  /// Whether an operation has added, removed or replaced one of its own members or elements.
  private(set) var isRearranged = false
  /// The operations that removed members.
  private(set) var removers: [JSON.Key: Int] = [:]

  var isTouched: Bool { writer != nil || editor != nil }

  init(_ source: Source) { (self.source, content, height) = (source, .unread(source), 0) }

  init(_ text: JSON) { (source, content, height) = (nil, .text(text), text.height) }

  init(copied bytes: [UInt8], height: Int) {
    (source, content, self.height) = (nil, .copied(bytes), height)
  }

  private init(array: Pieces<Draft>) { (source, content, height) = (nil, .array(array), 0) }

  // MARK: Looking inside

  /// The member or element that `token` names.
  func child(_ token: JSON.Key, codecs: Codecs) throws -> Draft {
    if let pieces = try open(for: token, codecs: codecs) {
      return try pieces.item(at: token.offset(among: pieces.count, allowingEnd: false))
    }
    guard let member = members[token] else {
      throw Refusal("There is no key \"\(token.text.shortened)\" here.")
    }
    return member
  }

  /// Adds `value` to an array, or sets it in an object.
  func add(_ value: Draft, at token: JSON.Key, codecs: Codecs) throws {
    if let pieces = try open(for: token, codecs: codecs) {
      pieces.insert(value, at: try token.offset(among: pieces.count, allowingEnd: true))
    } else {
      members[token] = value
    }
    isRearranged = true
  }

  func remove(_ token: JSON.Key, by operation: Int, codecs: Codecs) throws -> Draft {
    let removed = try child(token, codecs: codecs)
    if case .array(let pieces) = content {
      pieces.remove(at: try token.offset(among: pieces.count, allowingEnd: false))
    } else {
      (members[token], removers[token]) = (nil, operation)
    }
    isRearranged = true
    return removed
  }

  /// Returns an array's pieces, or nil for an object.
  private func open(for token: JSON.Key, codecs: Codecs) throws -> Pieces<Draft>? {
    switch content {
    case .object: return nil
    case .array(let pieces): return pieces
    case .unread(.container(let container, let seat)):
      try open(container, at: seat, codecs: codecs)
    case .unread(.list(let list)): content = .array(list.pieces())
    case .unread(.value), .copied: content = .text(try json(codecs))
    case .text(let text):
      height = max(height, text.height)
      if let members = text.members {
        (self.members, content) = (members.mapValues(Draft.init), .object)
      } else if text.isArray {
        let elements = text.children
        content = .array(Pieces(count: elements.count) { Draft(elements[$0]) })
      } else {
        throw Refusal(
          "There is no \"\(token.text.shortened)\" in a value that is no object or array.")
      }
    }
    return try open(for: token, codecs: codecs)
  }

  private func open(_ container: any VarContainer, at seat: Seat, codecs: Codecs) throws {
    let (layout, codec) = try codecs.describe(container, at: seat)
    if let key = codec.writtenID {
      let id = (container as! any IdentifiedContainer).erasedID
      members[JSON.Key(key)] = Draft(.value(id) { seat.idSteps })
    }
    for entry in codec.entries {
      let (member, place) = (layout[entry.field], seat[entry.field])
      let source: Source
      switch entry.coder {
      case .variable(let coder):
        if coder.holdsNil(member.object) { continue }
        source = .value(coder.encodable(member.object)) { place.steps() }
      case .values(let coder): source = .list(coder.open(member.object, at: place))
      case .containers(let coder): source = .list(coder.open(member.object, at: place))
      case .container:
        let (nested, seat) = try place.children(in: member)[0]
        source = .container(nested, seat)
      }
      members[JSON.Key(entry.written)] = Draft(source)
    }
    (description, content) = ((layout, codec), .object)
  }

  // MARK: Writing

  func json(_ codecs: Codecs) throws -> JSON {
    if case .text(let text) = content { return text }
    if case .unread = content, let savedText { return savedText }
    var bytes: [UInt8] = []
    try write(to: &bytes, codecs: codecs)
    return try JSON(bytes)
  }

  /// Appends the value's text, and returns its exact height.
  @discardableResult
  func write(to bytes: inout [UInt8], codecs: Codecs) throws -> Int {
    if stackLacksRoom() { throw Refusal(tooDeepForStack) }
    switch content {
    case .unread(let source):
      // It stays unread, so that a later operation still finds the model there.
      let text = try savedText ?? Self.text(of: source, codecs: codecs)
      savedText = text
      bytes += text.bytes
      return text.height
    case .copied(let copied):
      bytes += copied
      return height
    case .text(let text):
      bytes += text.bytes
      return text.height
    case .object:
      return try bytes.append(members, between: "{", "}") { bytes, member in
        bytes.append(quoting: member.key.text)
        bytes.append(ascii(":"))
        return try member.value.write(to: &bytes, codecs: codecs)
      }
    case .array(let pieces):
      return try bytes.append(pieces.allItems(), between: "[", "]") {
        try $1.write(to: &$0, codecs: codecs)
      }
    }
  }

  private static func text(of source: Source, codecs: Codecs) throws -> JSON {
    switch source {
    case .container(let container, let seat): try JSON(Array(codecs.save(container, at: seat)))
    case .list(let list): try Draft(array: list.pieces()).json(codecs)
    case .value(let value, let steps): try JSON(codecs.text(of: value, at: steps()))
    }
  }
}

extension [UInt8] {
  /// Appends an array or an object, and returns its height, given those of its parts.
  @discardableResult
  mutating func append<Part>(
    _ parts: some Sequence<Part>, between opener: Unicode.Scalar, _ closer: Unicode.Scalar,
    write: (inout [UInt8], Part) throws -> Int
  ) rethrows -> Int {
    append(ascii(opener))
    var height = 0
    for (index, part) in parts.enumerated() {
      if index > 0 { append(ascii(",")) }
      height = Swift.max(height, try write(&self, part))
    }
    append(ascii(closer))
    return height + 1
  }
}
