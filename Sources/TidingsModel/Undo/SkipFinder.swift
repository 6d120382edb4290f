/// Marks the parts of a step that can't be reversed now (U2, U3). Skipping one may rule out others, so it
/// goes on until none is left to skip. It looks only inside the elements that the step added or removed.
struct SkipFinder {
  private let step: UndoStep
  private let log: EditLog
  private var sources: [ObjectIdentifier: [Member]] = [:]
  /// The parts that take an object out of a list or put one in, with those objects.
  private let exchanges: [(part: Part, leaving: AnyObject?, returning: AnyObject?)]
  private lazy var exchangesByList = Dictionary(grouping: exchanges) {
    ObjectIdentifier($0.part.member)
  }
  private lazy var companions = Companions(in: step)

  static func mark(_ step: UndoStep, of log: EditLog) {
    var finder = SkipFinder(step, log)
    for part in step.parts where part.isBlocked(in: step) { finder.skip(part) }
    while finder.skipWhatHasLeft() || finder.skipCyclesAndDoubles() {}
  }

  private init(_ step: UndoStep, _ log: EditLog) {
    (self.step, self.log) = (step, log)
    exchanges = step.parts.compactMap { part in
      let (leaving, returning) = part.exchange
      return leaving == nil && returning == nil ? nil : (part, leaving, returning)
    }
  }

  private mutating func skip(_ part: Part) {
    var due = [part]
    while let part = due.popLast() {
      if !exchange(&part.isSkipped, with: true) { due += companions.take(of: part) }
    }
  }

  private mutating func sources(of object: AnyObject) -> [Member] {
    if let known = sources[ObjectIdentifier(object)] { return known }
    let found = (object as? any VarContainer).map(log.surveyor.sources) ?? []
    sources[ObjectIdentifier(object)] = found
    return found
  }

  /// A member counts as in the model if it is, or lies in an element whose place is being reversed.
  private mutating func skipWhatHasLeft() -> Bool {
    let parts = step.parts.filter { !$0.isSkipped }
    let (inside, outside) = (
      parts.filter(\.hearing.tap.isPresent), parts.filter { !$0.hearing.tap.isPresent }
    )
    guard !outside.isEmpty else { return false }
    var waiting = Dictionary(grouping: outside) { ObjectIdentifier($0.member) }
    func objects(of parts: [Part]) -> [AnyObject] {
      parts.flatMap(\.ledgers).compactMap { ($0 as? ObjectLedgers.Entry)?.object }
    }
    var (due, seen) = (objects(of: inside), Set<ObjectIdentifier>())
    while !waiting.isEmpty, let object = due.popLast() {
      guard seen.insert(ObjectIdentifier(object)).inserted else { continue }
      for source in sources(of: object) {
        due += objects(of: waiting.removeValue(forKey: ObjectIdentifier(source.object)) ?? [])
        if case .containers(let list) = source { due += list.containers.map { $0 } }
      }
    }
    for part in waiting.values.joined() { skip(part) }
    return !waiting.isEmpty
  }

  private mutating func skipCyclesAndDoubles() -> Bool {
    let active = exchanges.filter { !$0.part.isSkipped }
    let leaving = Set(active.compactMap { $0.leaving.map(ObjectIdentifier.init) })
    let returning = Set(active.compactMap { $0.returning.map(ObjectIdentifier.init) })
    var hasSkipped = false
    for case (let part, _, let object?) in active where !part.isSkipped {
      guard wouldBreakTree(part, returning: object, among: (leaving, returning)) else { continue }
      skip(part)
      hasSkipped = true
    }
    return hasSkipped
  }

  /// Whether `object` would come to hold the list that it goes to, or bring an element that is in the model
  /// already.
  private mutating func wouldBreakTree(
    _ part: Part, returning object: AnyObject,
    among all: (leaving: Set<ObjectIdentifier>, returning: Set<ObjectIdentifier>)
  ) -> Bool {
    var due = [(object: object, isFromOutside: !all.leaving.contains(ObjectIdentifier(object)))]
    var seen: Set<ObjectIdentifier> = []
    while let (object, isFromOutside) = due.popLast() {
      guard seen.insert(ObjectIdentifier(object)).inserted else { continue }
      let sources = sources(of: object)
      if isFromOutside && staysInModel(object, with: sources, all) { return true }
      for case .containers(let list) in sources {
        if list === part.member { return true }
        let changes = exchangesByList[ObjectIdentifier(list)]?.filter { !$0.part.isSkipped } ?? []
        let gone = Set(changes.compactMap { $0.leaving.map(ObjectIdentifier.init) })
        for child in list.containers where !gone.contains(ObjectIdentifier(child)) {
          due.append((child, isFromOutside))
        }
        // Their own parts answer for whether these are doubled.
        for case (_, _, let child?) in changes { due.append((child, false)) }
      }
    }
    return false
  }

  /// One that the model has had in two lists may be meant to be in two again.
  private func staysInModel(
    _ object: AnyObject, with sources: [Member],
    _ all: (leaving: Set<ObjectIdentifier>, returning: Set<ObjectIdentifier>)
  ) -> Bool {
    guard !all.leaving.contains(ObjectIdentifier(object)), let source = sources.first?.source,
      let tap = Tap.of(source, for: log), !tap.hasBeenShared
    else { return false }
    return tap.presentPlaces.contains { place in
      // The nearest element around it that is taken out decides.
      let moved = place.seat.ancestry.first { all.leaving.contains($0.object) }
      return moved.map { all.returning.contains($0.object) } ?? true
    }
  }
}

/// The parts that are skipped together: those that share a ledger, and the two ends of a value's way from
/// one list to another.
private struct Companions {
  private var byLedger: [ObjectIdentifier: [Part]] = [:]
  private var otherEnds: [ObjectIdentifier: Part] = [:]

  init(in step: UndoStep) {
    var ends: [AnyHashable: (removed: [Part], added: [Part])] = [:]
    for part in step.parts {
      for ledger in part.ledgers { byLedger[ObjectIdentifier(ledger), default: []].append(part) }
      guard let (identity, wasRemoved) = part.crossing else { continue }
      if wasRemoved {
        ends[identity, default: ([], [])].removed.append(part)
      } else {
        ends[identity, default: ([], [])].added.append(part)
      }
    }
    for (removed, added) in ends.values.flatMap(zip) {
      (otherEnds[ObjectIdentifier(removed)], otherEnds[ObjectIdentifier(added)]) = (added, removed)
    }
  }

  mutating func take(of part: Part) -> [Part] {
    part.ledgers.flatMap { byLedger.removeValue(forKey: ObjectIdentifier($0)) ?? [] }
      + [otherEnds[ObjectIdentifier(part)]].compactMap { $0 }
  }
}
