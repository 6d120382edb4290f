/// Finds the object for each element that a document has in one list (J4).
final class ListMatcher<Element: IdentifiedContainer> {
  private let coder: CoderOfContainers<Element>
  private let place: Place
  /// The plan holds this matcher.
  private unowned let plan: RestorePlan
  /// The list's own elements that the document may mean, with their offsets. Those it does become nil.
  private var candidates: [Element?]
  /// Nil if they are the whole list.
  private let offsets: [Int]?
  /// Made when an element is first not where it used to be.
  private var candidatesByID: [Element.ID: Int]?
  private var seen: Set<Element.ID> = []
  /// Nil where the pool has yet to decide.
  private var elements: [Element?] = []

  init(
    _ coder: CoderOfContainers<Element>, at place: Place, for plan: RestorePlan,
    among candidates: [Element], offsets: [Int]? = nil
  ) {
    (self.coder, self.place, self.plan) = (coder, place, plan)
    (self.candidates, self.offsets) = (candidates, offsets)
    seen.reserveCapacity(candidates.count)
  }

  /// Adds an element that needs no reading. `isTaken` says whether an untouched one has an id.
  func keep(_ element: Element, at offset: Int, isTaken: (Element.ID) -> Bool) throws {
    try note(element.id, at: offset, isTaken: isTaken)
    elements.append(element)
  }

  /// Adds the element that comes next in `array`.
  func add(
    from array: inout any UnkeyedDecodingContainer, at offset: Int,
    isTaken: (Element.ID) -> Bool = { _ in false }
  ) throws {
    let object: ObjectReader
    do {
      object = try array.nestedContainer(keyedBy: NamedKey.self)
    } catch {
      throw VarContainerError(error, at: place.steps(to: offset), under: array.codingPath)
    }
    let id = try coder.readID(from: object, at: offset, in: place)
    try note(id, at: offset, isTaken: isTaken)
    let index = elements.count
    elements.append(nil)
    guard let own = takeCandidate(with: id) else { return wait(for: id, at: index, offset, object) }
    let seat = try place.seat(of: own, at: offset)
    switch try plan.pool.claim(own, for: plan.isStrict ? nil : object) {
    case .granted: try plan.read(own, at: seat, from: object)
    case .shared: break
    case .refused: return wait(for: id, at: index, offset, object)
    }
    elements[index] = own
  }

  /// Lets the elements that the document lacks leave, and has `assign` called with the result.
  func finish(_ assign: @escaping ([Element]) -> Void) {
    for index in candidates.indices {
      guard let element = candidates[index] else { continue }
      plan.pool.release(element, from: place, at: offsets?[index] ?? index)
    }
    (candidates, candidatesByID, seen) = ([], nil, [])
    plan.add(forListAt: place) { assign(self.elements.map { $0! }) }
  }

  private func note(_ id: Element.ID, at offset: Int, isTaken: (Element.ID) -> Bool) throws {
    guard !seen.insert(id).inserted || isTaken(id) else { return }
    throw coder.repeated(id, at: offset, in: place)
  }

  private func takeCandidate(with id: Element.ID) -> Element? {
    let usual = elements.count - 1
    if usual < candidates.count, let element = candidates[usual], element.id == id {
      candidates[usual] = nil
      return element
    }
    if candidatesByID == nil {
      let pairs = candidates.enumerated().compactMap { index, element in
        element.map { ($0.id, index) }
      }
      candidatesByID = Dictionary(pairs) { first, _ in first }
    }
    return candidatesByID?[id].flatMap { candidates[$0].take() }
  }

  private func wait(for id: Element.ID, at index: Int, _ offset: Int, _ object: ObjectReader) {
    plan.pool.wait(for: id, of: Element.self) { [self] found in
      let element: Element = found.map(knownObject) ?? Element(id: id)
      let seat = try place.seat(of: element, at: offset)
      guard element.id == id else {
        throw VarContainerError(
          at: seat.idSteps,
          "\(Element.self)(id:) made an element with another id than it was given.")
      }
      elements[index] = element
      try plan.read(element, at: seat, from: object)
    }
  }
}
