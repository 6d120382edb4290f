/// Hands the elements that leave a list to the lists that gain their ids (J4).
///
/// A list that lacks an id waits until all others have been read, since only then is it known what leaves.
final class ElementPool {
  private struct Key: Hashable {
    let type: ObjectIdentifier
    let id: AnyHashable
  }

  private struct Request {
    let key: () -> Key
    /// Takes the element, or nil if a new one must be made.
    let fill: (AnyObject?) throws -> Void
  }

  /// An element that leaves, or lies `depth` levels inside one that does.
  private typealias Offer = (element: AnyObject, depth: Int)

  /// The elements that have their place, and what the document says there if they may have two.
  private var claims: [ObjectIdentifier: ObjectReader?] = [:]
  private var requests: [Request] = []
  private var leavers: [(element: any IdentifiedContainer, place: Place, offset: Int)] = []
  /// The best of each is last.
  private var offers: [Key: [Offer]] = [:]
  private var offered: Set<ObjectIdentifier> = []
  /// Whether any element has left its list.
  private(set) var hasReleased = false

  enum Claim { case granted, shared, refused }

  /// An object that is in two lists stays in both if the document says the same of it in both.
  @discardableResult
  func claim(_ element: AnyObject, for object: ObjectReader? = nil) throws -> Claim {
    guard let earlier = claims[ObjectIdentifier(element)] else {
      claims[ObjectIdentifier(element)] = .some(object)
      return .granted
    }
    guard let earlier, let object, let content = try? AnyJSON(earlier) else { return .refused }
    return content == (try? AnyJSON(object)) ? .shared : .refused
  }

  func release(_ element: any IdentifiedContainer, from place: Place, at offset: Int) {
    leavers.append((element, place, offset))
    hasReleased = true
  }

  func wait(for id: some Hashable, of type: AnyClass, fill: @escaping (AnyObject?) throws -> Void) {
    requests.append(Request(key: { Key(type: ObjectIdentifier(type), id: id) }, fill: fill))
  }

  /// Fills every request. An element is taken out of a leaver only when no other request is left, since
  /// any of those might bring the leaver back, and with it the element.
  func settle(for plan: RestorePlan) throws {
    while !requests.isEmpty {
      try offerLeavers(for: plan)
      let round = exchange(&requests, with: [])
      let lowest = round.lazy.map { self.bestOffer(for: $0)?.depth ?? 0 }.min() ?? 0
      for request in round {
        let offer = bestOffer(for: request)
        if offer?.depth ?? 0 > lowest {
          requests.append(request)
        } else {
          if let offer { try claim(offer.element) }
          try request.fill(offer?.element)
        }
      }
    }
  }

  /// Lets go of the document, and of the requests that an error has left.
  func clear() { (claims, requests, leavers, offers) = ([:], [], [], [:]) }

  private func isKnown(_ element: AnyObject) -> Bool {
    claims[ObjectIdentifier(element)] != nil || offered.contains(ObjectIdentifier(element))
  }

  private func bestOffer(for request: Request) -> Offer? {
    guard !offers.isEmpty, let index = offers.index(forKey: request.key()) else { return nil }
    while let offer = offers.values[index].last {
      if claims[ObjectIdentifier(offer.element)] == nil { return offer }
      offers.values[index].removeLast()
    }
    return nil
  }

  private func offerLeavers(for plan: RestorePlan) throws {
    var found: [(element: any IdentifiedContainer, depth: Int)] = []
    for (element, place, offset) in exchange(&leavers, with: []) {
      guard !isKnown(element) else {
        found.append((element, 0))
        continue
      }
      try plan.check(element, at: place.seat(of: element, at: offset)) { container, seat in
        guard seat.offset != nil else { return }
        offered.insert(ObjectIdentifier(container))
        found.append((container as! any IdentifiedContainer, seat.depth - place.seat.depth - 1))
      }
    }
    for (element, depth) in found.sorted(by: { $0.depth < $1.depth }).reversed() {
      let key = Key(type: ObjectIdentifier(type(of: element)), id: element.hashableID)
      offers[key, default: []].append((element, depth))
    }
  }
}

extension IdentifiedContainer {
  fileprivate var hashableID: AnyHashable { id }
}

/// Whatever a decoder has at some place, to compare it with another.
private enum AnyJSON: Decodable, Equatable {
  case object([String: AnyJSON])
  case array([AnyJSON])
  case text(String)
  case number(Double, Int64?, UInt64?)
  case flag(Bool?)

  init(_ object: ObjectReader) throws {
    var members: [String: AnyJSON] = [:]
    for key in object.allKeys {
      members[key.stringValue] = try object.decode(Self.self, forKey: key)
    }
    self = .object(members)
  }

  init(from decoder: any Decoder) throws {
    if stackLacksRoom() { throw VarContainerError(at: [], tooDeepForStack) }
    let value = try decoder.singleValueContainer()
    if let text = try? value.decode(String.self) {
      self = .text(text)
    } else if let number = try? value.decode(Double.self) {
      self = .number(number, try? value.decode(Int64.self), try? value.decode(UInt64.self))
    } else if value.decodeNil() {
      self = .flag(nil)
    } else if let flag = try? value.decode(Bool.self) {
      self = .flag(flag)
    } else if let object = try? decoder.container(keyedBy: NamedKey.self) {
      try self.init(object)
    } else {
      self = .array(try value.decode([AnyJSON].self))
    }
  }
}
