import TestSupport
import Testing

/// S5 for rate limits.
@MainActor @Suite struct AsyncMergingTests {
  /// A handler that uses the suite holds this observer, so its test has to stop it.
  let ann = Person("ann")
  let bob = Person("bob")
  let events = Events()

  @available(iOS 16, macOS 13, tvOS 16, watchOS 9, *)
  @Test func heldUpdatesMergeInBothForms() async {
    let (clock, count) = (ManualClock(), Var(0))
    let debounced = Recorder(count.debounce(for: .seconds(1), clock: clock))
    let throttled = Recorder(count.throttle(for: .seconds(1), clock: clock))
    let earliest = Recorder(count.throttle(for: .seconds(1), mode: .earliest, clock: clock))
    var chained: [Update<Int>] = []
    ann.observe(count).debounce(for: .seconds(1), clock: clock) { chained.append($0) }
    for value in 1...3 { count <- value }
    await clock.advance(by: .seconds(1))
    for value in [4, 3] { count <- value }
    await clock.advance(by: .seconds(1))
    #expect(debounced.messages == [Update(0, 3), Update(3, 3)] && chained == debounced.messages)
    #expect(throttled.messages == [Update(0, 1), Update(1, 3), Update(3, 3)])
    #expect(earliest.messages == [Update(0, 1), Update(1, 2), Update(3, 4)])
  }

  @available(iOS 16, macOS 13, tvOS 16, watchOS 9, *)
  @Test func sourceIsTheAuthorOfMixedChangesOnly() async {
    defer { ann.stopObserving() }
    let (clock, count) = (ManualClock(), Var(0))
    let log = { (author: AnyAuthor) in events.add(author === count ? "count" : name(of: author)) }
    let limited = count.debounce(for: .seconds(1), clock: clock)
    ann.observe(limited) { log($1) }
    ann.observe(count).debounce(for: .seconds(1), clock: clock) { log($1) }
    ann.observe(count).new().debounce(for: .seconds(1), clock: clock) { log($1) }
    for authors in [[ann, ann], [ann, bob, ann]] {
      for author in authors { count.set(count.value + 1, as: author) }
      await clock.advance(by: .seconds(1))
    }
    #expect(events.all == ["ann", "ann", "ann", "count", "count", "ann"])
    withExtendedLifetime(limited) {}
  }

  /// Its merge is not associative, so the result shows the order of merging.
  struct Nesting: MergingMessage {
    var text: String
    var onMerge: () -> Void = {}

    mutating func merge(_ later: Nesting) {
      text = "(\(text)\(later.text))"
      later.onMerge()
    }
  }

  @available(iOS 16, macOS 13, tvOS 16, watchOS 9, *)
  @Test func ownMessagesMergeOneByOneEvenIfMergingSends() async {
    let sources = VarList([Messenger<Nesting>(), Messenger<Nesting>()])
    let handle = ann.observe(eachOf: sources, source: { $0 }).map(\.message)
      .debounce(for: .seconds(1), clock: ManualClock()) { events.add($0.text) }
    sources[0].send(Nesting(text: "a"))
    sources[0].send(Nesting(text: "b") { sources[1].send(Nesting(text: "c")) })
    sources[0].send(Nesting(text: "d"))
    await handle.flush()
    #expect(events.all == ["(((ab)c)d)"])
  }

  @available(iOS 16, macOS 13, tvOS 16, watchOS 9, *)
  @Test func copyOfAListSurvivesRateLimits() async {
    for seed in 0..<randomProgramCount(or: 30) {
      var random = SeededRandom(seed: seed)
      let (clock, list, observer) = (ManualClock(), VarList([1, 2, 3]), Person())
      var copy: [Int] = []
      let handle = observer.observe(list, includingLatest: true)
        .throttle(for: .seconds(2), clock: clock).debounce(for: .seconds(3), clock: clock)
        .task(.serial) { $0.apply(to: &copy) }
      for _ in 0..<60 {
        switch random.below(8) {
        case 0..<3: list.insert(random.below(9), at: random.below(list.count + 1), as: ann)
        case 3 where !list.isEmpty: list.remove(at: random.below(list.count), as: bob)
        case 4: list <- list.value.shuffled(using: &random)
        case 5, 6: await clock.advance(by: .seconds(random.below(3)))
        default:
          await handle.flush()
          #expect(copy == list.value, "seed \(seed)")
        }
      }
      withExtendedLifetime(observer) {}
    }
  }

  @available(iOS 16, macOS 13, tvOS 16, watchOS 9, *)
  @Test(arguments: 0..<3, [false, true])
  func heldMessageKeepsItsSourceUntilItIsDueOrUnwanted(form: Int, cancels: Bool) async {
    let clock = ManualClock()
    weak var watched: Var<Int>?
    func begin() -> ObservationHandle {
      let count = Var(0)
      watched = count
      let log = { (value: Int, author: AnyAuthor) in events.add("\(value)\(name(of: author))") }
      if form == 0 {
        defer { count.set(1, as: bob) }
        return ann.observe(count).new().debounce(for: .seconds(1), clock: clock, log)
      }
      let limited = count.debounce(for: .seconds(1), clock: clock).new()
      if form == 1 { count.set(1, as: bob) }
      let handle = ann.observe(limited, receive: log)
      withExtendedLifetime(limited) { count.set(1, as: bob) }
      return handle
    }
    let handle = begin()
    #expect(watched != nil)
    if cancels { handle.cancel() } else { await clock.advance(by: .seconds(1)) }
    #expect(events.all == (cancels ? [] : ["1bob"]))
    #expect(watched == nil && !handle.isActive && clock.pendingTimerCount == 0)
  }

  @available(iOS 16, macOS 13, tvOS 16, watchOS 9, *)
  @Test func messageOfASourceThatDiedInItsBatchArrives() async {
    var count: Var<Int>? = Var(0)
    let handle = ann.observe(count!).new().debounce(for: .seconds(1), clock: ManualClock()) {
      events.add("\($0)")
    }
    withBatch(as: bob) {
      count?.value = 1
      count = nil
    }
    await handle.flush()
    #expect(events.all == ["1"] && !handle.isActive)
  }
}
