/// Notes which parts of a model have changed, and has only those brought up to date in its `Outline`.
final class Transcript {
  /// Members that have been edited, and containers that have come, gone or moved.
  private struct Backlog {
    var members = KeyedList<ObjectIdentifier, Member>()
    var nodes = KeyedList<Int, ModelNode>()

    var isEmpty: Bool { members.all.isEmpty && nodes.all.isEmpty }

    mutating func add(_ member: Member) { members.set(member, for: ObjectIdentifier(member)) }
    mutating func add(_ node: ModelNode) { nodes.set(node, for: node.number) }
  }

  private let index: ModelIndex
  private let editor: OutlineEditor
  private var due = Backlog()
  /// What has happened outside the model. It is filed under each container around it, and is due when one of those moves.
  private var parked: [Int: (around: ModelNode, backlog: Backlog)] = [:]
  /// For a new container, the one whose place it has taken.
  private var predecessors: [Int: Int] = [:]
  /// The document that the entries have yet to be made from.
  private var unread: JSON?

  init(of index: ModelIndex, _ editor: OutlineEditor) {
    (self.index, self.editor) = (index, editor)
  }

  /// Whether the model has something that is not committed.
  var isBehind: Bool { editor.hasChanged || unread != nil || !due.isEmpty }

  /// Why a value could not be saved the last time.
  var valueFault: (any Error)? { editor.faults.first?.error }

  /// Has all entries made anew, for a model that has just been restored from `document`.
  func begin(from document: JSON) { (unread, due) = (document, Backlog()) }

  func note(_ member: Member) { due.add(member) }

  /// Notes the containers that one action has moved. A new one that has the id of one that left is the same element.
  func note(rearranged nodes: [ModelNode]) {
    for node in nodes { due.add(node) }
    guard nodes.contains(where: \.parents.isEmpty), nodes.contains(where: { !$0.parents.isEmpty })
    else { return }
    let leavers = Dictionary(nodes.filter(\.parents.isEmpty).map { ($0.id, $0.number) }) { $1 }
    for node in nodes where !node.parents.isEmpty && !editor.hasEntry(for: node) {
      guard node.id != nil, let leaver = leavers[node.id] else { continue }
      predecessors[node.number] = predecessors[leaver] ?? leaver
    }
  }

  /// Hands over what has changed. Entries that are made from only a part of the document stay.
  func commit() -> Outline.Change { unread == nil ? editor.commit() : Outline.Change() }

  /// Brings the entries up to date. It throws if the model's structure can't be saved, and then they must not be committed.
  func catchUp() throws {
    editor.faults = []
    defer { for case (let member?, _) in editor.faults { due.add(member) } }
    if let unread, let model = index.model {
      try editor.read(model, from: unread)
      self.unread = nil
    }
    for (number, _) in due.nodes.all where !parked.isEmpty {
      guard let backlog = parked.removeValue(forKey: number)?.backlog else { continue }
      for (_, member) in backlog.members.all { due.add(member) }
      for (_, node) in backlog.nodes.all { due.add(node) }
    }
    for (_, node) in due.nodes.all where !node.parents.isEmpty { try place(node) }
    var slots: [(hop: Hop, slot: Slot)] = []
    for (_, member) in due.members.all {
      for hop in member.owners {
        guard let container = hop.node.container else { continue }
        if let path = index.path(to: hop.node) {
          slots.append((hop, Slot(hop.field, of: container, at: path)))
        } else {
          park(in: member) { $0.add(member) }
        }
      }
    }
    try editor.update(slots)
    (due, predecessors) = (Backlog(), [:])
  }

  private func place(_ node: ModelNode) throws {
    guard let container = node.container else { return }
    guard let path = index.path(to: node) else {
      return node.parents.forEach { park(in: $0) { $0.add(node) } }
    }
    for hop in node.parents.map(\.owner) {
      guard let owner = hop.node.container, let outer = index.path(to: hop.node) else { continue }
      try editor.check(container, in: Slot(hop.field, of: owner, at: outer), at: path)
    }
    try editor.add(container, at: path, succeeding: predecessors[node.number])
  }

  private func park(in member: Member, _ add: (inout Backlog) -> Void) {
    for (number, node) in index.ancestors(of: member) {
      if parked[number] == nil {
        parked.add((node, Backlog()), for: number) { $0.around.container == nil }
      }
      add(&parked[number]!.backlog)
    }
  }
}
