/// The guarantees, written as plainly as possible and with none of the library's code. A message
/// lists its recipients, and a Derived is evaluated from scratch whenever its value is needed.
final class ReferenceWorld: World {
  private final class Observation {
    let observer: Int
    let handler: (Message) -> Void
    /// How many observations had begun before it, those of transforms included.
    let start: Int
    var isActive = true
    var isPaused = false

    init(observer: Int, start: Int, handler: @escaping (Message) -> Void) {
      self.start = start
      self.observer = observer
      self.handler = handler
    }
  }

  private final class Source {
    var observations: [Observation] = []
    var isDelivering = false
    var backlog: [Message] = []
    var active: [Observation] { observations.filter(\.isActive) }
  }

  private struct Message {
    let source: Source
    let recipients: [Observation]
    var delivery: Delivery
    /// How many observations had begun when it was sent.
    var moment = 0
    var serial = 0
    var canMerge = false
    var isVoid = false
  }

  private struct DerivedState {
    let formula: Formula
    var announced = 0
    var cutShort: [Message] = []
    /// Who has changed any Var since the last update.
    var authors: Set<String> = []
    /// Who first changed the result, and the Vars as they would be had nobody else acted since.
    var first: (author: String, values: [Int])?
    /// The Vars at the last update, and as they would be had only one author acted since.
    var start: [Int]
    var alone: [String: [Int]] = [:]
  }

  private var sources: [SourceID: Source] = [:]
  private var observations: [Observation] = []
  private var pausedObservers: Set<Int> = []
  private var values = [Int](repeating: 0, count: Size.variables)
  private var partners = [[Int]](repeating: [], count: Size.variables)
  private var deriveds: [DerivedState] = []
  private var mappers: [(origin: SourceID, source: Source, observation: Observation)] = []
  private var now = 0
  private var waiting: [Message] = []
  private var nextSerial = 0
  private var depth = 0
  private var openBatches = 0
  private var batchAuthor: String?
  private var isSettling = false

  private func source(_ id: SourceID) -> Source {
    if sources[id] == nil { sources[id] = Source() }
    return sources[id]!
  }

  // MARK: Observing

  func observe(
    _ id: SourceID, by observer: Int, includingLatest: Bool, takesAuthor: Bool,
    _ handler: @escaping (Delivery) -> Void
  ) {
    let source = source(id)
    let observation = begin(id, by: observer) { handler($0.delivery) }
    observations.append(observation)
    var author = "source"
    if case .variable(let index) = id {
      author = "var \(index)"
    } else {
      guard case .derived = id else { return }
    }
    guard includingLatest else { return }
    let latest = Message(
      source: source, recipients: [observation],
      delivery: Delivery(old: read(id), new: read(id), authors: [author]))
    if source.isDelivering { call(latest) } else { deliver(latest) }
  }

  private func begin(_ id: SourceID, by observer: Int, _ handler: @escaping (Message) -> Void)
    -> Observation
  {
    for (id, source) in withOrigins(id) {
      for index in waiting.indices where waiting[index].source === source {
        waiting[index].canMerge = false
      }
      if case .derived(let index) = id, let update = takeUpdate(index) {
        deriveds[index].cutShort.append(update)
      }
    }
    let observation = Observation(observer: observer, start: now, handler: handler)
    now += 1
    source(id).observations.append(observation)
    return observation
  }

  private func end(_ observations: [Observation]) {
    for observation in observations { observation.isActive = false }
  }

  func cancel(_ observation: Int) { end([observations[observation]]) }
  func setPaused(_ isPaused: Bool, observation: Int) {
    observations[observation].isPaused = isPaused
  }
  func stop(observer: Int, source id: SourceID) {
    end(source(id).active.filter { $0.observer == observer })
  }
  func stopBeingObserved(_ id: SourceID) { end(source(id).active) }
  func isObserving(observer: Int, source id: SourceID) -> Bool {
    source(id).active.contains { $0.observer == observer }
  }
  func replace(messenger: Int) { sources[.messenger(messenger)] = Source() }

  func setPaused(_ isPaused: Bool, observer: Int) {
    if isPaused { pausedObservers.insert(observer) } else { pausedObservers.remove(observer) }
  }

  func replace(observer: Int) {
    end(observations.filter { $0.observer == observer })
    pausedObservers.remove(observer)
  }

  func checkInvariants() -> String? { nil }

  // MARK: Transforms

  private func withOrigins(_ id: SourceID) -> [(id: SourceID, source: Source)] {
    var chain = [(id: id, source: source(id))]
    while case .mapper(let index) = chain[chain.count - 1].id {
      chain.append((mappers[index].origin, mappers[index].source))
    }
    return chain
  }

  private func relay(_ origin: SourceID, into index: Int) -> (SourceID, Source, Observation) {
    let observation = begin(origin, by: -1) { [unowned self] original in
      let (delivery, target) = (original.delivery, source(.mapper(index)))
      send(
        Message(
          source: target, recipients: target.active.filter { $0.start < original.moment },
          delivery: Delivery(
            old: delivery.old + 100, new: delivery.new + 100, authors: delivery.authors),
          moment: original.moment))
    }
    return (origin, source(origin), observation)
  }

  func map(_ origin: SourceID) { mappers.append(relay(origin, into: mappers.count)) }

  func setOrigin(of mapper: Int, to origin: SourceID) -> Bool {
    if withOrigins(origin).contains(where: { $0.id == .mapper(mapper) }) { return false }
    guard source(origin) !== mappers[mapper].source else { return true }
    end([mappers[mapper].observation])
    mappers[mapper] = relay(origin, into: mapper)
    return true
  }

  // MARK: Delivery

  private func message(_ id: SourceID, _ old: Int, _ new: Int, _ authors: Set<String>) -> Message {
    Message(
      source: source(id), recipients: source(id).active,
      delivery: Delivery(old: old, new: new, authors: authors), moment: now)
  }

  func send(_ number: Int, on messenger: Int, as author: String?) {
    send(message(.messenger(messenger), number, number, [author ?? batchAuthor ?? "source"]))
  }

  private func send(_ message: Message, despiteBatch: Bool = false) {
    guard !message.source.active.isEmpty else { return }
    if (openBatches > 0 && !despiteBatch)
      || waiting.contains(where: { $0.source === message.source })
    {
      waiting.append(message)
      waiting[waiting.count - 1].serial = nextSerial
      nextSerial += 1
    } else {
      deliver(message)
    }
  }

  private func deliver(_ message: Message) {
    let source = message.source
    source.backlog.append(message)
    if source.isDelivering { return }
    source.isDelivering = true
    while !source.backlog.isEmpty { call(source.backlog.removeFirst()) }
    source.isDelivering = false
    settle()
  }

  private func call(_ message: Message) {
    let outerAuthor = batchAuthor.take()
    depth += 1
    for recipient in message.recipients where !message.isVoid {
      guard recipient.isActive, !recipient.isPaused, !pausedObservers.contains(recipient.observer)
      else { continue }
      recipient.handler(message)
    }
    depth -= 1
    batchAuthor = outerAuthor
  }

  func batch(as author: String?, _ body: () -> Void) {
    let (outerAuthor, firstSerial) = (batchAuthor, nextSerial)
    batchAuthor = author ?? batchAuthor
    openBatches += 1
    body()
    openBatches -= 1
    batchAuthor = outerAuthor
    guard openBatches == 0 else { return }
    for index in waiting.indices { waiting[index].canMerge = false }
    if depth == 0 { return settle() }
    func isDue(_ index: Int) -> Bool {
      waiting[index].serial >= firstSerial
        && !waiting[..<index].contains { $0.source === waiting[index].source }
    }
    while let index = waiting.indices.first(where: isDue) { deliver(waiting.remove(at: index)) }
  }

  private func settle() {
    guard depth == 0, openBatches == 0, !isSettling else { return }
    isSettling = true
    repeat {
      while !waiting.isEmpty { deliver(waiting.removeFirst()) }
    } while deriveds.indices.contains(where: sendUpdates)
    isSettling = false
  }

  // MARK: Variables

  private func group(of variable: Int) -> [Int] {
    var (group, index) = ([variable], 0)
    while index < group.count {
      group += partners[group[index]].filter { !group.contains($0) }
      index += 1
    }
    return group
  }

  func set(_ variable: Int, to value: Int, as author: String?, inPlace: Bool) {
    let author = author ?? batchAuthor ?? "var \(variable)"
    // Without the old value, a change in place may count as a change although it is none (V2).
    if inPlace { for index in deriveds.indices { deriveds[index].authors.insert(author) } }
    for member in group(of: variable) { announce(member, value, author) }
    store(value, in: group(of: variable), author, asOne: !partners[variable].isEmpty)
  }

  private func announce(_ variable: Int, _ value: Int, _ author: String) {
    guard values[variable] != value else { return }
    send(message(.willChange(variable), values[variable], value, [author]), despiteBatch: true)
  }

  private func store(_ value: Int, in group: [Int], _ author: String, asOne: Bool) {
    let before = values
    let changed = group.filter { values[$0] != value }
    for variable in changed { values[variable] = value }
    if !changed.isEmpty { noteChange(of: changed, from: before, by: author) }
    let publish = {
      for variable in changed { self.publish(variable, before[variable], value, author) }
    }
    if asOne { batch(as: nil, publish) } else { publish() }
    settle()
  }

  private func publish(_ variable: Int, _ old: Int, _ new: Int, _ author: String) {
    var update = message(.variable(variable), old, new, [author])
    if let last = waiting.lastIndex(where: { $0.source === update.source }), waiting[last].canMerge,
      waiting[last].delivery.authors == [author]
    {
      waiting[last].delivery = Delivery(
        old: waiting[last].delivery.old, new: new, authors: [author])
      waiting[last].isVoid = waiting[last].delivery.old == new
    } else {
      update.canMerge = openBatches > 0
      send(update)
    }
  }

  func bind(_ variable: Int, to other: Int) -> Bool {
    guard variable != other, !partners[variable].contains(other) else { return false }
    let author = batchAuthor ?? "var \(other)"
    let side = { self.group(of: variable).contains(other) ? [] : self.group(of: variable) }
    for member in side() { announce(member, values[other], author) }
    let members = side()
    if !partners[variable].contains(other) {
      partners[variable].append(other)
      partners[other].append(variable)
    }
    store(values[other], in: members, author, asOne: true)
    return true
  }

  func unbind(_ variable: Int, from other: Int) -> Bool {
    guard partners[variable].contains(other) else { return false }
    partners[variable].removeAll { $0 == other }
    partners[other].removeAll { $0 == variable }
    return true
  }

  // MARK: Deriveds

  func derive(_ formula: Formula) { deriveds.append(DerivedState(formula: formula, start: values)) }
  func read(_ id: SourceID) -> Int { evaluate(id, with: values) }

  private func evaluate(_ id: SourceID, with values: [Int]) -> Int {
    switch id {
    case .derived(let index): deriveds[index].formula.evaluate { evaluate($0, with: values) }
    case .variable(let index), .willChange(let index), .messenger(let index), .mapper(let index):
      values[index]
    }
  }

  private func noteChange(of changed: [Int], from before: [Int], by author: String) {
    for index in deriveds.indices {
      deriveds[index].authors.insert(author)
      let start = deriveds[index].start
      for variable in changed {
        deriveds[index].alone[author, default: start][variable] = values[variable]
      }
      if deriveds[index].first?.author == author {
        for variable in changed { deriveds[index].first?.values[variable] = values[variable] }
      } else if deriveds[index].first == nil
        && evaluate(.derived(index), with: before) != read(.derived(index))
      {
        deriveds[index].first = (author, values)
      }
    }
  }

  /// V6: a sole author must be credited. One of several may be, if the others made no difference.
  private func takeUpdate(_ index: Int) -> Message? {
    let (state, value) = (deriveds[index], read(.derived(index)))
    deriveds[index] = DerivedState(
      formula: state.formula, announced: value, cutShort: state.cutShort, start: values)
    guard value != state.announced, !source(.derived(index)).active.isEmpty else { return nil }
    var authors = state.authors.count == 1 ? state.authors : ["source"]
    for (author, values) in Array(state.alone)
      + (state.first.map { [($0.author, $0.values)] } ?? [])
    where evaluate(.derived(index), with: values) == value {
      authors.insert(author)
    }
    return message(.derived(index), state.announced, value, authors)
  }

  private func sendUpdates(_ index: Int) -> Bool {
    if let update = takeUpdate(index) { deriveds[index].cutShort.append(update) }
    guard !deriveds[index].cutShort.isEmpty else { return false }
    while !deriveds[index].cutShort.isEmpty { send(deriveds[index].cutShort.removeFirst()) }
    return true
  }
}
