/// A read-only list that is computed from others, and sends a ``ListChange`` when the result changes.
///
/// ```swift
/// let visible = cards.filtered { !$0.done.value }.sorted(on: { $0.priority.value })
/// let recent = LiveList { archive.value.suffix(10).reversed() }
/// ```
///
/// It behaves like a ``Derived``: it is never half updated, computes only when it is read or observed,
/// and holds its origin. A change carries the author of the edit, or the list itself if it merges the
/// edits of several.
public final class LiveList<Element>: Messenger<ListChange<Element>>, ListSource {
  private let node = Node(.derived)
  let rows: Rows<Element>
  let followers = ListFollowers<Element>()
  private let outletState = Box(Outlet.State())
  /// The one object that another module keeps with this list.
  package var attachment: AnyObject?

  /// Makes a list of what `compute` produces. After each change of what that read, the whole result
  /// is compared with the last. The list holds the closure and what it captures.
  public init(_ compute: @escaping () -> [Element]) {
    rows = Rows(SlotTable())
    super.init()
    #if DEBUG
      var isFirst = true
    #endif
    start { [node, rows] in
      let elements = node.audited(compute)
      stopRecordingReads()
      #if DEBUG
        if exchange(&isFirst, with: false) {
          node.reportIfNothingWasRead(by: "LiveList<\(Element.self)>")
        }
      #endif
      rows.apply(ListEdit(from: rows.value, to: elements, by: rows.comparer), giving: elements)
    }
  }

  /// Makes a list that starts empty. After each change of what `revise` read, that gives the next edit, as
  /// a splice and the elements of its arrivals.
  package init(revising revise: @escaping () -> (splice: Splice, new: [Element])) {
    rows = Rows(SlotTable())
    super.init()
    start { [rows] in
      let (splice, new) = revise()
      stopRecordingReads()
      var edit = ListEdit(splice, old: splice.departures.map { rows[$0] }, new: new)
      edit.simplify(by: rows.comparer)
      rows.apply(edit)
    }
  }

  /// Makes a list whose elements `rule` keeps in `elements`.
  @usableFromInline
  convenience init<Input>(
    from origin: RowSource<Input>, by rule: RowRule, in elements: SlotTable<Element>
  ) {
    let rows = Rows(elements)
    let stage = Stage(rule, from: origin.rows, to: rows)
    // The origin is read first, so that no closure runs for an element that has left.
    self.init(rows) {
      origin.read()
      stage.update()
    }
  }

  /// Makes a list whose rows `update` edits, after each change of what that read.
  init(_ rows: Rows<Element>, update: @escaping () -> Void) {
    self.rows = rows
    super.init()
    start(update)
  }

  /// Makes a list whose rows are edited as `other` comes up to date, even if that stays as it was.
  init<Other>(_ rows: Rows<Element>, changedBy other: LiveList<Other>) {
    self.rows = rows
    super.init()
    start { [node] in
      _ = other.readRows()
      node.state.mustRun = true
    }
  }

  deinit { node.end() }

  /// The current elements, also inside a handler or a batch. After a change, the first read makes a
  /// new array. ``count`` and the subscript don't need one.
  public var value: [Element] { readRows().value }

  /// The number of elements.
  public var count: Int { readRows().order.count }

  /// The element at `offset`, which must be in range.
  public subscript(offset: Int) -> Element {
    let rows = readRows()
    checkOffset(offset, count: rows.order.count)
    return rows[offset]
  }

  func readRows() -> Rows<Element> {
    if !node.read() { reportCycle(at: node, in: [Element].self, hasValue: true) }
    return withExtendedLifetime(self) { rows }
  }

  /// Names the first rule that the rows or the graph break, for tests to call between changes.
  package func checkInvariants() -> String? {
    guard rows.order.isSound else { return "the tables of the order disagree" }
    let hasElement = rows.elements.values.indices.filter { rows.elements[$0] != nil }
    guard hasElement == rows.order.slots.sorted() else { return "rows and elements disagree" }
    return node.checkInvariants()
  }

  // MARK: Announcing

  override func didMake(_ channel: Channel) {
    Outlet(of: node, at: outletState.place).connect(channel, of: self, scheduler: nil)
  }

  private func start(_ update: @escaping () -> Void) {
    #if DEBUG
      node.setLabel(debugLabel)
    #endif
    let index: RowIndex = rows
    let versions = Box((run: index.history.version, announced: UInt64.max))
    node.setBody { [node, rows, followers, outletState] request in
      defer { extendLifetime(outletState) }
      guard request != .run else {
        update()
        return exchange(&versions.place.state.run, with: index.history.version)
          != index.history.version
      }
      let outlet = Outlet(of: node, at: outletState.place)
      // Followers go first, but what their user code changes must not overtake the message.
      let transaction = request == .flush && !followers.isEmpty ? Transaction.current : nil
      transaction?.hold()
      // Each group of a list is flushed for an edit of any other, so having no news must be cheap.
      if request == .flush
        && outlet.flushesQuietly(if: { index.history.version == versions.place.state.announced })
      {
        transaction?.releaseHold()
        return false
      }
      Self.announce(request, of: rows, to: followers, outlet, holding: transaction) {
        versions.place.state.announced = index.history.version
      }
      return false
    }
  }

  @inline(never)
  private static func announce(
    _ request: Request, of rows: Rows<Element>, to followers: ListFollowers<Element>,
    _ outlet: Outlet, holding transaction: Transaction?, didTakeNews: () -> Void
  ) {
    var edits: MergeStack<ListEdit<Element>>?
    outlet.announce(request) {
      rows.unannounced.take()
    } takeNews: { () -> ListChange<Element>? in
      edits = exchange(&rows.unannounced, with: MergeStack())
      didTakeNews()
      guard var edit = edits?.merged else { return nil }
      edit.simplify(by: rows.comparer)
      followers.append(edit)
      return ListChange(after: edit, by: rows.comparer) { rows[$0] }
    }
    if transaction != nil { followers.catchUp() }
    transaction?.releaseHold()
    // An element's `deinit` may edit the origin, so it too comes after the message.
    extendLifetime(edits)
  }
}
