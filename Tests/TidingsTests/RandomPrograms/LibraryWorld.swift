import TestSupport

/// Runs a program on the library.
final class LibraryWorld: World {
  private let people = ["ann": Person("ann"), "bob": Person("bob")]
  private var observers = (0..<Size.observers).map { _ in Receiver() }
  private var messengers = (0..<Size.messengers).map { _ in Messenger<Update<Int>>() }
  private let variables = (0..<Size.variables).map { _ in Var(0) }
  private var deriveds: [Derived<Int>] = []
  private var mappers: [Mapper<Messenger<Update<Int>>, Update<Int>>] = []
  private var checkCount = 0
  private var handles: [ObservationHandle] = []

  private func person(_ name: String?) -> Person? { name.flatMap { people[$0] } }

  private func name(_ author: AnyAuthor) -> String {
    (author as? Person)?.name ?? variables.firstIndex { $0 === author }.map { "var \($0)" }
      ?? "source"
  }

  private func messenger(_ source: SourceID) -> Messenger<Update<Int>> {
    switch source {
    case .messenger(let index): messengers[index]
    case .variable(let index): variables[index]
    case .willChange(let index): variables[index].willChange
    case .derived(let index): deriveds[index]
    case .mapper(let index): mappers[index]
    }
  }

  func observe(
    _ source: SourceID, by observer: Int, includingLatest: Bool, takesAuthor: Bool,
    _ handler: @escaping (Delivery) -> Void
  ) {
    let receive = { [unowned self] (update: Update<Int>, author: AnyAuthor) in
      handler(Delivery(old: update.old, new: update.new, authors: [name(author)]))
    }
    // The latest message comes before `observe` returns its handle, and while that call holds the
    // observer. Doing the two halves apart lets the handler cancel itself, or release its observer.
    let handle =
      takesAuthor
      ? observers[observer].observe(messenger(source), receive: receive)
      : observers[observer].observe(messenger(source)) {
        handler(Delivery(old: $0.old, new: $0.new, authors: []))
      }
    handles.append(handle)
    if includingLatest { (messenger(source) as? any ObservableCache)?.deliverLatest(to: handle) }
  }

  func cancel(_ observation: Int) { handles[observation].cancel() }
  func setPaused(_ isPaused: Bool, observation: Int) { handles[observation].isPaused = isPaused }
  func setPaused(_ isPaused: Bool, observer: Int) { observers[observer].isPaused = isPaused }
  func stop(observer: Int, source: SourceID) {
    observers[observer].stopObserving(messenger(source))
  }
  func stopBeingObserved(_ source: SourceID) { messenger(source).stopBeingObserved() }
  func isObserving(observer: Int, source: SourceID) -> Bool {
    observers[observer].isObserving(messenger(source))
  }
  func replace(observer: Int) { observers[observer] = Receiver() }
  func replace(messenger: Int) { messengers[messenger] = Messenger() }

  func send(_ message: Int, on messenger: Int, as author: String?) {
    messengers[messenger].send(Update(message, message), from: person(author))
  }

  func set(_ variable: Int, to value: Int, as author: String?, inPlace: Bool) {
    if inPlace {
      variables[variable].modify(as: person(author)) { $0 = value }
    } else {
      variables[variable].set(value, as: person(author))
    }
  }

  func batch(as author: String?, _ body: () -> Void) { withBatch(as: person(author), body) }
  func bind(_ variable: Int, to other: Int) -> Bool {
    variables[variable].bind(to: variables[other])
  }
  func unbind(_ variable: Int, from other: Int) -> Bool {
    variables[variable].unbind(from: variables[other])
  }
  func derive(_ formula: Formula) {
    deriveds.append(Derived { [unowned self] in formula.evaluate(read) })
  }

  func map(_ origin: SourceID) {
    mappers.append(Mapper(messenger(origin)) { Update($0.old + 100, $0.new + 100) })
  }

  func setOrigin(of mapper: Int, to origin: SourceID) -> Bool {
    diagnostics { mappers[mapper].origin = messenger(origin) } != [.cycle]
  }

  func checkInvariants() -> String? {
    // One each time, in turn, with all that it reads.
    checkCount += 1
    return deriveds[checkCount % deriveds.count].computed.node.checkInvariants()
  }

  func read(_ source: SourceID) -> Int {
    if case .derived(let index) = source { return deriveds[index].value }
    return (messenger(source) as! Var<Int>).value
  }
}
