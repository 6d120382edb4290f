/// The origin of a live list, which it holds.
@usableFromInline
struct RowSource<Element> {
  @usableFromInline let rows: Rows<Element>
  /// Brings the rows up to date, as a read of the running closure.
  @usableFromInline let read: () -> Void

  @usableFromInline var elements: SlotTable<Element> { rows.elements }

  @usableFromInline
  init(_ origin: some ListSource<Element>) {
    if let list = origin as? VarList<Element> {
      let feed = list.audience.rowFeed ?? RowFeed()
      list.audience.rowFeed = feed
      rows = feed.rows
      read = {
        list.variable.noteRead()
        feed.start(with: list.variable)
        feed.catchUp()
      }
    } else {
      let live = origin as? LiveList<Element> ?? LiveList { origin.value }
      (rows, read) = (live.rows, { _ = live.readRows() })
    }
    rows.history.beginKeeping(rows.order.slots)
  }
}

/// Keeps the rows of a `VarList`, from the first read of a live list on. The edits of a batch reach
/// them as one, so that an element that is taken out and put back keeps its row (C4).
final class RowFeed<Element> {
  fileprivate let rows = Rows<Element>(SlotTable())
  private var pending = MergeStack<ListEdit<Element>>()
  private var hasStarted = false

  /// Returns what `MergeStack.append` does. The caller holds messages.
  func append(_ edit: ListEdit<Element>) -> [ListEdit<Element>] {
    guard hasStarted else { return [] }
    if pending.isEmpty { Transaction.current.tidyUpLater(catchUp) }
    return pending.append(edit)
  }

  fileprivate func start(with variable: Variable<[Element]>) {
    guard !exchange(&hasStarted, with: true) else { return }
    rows.apply(ListEdit(inserting: variable.storage.value, at: 0))
  }

  fileprivate func catchUp() {
    // Releasing an element may edit the list again.
    while !pending.isEmpty {
      let edits = exchange(&pending, with: MergeStack())
      var edit = edits.merged!
      edit.simplify(by: rows.comparer)
      rows.apply(edit)
      extendLifetime(edits)
    }
  }
}
