import Foundation
import TestSupport
import Testing

/// S4, and S5 for tasks, on the main actor.
@MainActor @Suite struct AsyncTaskTests {
  /// A handler that uses the suite holds this observer, so its test has to stop it.
  let ann = Person("ann")
  let source = Messenger<Int>()
  let events = Events()
  /// The test adds a number to let that message's run end.
  let gates = Events()

  nonisolated static let policies: [TaskPolicy] = [
    .latest, .newest, .serial, .ignoringWhileBusy, .concurrent,
  ]

  struct Failure: Error {}

  private func work(on message: Int) async throws {
    events.add("start \(message)")
    defer { events.add("\(Task.isCancelled ? "cancelled" : "end") \(message)") }
    try await gates.waitUnlessCancelled(for: "\(message)")
  }

  @Test func latestCancelsTheRunBeforeAndSkipsWhatHasNotBegun() async {
    defer { ann.stopObserving() }
    let handle = ann.observe(source).task(.latest, work)
    source.send(1)
    #expect(events.all.isEmpty)
    await events.wait(for: "start 1")
    for message in 2...4 { source.send(message) }
    gates.add("4")
    await handle.flush()
    #expect(events.all.sorted() == ["cancelled 1", "end 4", "start 1", "start 4"])
  }

  @Test func latestDoesNotWaitForARunThatIgnoresCancellation() async {
    defer { ann.stopObserving() }
    let handle = ann.observe(source).task(.latest) {
      events.add("start \($0)")
      if $0 == 1 { await events.wait(for: "start 2") }
      events.add("\($0) \(Task.isCancelled)")
    }
    source.send(1)
    await events.wait(for: "start 1")
    source.send(2)
    await handle.flush()
    #expect(events.all == ["start 1", "start 2", "2 false", "1 true"])
  }

  @Test func newestWaitsForTheRunBeforeAndSkipsTheRest() async {
    defer { ann.stopObserving() }
    let handle = ann.observe(source).task(.newest, work)
    source.send(1)
    await events.wait(for: "start 1")
    for message in 2...4 { source.send(message) }
    for gate in ["4", "1"] { gates.add(gate) }
    await handle.flush()
    #expect(events.all == ["start 1", "end 1", "start 4", "end 4"])
  }

  @Test func newestMergesOnItsWayToAnotherActor() async {
    actor Store {
      var updates: [Update<Int>] = []

      func add(_ update: Update<Int>) { updates.append(update) }
    }
    defer { ann.stopObserving() }
    let (count, store) = (Var(0), Store())
    let handle = ann.observe(count).task(.newest, with: store) { store, update in
      store.add(update)
    }
    for number in 1...2_000 { count <- number }
    await handle.flush()
    let updates = await store.updates
    #expect(updates.map(\.old) == [0] + updates.dropLast().map(\.new) && updates.last?.new == 2_000)
  }

  @Test func newestMergesChangesAndTheirAuthors() async {
    defer { ann.stopObserving() }
    let (names, bob) = (VarList<String>(), Person("bob"))
    var (copy, authors) = ([String](), [AnyAuthor]())
    let handle = ann.observe(names).task(.newest) { change, author in
      change.apply(to: &copy)
      authors.append(author)
    }
    for name in ["a", "b", "c"] { names.append(name, as: bob) }
    await handle.flush()
    names.remove(at: 0, as: ann)
    names.move(from: 0, to: 1, as: bob)
    await handle.flush()
    #expect(copy == ["c", "b"] && authors.elementsEqual([bob, names] as [AnyAuthor], by: ===))
  }

  @Test func newestKeepsWhatIsSentDuringAMerge() async {
    struct Word: MergingMessage {
      var text: String
      var onMerge: () -> Void = {}

      mutating func merge(_ later: Word) {
        text += later.text
        later.onMerge()
      }
    }
    let (left, right) = (Messenger<Word>(), Messenger<Word>())
    let handle = ann.observe(left).merge(with: right).task(.newest) { [events] in
      events.add($0.text)
    }
    left.send(Word(text: "a"))
    left.send(Word(text: "b") { right.send(Word(text: "c")) })
    await handle.flush()
    #expect(events.all == ["abc"])
  }

  @Test func serialRunsOneAtATimeInOrder() async {
    defer { ann.stopObserving() }
    let handle = ann.observe(source).task(.serial, work)
    for message in 1...2 { source.send(message) }
    await events.wait(for: "start 1")
    source.send(3)
    for gate in ["3", "2", "1"] { gates.add(gate) }
    await handle.flush()
    #expect(events.all == ["start 1", "end 1", "start 2", "end 2", "start 3", "end 3"])
  }

  @Test func fullSerialDropsAndReportsOnce() async {
    var heard: [Int] = []
    let handle = ann.observe(source).task(.serial(capacity: 2)) { heard.append($0) }
    #expect(diagnostics { for message in 1...5 { source.send(message) } } == [.mailboxFull])
    await handle.flush()
    source.send(6)
    await handle.flush()
    #expect(heard == [1, 2, 6])
    #expect(TaskPolicy.serial == .serial(capacity: 1_000_000))
  }

  @Test func floodLeavesRoomForTheActorsOtherWork() async {
    var count = 0
    let handle = ann.observe(source).task(.serial) { _ in count += 1 }
    for message in 0..<2000 { source.send(message) }
    let countAtNextTurn = await Task { count }.value
    await handle.flush()
    #expect(countAtNextTurn < 2000 && count == 2000)
  }

  @Test func ignoringWhileBusyDropsWhatComesDuringARun() async {
    defer { ann.stopObserving() }
    let handle = ann.observe(source).task(.ignoringWhileBusy, work)
    for message in 1...2 { source.send(message) }
    await events.wait(for: "start 1")
    source.send(3)
    for gate in ["1", "4"] { gates.add(gate) }
    await handle.flush()
    source.send(4)
    await handle.flush()
    #expect(events.all == ["start 1", "end 1", "start 4", "end 4"])
  }

  @Test func concurrentRunsOverlap() async {
    defer { ann.stopObserving() }
    let handle = ann.observe(source).task(.concurrent, work)
    for message in 1...2 { source.send(message) }
    gates.add("2")
    await events.wait(for: "end 2")
    gates.add("1")
    await handle.flush()
    #expect(events.all == ["start 1", "start 2", "end 2", "end 1"])
  }

  @Test(arguments: policies, 0..<4)
  func endingTheObservationCancelsItsRunAndDropsTheRest(policy: TaskPolicy, way: Int) async {
    var observer: Person? = Person()
    let handle = observer!.observe(source).task(policy, work)
    source.send(1)
    await events.wait(for: "start 1")
    source.send(2)
    switch way {
    case 0: handle.cancel()
    case 1: observer?.stopObserving(source)
    case 2: source.stopBeingObserved()
    default: observer = nil
    }
    await handle.flush()
    #expect(events.all == ["start 1", "cancelled 1"])
    withExtendedLifetime(observer) {}
  }

  @Test func pauseMissesMessagesButLetsAcceptedOnesRun() async {
    var heard: [Int] = []
    let handle = ann.observe(source).task(.serial) { heard.append($0) }
    source.send(1)
    handle.isPaused = true
    source.send(2)
    await handle.flush()
    #expect(heard == [1])
  }

  @Test(arguments: policies)
  func errorIsReportedAndTheObservationGoesOn(policy: TaskPolicy) async {
    defer { ann.stopObserving() }
    let handle = ann.observe(source).task(policy) {
      if $0 == 1 { throw Failure() }
      if $0 == 2 { throw CancellationError() }
      events.add("ran \($0)")
    }
    await Diagnostics.withHandler({ [events] in events.add($0.description) }) {
      for message in 1...3 {
        source.send(message)
        await handle.flush()
      }
    }
    #expect(events.all.count == 2 && events.all.last == "ran 3")
    #expect(
      events.all[0].hasPrefix(
        "Tidings (unhandledError): a task for a message of type Int threw Failure"))
  }

  /// It stands for `URLError`, which on Linux is not part of Foundation itself.
  struct RequestError: Error {
    let _domain = "NSURLErrorDomain"  // swift-format-ignore: NoLeadingUnderscores
    let _code: Int
  }

  @Test(arguments: [(-999, true, false), (-999, false, true), (-1001, true, true)])
  func cancelledRequestIsCancellation(code: Int, cancels: Bool, isReported: Bool) async {
    defer { ann.stopObserving() }
    let handle = ann.observe(source).task(.latest) { _ in
      gates.add("started")
      await gates.wait(for: "go")
      throw RequestError(_code: code)
    }
    await events.withDiagnostics { source.send(1) }
    await gates.wait(for: "started")
    if cancels { handle.cancel() }
    gates.add("go")
    await handle.flush()
    #expect(events.all == (isReported ? ["unhandledError"] : []))
  }

  @Test func handlerMayTakeTheAuthorAndTheLatestMessage() async {
    let title = Var("a")
    var log: [String] = []
    let handle = ann.observe(title, includingLatest: true).new().task(.serial) {
      log.append($0 + name(of: $1))
    }
    title.set("b", as: Person("bob"))
    await handle.flush()
    #expect(log == ["a-", "bbob"])
  }

  @Test(arguments: policies)
  func taskKeepsItsSourceUntilItIsDone(policy: TaskPolicy) async {
    var title: Var<Int>? = Var(0)
    weak let watched = title
    let handle = ann.observe(title!).new().task(policy, work)
    title?.set(1, as: ann)
    title = nil
    await events.wait(for: "start 1")
    #expect(watched != nil)
    gates.add("1")
    await handle.flush()
    #expect(events.all == ["start 1", "end 1"])
    #expect(watched == nil && !handle.isActive)
  }

  @Test func lastWordsOfADyingSourceAreHandled() async {
    final class Mortal: MessageSource {
      let messenger = Messenger<Int>()
      deinit { send(1) }
    }
    var mortal: Mortal? = Mortal()
    let handle = ann.observe(mortal!).task(.serial) { events.add("\($0) \(type(of: $1))") }
    mortal = nil
    await handle.flush()
    #expect(events.all == ["1 DepartedAuthor"] && !handle.isActive)
  }

  @MainActor final class Screen: Observer {
    let receiver = Receiver()
  }

  @Test func ownerIsHeldOnlyDuringARun() async {
    var screen: Screen? = Screen()
    weak let watched = screen
    let handle = screen!.observe(source).task(.serial, with: screen!) { try await work(on: $1) }
    for message in 1...2 { source.send(message) }
    await events.wait(for: "start 1")
    screen = nil
    #expect(watched != nil)
    gates.add("1")
    await handle.flush()
    #expect(events.all == ["start 1", "end 1"] && watched == nil)
  }

  @Test func deadOwnerEndsTheObservation() async {
    let handle = ann.observe(source).task(.serial, with: Screen()) { _, _, _ in events.add("ran") }
    source.send(1)
    await handle.flush()
    #expect(events.all.isEmpty && !handle.isActive)
  }

  @Test(arguments: policies)
  func messagesAndTheHandlerAreReleased(policy: TaskPolicy) async {
    let canaries = Messenger<Canary>()
    let handle = ann.observe(canaries).task(policy) {
      [canary = Canary { events.add("handler") }] _ in
      canary.touch()
    }
    for _ in 0..<3 { canaries.send(Canary { events.add("message") }) }
    await handle.flush()
    #expect(events.all == ["message", "message", "message"])
    handle.cancel()
    await events.wait(for: "handler")
  }

  @available(iOS 16, macOS 13, tvOS 16, watchOS 9, *)
  @Test func recorderSamplesAfterEachRun() async {
    var total = 0
    let handle = ann.observe(source).task(.serial) { total += $0 }
    let totals = Recorder(sampling: handle) { total }
    for message in 1...3 { source.send(message) }
    await handle.flush()
    #expect(totals.messages == [1, 3, 6])
  }
}
