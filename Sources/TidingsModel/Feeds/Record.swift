/// One edit of a member, or several in a row that have merged.
package class Record {
  /// Where an edit was heard.
  struct Hearing {
    let tap: Tap
    /// Where the member was, or had last been.
    let place: Place
    /// Whether the member had left in an earlier action. Only a history hears such edits.
    let isOutside: Bool
  }

  let hearing: Hearing
  package let source: AnyObject
  /// What a feed has worked out about the edit.
  package var note: AnyObject?

  init(of source: AnyObject, _ hearing: Hearing) { (self.source, self.hearing) = (source, hearing) }

  var place: Place { hearing.place }

  /// Called once nothing more can merge. Returns whether the record is worth keeping.
  func finish() -> Bool { true }

  /// Whether it leaves an equal value, and so is nobody's edit (V7).
  var isQuiet: Bool { false }

  /// A finished record for this one and then `later`, which has the same source.
  func followed(by later: Record) -> Record { later }
}

package final class VarRecord<Value>: Record {
  let variable: Variable<Value>
  let old: Value
  /// Nil during a change in place.
  var new: Value? { didSet { hasMerged = true } }
  private var hasMerged = false

  init(_ update: Update<Value>, of variable: Variable<Value>, _ hearing: Hearing) {
    (self.variable, old, new) = (variable, update.old, .some(update.new))
    super.init(of: variable, hearing)
  }

  package var update: Update<Value> { Update(old, new!) }

  override func finish() -> Bool {
    guard hasMerged, let new else { return true }
    return !variable.isNoChange(from: old, to: new)
  }

  override func followed(by later: Record) -> Record {
    let later: VarRecord = knownObject(later)
    return VarRecord(Update(old, later.update.new), of: variable, later.hearing)
  }
}

/// A `VarRecord` of any type.
protocol InPlaceRecord: Record {
  func letGoOfNewValue()
}

extension VarRecord: InPlaceRecord {
  func letGoOfNewValue() { extendLifetime(new.take()) }
}

package final class ListRecord<Element>: Record {
  let list: VarList<Element>
  /// How many elements the list had before.
  let oldCount: Int
  private var edits = MergeStack<ListEdit<Element>>()
  /// What merging has used up. Releasing it may run user code, so it waits for the record's end.
  private var used: [ListEdit<Element>] = []
  private var areAllQuiet = true
  /// Set by `finish`.
  package private(set) var result: (edit: ListEdit<Element>, change: ListChange<Element>)?

  init(of list: VarList<Element>, oldCount: Int, _ hearing: Hearing) {
    (self.list, self.oldCount) = (list, oldCount)
    super.init(of: list, hearing)
  }

  func append(_ edit: ListEdit<Element>, isQuiet: Bool) {
    used += edits.append(edit)
    areAllQuiet = areAllQuiet && isQuiet
  }

  /// An equal container may have other Vars inside, so a quiet edit of those is kept for patches.
  override func finish() -> Bool {
    var edit = edits.merged!
    let change = list.simplify(&edit)
    (result, edits, used) = ((edit, change), MergeStack(), [])
    return !edit.isEmpty && (!isQuiet || list is any ContainerList)
  }

  override var isQuiet: Bool {
    guard let change = result?.change, !areAllQuiet else { return true }
    return change.removals.isEmpty && change.insertions.isEmpty && change.moves.isEmpty
      && change.updates.isEmpty
  }

  override func followed(by later: Record) -> Record {
    let later: ListRecord = knownObject(later)
    let merged = ListRecord(of: list, oldCount: oldCount, later.hearing)
    for record in [self, later] { merged.append(record.result!.edit, isQuiet: false) }
    _ = merged.finish()
    return merged
  }
}
