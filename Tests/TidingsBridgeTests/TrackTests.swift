import Testing
import TidingsBridge

/// `track` and `keep`: T4 and T5.
@MainActor @Suite struct TrackTests {
  let ann = Person("ann")
  let bob = Person("bob")
  let fixture = Fixture()
  @available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
  var model: Model { fixture { Model() } }

  @available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
  @Test func bodyRunsNowAndAfterEachChange() async {
    var log: [String] = []
    for _ in 0..<2 {
      ann.track(model) { event, model in
        log.append("\(event.kind) \(model.count) \(name(of: event.author))")
        if model.count == 2 { event.cancel() }
      }
    }
    withBatch(as: bob) { model.count = 1 }
    withBatch { model.title = "not read" }
    model.count = 2
    await nextTurn()
    withBatch { model.count = 3 }
    #expect(
      log == [
        "initial 0 -", "initial 0 -", "didSet 1 bob", "didSet 1 -", "didSet 2 -", "didSet 2 -",
      ])
  }

  @available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
  @Test func bodyIsNotCreditedToOneAuthorOfSeveral() {
    let (first, second) = (Var(0), Var(0))
    let derived = Derived { second.value }
    var names: [String] = []
    ann.track(model) { event, model in
      _ = (first.value, derived.value, model.count)
      names.append(name(of: event.author))
    }
    withBatch(as: ann) {
      first <- 1
      second.set(1, as: bob)
    }
    withBatch(as: ann) { second <- 2 }
    #expect(names == ["-", "-", "ann"])
  }

  @available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
  @Test func bodyIsNotCreditedAfterAnEarlierBodyWroteAsSomeoneElse() {
    let (trigger, other) = (Var(0), Model())
    var names: [String] = []
    ann.track(model) { [bob] _, _ in
      if trigger.value > 0 { withBatch(as: bob) { other.title = "Bob's" } }
    }
    ann.track(other) { event, other in names.append(name(of: event.author) + other.title) }
    withBatch(as: ann) {
      trigger <- 1
      other.title = "Ann's"
    }
    #expect(names == ["-", "-Bob's"])
  }

  enum Reader: CaseIterable { case body, bodyThroughTracker, nestedTracker }

  @available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
  @Test(arguments: Reader.allCases, [false, true])
  func ownFilterDoesNotHideWhatAnEarlierBodyWrote(reader: Reader, isKept: Bool) {
    defer { ann.stopObserving() }
    final class Keeper: Observer {
      let (receiver, model) = (Receiver(), Model())
    }
    let keeper = Keeper()
    let model = keeper.model
    if isKept {
      keeper.keep(\.model.title, equalTo: { "is \($0.model.count)" })
    } else {
      keeper.track(model) { $1.title = "is \($1.count)" }
    }
    var shown: [String] = []
    let read = { "\(model.count) \(model.title)" }
    let tracker = Tracker(read)
    ann.track(model) { event, _ in
      guard reader != .nestedTracker else {
        ann.observe(tracking: read).notFrom(bob).new { shown.append($0) }
        return
      }
      let text = reader == .body ? read() : tracker.value
      if event.kind == .didSet && event.author !== bob { shown.append(text) }
    }
    withBatch(as: bob) { model.count = 2 }
    #expect(shown == ["2 is 2"])
    withExtendedLifetime(keeper) {}
  }

  @available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
  @Test func creditIsKeptWhereNoBodyCanHaveWrittenUnseen() {
    var log: [String] = []
    let (model, number) = (model, Var(0))
    ann.track(model) { _ = $1.count }.isPaused = true
    ann.track(model) { log.append("first \($1.count) \(name(of: $0.author))") }
    ann.track(model) { log.append("Var \(number.value)\($1.title) \(name(of: $0.author))") }
    ann.observe(tracking: { model.count }) { log.append("tracker \($0.new) \(name(of: $1))") }
    log = []
    withBatch(as: bob) { (model.count, number.value) = (1, 1) }
    #expect(log == ["first 1 bob", "Var 1 bob", "tracker 1 bob"])
  }

  @available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
  @Test func onceEndsAfterTheFirstChange() {
    var counts: [Int] = []
    let handle = ann.track(model, once: true) { counts.append($1.count) }
    for count in 1...2 { withBatch { model.count = count } }
    #expect(counts == [0, 1] && !handle.isActive)
  }

  @available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
  @Test func modelIsHeldWeakly() {
    var model: Model? = Model()
    weak let weakModel = model
    let trigger = Var(0)
    let handle = ann.track(model!) { _ = $1.count + trigger.value }
    model = nil
    withBatch { trigger <- 1 }
    #expect(weakModel == nil && !handle.isActive)
  }

  @available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
  @Test func keepAssignsAndHoldsItsObserverWeakly() {
    @MainActor final class Screen: Observer {
      let receiver = Receiver()
      let output = Model()
    }
    var screen: Screen? = Screen()
    let output = screen!.output
    let handle = screen!.keep(\.output.title, equalTo: { _ in model.title })
    let titles = Recorder(sampling: handle) { output.title }
    withBatch { model.title = "x" }
    withBatch { output.title = "not a dependency" }
    screen = nil
    #expect(titles.messages == ["", "x"] && !handle.isActive)
  }

  @available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
  @Test(arguments: [false, true])
  func pausedBodyCatchesUpOnce(throughReceiver: Bool) async {
    var log: [String] = []
    let handle = ann.track(model) { log.append("\($1.count) \(name(of: $0.author))") }
    func setPaused(_ isPaused: Bool) async {
      if throughReceiver { ann.receiver.isPaused = isPaused } else { handle.isPaused = isPaused }
      await nextTurn()
    }
    await setPaused(true)
    await setPaused(false)
    await setPaused(true)
    for count in 1...3 { withBatch(as: bob) { model.count = count } }
    #expect(log == ["0 -"])
    await setPaused(false)
    withBatch(as: bob) { model.count = 4 }
    #expect(log == ["0 -", "3 -", "4 bob"])
  }

  @available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
  @Test func bodyStartedWhilePausedFirstRunsOnResume() {
    var kinds: [TrackingEvent.Kind] = []
    ann.receiver.isPaused = true
    ann.track(model) { event, _ in kinds.append(event.kind) }
    #expect(kinds.isEmpty)
    withBatch { ann.receiver.isPaused = false }
    #expect(kinds == [.initial])
  }

  @available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
  @Test func nestedTrackingStartsLaterStandsAloneAndIsReplaced() {
    var log: [String] = []
    let parent = ann.track(model) { [unowned ann] _, model in
      ann.track(model) { log.append("child \($1.count)") }
      ann.observe(tracking: { model.count }, includingLatest: true).new {
        log.append("tracker \($0)")
      }
      log.append("parent \(model.title)")
    }
    withBatch { model.count = 1 }
    withBatch { model.title = "x" }
    withBatch { model.count = 2 }
    parent.cancel()
    withBatch { model.count = 3 }
    #expect(log.filter { $0.hasPrefix("parent") } == ["parent ", "parent x"])
    #expect(log.filter { $0.hasPrefix("child") } == ["child 0", "child 1", "child 1", "child 2"])
    #expect(
      log.filter { $0.hasPrefix("tracker") } == [
        "tracker 0", "tracker 1", "tracker 1", "tracker 2",
      ])
    #expect(log.first == "parent ")
  }

  @available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
  @Test(arguments: [false, true])
  func childDoesNotRunOnAChangeThatEndsIt(inBatch: Bool) async {
    let (count, names) = (Var(1), Var(["a"]))
    var log: [String] = []
    ann.track(model) { [unowned ann] _, model in
      for index in 0..<count.value {
        ann.track(model) { _, _ in log.append(names.value[index]) }
        ann.observe(tracking: { names.value[index] }) { log.append($0.new) }
      }
    }
    let remove = {
      names <- []
      count <- 0
    }
    if inBatch { withBatch(remove) } else { remove() }
    await nextTurn()
    #expect(log == ["a"])
  }

  @available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
  @Test func whatAHandlerReadsIsNoDependency() {
    let bell = Messenger<Void>()
    var runs = 0
    bob.observe(bell) { [model] in _ = model.count }
    ann.track(model) { _, _ in
      runs += 1
      bell.send()
    }
    withBatch { model.count = 1 }
    #expect(runs == 1)
  }

  @available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
  @Test func bodyThatKeepsChangingItsVarStopsUntilAnOutsideChange() async {
    let counter = Var(0)
    let derived = Derived { counter.value }
    let start = { _ = ann.track(model) { _, _ in if derived.value >= 0 { counter.value += 1 } } }
    #expect(diagnostics(of: start) == [.runaway])
    await nextTurn()
    #expect(counter.value == 100)
    #expect(diagnostics { withBatch { counter <- 1000 } } == [.runaway])
    #expect(counter.value == 1100)
  }

  @available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
  @Test func bodyThatSettlesIsNoRunaway() {
    let counter = Var(0)
    #expect(
      diagnostics { ann.track(model) { _, _ in if counter.value < 50 { counter.value += 1 } } }
        .isEmpty)
    #expect(counter.value == 50)
  }

  @available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
  @Test func grandchildDoesNotRunOnAChangeThatEndsItsParent() async {
    let (count, names) = (Var(1), Var(["a"]))
    var log: [String] = []
    ann.track(model) { [unowned ann] _, model in
      guard count.value > 0 else { return }
      ann.track(model) { _, model in
        ann.track(model) { _, _ in log.append(names.value.first ?? "gone") }
      }
    }
    // The outermost body waits for the next turn, so only the grandchild is due with the batch.
    count <- 0
    withBatch { names <- [] }
    await nextTurn()
    #expect(log == ["a"])
  }

  @available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
  @Test func bodyThatMissedAChangeIsNotCreditedWithALaterOne() {
    let (first, second) = (Var(0), Var(0))
    var names: [String] = []
    let handle = ann.track(model) { event, _ in
      _ = first.value + second.value
      names.append(name(of: event.author))
    }
    handle.isPaused = true
    withBatch(as: bob) { first <- 1 }
    withBatch(as: ann) {
      handle.isPaused = false
      second <- 1
    }
    #expect(names == ["-", "-"])
  }

  @available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
  @Test func withoutTrackingHidesReadsAndKeepsNesting() {
    let (legacy, shown) = (Legacy(), Var(0))
    var log: [String] = []
    ann.track(model) { [unowned ann] _, model in
      log.append("parent \(shown.value) \(withoutTracking { legacy.count + legacy.level })")
      withoutTracking { _ = ann.track(model) { _, _ in log.append("child \(legacy.count)") } }
    }
    withBatch { (legacy.count, legacy.level) = (1, 1) }
    withBatch { shown <- 1 }
    withBatch { legacy.count = 2 }
    #expect(log == ["parent 0 0", "child 0", "child 1", "parent 1 2", "child 1", "child 2"])
    #expect(diagnostics { requireTracking { withoutTracking { _ = legacy.count } } }.isEmpty)
  }
}
