/// One change of a member, or several that have merged. It has the whole values, for feeds, and gives an
/// `Edit` to those who want parts.
package class Record {
  /// The rows of a list edit's departures and arrivals, and an order that the departures are all in.
  typealias Rows = (departed: [Int], arrived: [Int], order: RowTable.Snapshot?)

  package let member: Member
  package let source: any MemberSource
  /// Where the member was, or had been earlier in the action. If it was outside, there is only its own hop.
  let route: [Hop]
  let isOutside: Bool
  package internal(set) var time = 0
  /// Whether a list of containers has an id twice afterwards.
  package internal(set) var leavesRepeatedIDs = false
  fileprivate(set) var rows: Rows?
  /// How many changes have merged, and whether the last one stored an equal value.
  fileprivate var count = 0
  fileprivate var wasQuiet = false

  fileprivate init(of source: any MemberSource, _ member: Member, in index: ModelIndex) {
    let found =
      index.route(to: member)
      ?? index.route(to: member) { $0.parents + ($0.formerParent.map { [$0] } ?? []) }
    (self.source, self.member, route, isOutside) = (
      source, member, found ?? [member.owner], found == nil
    )
  }

  fileprivate init(merging all: [Record]) {
    let last = all[all.count - 1]
    (source, member, time, count) = (last.source, last.member, last.time, 2)
    (route, isOutside) = (
      all.last { !$0.isOutside }?.route ?? last.route, all.allSatisfy(\.isOutside)
    )
    leavesRepeatedIDs = last.leavesRepeatedIDs
  }

  package var edit: Edit { fatalError("A subclass has the edit.") }

  /// A Var's whole values.
  package var values: (old: Any, new: Any)? { nil }

  /// Whether it leaves an equal value, and so is nobody's edit (V7).
  package func isQuiet(_ replay: Replay) -> Bool { wasQuiet }

  /// Makes the change, or takes it back, in a copy of the member's value.
  func replay(on value: inout Any, isBack: Bool) {}

  func letGoOfNewValue() {}

  /// A record for all of these, which begin with this one and follow each other in one member.
  func merged(_ all: [Record]) -> Record { self }

  /// One record for each member, in the order of their first changes.
  package static func mergedByMember(_ records: ArraySlice<Record>) -> [Record] {
    guard records.count > 1 else { return Array(records) }
    var (groups, indices) = ([[Record]](), [ObjectIdentifier: Int]())
    for record in records {
      let index = indices[ObjectIdentifier(record.member)] ?? groups.count
      if index == groups.count { groups.append([]) }
      indices[ObjectIdentifier(record.member)] = index
      groups[index].append(record)
    }
    return groups.map { $0.count == 1 ? $0[0] : $0[0].merged($0) }
  }

  /// Sets `rows`, and says whether there is anything to read. A list of values gets its rows only now, since
  /// only the merged edit shows which element is which.
  func findRows(order: RowTable.Snapshot?, _ replay: Replay, in index: ModelIndex) -> Bool {
    guard member.field.holdsContainers else {
      // A text's offsets count bytes, so an equal one with other bytes is a change of its parts.
      guard member.field.role == .text, let (old, new) = values else { return !isQuiet(replay) }
      return !areInterchangeable(old as! String, new as! String)
    }
    guard case .editList(let edit) = edit, !edit.isEmpty else { return false }
    func numbers(_ elements: [Any]) -> [Int] {
      index.nodes(for: elements.map { $0 as! any VarContainer }).map(\.number)
    }
    rows = (numbers(edit.old), numbers(edit.new), order)
    return true
  }
}

final class VarRecord<Value>: Record {
  private let variable: Variable<Value>
  private let old: Value
  /// Nil during a change in place.
  private var new: Value?
  /// For a `.text`, if a reader needs them.
  var splices: [TextSplice] = []

  init(from old: Value, of variable: Variable<Value>, _ member: Member, in index: ModelIndex) {
    (self.variable, self.old) = (variable, old)
    super.init(of: variable, member, in: index)
  }

  private init(merging all: [VarRecord]) {
    (variable, old, new) = (all[0].variable, all[0].old, all[all.count - 1].new)
    splices = all.flatMap(\.splices)
    super.init(merging: all)
  }

  var update: Update<Value> { Update(old, new!) }

  func extend(to value: Value, isQuiet: Bool) {
    (count, wasQuiet) = (count + 1, isQuiet)
    extendLifetime(exchange(&new, with: value))
  }

  override var edit: Edit {
    switch member.field.role {
    case .text: .spliceText(splices)
    case .counter: .add(new! as! Int &- (old as! Int))
    case .child: .editList(ListEdit(fromChild: old, to: new!))
    case _ where Value.self is any Keyed.Type: .setKeys((new! as! any Keyed).edits(from: old))
    default: .set(old: old, new: new!)
    }
  }

  override var values: (old: Any, new: Any)? { (old, new!) }

  override func isQuiet(_ replay: Replay) -> Bool {
    count == 1 ? wasQuiet : variable.isNoChange(from: old, to: new!)
  }

  override func replay(on value: inout Any, isBack: Bool) { value = isBack ? old : new! }
  override func letGoOfNewValue() { extendLifetime(new.take()) }
  override func merged(_ all: [Record]) -> Record { VarRecord(merging: all.map(knownObject)) }
}

final class ListRecord<Element>: Record {
  private let list: VarList<Element>
  private let oldCount: Int
  private var edits = MergeStack<ListEdit<Element>>()
  /// What merging has used up. Releasing it may run user code, so it waits for the record's end.
  private var used: [ListEdit<Element>] = []
  /// Read it only when nothing more can merge.
  private lazy var total: ListEdit<Element> = {
    var edit = exchange(&edits, with: MergeStack()).merged!
    edit.simplify(by: list.comparer)
    used = []
    return edit
  }()

  init(of list: VarList<Element>, count: Int, _ member: Member, in index: ModelIndex) {
    (self.list, oldCount) = (list, count)
    super.init(of: list, member, in: index)
  }

  private init(merging all: [ListRecord]) {
    (list, oldCount) = (all[0].list, all[0].oldCount)
    for record in all { _ = edits.append(record.total) }
    super.init(merging: all)
  }

  var change: ListChange<Element> { ListChange(total, by: list.comparer) }

  func extend(by edit: ListEdit<Element>, isQuiet: Bool) {
    (count, wasQuiet) = (count + 1, isQuiet)
    used += edits.append(edit)
  }

  override var edit: Edit {
    .editList(ListEdit(total.splice, old: total.old.map { $0 }, new: total.new.map { $0 }))
  }

  override func isQuiet(_ replay: Replay) -> Bool {
    let total = total
    guard count > 1, total.old.count == total.new.count else { return count == 1 && wasQuiet }
    let elements = replay.value(of: list, after: time) as! [Element]
    return total.changesNothing(isApplied: true, by: list.comparer) { elements[$0] }
  }

  override func replay(on value: inout Any, isBack: Bool) {
    var elements = exchange(&value, with: 0) as! [Element]
    (isBack ? total.inverted : total).apply(to: &elements)
    value = elements
  }

  override func merged(_ all: [Record]) -> Record { ListRecord(merging: all.map(knownObject)) }

  override func findRows(order: RowTable.Snapshot?, _ replay: Replay, in index: ModelIndex) -> Bool
  {
    guard member.field.role == .values else {
      return super.findRows(order: order, replay, in: index)
    }
    var returning = member.returningRows.take()?[...]
    guard !total.isEmpty, returning != nil || !isQuiet(replay) else { return false }
    let table = member.rows ?? RowTable(rows: (0..<oldCount).map { _ in index.makeNumber() })
    let departed = total.splice.departures.map { table[$0] }
    let arrived = total.splice.arrivals.map { arrival in
      arrival.link.map { departed[$0] } ?? returning?.popFirst() ?? index.makeNumber()
    }
    (member.rows, rows) = (table, (departed, arrived, departed.isEmpty ? nil : table.snapshot))
    table.apply(total.splice, arriving: arrived)
    return true
  }
}
