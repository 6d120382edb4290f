import TestSupport

/// A random program. It draws each step as it goes, in handlers too, so two worlds that behave
/// alike run the same program from the same seed.
final class Program {
  struct Event {
    let text: String
    var authors: Set<String> = [""]
  }

  /// Key 0 has the events in order. The guarantees leave open which of several Deriveds sends
  /// first, so where a program observes several, each such observation only listens, under its own
  /// key.
  private(set) var events: [Int: [Event]] = [:]

  private let world: any World
  private var random: SeededRandom
  private let observesSeveralDeriveds: Bool
  private var fuel = 70
  private var observationCount = 0
  private var derivedCount = 0
  private var mapperCount = 0

  init(seed: Int, in world: any World) {
    self.world = world
    random = SeededRandom(seed: seed)
    observesSeveralDeriveds = seed % 2 == 0
    for _ in 0..<3 { derive() }
    for _ in 0..<2 { map() }
    for _ in 0..<6 { observe() }
    while fuel > 0 { step() }
  }

  private func log(_ text: String) { events[0, default: []].append(Event(text: text)) }

  private func pick(_ count: Int) -> Int { random.below(count) }
  private func flip() -> Bool { pick(2) == 0 }
  private func author() -> String? { [nil, "ann", "bob"][pick(3)] }

  private func operand() -> SourceID {
    derivedCount > 0 && flip() ? .derived(pick(derivedCount)) : .variable(pick(Size.variables))
  }

  private func source() -> SourceID {
    switch pick(mapperCount > 0 ? 9 : 7) {
    case 7, 8: .mapper(pick(mapperCount))
    case 0, 1: .messenger(pick(Size.messengers))
    case 2, 3: .variable(pick(Size.variables))
    case 4: .willChange(pick(Size.variables))
    default: .derived(observesSeveralDeriveds ? pick(derivedCount) : 2)
    }
  }

  private func steps(upTo count: Int) {
    for _ in 0..<pick(count + 1) where fuel > 0 { step() }
  }

  private func step() {
    fuel -= 1
    let (observer, variable) = (pick(Size.observers), pick(Size.variables))
    switch pick(42) {
    case 0..<6: observe()
    case 6..<11: world.send(pick(10), on: pick(Size.messengers), as: author())
    case 11..<23: world.set(variable, to: pick(4), as: author(), inPlace: flip())
    case 23..<28: world.batch(as: author()) { steps(upTo: 5) }
    case 28: world.cancel(pick(observationCount))
    case 29: world.setPaused(flip(), observation: pick(observationCount))
    case 30: world.setPaused(pick(3) == 0, observer: observer)
    case 31: world.stop(observer: observer, source: source())
    case 32: world.stopBeingObserved(source())
    case 33:
      if flip() {
        world.replace(observer: observer)
      } else {
        world.replace(messenger: pick(Size.messengers))
      }
    case 34: log("bound \(world.bind(variable, to: pick(Size.variables)))")
    case 35: log("unbound \(world.unbind(variable, from: pick(Size.variables)))")
    case 36: derive()
    case 37: log("observing \(world.isObserving(observer: observer, source: source()))")
    case 38: map()
    case 39: log("rerouted \(world.setOrigin(of: pick(mapperCount), to: origin()))")
    default: log("read \(world.read(operand()))")
    }
    // Marks where the step returned, so that a delivery that comes early or late shows.
    log(world.checkInvariants() ?? "done")
  }

  private func derive() {
    world.derive(
      [.mix(operand(), operand()), .parity(operand()), .choice(operand(), operand(), operand())][
        pick(3)])
    derivedCount += 1
  }

  /// Any source whose place in the order of messages is specified.
  private func origin() -> SourceID {
    let source = source()
    if case .derived = source, observesSeveralDeriveds { return .variable(0) }
    return source
  }

  private func map() {
    world.map(origin())
    mapperCount += 1
  }

  private func observe() {
    let source = source()
    observationCount += 1
    let number = observationCount
    var key = 0
    if case .derived = source, observesSeveralDeriveds { key = number }
    world.observe(
      source, by: pick(Size.observers), includingLatest: pick(4) == 0, takesAuthor: pick(3) > 0
    ) {
      [unowned self] in
      let text = "observation \(number) of \(source): \($0.old) to \($0.new)"
      events[key, default: []].append(Event(text: text, authors: $0.authors))
      if key == 0 { steps(upTo: 2) }
    }
  }
}
