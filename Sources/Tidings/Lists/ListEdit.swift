/// A change of a list in the form that the engine computes with: a `Splice`, and its elements. Unlike
/// a `ListChange`, it also has the replacements that are equal but not the same (V7).
package struct ListEdit<Element> {
  package private(set) var splice: Splice
  /// The elements of the departures, and those of the arrivals.
  package private(set) var old: [Element]
  package private(set) var new: [Element]
  private var isSimplified = false

  package init(_ splice: Splice, old: [Element], new: [Element]) {
    (self.splice, self.old, self.new) = (splice, old, new)
  }

  init(inserting elements: [Element], at offset: Int) {
    self.init(Splice(inserting: offset..<offset + elements.count), old: [], new: elements)
  }

  init(removing offsets: [Int], from elements: [Element]) {
    self.init(Splice(departures: offsets), old: elements.picking(offsets), new: [])
  }

  init(replacing old: [Element], at offsets: [Int], with new: [Element]) {
    self.init(Splice(replacing: offsets), old: old, new: new)
  }

  /// The difference between two arrays.
  package init(from old: [Element], to new: [Element], by comparer: Comparer<Element>) {
    var start = 0
    // A common end is not skipped like this, since duplicates pair up from the front.
    while start < min(old.count, new.count) && haveSameBits(old[start], new[start]) { start += 1 }
    var splice = Splice(inserting: start..<new.count)
    splice.departures = Array(start..<old.count)
    self.init(splice, old: Array(old[start...]), new: Array(new[start...]))
    simplify(by: comparer)
  }

  package var isEmpty: Bool { splice.departures.isEmpty && splice.arrivals.isEmpty }

  /// The edit that takes this one back.
  package var inverted: ListEdit { ListEdit(splice.inverted, old: new, new: old) }

  package func apply(to array: inout [Element]) {
    array.splice(removing: splice.departures, inserting: new, at: splice.arrivalOffsets)
  }

  /// Links what has one identity, finds the fewest moves among it, and drops what stays as it was.
  package mutating func simplify(by comparer: Comparer<Element>) {
    let (old, new) = (old, new)
    guard !exchange(&isSimplified, with: true), !old.isEmpty, !new.isEmpty else { return }
    if old.count == 1 && splice.onlyMoves && splice.departures[0] != splice.arrivals[0].offset {
      return splice.arrivals[0].isMoved = true
    }
    let (hash, isShared) = (comparer.identity.hash, comparer.identity.isShared)
    splice.pair(
      departureHash: { hash(old[$0]) }, arrivalHash: { hash(new[$0]) },
      isShared: { isShared(old[$0], new[$1]) })
    splice.findMoves()
    guard let kept = splice.dropUnchanged(isSame: { comparer.areSame(old[$0], new[$1]) })
    else { return }
    (self.old, self.new) = (old.picking(kept.departures), new.picking(kept.arrivals))
  }

  /// Whether the two lists are equal. `element` reads the new one if `isApplied`, or else the old.
  package func changesNothing(
    isApplied: Bool, by comparer: Comparer<Element>, element: (Int) -> Element
  )
    -> Bool
  {
    splice.changesNothing(isApplied: isApplied) { offset, counterpart in
      let near = element(offset)
      let far =
        switch counterpart {
        case .entry(let index): (isApplied ? old : new)[index]
        case .untouched(let offset): element(offset)
        }
      return comparer.identity.isShared(near, far) && comparer.areEqual(near, far)
    }
  }
}

extension ListEdit: MergingMessage {
  package mutating func merge(_ later: ListEdit) {
    let sources = splice.merge(later.splice)
    old = Self.pick(sources.departures, from: old, later.old)
    new = Self.pick(sources.arrivals, from: new, later.new)
    isSimplified = false
  }

  private static func pick(_ sources: [Splice.Source], from earlier: [Element], _ later: [Element])
    -> [Element]
  {
    Array(count: sources.count) {
      switch sources[$0] {
      case .earlier(let index): earlier[index]
      case .later(let index): later[index]
      }
    }
  }
}
