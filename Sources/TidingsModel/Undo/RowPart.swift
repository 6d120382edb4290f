/// What a step did to one element of one list. The place and the value of an element that is no object
/// are undone apart, so that one author can move it and another change it.
final class RowPart<Element>: Part {
  enum Origin {
    /// The step added the element.
    case outside
    /// The step moved or removed it. The offset is looked up later if the edit didn't give it.
    case row(in: Roster<Element>.Past, offset: Int?)
  }

  let row: Roster<Element>.Row
  private let list: VarList<Element>
  /// Nil if the step left the element in its place.
  var origin: Origin?
  /// The element as it was, if the step removed or replaced it.
  private(set) var former: Element?
  /// The element that the step left in the row, if it added or replaced one.
  private var latest: Element?
  private var claimsContent = false
  /// Whether `former` goes back. `prepare` decides that.
  private(set) var restoresElement = false

  init(_ row: Roster<Element>.Row, of list: VarList<Element>, _ hearing: Record.Hearing) {
    (self.row, self.list) = (row, list)
    super.init(of: list, ledgers: [], hearing)
  }

  var wasAdded: Bool { if case .outside = origin { true } else { false } }

  // MARK: Filling

  func claim(_ ledger: Ledger, copies: Int = 0, in step: UndoStep) {
    step.claim(ledger, copies: copies)
    if !ledgers.contains(where: { $0 === ledger }) { ledgers.append(ledger) }
  }

  /// Notes that `element` came into the row, left it or moved with it, as `copies` is 1, -1 or 0.
  func note(_ element: Element, copies: Int, in step: UndoStep) {
    var isFirst = former == nil && latest == nil
    if let object = object(of: element) {
      claim(step.objects.ledger(of: object), copies: copies, in: step)
      claim(row, in: step)
    } else if copies != 0 {
      claimsContent = true
      isFirst = step.claim(row.content) || isFirst
    }
    if copies < 0 && isFirst && !wasAdded { former = .some(element) }
    if copies != 0 { latest = copies > 0 ? .some(element) : nil }
  }

  private func object(of element: Element) -> AnyObject? {
    list.comparer.object(of: element) == nil ? nil : element as AnyObject
  }

  // MARK: Reversing

  override func isBlocked(in step: UndoStep) -> Bool {
    super.isBlocked(in: step) || ledgers.contains(where: step.isOvertaken)
  }

  override var exchange: (leaving: AnyObject?, returning: AnyObject?) {
    let (leaving, returning) = (latest.flatMap(object), former.flatMap(object))
    return leaving === returning ? (nil, nil) : (leaving, returning)
  }

  override var crossing: (identity: AnyHashable, wasRemoved: Bool)? {
    guard claimsContent, let element = wasAdded ? latest : latest == nil ? former : nil,
      let hash = list.comparer.identity.hash(element)
    else { return nil }
    return (Identity(element: element, hash: hash, comparer: list.comparer), !wasAdded)
  }

  override func prepare(in step: UndoStep, for reverse: UndoStep) -> (
    ledgers: [Ledger], isPartial: Bool
  ) {
    var (restored, isPartial) = (isSkipped ? [] : ledgers, isSkipped)
    restoresElement = !isSkipped
    if claimsContent {
      let isUndisturbed = step.isUndisturbed(row.content)
      // An element that stays in the list can take its old value, even if it can't go to its old place.
      let stays = !wasAdded && latest != nil
      if stays {
        restoresElement = isUndisturbed && (!isSkipped || hearing.tap.isPresent)
        isPartial = isPartial || !restoresElement || step.isOvertaken(row.content)
      }
      if restoresElement && isUndisturbed { restored.append(row.content) }
    }
    if !isSkipped && !ledgers.isEmpty {
      let twin = reverse.parts(of: list, roster: knownObject(hearing.tap.ledger!))
        .part(for: row, hearing, in: reverse)
      for ledger in ledgers { twin.claim(ledger, in: reverse) }
    }
    return (restored, isPartial)
  }

  private struct Identity: Hashable {
    let element: Element
    let hash: Int
    let comparer: Comparer<Element>

    func hash(into hasher: inout Hasher) { hasher.combine(hash) }

    static func == (lhs: Self, rhs: Self) -> Bool {
      lhs.comparer.identity.isShared(lhs.element, rhs.element)
    }
  }
}
