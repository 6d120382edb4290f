/// Hands the elements that leave a list to the lists that gain their ids (J4).
///
/// A list that lacks an id waits until all others have been read, since only then is it known what leaves.
final class ElementPool {
  private struct Key: Hashable {
    let type: ObjectIdentifier
    let id: AnyHashable
  }

  /// `fill` takes the element, or nil if a new one must be made.
  private typealias Request = (key: Key, fill: ((any VarContainer)?) throws -> Void)
  /// An element that leaves, or lies at this depth inside one that does.
  private typealias Offer = (element: any IdentifiedContainer, depth: Int)

  /// The elements that have their place, and what the document says there if they may have two.
  private var claims: [ObjectIdentifier: JSON?] = [:]
  private var requests: [Request] = []
  private var leavers: [(element: any VarContainer, path: ModelPath)] = []
  /// The best of each is last.
  private var offers: [Key: [Offer]] = [:]
  private var offered: Set<ObjectIdentifier> = []
  /// Whether any element has left its list.
  private(set) var hasReleased = false

  enum Claim { case granted, shared, refused }

  /// An object that is in two lists stays in both if the document says the same of it in both.
  @discardableResult
  func claim(_ element: AnyObject, for json: JSON? = nil) -> Claim {
    guard let earlier = claims[ObjectIdentifier(element)] else {
      claims[ObjectIdentifier(element)] = .some(json)
      return .granted
    }
    guard let earlier, let json else { return .refused }
    return earlier.isEqual(to: json) ? .shared : .refused
  }

  func release(_ element: any VarContainer, at path: ModelPath) {
    leavers.append((element, path))
    hasReleased = true
  }

  func wait(
    for id: AnyHashable, of type: Any.Type, fill: @escaping ((any VarContainer)?) throws -> Void
  ) {
    requests.append((Key(type: ObjectIdentifier(type), id: id), fill))
  }

  /// Fills every request. An element is taken out of a leaver only when no other request is left, since
  /// any of those might bring the leaver back, and with it the element.
  func settle(for plan: RestorePlan) throws {
    while !requests.isEmpty {
      try offerLeavers(for: plan)
      let round = exchange(&requests, with: [])
      let lowest = round.lazy.map { self.bestOffer(for: $0.key)?.depth ?? 0 }.min() ?? 0
      for request in round {
        let offer = bestOffer(for: request.key)
        if offer?.depth ?? 0 > lowest {
          requests.append(request)
        } else {
          if let offer { claim(offer.element) }
          try request.fill(offer?.element)
        }
      }
    }
  }

  /// Lets go of the document, and of the requests that an error has left.
  func clear() { (claims, requests, leavers, offers) = ([:], [], [], [:]) }

  private func bestOffer(for key: Key) -> Offer? {
    guard !offers.isEmpty, let index = offers.index(forKey: key) else { return nil }
    while let offer = offers.values[index].last {
      if claims[ObjectIdentifier(offer.element)] == nil { return offer }
      offers.values[index].removeLast()
    }
    return nil
  }

  private func offerLeavers(for plan: RestorePlan) throws {
    var found: [Offer] = []
    for (leaver, start) in exchange(&leavers, with: []) {
      guard claims[ObjectIdentifier(leaver)] == nil, !offered.contains(ObjectIdentifier(leaver))
      else {
        if let element = leaver as? any IdentifiedContainer { found.append((element, 0)) }
        continue
      }
      try plan.check(leaver, at: start) { container, _, path, holder in
        guard holder?.role != .nested, let element = container as? any IdentifiedContainer else {
          return
        }
        self.offered.insert(ObjectIdentifier(element))
        found.append((element, path.depth - start.depth - 1))
      }
    }
    for (element, depth) in found.sorted(by: { $0.depth < $1.depth }).reversed() {
      offers[Key(type: ObjectIdentifier(type(of: element)), id: element.anyID), default: []].append(
        (element, depth))
    }
  }
}
