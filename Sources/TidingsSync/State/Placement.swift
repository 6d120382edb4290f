/// Finds which of its places each element gets, from the state alone, so that all replicas find the same.
///
/// Each element starts at its newest place. Then, round by round, a move falls back to the element's next place if it
/// closes a cycle, nests too deep, leads into an element whose removal had not seen it, or repeats an id. An element
/// that has none left is in no list. Only what has changed, what has fallen back and what is inside those can be
/// affected, so only they are looked at.
final class Placement {
  /// What it notes in each container.
  struct Scratch {
    fileprivate var isNoted = false
    fileprivate var isRearranged = false
    fileprivate var isOpen = false
    /// The index of its place among its candidates, and whether there is another after that.
    fileprivate var choice = 0
    fileprivate var canFallBack = false
    /// The round that `position` is of.
    fileprivate var round = 0
    fileprivate var position = Position.climbing
  }

  fileprivate enum Position {
    case climbing
    /// It is in or under something that has to fall back first.
    case undecided
    /// The depth is nil under an element that has no place. `removal` is the number of the nearest removed container.
    case found(depth: Int?, removal: Int?)
  }

  @exclusivity(unchecked) private var noted = Few<ContainerState>()
  private var open: [ContainerState] = []
  private var round = 0
  /// The elements that have fallen back, or don't have their newest place.
  private(set) var displaced: [ContainerState] = []

  func noteMove(of element: ContainerState, isRearranged: Bool) {
    if !exchange(&element.scratch.isNoted, with: true) { noted.append(element) }
    if isRearranged { element.scratch.isRearranged = true }
  }

  var hasMoves: Bool { !noted.isEmpty }
  var hasRearrangements: Bool { noted.contains(where: \.scratch.isRearranged) }

  /// Lets go of the id that `element` holds in its list.
  func release(_ element: ContainerState) {
    guard let list = element.place?.list, list.holders?[list.claim(of: element)] === element else {
      return
    }
    list.holders?[list.claim(of: element)] = nil
  }

  /// Returns the elements whose places, or whose ancestors' places, may have changed.
  func settle() -> Few<ContainerState> {
    var (shifted, rearranged) = (Few<ContainerState>(), [ContainerState]())
    for element in exchange(&noted, with: Few()) {
      let isRearranged = exchange(&element.scratch.isRearranged, with: false)
      element.scratch.isNoted = false
      if isRearranged || element.place?.list !== element.places.first?.list {
        rearranged.append(element)
      } else {
        element.place = element.places.first
        shifted.append(element)
      }
    }
    guard !rearranged.isEmpty else { return shifted }
    include(rearranged + displaced.filter { $0.scratch.choice > 0 })
    while case let losers = findLosers(), !losers.isEmpty {
      include(losers)
      for element in losers { choose(element.scratch.choice + 1, for: element) }
    }
    shifted.removeAll(where: \.scratch.isOpen)
    displaced.removeAll(where: \.scratch.isOpen)
    for element in open { element.scratch.isOpen = false }
    displaced += open.filter {
      $0.definition != nil && ($0.scratch.choice > 0 || $0.place?.list !== $0.places.first?.list)
    }
    shifted += exchange(&open, with: [])
    return shifted
  }

  private func include(_ elements: [ContainerState]) {
    var (due, start) = (elements.reversed() as [ContainerState], open.count)
    while let element = due.popLast() {
      guard !exchange(&element.scratch.isOpen, with: true) else { continue }
      open.append(element)
      release(element)
      for list in element.lists { due += list.elements }
    }
    for element in open[start...] { choose(0, for: element) }
  }

  private func choose(_ choice: Int, for element: ContainerState) {
    let candidates = element.candidates
    element.place = choice < candidates.count ? candidates[choice] : nil
    (element.scratch.choice, element.scratch.canFallBack) = (choice, choice + 1 < candidates.count)
  }

  private func findLosers() -> [ContainerState] {
    round += 1
    var (losers, chain) = ([ContainerState](), [ContainerState]())
    for element in open { climb(from: element, &chain, &losers) }
    var seen: Set<Int> = []
    return losers.isEmpty ? findRepeatedIDs() : losers.filter { seen.insert($0.number).inserted }
  }

  // MARK: Ancestors

  /// Finds the position of `element` and of its ancestors.
  private func climb(
    from element: ContainerState, _ chain: inout [ContainerState], _ losers: inout [ContainerState]
  ) {
    var next = Optional(element)
    while let container = next, container.scratch.round != round {
      (container.scratch.round, container.scratch.position) = (round, .climbing)
      chain.append(container)
      next = container.place?.list.owner
    }
    var above = next?.scratch.position
    if case .climbing = above {
      losers.append(newestMove(among: chain.drop { $0 !== next }))
      above = .undecided
    }
    while let container = chain.popLast() {
      above = position(of: container, under: above, &losers)
      container.scratch.position = above!
    }
  }

  private func position(
    of element: ContainerState, under above: Position?, _ losers: inout [ContainerState]
  ) -> Position {
    let own = element.isRemoved ? element.number : nil
    guard let above else { return .found(depth: element.isRoot ? 0 : nil, removal: own) }
    guard case .found(let depth, let removal) = above else { return .undecided }
    if depth == ModelPath.maximumDepth {
      losers.append(newestMove(among: element.ancestry.filter { !$0.isRoot }[...]))
    } else if own == nil, let removal, isUnseen(element, by: element.document.containers[removal]) {
      losers.append(element)
    } else {
      return .found(depth: depth.map { $0 + 1 }, removal: own ?? removal)
    }
    return .undecided
  }

  private func isUnseen(_ element: ContainerState, by removed: ContainerState) -> Bool {
    guard let entry = element.place?.seat.entry, entry != .none, canFallBack(element) else {
      return false
    }
    return !removed.presence.contains { $0.kind != .noted && $0.hasSeen(entry) }
  }

  private func canFallBack(_ element: ContainerState) -> Bool {
    element.scratch.isOpen ? element.scratch.canFallBack : element.candidates.count > 1
  }

  /// The element among these that came to its list last, of those that have somewhere else to go, if any has.
  private func newestMove(among elements: ArraySlice<ContainerState>) -> ContainerState {
    elements.max { outranks($0, $1) }!
  }

  /// Whether `one` keeps its place when one of the two must go.
  private func outranks(_ one: ContainerState, _ other: ContainerState) -> Bool {
    let (canGo, seats) = (canFallBack(one), (one.place!.seat, other.place!.seat))
    if canGo != canFallBack(other) { return !canGo }
    if canGo && seats.0.entryTurn != seats.1.entryTurn {
      return seats.0.entryTurn < seats.1.entryTurn
    }
    let stamps = (one.definition?.stamp ?? .none, other.definition?.stamp ?? .none)
    return canGo || stamps.0 == stamps.1
      ? one.name < other.name : one.document.sites.beats(stamps.0, stamps.1)
  }

  // MARK: Ids

  /// If there are none, each open element holds its id afterwards.
  private func findRepeatedIDs() -> [ContainerState] {
    var losers: [ContainerState] = []
    for element in open where !element.isRemoved {
      guard let list = element.place?.list else { continue }
      if list.holders == nil {
        // The ids in one base are different.
        if list.order == nil && list.bases.count == 1 { continue }
        let settled = list.elements.filter { !$0.scratch.isOpen && !$0.isRemoved }
        list.holders = Dictionary(settled.map { (list.claim(of: $0), $0) }) { first, _ in first }
      }
      guard let rival = list.holders!.updateValue(element, forKey: list.claim(of: element)) else {
        continue
      }
      let keepsPlace = outranks(element, rival)
      if !keepsPlace { list.holders![list.claim(of: element)] = rival }
      losers.append(keepsPlace ? rival : element)
    }
    if !losers.isEmpty { open.forEach(release) }
    return losers
  }
}
