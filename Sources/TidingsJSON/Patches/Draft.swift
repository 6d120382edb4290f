/// A value of the document that a patch is changing. It stands for a part of the model until an operation looks
/// inside, and then only that operation's way is opened. So the cost follows the patch and not the model.
final class Draft {
  enum Source {
    case container(any VarContainer, holder: Field?)
    /// A Var or a list. The path is that of its container.
    case member(Field, of: any VarContainer)
    /// An element of a list of values, or the value of a dictionary's key.
    case value(Any, any Codable.Type)
  }

  enum Content {
    case closed
    case array(Pieces<Draft>)
    /// An object whose members are all in `members`.
    case object
    /// These two have there only the members that were asked for.
    case container(Schema, ModelPath)
    case dictionary(any CodableDictionary)
  }

  let source: Source?
  let path: ModelPath
  private let coder: Coder
  /// What it was given, or what its source is saved as once that has been needed.
  private var original: JSON?
  private(set) var content = Content.closed
  /// Nil for one that has been removed.
  private(set) var members: [String: Draft?] = [:]
  /// For an element of one of the model's lists, the draft of that list and its offset there.
  private(set) var home: (list: ObjectIdentifier, offset: Int)?
  /// At least the number of arrays and objects inside each other that have been read in it.
  var height = 0

  /// The operation that put the value here, and the last that changed something inside it.
  var writer: Int?
  var editor: Int?
  /// Whether an operation has added, removed or replaced one of its own members or elements.
  private(set) var isRearranged = false
  /// The operations that removed members.
  private(set) var removers: [String: Int] = [:]
  /// For a Var, the operations inside its value, with their paths from there.
  var operations: [PatchOperation] = []

  var isTouched: Bool { writer != nil || editor != nil }

  init(_ source: Source, at path: ModelPath, _ coder: Coder) {
    (self.source, self.path, self.coder) = (source, path, coder)
  }

  init(_ json: JSON, in outer: Draft, height: Int = 0) {
    (source, path, coder, original, self.height) = (nil, outer.path, outer.coder, json, height)
  }

  /// Whether it stands for an optional that is nil. That has no key in the document, but may be taken for null (J6).
  var isNil: Bool {
    guard case .member(let field, let container) = source, field.isOptional else { return false }
    return (field.source(in: container).anyValue as! any AnyOptional).isNil
  }

  // MARK: Looking inside

  /// The member or element that `token` names, or nil for a key that is not there.
  func child(_ token: String) throws -> Draft? {
    if let pieces = try open(for: token) {
      return try pieces.item(at: Pointer.offset(token, among: pieces.count))
    }
    let key = key(for: token)
    if let known = members[key] { return known }
    let made = try makeMember(key)
    if made != nil { members[key] = made }
    return made
  }

  /// Adds `value` to an array, or sets it in an object.
  func add(_ value: Draft, at token: String) throws {
    if let pieces = try open(for: token) {
      pieces.insert(value, at: try Pointer.offset(token, among: pieces.count, allowingEnd: true))
    } else {
      members[key(for: token)] = value
    }
    isRearranged = true
  }

  func remove(_ token: String, by operation: Int) throws -> Draft? {
    guard let removed = try child(token) else { return nil }
    if case .array(let pieces) = content {
      _ = pieces.remove(at: try Pointer.offset(token, among: pieces.count))
    } else {
      (members[key(for: token)], removers[key(for: token)]) = (.some(nil), operation)
    }
    isRearranged = true
    return removed
  }

  /// A former key stands for the present one.
  func key(for token: String) -> String {
    guard case .container(let schema, let path) = content,
      let field = coder.field(writtenAs: token, in: schema, at: path)
    else { return token }
    return coder.written(field.key, in: path)
  }

  /// Returns an array's pieces, or nil for an object.
  @discardableResult
  func open(for token: String = "") throws -> Pieces<Draft>? {
    if case .closed = content { content = try opened(for: token) }
    if case .array(let pieces) = content { return pieces } else { return nil }
  }

  private func opened(for token: String) throws -> Content {
    switch source {
    case .container(let container, _):
      let (schema, path) = try coder.schemas.enter(container, at: path)
      return .container(schema, path)
    case .member(let field, let container) where field.role == .values || field.role == .elements:
      let (list, path, home) = (
        field.source(in: container) as! any AnyVarList, path[field.key], ObjectIdentifier(self)
      )
      if field.role == .values { _ = try field.requireCodable(at: self.path) }
      let (elements, type) = (
        list.elements(in: list.anyValue),
        field.role == .values ? field.elementType as? any Codable.Type : nil
      )
      return .array(
        Pieces(count: elements.count) { [coder] offset in
          let element = elements.at(offset)
          let source =
            type.map { Source.value(element, $0) }
            ?? .container(element as! any VarContainer, holder: field)
          let draft = Draft(source, at: path[offset], coder)
          draft.home = (home, offset)
          return draft
        })
    case .member(let field, let container):
      guard let type = field.valueType as? any CodableDictionary.Type,
        type.hasStringKeys || type.hasIntegerKeys,
        !coder.wrapsVars
      else { break }
      return .dictionary(field.source(in: container).anyValue as! any CodableDictionary)
    default: break
    }
    let json = try json()
    if let members = try json.members() {
      for (key, value) in members { self.members[key] = Draft(value, in: self) }
      return .object
    }
    guard json.isArray else {
      throw Refusal("There is no \"\(token.shortened)\" in a value that is no object or array.")
    }
    let (elements, blank) = (Array(json.children), Draft(.null, in: self))
    return .array(Pieces(count: elements.count) { Draft(elements[$0], in: blank) })
  }

  private func makeMember(_ key: String) throws -> Draft? {
    switch (content, source) {
    case (.container(let schema, let path), .container(let container, let holder)):
      if let field = coder.field(writtenAs: key, in: schema, at: path) {
        guard field.role == .nested || field.role == .child,
          let inner = field.containers(in: container).first
        else { return Draft(.member(field, of: container), at: path, coder) }
        return Draft(.container(inner, holder: field), at: path[field.key], coder)
      }
      if schema.isIdentified, key == coder.written(Schema.idKey, in: path) {
        return Draft(try coder.id(of: container, in: holder, at: path), in: self)
      }
      guard holder?.kinds != nil, key == coder.written(Schema.kindKey, in: path) else { return nil }
      return try coder.kind(of: container, in: holder, at: path).map {
        Draft(.string($0), in: self)
      }
    case (.dictionary(let dictionary), .member(let field, _)):
      guard let value = dictionary.key(for: key).flatMap({ dictionary[part: $0] }) else {
        return nil
      }
      return Draft(.value(value, type(of: dictionary).valueType), at: path[field.key][key], coder)
    default: return nil
    }
  }

  // MARK: Reading

  /// The value as the operations so far have left it.
  func json() throws -> JSON {
    if stackLacksRoom() { throw Refusal(tooDeepForStack) }
    if case .array(let pieces) = content, editor != nil || original == nil {
      return .array(try pieces.items(in: 0..<pieces.count).map { try $0.json() })
    }
    original = try original ?? saved()
    guard editor != nil else { return original! }
    let changed = members.filter { $0.value?.isTouched ?? true }
    let kept = try original!.members()!.filter { changed[$0.key] == nil }
    return JSON(
      sorting: try kept
        + changed.compactMap { key, draft in try draft.map { (key, try $0.json()) } })
  }

  private func saved() throws -> JSON {
    switch source! {
    case .container(let container, let holder): try coder.save(container, in: holder, at: path)
    case .member(let field, let container): try coder.save(field, of: container, at: path) ?? .null
    case .value(let value, _): try coder.encodeAny(value, at: path)
    }
  }
}

extension CodableDictionary {
  /// The key that is written as `token`, for a dictionary of strings or integers.
  func key(for token: String) -> AnyHashable? {
    Self.hasStringKeys ? token : Int(token).flatMap { String($0) == token ? $0 : nil }
  }
}
