/// A value of the document that a patch is changing. This class is one that the patch has brought.
///
/// Each subclass stands for a part of the model, and opens only the way that an operation takes into it. So the cost
/// follows the patch and not the model.
class Draft {
  final let coder: Coder
  /// What it was given, or what its part of the model is saved as once that has been needed.
  private var original: JSON?
  private var isOpen = false
  /// An open array's elements. An open object has the members that are known, and nil for one that was removed.
  final var items: Pieces?
  final private(set) var members = KeyedList<String, Draft?>()
  /// Operations that follow each other mostly take the same way.
  private var lastChild: (token: String, draft: Draft)?
  /// For an element of one of the model's lists, the draft of that list and its offset there.
  final var home: (list: ObjectIdentifier, offset: Int)?
  /// At least the number of arrays and objects inside each other that have been read in it.
  final var height = 0

  /// The operation that put the value here, and the last that changed something inside it.
  final var writer: Int?
  final var editor: Int?
  /// The operations that removed members.
  final private(set) var removers: [String: Int] = [:]
  /// Whether an operation has added, removed or replaced one of its own members or elements.
  final private(set) var isRearranged = false

  init(_ json: JSON?, _ coder: Coder) { (original, self.coder) = (json, coder) }

  final var isTouched: Bool { writer != nil || editor != nil }

  /// The members that operations have changed.
  final var touchedMembers: [(key: String, value: Draft?)] {
    members.all.compactMap { $1?.isTouched ?? true ? ($0, $1) : nil }
  }

  // MARK: For subclasses

  /// Whether it stands for an optional that is nil. That has no key in the document, but may be taken for null (J6).
  var isNil: Bool { false }

  func saved() throws -> JSON { .null }

  /// Gets ready for a look inside. Returns false if there is no inside.
  func open() throws -> Bool {
    let json = try json()
    for (key, value) in try json.members() ?? [] { members.set(Draft(value, coder), for: key) }
    guard json.isArray, case let elements = Array(json.children) else { return json.isObject }
    items = Pieces(count: elements.count) { [coder] in Draft(elements[$0], coder) }
    return true
  }

  /// The key that `token` stands for, and the member there unless it is in `members`.
  func key(for token: String) -> String { token }
  func makeMember(_ key: String) throws -> Draft? { nil }

  /// Whether reading `json` would leave the part of the model as it is. Nil if this is no such part.
  func isReadAlike(_ json: JSON) throws -> Bool? { nil }

  /// Adds to `plan` what the edits inside this draft mean for its part of the model, which is now at `path`.
  func reconcile(in plan: RestorePlan, at path: ModelPath) throws {}

  // MARK: Operations

  /// Returns an array's elements, or nil for an object.
  final func opened(for token: String = "") throws -> Pieces? {
    isOpen = try isOpen || open()
    if isOpen { return items }
    throw Refusal("There is no \"\(token.shortened)\" in a value that is no object or array.")
  }

  /// The member or element that `token` names, or nil for a key that is not there.
  final func child(_ token: String) throws -> Draft? {
    if let lastChild, lastChild.token == token { return lastChild.draft }
    var child = try opened(for: token).map {
      try $0.item(at: Pointer.offset(token, among: $0.count))
    }
    if child == nil, case let key = key(for: token) {
      child = try members[key] ?? makeMember(key)
      if child != nil { members.set(child, for: key) }
    }
    lastChild = child.map { (token, $0) }
    return child
  }

  /// Adds `value` to an array, or sets it in an object.
  final func add(_ value: Draft, at token: String) throws {
    if let items = try opened(for: token) {
      items.insert(value, at: try Pointer.offset(token, among: items.count, allowingEnd: true))
    } else {
      members.set(value, for: key(for: token))
    }
    (isRearranged, lastChild) = (true, nil)
  }

  /// The child must be there.
  final func remove(_ token: String, by operation: Int) throws {
    if let items {
      items.remove(at: try Pointer.offset(token, among: items.count))
    } else {
      members.set(nil, for: key(for: token))
      removers[key(for: token)] = operation
    }
    (isRearranged, lastChild) = (true, nil)
  }

  /// The value as the operations so far have left it.
  final func json() throws -> JSON {
    if stackLacksRoom() { throw Refusal(tooDeepForStack) }
    if let items, editor != nil || original == nil {
      return .array(try items.items(in: 0..<items.count).map { try $0.json() })
    }
    original = try original ?? saved()
    guard editor != nil else { return original! }
    var all = try original!.members()!.filter {
      members[$0.key].map { $0?.isTouched == false } ?? true
    }
    for case (let key, let draft?) in touchedMembers { all.append((key, try draft.json())) }
    all.sortByKey()
    return .object(all)
  }

  /// The same, to be read into the model. A part of it may have been moved deeper without being opened.
  final func finalJSON() throws -> JSON {
    let json = try json()
    if editor != nil && json.extent.height > PatchLimits.depth { throw PatchLimits.tooDeep }
    return json
  }

  /// Whether a `test` of `expected` holds: if that is equal by the RFC, or would be once the model had read it. So a
  /// number may have the digits of another encoder, and an element the keys of an older version (J6, J9).
  final func matches(_ expected: JSON) throws -> Bool {
    try expected.isEqual(to: json()) || isReadAlike(expected) == true
  }
}
