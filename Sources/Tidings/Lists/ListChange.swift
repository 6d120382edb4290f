/// What changed in a list: the message of a ``ListSource``.
///
/// ```swift
/// observer.observe(cards, includingLatest: true) { change in change.apply(to: &copy) }
/// ```
///
/// Removals, insertions and moves happen together, as in a table view's batch update. The updates
/// apply after them. Each array ascends by its first field.
public struct ListChange<Element> {
  /// The elements that left, with their offsets in the old list.
  public let removals: [(offset: Int, element: Element)]

  /// The elements that came, with their offsets in the new list.
  public let insertions: [(offset: Int, element: Element)]

  /// The elements that changed their place among the others, with their old and new offsets.
  public let moves: [(from: Int, to: Int, element: Element)]

  /// The elements that kept their identity and took another value, with their new offsets.
  public let updates: [(offset: Int, old: Element, new: Element)]

  /// Whether the insertions are the whole list, and replace what came before. A list's
  /// `latestMessage` is such a change.
  public let isReset: Bool

  @inlinable @inline(__always)
  init(removals: [(offset: Int, element: Element)], insertions: [(offset: Int, element: Element)]) {
    (self.removals, self.insertions, moves, updates, isReset) = (
      removals, insertions, [], [], false
    )
  }

  /// Makes the same change to `array`, which must hold the list as it was before the change.
  public func apply(to array: inout [Element]) {
    if isReset { array = insertions.map(\.element) } else { edit.apply(to: &array) }
  }

  /// The change as removals and insertions. A move or an update is one of each, and those of an
  /// element that only moved are associated. A reset's difference is that from an empty list.
  public var difference: CollectionDifference<Element> {
    let edit = edit
    var destinations = [Int?](repeating: nil, count: edit.old.count)
    var changes: [CollectionDifference<Element>.Change] = []
    for (arrival, element) in zip(edit.splice.arrivals, edit.new) {
      let link = arrival.isReplaced ? nil : arrival.link
      if let link { destinations[link] = arrival.offset }
      let origin = link.map { edit.splice.departures[$0] }
      changes.append(.insert(offset: arrival.offset, element: element, associatedWith: origin))
    }
    for (index, offset) in edit.splice.departures.enumerated() {
      changes.append(
        .remove(offset: offset, element: edit.old[index], associatedWith: destinations[index]))
    }
    return CollectionDifference(changes)!
  }
}

extension ListChange: Sendable where Element: Sendable {}

extension ListChange: MergingMessage, MergesInPairs {
  /// Makes this change lead on to the list after `later`. An element that was removed and then
  /// inserted becomes a move or an update, or drops out.
  public mutating func merge(_ later: ListChange) {
    if isReset || later.isReset {
      var elements = insertions.map(\.element)
      later.apply(to: &elements)
      self = ListChange(resettingTo: elements)
    } else {
      var edit = edit
      edit.merge(later.edit)
      self = ListChange(edit, by: Comparer())
    }
  }
}

extension ListChange {
  init(resettingTo elements: [Element]) {
    (removals, insertions, moves, updates) = ([], Array(elements.enumerated()), [], [])
    isReset = true
  }

  package init(_ edit: ListEdit<Element>, by comparer: Comparer<Element>) {
    var edit = edit
    edit.simplify(by: comparer)
    let (splice, old, new) = (edit.splice, edit.old, edit.new)
    let parts = splice.parts { !comparer.areEqual(old[$0], new[$1]) }
    let (departures, arrivals) = (splice.departures, splice.arrivals)
    removals = Array(count: parts.removals.count) {
      (departures[parts.removals[$0]], old[parts.removals[$0]])
    }
    insertions = Array(count: parts.insertions.count) {
      (arrivals[parts.insertions[$0]].offset, new[parts.insertions[$0]])
    }
    moves = Array(count: parts.moves.count) {
      let (index, isUpdate) = parts.moves[$0]
      let link = arrivals[index].link!
      return (departures[link], arrivals[index].offset, isUpdate ? old[link] : new[index])
    }
    updates = Array(count: parts.updates.count) {
      let index = parts.updates[$0]
      return (arrivals[index].offset, old[arrivals[index].link!], new[index])
    }
    isReset = false
  }

  /// The message for `edit`, which has led to the list that `element` reads. It is nil if that list
  /// equals the old one (C1).
  init?(after edit: ListEdit<Element>, by comparer: Comparer<Element>, element: (Int) -> Element) {
    if edit.changesNothing(isApplied: true, by: comparer, element: element) { return nil }
    self.init(edit, by: comparer)
  }

  var edit: ListEdit<Element> {
    var edit = ListEdit(
      Splice(
        departures: removals.map(\.offset), arrivals: insertions.map { .init(offset: $0.offset) }),
      old: removals.map(\.element), new: insertions.map(\.element))
    if !moves.isEmpty {
      let leaving = (removals + moves.map { ($0.from, $0.element) }).sorted {
        $0.offset < $1.offset
      }
      let departures = leaving.map(\.offset)
      let moved = moves.map { move in
        let link = partition(departures.indices) { departures[$0] < move.from }
        return (Splice.Arrival(offset: move.to, link: link), move.element)
      }
      let coming = (zip(edit.splice.arrivals, edit.new) + moved).sorted {
        $0.0.offset < $1.0.offset
      }
      edit = ListEdit(
        Splice(departures: departures, arrivals: coming.map(\.0)), old: leaving.map(\.element),
        new: coming.map(\.1))
    }
    if !updates.isEmpty {
      edit.merge(
        ListEdit(replacing: updates.map(\.old), at: updates.map(\.offset), with: updates.map(\.new))
      )
    }
    return edit
  }
}

extension Splice {
  /// The entries for each field of a change, in its order: departures for the removals, and arrivals for the rest.
  fileprivate struct Parts {
    var (removals, insertions, updates) = ([Int](), [Int](), [Int]())
    var moves: [(index: Int, isUpdate: Bool)] = []
  }

  /// `differ` compares the elements of a departure and of the arrival that replaces it.
  fileprivate func parts(differ: (Int, Int) -> Bool) -> Parts {
    var parts = Parts()
    var successors = [(index: Int, isUpdate: Bool)?](repeating: nil, count: departures.count)
    for (index, arrival) in arrivals.enumerated() {
      guard let link = arrival.link else {
        parts.insertions.append(index)
        continue
      }
      let isUpdate = arrival.isReplaced && differ(link, index)
      if isUpdate { parts.updates.append(index) }
      successors[link] = (index, isUpdate)
    }
    for (index, successor) in successors.enumerated() {
      guard let successor else {
        parts.removals.append(index)
        continue
      }
      if arrivals[successor.index].isMoved { parts.moves.append(successor) }
    }
    return parts
  }
}
