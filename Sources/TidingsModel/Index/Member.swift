/// The index's entry for one Var, list or nested container. It is the journal that hears that member.
package final class Member: Journal {
  let anchor: WeakBox
  /// The container and field that it belongs to. A Var that several containers share has others.
  package let owner: Hop
  @exclusivity(unchecked) private var otherOwners: [Hop] = []
  /// A list of containers, or a child, has these as soon as it holds one, if the index keeps rows. A list of values has
  /// them only while a reader needs them, and only as of the last `CommitLog.catchUp`.
  package var rows: RowTable?
  /// How many elements have each id.
  @exclusivity(unchecked) private var idCounts: [AnyHashable: Int] = [:]
  package private(set) var elementCount = 0
  /// What the next change of a text is said to be.
  private var expected: Expectation?
  /// The rows of the values that the next edit brings back.
  var returningRows: [Int]?

  /// An object, so that the many members that are no text stay small.
  private final class Expectation {
    let text: SplicedText

    init(_ text: SplicedText) { self.text = text }
  }

  init(owner: Hop, in index: ModelIndex) { (anchor, self.owner) = (index.anchor, owner) }

  var index: ModelIndex? { anchor.object.map(knownObject) }
  package var field: Field { owner.field }
  package var owners: Few<Hop> { isShared ? Few([owner] + otherOwners) : Few(one: owner) }
  package var isShared: Bool { !otherOwners.isEmpty }

  func add(_ owner: Hop) { otherOwners.append(owner) { $0.node.container == nil } }

  func containsOwner(where test: (Hop) -> Bool) -> Bool {
    test(owner) || otherOwners.contains(where: test)
  }

  package func count(of id: AnyHashable) -> Int { idCounts[id] ?? 0 }

  package var hasRepeatedIDs: Bool { field.role == .elements && idCounts.count < elementCount }

  /// Follows an edit of the containers that the member holds, given the nodes that depart and arrive.
  func place(_ splice: Splice, _ old: [ModelNode], _ new: [ModelNode], in index: ModelIndex) {
    // A single move within the list changes no parent and no id.
    let isMove = old.count == 1 && new.count == 1 && old[0] === new[0]
    for node in old where !isMove {
      if let place = node.parents.firstIndex(where: { $0 === self }) {
        node.parents.remove(at: place)
      }
      if let id = node.id { idCounts[id] = count(of: id) > 1 ? count(of: id) - 1 : nil }
    }
    idCounts.makeRoom(for: new.count)
    for node in new where !isMove {
      node.parents.removeAll { !$0.containsOwner { $0.node.container != nil } }
      node.parents.append(self)
      if node.parents.count > 1 { index.hasDoubles = true }
      if let id = node.id { idCounts[id, default: 0] += 1 }
    }
    elementCount += new.count - old.count
    guard field.role != .nested && index.keepsRows else { return }
    rows = rows ?? RowTable()
    rows?.apply(splice, arriving: new.map(\.number))
  }

  private func rearrange<Element>(
    _ edit: ListEdit<Element>, in index: ModelIndex, by author: AnyAuthor?
  ) {
    Reading.unheeded {
      let old = index.nodes(for: edit.old)
      let new = index.nodes(for: edit.new, at: index.route(to: self)?.count ?? 0)
      index.log.willRearrange(self, departing: old, arriving: new)
      place(edit.splice, old, new, in: index)
      for node in new { index.nameMembers(in: node) }
      index.log.didRearrange(old + new, by: author)
    }
  }

  // MARK: Hearing

  package var hasEnded: Bool { index?.model == nil }

  @_specialize(where Value == String)
  @_specialize(where Value == Int)
  package func record<Value>(
    _ update: Update<Value>, of variable: Variable<Value>, isQuiet: Bool, by author: AnyAuthor?
  ) {
    guard let index else { return }
    let commit = index.log.currentCommit(for: variable, of: index)
    if field.role == .child {
      let edit = ListEdit(fromChild: update.old, to: update.new)
      rearrange(edit, in: index, by: author)
    }
    guard let commit else { return }
    let record: VarRecord<Value> =
      commit.openRecord(of: self).map(knownObject)
      ?? commit.add(VarRecord(of: Target(self, variable, in: index), from: update.old))
    record.extend(to: update.new, isQuiet: isQuiet)
    guard field.role == .text && commit.needsParts else { return }
    let update = update as! Update<String>
    record.splices +=
      expected?.text.splices(for: update) ?? TextSplice.all(from: update.old, to: update.new)
  }

  package func take(_ splice: TextSplice, of variable: Variable<String>) -> Bool {
    index?.log.handOver(splice, of: variable, self) ?? false
  }

  package func record<Element>(
    _ edit: ListEdit<Element>, of list: VarList<Element>, isQuiet: Bool, by author: AnyAuthor?
  ) {
    guard let index else { return }
    let commit = index.log.currentCommit(for: list, of: index)
    if field.role == .elements {
      if index.keepsRows || !edit.splice.onlyMoves {
        rearrange(edit, in: index, by: author)
      }
    } else if commit?.needsRows != true {
      rows = nil
    }
    guard let commit else { return }
    let oldCount = list.storedElements.count - edit.new.count + edit.old.count
    let record: ListRecord<Element> =
      commit.openRecord(of: self).map(knownObject)
      ?? commit.add(ListRecord(of: Target(self, list, in: index), count: oldCount))
    record.extend(by: edit, isQuiet: isQuiet)
    record.leavesRepeatedIDs = hasRepeatedIDs
  }

  package func expect(_ text: SplicedText?) { expected = text.map(Expectation.init) }

  package var isMerging: Bool {
    guard field.role != .child, let log = index?.log else { return index == nil }
    return !log.isHeard || field.role != .text && log.openRecord(of: self) != nil
  }

  package func willChangeInPlace() { index?.log.beginChangeInPlace(of: self) }

  package func didChangeInPlace<Value>(to value: Value) {
    guard let record = index?.log.endChangeInPlace(of: self) else { return }
    (knownObject(record) as VarRecord<Value>).extend(to: value, isQuiet: false)
  }
}
