/// The way of every edit of a list to its Var's commit point.
extension VarList {
  /// What a list needs once anything follows it.
  final class Audience {
    let comparer = Comparer<Element>()
    var followers: ListFollowers<Element>?
    /// The live lists that are made from this one hold it.
    weak var rowFeed: RowFeed<Element>?
    /// The last change, while it waits.
    fileprivate weak var held: HeldChange<Element>?
  }

  var audience: Audience {
    let audience = existingAudience ?? Audience()
    existingAudience = audience
    return audience
  }

  /// Whether anything cares what an edit changes.
  var isFollowed: Bool {
    existingChannel?.isObserved == true || variable.node != nil || variable.hasLinks
  }

  func replaceUnseen(with elements: [Element], as explicitAuthor: AnyAuthor?) {
    closeHeldChange(unlessContinuedBy: explicitAuthor)
    let old = exchange(&variable.storage.value, with: elements)
    #if DEBUG
      let frame = Tracer.begin(
        Words("all elements replaced"), of: debugLabel, naming: explicitAuthor)
      defer { frame.end() }
    #endif
    revision &+= 1
    variable.commit(nil, as: Transaction.current.author(explicitAuthor, default: self).object)
    extendLifetime(old)
  }

  /// Whether an edit concerns only observers, and its message needn't wait. One that adds or removes an element then has
  /// nothing to be compared or merged with, and goes out as a Var's update does.
  @inlinable @inline(__always)
  var canSendAtOnce: Bool {
    !variable.storage.hasVertex && !variable.hasLinks && isFreeOfFollowersAndWaits
  }

  @usableFromInline
  var isFreeOfFollowersAndWaits: Bool {
    existingAudience?.followers?.isEmpty != false && borrowedChannel?({ $0.canDeliverNow }) != false
  }

  /// Acts on such an edit, which has just been stored.
  @inlinable @inline(__always)
  func sendAtOnce(_ change: @autoclosure () -> ListChange<Element>, as explicitAuthor: AnyAuthor?) {
    revision &+= 1
    let origin = enterOrigin(explicitAuthor, for: self)
    #if DEBUG
      let frame = Tracer.begin(change(), of: debugLabel, naming: explicitAuthor)
      defer { frame.end() }
    #endif
    let author = variable.storage.tag.attribution.record(explicitAuthor, default: self)
    if borrowedChannel != nil, !deliverNow(change(), from: author) {
      sendLater(change(), from: explicitAuthor, default: self)
    }
    origin?.leave()
    extendLifetime(explicitAuthor)
  }

  /// A nil offset stands for the end.
  @inlinable @inline(__always)
  func add(_ element: Element, at offset: Int?, as author: AnyAuthor?) {
    guard canSendAtOnce else { return perform(inserting: element, at: offset, as: author) }
    let count = variable.storage.value.count
    let offset = offset ?? count
    checkOffset(offset, count: count, allowingEnd: true)
    variable.storage.value.insert(element, at: offset)
    sendAtOnce(ListChange(removals: [], insertions: [(offset, element)]), as: author)
  }

  @usableFromInline
  func perform(inserting element: Element, at offset: Int?, as author: AnyAuthor?) {
    perform(as: author) { elements in
      checkOffset(offset ?? 0, count: elements.count, allowingEnd: true)
      return ListEdit(inserting: [element], at: offset ?? elements.count)
    }
  }

  @usableFromInline
  func perform(removingAt offset: Int, as author: AnyAuthor?) -> Element {
    let edit = perform(as: author) { elements in
      checkOffset(offset, count: elements.count)
      return ListEdit(removing: [offset], from: elements)
    }
    return edit.old[0]
  }

  /// Makes the edit that `describe` gives for the current elements, and returns it.
  @discardableResult
  func perform(as explicitAuthor: AnyAuthor?, _ describe: ([Element]) throws -> ListEdit<Element>)
    rethrows -> ListEdit<Element>
  {
    let origin = enterOrigin(explicitAuthor, for: self)
    defer {
      origin?.leave()
      extendLifetime(explicitAuthor)
    }
    var (edit, isQuiet) = try plan(describe)
    #if DEBUG
      if edit.isEmpty {
        Tracer.begin(
          Words("an edit that changes nothing, so nothing is sent"), of: debugLabel,
          naming: explicitAuthor
        ).end()
      }
    #endif
    if edit.isEmpty { return edit }
    let planned = revision
    variable.announceChange(isQuiet: isQuiet)
    // Those who were told may have edited the list.
    if revision != planned { (edit, isQuiet) = try plan(describe) }
    if edit.isEmpty { return edit }
    if !isQuiet { closeHeldChange(unlessContinuedBy: explicitAuthor) }
    commit(edit, isQuiet: isQuiet, as: explicitAuthor)
    return edit
  }

  /// Runs the user code that describes an edit. A quiet edit leaves an equal list (V7).
  private func plan(_ describe: ([Element]) throws -> ListEdit<Element>) rethrows
    -> (edit: ListEdit<Element>, isQuiet: Bool)
  {
    let (start, elements) = (revision, variable.storage.value)
    var edit = try describe(elements)
    var isQuiet = false
    if isFollowed {
      edit.simplify(by: audience.comparer)
      isQuiet = edit.changesNothing(isApplied: false, by: audience.comparer) { elements[$0] }
    }
    requireNoEdit(since: start)
    return (edit, isQuiet)
  }

  /// Afterwards, a held change that is still open takes in the next edit (V4).
  private func closeHeldChange(unlessContinuedBy explicitAuthor: AnyAuthor?) {
    guard let held = existingAudience?.held else { return }
    let (start, author) = (revision, Transaction.current.author(explicitAuthor, default: self))
    if channel.isObserved && held === channel.heldMessage(by: author) { return }
    held.close()
    requireNoEdit(since: start)
  }

  private func requireNoEdit(since start: UInt) {
    guard revision != start else { return }
    fatalError(
      "Tidings: a VarList<\(Element.self)> was edited by code that another edit of it had called, "
        + "such as the closure of removeAll or sort. Edit it before or after that call.")
  }

  /// No user code runs until the edit is stored, is in line for everyone, and has marked the graph.
  private func commit(_ edit: ListEdit<Element>, isQuiet: Bool, as explicitAuthor: AnyAuthor?) {
    let transaction = Transaction.current
    #if DEBUG
      let start = revision
      let frame = Tracer.begin(edit, of: debugLabel, naming: explicitAuthor)
      defer { frame.end() }
      requireNoEdit(since: start)
      if isQuiet { Tracer.append(", an equal list, so nothing is sent") }
    #endif
    transaction.hold()
    edit.apply(to: &variable.storage.value)
    revision &+= 1
    var used = existingAudience?.rowFeed?.append(edit) ?? []
    existingAudience?.followers?.append(edit)
    let author = isQuiet ? nil : transaction.author(explicitAuthor, default: self).object
    if let author {
      if existingChannel?.isObserved == true { used += publish(edit, by: author) }
      variable.commit(nil, as: author)
    } else {
      markEqualValue(at: variable.storage.vertex)
    }
    let written = revision
    variable.withJournals { $0.record(edit, of: self, isQuiet: isQuiet, by: author) }
    requireNoEdit(since: written)
    existingAudience?.followers?.catchUp()
    transaction.releaseHold()
    extendLifetime(used)
    extendLifetime(edit)
  }

  /// Has `edit` sent when the hold ends, merged with the one before if that may be (V4).
  private func publish(_ edit: ListEdit<Element>, by author: AnyAuthor) -> [ListEdit<Element>] {
    if let held = audience.held, held.isOpen {
      #if DEBUG
        Tracer.append(", merged into the change before")
      #endif
      return held.append(edit)
    }
    let held = HeldChange(of: variable, by: audience.comparer, from: author, on: channel)
    audience.held = held
    channel.enqueue(held, isHeld: true)
    return held.append(edit)
  }
}

/// A list's change that waits for the end of a hold, and takes in the edits that follow it.
private final class HeldChange<Element>: WaitingMessage {
  private enum State {
    /// The Var still has the list that the edits led to, or an equal one.
    case open(Variable<[Element]>)
    case closed(ListChange<Element>?)
  }

  private let comparer: Comparer<Element>
  private var edits = MergeStack<ListEdit<Element>>()
  private var state: State

  init(
    of variable: Variable<[Element]>, by comparer: Comparer<Element>, from author: AnyAuthor,
    on channel: Channel
  ) {
    (state, self.comparer) = (.open(variable), comparer)
    super.init(from: author, sentAt: channel.now, on: channel)
  }

  var isOpen: Bool { if case .open = state { true } else { false } }

  func append(_ edit: ListEdit<Element>) -> [ListEdit<Element>] { edits.append(edit) }

  /// Makes the message, which has to be done before the list moves on.
  func close() {
    guard case .open(let variable) = state, let edit = edits.merged else { return }
    let elements = variable.storage.value
    state = .closed(ListChange(after: edit, by: comparer) { elements[$0] })
  }

  override func deliver() {
    close()
    if case .closed(let change?) = state { return deliver(change, isMerged: edits.count > 1) }
    #if DEBUG
      Tracer.remark("merged with later edits that lead back to an equal list, so nothing is sent")
    #endif
  }
}
