/// A member, and where it was when it changed.
package struct Target {
  package let member: Member
  package let source: any MemberSource
  /// If the member had left earlier in the action, its last route. If it was outside, only its own hop.
  let route: [Hop]
  package let isOutside: Bool

  init(_ member: Member, _ source: any MemberSource, in index: ModelIndex) {
    let route =
      index.route(to: member) ?? index.route(to: member) { $0.parents + $0.formerParents }
    if route == nil && index.wasTooDeep { index.log.note(ModelPath.tooDeep) }
    (self.member, self.source) = (member, source)
    (self.route, isOutside) = (route ?? [member.owner], route == nil)
  }

  package var id: ObjectIdentifier { ObjectIdentifier(member) }
  var list: (any AnyVarList)? { source as? any AnyVarList }

  func offset(of row: Int) -> Int? { member.rows?.offset(of: row) }
}

/// One change of a member, or several that have merged. It has the whole values, for feeds, and gives an
/// `Edit` to those who want parts.
package class Record {
  /// The rows of a list edit's departures and arrivals, and an order that the departures are all in.
  typealias Rows = (departed: [Int], arrived: [Int], order: RowTable.Snapshot?)

  package let target: Target
  package internal(set) var time = 0
  /// Whether a list of containers has an id twice afterwards.
  package internal(set) var leavesRepeatedIDs = false
  fileprivate(set) var rows: Rows?
  /// How many changes have merged, and whether the last one stored an equal value.
  fileprivate var (count, wasQuiet) = (0, false)

  fileprivate init(of target: Target) { self.target = target }

  package var member: Member { target.member }
  package var edit: Edit { fatalError("A subclass has the edit.") }

  /// The edit of a list or a child, unless that is as it was.
  package var listEdit: ListEdit<Any>? {
    if case .editList(let edit) = edit, !edit.isEmpty { edit } else { nil }
  }

  /// A Var's whole values.
  package var values: (old: Any, new: Any)? { nil }

  /// Whether it leaves an equal value, and so is nobody's edit (V7).
  func isQuiet(_ replay: Replay) -> Bool { wasQuiet }

  /// Makes the change, or takes it back, in a copy of the member's value.
  func replay(on value: inout Any, isBack: Bool) {}

  func letGoOfNewValue() {}

  fileprivate func followed(by later: ArraySlice<Record>, of target: Target) -> Record { self }

  /// One record for all of these, which follow each other in one member.
  static func merged(_ all: [Record]) -> Record {
    guard all.count > 1, let last = all.last else { return all[0] }
    let target = (all.last { !$0.target.isOutside } ?? last).target
    let merged = all[0].followed(by: all.dropFirst(), of: target)
    (merged.time, merged.count, merged.leavesRepeatedIDs) = (last.time, 2, last.leavesRepeatedIDs)
    return merged
  }

  /// One record for each member, in the order of their first changes.
  package static func mergedByMember(_ records: [Record]) -> [Record] {
    records.count > 1 ? records.grouped(by: \.target.id).map(merged) : records
  }

  /// Whether a reader of parts has anything to read.
  func isChangeOfParts(_ replay: Replay) -> Bool {
    if member.field.holdsContainers { return listEdit != nil }
    // A text's offsets count bytes, so an equal one with other bytes is a change of its parts.
    guard member.field.role == .text, let (old, new) = values else { return !isQuiet(replay) }
    return !haveSameBytes(old as! String, new as! String)
  }

  /// Sets `rows`.
  func findRows(from order: RowTable.Snapshot?, in index: ModelIndex) {
    guard member.field.holdsContainers, let edit = listEdit else { return }
    rows = (
      index.nodes(for: edit.old).map(\.number), index.nodes(for: edit.new).map(\.number), order
    )
  }
}

final class VarRecord<Value>: Record {
  private let old: Value
  /// Nil during a change in place.
  private var new: Value?
  /// For a `.text`, if a reader needs them.
  var splices: [TextSplice] = []
  /// Finding these compares the whole values, so readers share them. Read it only when nothing more can merge.
  private lazy var keyEdits = (new! as! any Keyed).edits(from: old)

  init(of target: Target, from old: Value) {
    self.old = old
    super.init(of: target)
  }

  var update: Update<Value> { Update(old, new!) }

  func extend(to value: Value, isQuiet: Bool) {
    (count, wasQuiet) = (count + 1, isQuiet)
    extendLifetime(exchange(&new, with: value))
  }

  override var edit: Edit {
    switch member.field.role {
    case .text: .spliceText(splices)
    case _ where member.field.hasParts: .setKeys(keyEdits)
    default: Edit(from: old, to: new!, of: target.source, member.field)
    }
  }

  override var values: (old: Any, new: Any)? { (old, new!) }

  override func isQuiet(_ replay: Replay) -> Bool {
    let variable: Variable<Value> = knownObject(target.source)
    return count == 1 ? wasQuiet : variable.isNoChange(from: old, to: new!)
  }

  override func replay(on value: inout Any, isBack: Bool) { value = isBack ? old : new! }
  override func letGoOfNewValue() { extendLifetime(new.take()) }

  fileprivate override func followed(by later: ArraySlice<Record>, of target: Target) -> Record {
    let (merged, later) = (VarRecord(of: target, from: old), later.map { $0 as! VarRecord })
    (merged.new, merged.splices) = (later.last!.new, splices + later.flatMap(\.splices))
    return merged
  }
}

final class ListRecord<Element>: Record {
  private let oldCount: Int
  private var edits = MergeStack<ListEdit<Element>>()
  /// What merging has used up. Releasing it may run user code, so it stays until all readers are done.
  private var used: [ListEdit<Element>] = []
  /// Read it only when nothing more can merge.
  private lazy var total: ListEdit<Element> = {
    var edit = edits.merged!
    edit.simplify(by: comparer)
    return edit
  }()

  init(of target: Target, count: Int) {
    oldCount = count
    super.init(of: target)
  }

  private var comparer: Comparer<Element> {
    (knownObject(target.source) as VarList<Element>).comparer
  }
  var change: ListChange<Element> { ListChange(total, by: comparer) }

  func extend(by edit: ListEdit<Element>, isQuiet: Bool) {
    (count, wasQuiet) = (count + 1, isQuiet)
    used += edits.append(edit)
  }

  override var edit: Edit { .editList(total.erased) }

  override func isQuiet(_ replay: Replay) -> Bool {
    guard count > 1, total.old.count == total.new.count else { return count == 1 && wasQuiet }
    let elements = replay.value(of: target.source, after: time) as! [Element]
    return total.changesNothing(isApplied: true, by: comparer) { elements[$0] }
  }

  override func replay(on value: inout Any, isBack: Bool) {
    var elements = exchange(&value, with: 0) as! [Element]
    (isBack ? total.inverted : total).apply(to: &elements)
    value = elements
  }

  fileprivate override func followed(by later: ArraySlice<Record>, of target: Target) -> Record {
    let merged = ListRecord(of: target, count: oldCount)
    for record in [self] + later {
      merged.used += merged.edits.append((record as! ListRecord).total)
    }
    return merged
  }

  override func isChangeOfParts(_ replay: Replay) -> Bool {
    !total.isEmpty
      && (member.field.holdsContainers || member.returningRows != nil || !isQuiet(replay))
  }

  /// A list of values gets its rows only now, since only the merged edit shows which element is which.
  override func findRows(from order: RowTable.Snapshot?, in index: ModelIndex) {
    if member.field.holdsContainers { return super.findRows(from: order, in: index) }
    var returning = member.returningRows?[...]
    let table = member.rows ?? RowTable(rows: (0..<oldCount).map { _ in index.makeNumber() })
    let departed = total.splice.departures.map { table[$0] }
    let arrived = total.splice.arrivals.map { arrival in
      arrival.link.map { departed[$0] } ?? returning?.popFirst() ?? index.makeNumber()
    }
    (member.rows, rows) = (table, (departed, arrived, departed.isEmpty ? nil : table.snapshot))
    table.apply(total.splice, arriving: arrived)
  }
}

extension Array {
  /// The elements that have each key, in the order of the first ones.
  func grouped(by key: (Element) -> ObjectIdentifier) -> [[Element]] {
    var groups = Dictionary(grouping: self, by: key)
    return compactMap { groups.removeValue(forKey: key($0)) }
  }
}
