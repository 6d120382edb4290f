/// One of the model's lists, as a patch found it.
protocol OpenList: AnyObject {
  var count: Int { get }

  func source(at offset: Int) throws -> Draft.Source
  func reconcile(_ draft: ListDraft, at place: Place, by reconciler: Reconciler) throws
}

extension OpenList {
  func pieces() -> Pieces<Draft> {
    Pieces(count: count) { [self] offset in
      let draft = Draft(try source(at: offset))
      draft.home = (self, offset)
      return draft
    }
  }
}

/// What a patch has made of a list: the elements outside its runs leave, and its single items come.
struct ListDraft {
  struct Arrival {
    let draft: Draft
    let offset: Int
    /// Its former offset, if it comes from the same list.
    let origin: Int?
  }

  let isRearranged: Bool
  private(set) var departures: [Int] = []
  private(set) var arrivals: [Arrival] = []

  init(_ pieces: Pieces<Draft>, of list: any OpenList, isRearranged: Bool) {
    self.isRearranged = isRearranged
    var (former, offset) = (0, 0)
    for piece in pieces.all {
      switch piece {
      case .run(let run):
        departures += former..<run.lowerBound
        former = run.upperBound
      case .item(let draft):
        let origin = draft.home.flatMap { $0.list === list ? $0.offset : nil }
        arrivals.append(Arrival(draft: draft, offset: offset, origin: origin))
      }
      offset += piece.count
    }
    departures += former..<list.count
  }
}

final class OpenValues<Element: Codable>: OpenList {
  private let revision: ListRevision<Element>
  private let place: Place
  private let isScalar: Bool

  init(_ list: VarList<Element>, at place: Place, isScalar: Bool) {
    (revision, self.place, self.isScalar) = (ListRevision(of: list), place, isScalar)
  }

  var count: Int { revision.elements.count }

  func source(at offset: Int) -> Draft.Source {
    .value(revision.elements[offset]) { [place] in place.steps(to: offset) }
  }

  func reconcile(_ draft: ListDraft, at place: Place, by reconciler: Reconciler) throws {
    let kept = draft.arrivals.map { $0.draft.editor == nil ? $0.origin : nil }
    let (plan, departures, offsets) = (
      reconciler.plan, draft.departures, draft.arrivals.map(\.offset)
    )
    let written = zip(draft.arrivals, kept).filter { $1 == nil }.map(\.0.draft)
    try reconciler.read(written, key: "", isArray: true, at: place.steps()) { [self] object, key in
      var array = try object.nestedUnkeyedContainer(forKey: key)
      let elements = try zip(offsets, kept).map { offset, origin in
        if let origin { return revision.elements[origin] }
        plan.noteValue(of: isScalar ? nil : Element.self, at: place, offset: offset)
        do {
          return try array.decode(Element.self)
        } catch {
          throw VarContainerError(error, at: place.steps(to: offset), under: array.codingPath)
        }
      }
      plan.add { [revision] in
        revision.commit(removing: departures, inserting: elements, at: offsets)
      }
    }
  }
}

final class OpenContainers<Element: IdentifiedContainer>: OpenList {
  private let revision: ListRevision<Element>
  private let place: Place
  private let coder: CoderOfContainers<Element>

  init(_ list: VarList<Element>, at place: Place, coder: CoderOfContainers<Element>) {
    (revision, self.place, self.coder) = (ListRevision(of: list), place, coder)
  }

  var count: Int { revision.elements.count }

  func source(at offset: Int) throws -> Draft.Source {
    let element = revision.elements[offset]
    return .container(element, try place.seat(of: element, at: offset))
  }

  func reconcile(_ draft: ListDraft, at place: Place, by reconciler: Reconciler) throws {
    let plan = reconciler.plan
    let kept = try draft.arrivals.map { try keep($0, at: place, by: reconciler) }
    guard draft.isRearranged || kept.contains(where: { $0 == nil }) else { return }
    let stayed = Set(zip(draft.arrivals, kept).compactMap { $1 == nil ? nil : $0.origin })
    let leaving = draft.departures.filter { !stayed.contains($0) }
    let matcher = ListMatcher(
      coder, at: place, for: plan, among: leaving.map { revision.elements[$0] }, offsets: leaving)
    var departed: [Element.ID: Int] = [:]
    for offset in draft.departures { departed[revision.elements[offset].id, default: 0] += 1 }
    let (census, departures) = (IDCensus.of(revision.list), draft.departures)
    let isTaken = { census.count(of: $0) > departed[$0] ?? 0 }
    let offsets = draft.arrivals.map(\.offset)
    let written = zip(draft.arrivals, kept).filter { $1 == nil }.map(\.0.draft)
    try reconciler.read(written, key: "", isArray: true, at: place.steps()) {
      [revision] object, key in
      var array = try object.nestedUnkeyedContainer(forKey: key)
      for (offset, element) in zip(offsets, kept) {
        if let element {
          try matcher.keep(element, at: offset, isTaken: isTaken)
        } else {
          try matcher.add(from: &array, at: offset, isTaken: isTaken)
        }
      }
      matcher.finish { revision.commit(removing: departures, inserting: $0, at: offsets) }
    }
  }

  /// The arrival's object, if it is one of the model's that needs no reading. One from another list
  /// that has been edited too is read, and then found again by its id.
  private func keep(_ arrival: ListDraft.Arrival, at place: Place, by reconciler: Reconciler) throws
    -> Element?
  {
    let (draft, plan) = (arrival.draft, reconciler.plan)
    guard draft.home != nil, draft.isStillTheContainer(isMoveAllowed: true),
      case .container(let container, _) = draft.source,
      arrival.origin != nil || draft.editor == nil && type(of: container) == Element.self
    else { return nil }
    let seat = try place.seat(of: container, at: arrival.offset)
    try plan.pool.claim(container)
    if arrival.origin == nil {
      try plan.check(container, at: seat)
    } else {
      try reconciler.reconcile(draft, at: seat)
    }
    return knownObject(container) as Element
  }
}
