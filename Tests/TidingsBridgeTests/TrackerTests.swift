import Testing
import TidingsBridge

/// T1 to T3, and V6.
@MainActor @Suite struct TrackerTests {
  let ann = Person("ann")
  let bob = Person("bob")
  let fixture = Fixture()
  @available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
  var model: Model { fixture { Model() } }

  @available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
  @Test func changesInOneTurnMergeAndTrackingGoesOn() async {
    let tracker = Tracker { model.count }
    let updates = Recorder(tracker)
    for round in 1...3 {
      model.count += 1
      #expect(tracker.value == round * 2 - 1)
      model.count += 1
      #expect(updates.messages.count == round - 1)
      await nextTurn()
    }
    #expect(updates.messages == [Update(0, 2), Update(2, 4), Update(4, 6)])
    #expect(updates.authors.allSatisfy { $0 === tracker })
  }

  @available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
  @Test func replacedChildIsFollowedAndTheOldOneIsNot() {
    let (old, new) = (Model(), Model())
    model.child = old
    var runs = 0
    let titles = Recorder(
      Tracker {
        runs += 1
        return model.child?.title
      }.new())
    withBatch { model.child = new }
    withBatch { old.title = "old" }
    withBatch { new.title = "new" }
    #expect(titles.messages == ["new"] && runs == 3)
  }

  @available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
  @Test func batchAuthorIsCredited() {
    var log: [String] = []
    for person in [ann, bob] {
      person.observe(tracking: { [model] in model.title }).notFrom(person).new {
        [who = person.name] title, author in
        log.append("\(who) hears \(title) from \(name(of: author))")
      }
    }
    withBatch(as: ann) { model.title = "x" }
    #expect(log == ["bob hears x from ann"])
  }

  @available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
  @Test func nonisolatedCodeOnTheMainActorSendsAsItsBatchEnds() {
    nonisolated func rename(_ model: Model, as author: Person) {
      withBatch(as: author) { model.title = "x" }
    }
    let updates = Recorder(Tracker { model.title })
    rename(model, as: ann)
    #expect(updates.names == ["ann"])
  }

  @available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
  @Test(arguments: 0..<5)
  func nobodyIsCreditedWhenAnotherChangeMayBeMergedIn(way: Int) async {
    let side = Var(0)
    bob.observe(side.willChange) { _ in model.title = "by a handler" }
    let inner = Tracker { model.title }
    let updates = [Recorder(Tracker { inner.value }), Recorder(inner)]
    if way == 0 { model.title = "before" }
    withBatch(as: way == 4 ? nil : ann) {
      if way == 4 { withBatch(as: ann) { model.title = "by Ann" } } else { model.title += "by Ann" }
      if way == 1 { withBatch(as: bob) { model.title = "by Bob" } }
      if way == 2 { side <- 1 }
      if way == 3 { Var(0).set(1, as: bob) }
    }
    await nextTurn()
    #expect(updates.map(\.names) == [["-"], ["-"]])
  }

  @available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
  @Test func writeByAHandlerOfTheBatchIsNotItsAuthors() async {
    let side = Var(0)
    bob.observe(side) { _ in model.title = "handler" }
    let titles = Recorder(Tracker { model.title }.new())
    withBatch(as: ann) {
      side <- 1
      model.title = "ann"
    }
    await nextTurn()
    #expect(titles.messages == ["ann", "handler"] && titles.names == ["ann", "-"])
  }

  @available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
  @Test func oneClosureReadsEveryKindOfState() async {
    let (legacy, variable, base) = (Legacy(), Var(0), Var(0))
    let (derived, inner) = (Derived { base.value }, Tracker { model.title.count })
    let sums = Recorder(
      Tracker {
        model.count + legacy.count + legacy.level + variable.value + derived.value + inner.value
      }.new())
    let changes = [
      { model.count = 1 }, { legacy.count = 1 }, { legacy.level = 1 }, { variable <- 1 },
      { base <- 1 }, { model.title = "x" },
    ]
    for change in changes { withBatch(as: ann, change) }
    legacy.$count.set(2, as: bob)
    await nextTurn()
    #expect(sums.messages == [1, 2, 3, 4, 5, 6, 7])
    #expect(sums.names == changes.map { _ in "ann" } + ["bob"])
  }

  @Test func batchSendsAVarChangeThatWasWaitingForTheNextTurn() {
    let variable = Var(0)
    let derived = Derived { variable.value }
    let updates = Recorder(Tracker { derived.value })
    variable.set(1, as: bob)
    withBatch(as: ann) { variable <- 2 }
    #expect(updates.messages == [Update(0, 2)] && updates.names == ["-"])
  }

  @available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
  @Test func manualTrackerSendsOnlyOnFlush() async {
    let tracker = Tracker.manual { [model] in model.count }
    let updates = Recorder(tracker)
    withBatch(as: ann) { model.count = 1 }
    await nextTurn()
    #expect(updates.messages.isEmpty && tracker.latestMessage == Update(1, 1))
    tracker.flush()
    tracker.flush()
    withBatch(as: ann) {
      model.count = 2
      tracker.flush()
    }
    #expect(updates.messages == [Update(0, 1), Update(1, 2)] && updates.names == ["-", "ann"])
  }

  @Test func manualTrackerCreditsAnAuthorWithoutKeepingItAlive() {
    let variable = Var(0)
    let tracker = Tracker.manual { variable.value }
    let updates = Recorder(tracker)
    variable.set(1, as: ann)
    tracker.flush()
    var author: Person? = Person()
    weak let weakAuthor = author
    variable.set(2, as: author)
    author = nil
    #expect(weakAuthor == nil)
    tracker.flush()
    #expect(updates.names == ["ann", "-"])
  }

  @available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
  @Test func trackerThatSendsAfterTheBatchIsNotCreditedThroughItsReader() {
    let tracker = Tracker.manual { [model] in model.count }
    let updates = Recorder(tracker)
    ann.track(model) { _, _ in _ = tracker.value }.isPaused = true
    withBatch(as: ann) { model.count = 1 }
    model.count = 2
    tracker.flush()
    #expect(updates.names == ["-"])
  }

  @available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
  @Test func observationOwnsItsTracker() {
    var log: [String] = []
    var other: Model? = Model()
    weak let weakOther = other
    let handle = ann.observe(tracking: { [other] in other!.count }, includingLatest: true) {
      log.append("\($0.new)")
    }
    ann.observe(tracking: { [model] in model.count }) { log.append("\($0.new) \(name(of: $1))") }
    withBatch(as: bob) { (other!.count, model.count) = (1, 2) }
    other = nil
    handle.cancel()
    #expect(log == ["0", "1", "2 bob"] && weakOther == nil)
  }

  @available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
  @Test func streamKeepsATrackerAlive() async {
    let counts = Tracker { model.count }.new().messages()
    model.count = 1
    #expect(await counts.first { @Sendable _ in true } == 1)
  }

  @available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
  @Test func nothingStaysRegisteredOnAnIdleModel() {
    let trigger = Var(0)
    var isHeld: [() -> Bool] = []
    let handle = ann.observe(tracking: {
      let probe = Probe()
      isHeld.append { [weak probe] in probe != nil }
      return model[probe] + trigger.value
    }) { _ in }
    for value in 1...2 { withBatch { trigger <- value } }
    #expect(isHeld.map { $0() } == [false, false, true])
    handle.cancel()
    #expect(isHeld.map { $0() } == [false, false, false])
  }

  @available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
  @Test func worksOnAnyActorAndDoesNotKeepItAlive() async {
    actor Store: Observer {
      let receiver = Receiver()
      let model = Model()
      var log: [String] = []

      func run(as author: Person) async -> [String] {
        observe(tracking: { [model] in model.count }).new().receive(with: self) {
          me, count, author in
          me.log.append("\(count) \(name(of: author))")
        }
        withBatch(as: author) { model.count = 1 }
        log.append("after the batch")
        model.count = 2
        await nextTurn()
        return log
      }
    }
    var store: Store? = Store()
    let (deaths, signal) = AsyncStream.makeStream(of: Void.self)
    let source = Messenger<Int>()
    store?.observe(source) { [canary = Canary { signal.finish() }] _ in canary.touch() }
    #expect(await store?.run(as: ann) == ["1 ann", "after the batch", "2 -"])
    store = nil
    for await _ in deaths {}
    withExtendedLifetime(source) {}
  }

  @available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
  @Test func handlerThatGetsTheLatestMessageInABatchCostsItsCredit() {
    let (updates, side) = (Recorder(Tracker { model.count }), Var(0))
    withBatch(as: ann) {
      model.count = 1
      bob.observe(side, includingLatest: true) { [model] _ in model.count = 2 }
    }
    #expect(updates.messages == [Update(0, 2)] && updates.names == ["-"])
  }

  @Test func whereTheActorIsUnknownOnlyAVarsChangeIsCredited() async {
    actor Store {
      let (legacy, variable) = (Legacy(), Var(0))

      nonisolated func batch(as author: Person, _ change: () -> Void) {
        withBatch(as: author, change)
      }

      func run(as author: Person) async -> [String] {
        let updates = Recorder(Tracker { [legacy, variable] in legacy.level + variable.value })
        for change in [{ [variable] in variable <- 1 }, { [legacy] in legacy.level = 1 }] {
          batch(as: author, change)
          await nextTurn()
        }
        return updates.names
      }
    }
    #expect(await Store().run(as: ann) == ["ann", "-"])
  }

  @Test func editBroughtInAfterTheTurnBeganIsNotHidden() async {
    let (isShown, other) = (Var(false), Var(0))
    let updates = Recorder(Tracker { isShown.value ? other.value : 0 })
    isShown.set(true, as: ann)
    let (confined, author) = (Confined(other), bob)
    blockingOnThread { confined.value.set(1, as: author) }
    await nextTurn()
    #expect(updates.names == ["-"])
  }
}
