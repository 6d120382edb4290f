/// A model's document as plain values that any thread can write out, with one entry for each container.
///
/// It has what the file had beside the model: unknown keys, the order of keys, and how values were spelt. An entry
/// is found by the number of its container's node, so all that follows an element wherever it moves.
struct Outline: Sendable {
  struct Entry: Sendable {
    let type: ObjectIdentifier
    var items: [Item]
  }

  /// One member of the object.
  struct Item: Sendable {
    var key: String
    /// The index of its field, unless the model has none for it.
    var field: Int?
    var content: Content
  }

  enum Content: Sendable {
    /// A value as the model writes it.
    case plain(JSON)
    /// A value as the file had it, or with parts of that. Once it has been edited, its plain form is kept too.
    case spelt(JSON, plain: JSON? = nil)
    case container(Int)
    case elements(RowTable.Snapshot?, Kinds?)
  }

  /// The names that a list gives to the classes of its elements, and the key for them.
  struct Kinds: Sendable {
    let key: String
    let names: [ObjectIdentifier: String]
  }

  struct Change {
    var entries: [Int: Entry] = [:]
    /// The numbers of containers that have died.
    var dropped: [Int] = []
    /// Whether the document says anything new.
    var isNews = false
  }

  private(set) var entries: [Int: Entry] = [:]
  var root = 0

  mutating func apply(_ change: Change) {
    entries.merge(change.entries) { $1 }
    for number in change.dropped { entries[number] = nil }
  }

  /// The object of the entry `number`. Throws if the entries form no tree of a depth that can be saved.
  static func json(of number: Int, entries: (Int) -> Entry?) throws -> JSON {
    var open: [Int] = []
    func json(of number: Int, kinds: Kinds? = nil) throws -> JSON {
      if open.contains(number) { throw Refusal("A container contains itself.") }
      // The index doesn't follow what is too deep, so that has no entry.
      guard open.count <= ModelPath.maximumDepth, let entry = entries(number) else {
        throw Refusal("Containers are nested over \(ModelPath.maximumDepth) deep.")
      }
      if stackLacksRoom() { throw Refusal(tooDeepForStack) }
      open.append(number)
      defer { open.removeLast() }
      var members: [JSON.Member] = []
      members.reserveCapacity(entry.items.count + 1)
      for item in entry.items {
        switch item.content {
        case .plain(let value), .spelt(let value, _): members.append((item.key, value))
        case .container(let inner): members.append((item.key, try json(of: inner)))
        case .elements(nil, _): members.append((item.key, .array([])))
        case .elements(let rows?, let kinds):
          let elements = try (0..<rows.count).map { try json(of: rows[$0], kinds: kinds) }
          members.append((item.key, .array(elements)))
        }
      }
      if let kinds { members.set(kinds.names[entry.type].map(JSON.string), for: kinds.key) }
      return .object(members)
    }
    return try json(of: number)
  }
}

extension Array {
  /// Adds members to an object: at their places if its keys are in order, and else at its end.
  mutating func add(_ new: [Element], by key: (Element) -> String) {
    guard !new.isEmpty else { return }
    let isSorted = zip(self, dropFirst()).allSatisfy { key($0) < key($1) }
    self += new
    if isSorted { sort { key($0) < key($1) } }
  }
}

extension [JSON.Member] {
  fileprivate mutating func set(_ value: JSON?, for key: String) {
    let new: Self = value.map { [(key, $0)] } ?? []
    guard let index = firstIndex(where: { $0.key == key }) else { return add(new, by: \.key) }
    replaceSubrange(index...index, with: new)
  }
}
