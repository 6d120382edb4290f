/// Writes the values of Vars and lists, and keeps what the file had in them beside the model: keys that their types
/// don't read, and the spelling of all that has not changed.
///
/// It works from three forms of a value: as the file has it, as the model would write just that (*old*), and as the
/// model writes what it holds now (*new*). Where old and new are the same, the file's form stays.
final class Speller {
  let coder: Coder
  /// Whether the user has given an encoder or a decoder, which need not fit each other.
  let hasStrategies: Bool
  /// The file's form of the arrays and objects that have left their values, by their old form. An undo or a move may
  /// bring them back.
  private var departed: [[UInt8]: JSON] = [:]
  /// The keys that only the file has, as the last merge found them, and those that it was to leave out.
  private var (strangeKeys, bannedKeys) = (Set<String>(), Set<String>())

  init(_ coder: Coder, hasStrategies: Bool) {
    (self.coder, self.hasStrategies) = (coder, hasStrategies)
  }

  /// What the file is to have for a member, in place of `before`, and whether the model has changed it. A trial only
  /// notes what leaves.
  func content(of slot: Slot, after before: Outline.Content?, isTrial: Bool = false) throws -> (
    content: Outline.Content?, isChange: Bool
  ) {
    let new = try coder.save(slot)
    var former: (file: JSON, old: JSON)?
    switch before {
    case .plain(let old): if let new, new.isSpelt(like: old) { return (before, false) }
    case .spelt(let file, let plain):
      if let new, plain == nil, new.isSpelt(like: file) { return (.plain(new), false) }
      guard let old = try? .some(plain ?? rewritten(file, in: slot)) as JSON?? else { break }
      guard let old else {
        return new == nil ? (before, false) : (try content(of: slot, after: nil))
      }
      if let new, new.isSpelt(like: old) { return (before, false) }
      former = (file, old)
    default: if new == nil { return (nil, false) }
    }
    guard let new else {
      if let former { depart(former.file, former.old) }
      return (nil, true)
    }
    func merged(without keys: Set<String>) -> JSON {
      (strangeKeys, bannedKeys) = ([], keys)
      return former.map { merge($0.file, $0.old, new) } ?? arrive(new)
    }
    let whole = merged(without: [])
    if isTrial { return (nil, true) }
    guard !whole.isSpelt(like: new) else {
      if hasStrategies { _ = try rewritten(new, in: slot) }
      return (.plain(new), true)
    }
    // A key that the type reads but doesn't write, such as one of its earlier format, would override the new value.
    func reads(_ json: JSON, as meaning: JSON) -> Bool {
      (try? rewritten(json, in: slot) ?? .null)?.isSpelt(like: meaning) == true
    }
    if reads(whole, as: new) { return (.spelt(whole, plain: new), true) }
    // Some types don't write what they have read, and one that never writes the same twice can't be checked at all.
    let meaning = try rewritten(new, in: slot) ?? .null
    if reads(whole, as: meaning) || !reads(new, as: meaning) {
      return (.spelt(whole, plain: new), true)
    }
    var banned = strangeKeys
    guard reads(merged(without: banned), as: meaning) else { return (.plain(new), true) }
    for key in banned.sorted().prefix(100)
    where reads(merged(without: banned.subtracting([key])), as: meaning) {
      banned.remove(key)
    }
    return (.spelt(merged(without: banned), plain: new), true)
  }

  /// What the member would write if it had been read from `json`.
  private func rewritten(_ json: JSON, in slot: Slot) throws -> JSON? {
    func rewritten<Value: Codable>(as type: Value.Type) throws -> JSON? {
      let isVar = slot.field.role != .values
      let value = try coder.decode(type, from: json.readable, isVar: isVar, at: slot.path).value
      return try coder.save(value, in: slot)
    }
    return try rewritten(as: slot.codableType)
  }

  // MARK: Merging

  private func merge(_ file: JSON, _ old: JSON, _ new: JSON) -> JSON {
    if new.isSpelt(like: old) { return file }
    if stackLacksRoom() { return new }
    if case .object(let old) = old, case .object(let new) = new, let file = file.spelledMembers {
      let wrapper = PathKey.storedValue.stringValue
      if file.count == 1, old[wrapper] == nil, let inner = file[wrapper] {
        return merge(inner, .object(old), .object(new))
      }
      return .object(merge(file, KeyedList(old), new))
    }
    if case .array(let old) = old, case .array(let new) = new, file.isArray {
      return .array(merge(file.spelledValues, old, new))
    }
    depart(file, old)
    return arrive(new)
  }

  private func merge(_ file: [JSON.Member], _ old: KeyedList<String, JSON>, _ new: [JSON.Member])
    -> [JSON.Member]
  {
    let (inFile, inNew) = (KeyedList(file), KeyedList(new))
    for (key, value) in file where inNew[key] == nil { old[key].map { depart(value, $0) } }
    var members = file.compactMap { key, value -> JSON.Member? in
      if let new = inNew[key] {
        return (key, old[key].map { merge(value, $0, new) } ?? arrive(new))
      }
      guard old[key] == nil, !bannedKeys.contains(key) else { return nil }
      strangeKeys.insert(key)
      return (key, value)
    }
    members.add(new.filter { inFile[$0.key] == nil }.map { ($0, arrive($1)) }, by: \.key)
    return members
  }

  private func merge(_ file: [JSON], _ old: [JSON], _ new: [JSON]) -> [JSON] {
    let forms = Pairing.offsets(ofRewritten: old, in: file).map { $0.map { file[$0] } }
    let sources = Pairing.offsets(ofEdited: new, in: old)
    for offset in Set(old.indices).subtracting(sources.compactMap { $0 }).sorted() {
      forms[offset].map { depart($0, old[offset]) }
    }
    return zip(new, sources).map { new, source in
      guard let source, let form = forms[source] else { return arrive(new) }
      return merge(form, old[source], new)
    }
  }

  private func depart(_ file: JSON, _ old: JSON) {
    guard file.isObject || file.isArray, case let text = old.text(), text != file.text() else {
      return
    }
    // An empty one says too little to be known again.
    if text.count > 2 { departed[text] = file }
  }

  private func arrive(_ new: JSON) -> JSON {
    guard !departed.isEmpty, !stackLacksRoom(), new.isObject || new.isArray else { return new }
    if let form = departed[new.text()] { return form }
    if case .object(let members) = new { return .object(members.map { ($0, arrive($1)) }) }
    return .array(new.children.map(arrive))
  }
}
