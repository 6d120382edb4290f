import TestSupport
import Testing

/// `merge` and `switchMap` (X3, X4).
@MainActor @Suite struct BranchingTests {
  let ann = Person("ann")
  let bob = Person("bob")
  let left = Messenger<Int>()
  let right = Messenger<Int>()

  @Test func mergedObservationGoesOnWhileEitherSourceLives() {
    var (one, two): (Messenger<Int>?, Messenger<Int>?) = (Messenger(), Messenger())
    var heard: [Int] = []
    let handle = ann.observe(one!).merge(with: two!) { heard.append($0) }
    one?.send(1)
    one = nil
    two?.send(2)
    #expect(heard == [1, 2] && handle.isActive)
    two = nil
    #expect(!handle.isActive)
  }

  @Test func mergedObservationIsOneOfEachSource() {
    var heard: [Int] = []
    let handle = ann.observe(left).merge(with: right) { heard.append($0) }
    #expect(ann.isObserving(left) && ann.isObserving(right))
    #expect(Inspector.observations(by: ann).count == (isDebugBuild ? 2 : 0))
    ann.stopObserving(left)
    left.send(1)
    right.send(2)
    handle.cancel()
    right.send(3)
    #expect(heard == [2] && !ann.isObserving(right))
  }

  @Test func mergedTransformIsHeldUntilTheObserverDies() {
    var (observer, title, heard) = (Person?(Person()), Var<Int>?(Var(0)), [Int]())
    weak let weakTitle = title
    observer?.observe(left).merge(with: title!.new()) { heard.append($0) }
    title?.set(4)
    (title, observer) = (nil, nil)
    #expect(heard == [4] && weakTitle == nil && !left.channel.isObserved)
  }

  @Test func answerToTheLatestMessageIsHeard() {
    let count = Var(1)
    var heard: [Int] = []
    ann.observe(count, includingLatest: true).new().merge(with: right) { [right] in
      heard.append($0)
      if $0 == 1 { right.send(2) }
    }
    #expect(heard == [1, 2])
    withExtendedLifetime(count) {}
  }

  @Test func lateObserverOfAMergeGetsNothingFromBefore() {
    let count = Var(0)
    let merged = left.merge(with: Derived { count.value }.new()).merge(with: left.map { -$0 })
    var heard: [Int] = []
    withBatch {
      left.send(1)
      count <- 2
      ann.observe(merged) { heard.append($0) }
      left.send(3)
    }
    count <- 4
    #expect(heard == [3, -3, 4])
    withExtendedLifetime(merged) {}
  }

  @Test func manyDiamondsAreWalkedOnce() {
    var chain: TransformSource<Messenger<Int>, Int> = left.merge(with: right)
    for _ in 0..<60 { chain = (chain as Messenger<Int>).merge(with: chain.filter { _ in false }) }
    let heard = Recorder(chain)
    right.send(1)
    #expect(heard.messages == [1])
  }

  @available(iOS 16, macOS 13, tvOS 16, watchOS 9, *)
  @Test func flushReachesLimitsOnEveryBranch() async {
    let (clock, time, chooser) = (ManualClock(), Duration.seconds(9), Messenger<Void>())
    var heard: [Int] = []
    let handle = ann.observe(chooser).switchMap { [left] in left.debounce(for: time, clock: clock) }
      .merge(with: right.debounce(for: time, clock: clock)).receive { heard.append($0) }
    chooser.send()
    left.send(1)
    right.send(2)
    await handle.flush()
    #expect(heard == [1, 2])
  }

  @available(iOS 16, macOS 13, tvOS 16, watchOS 9, *)
  @Test func heldMessageKeepsBothSources() async {
    var (one, two): (Messenger<Int>?, Messenger<Int>?) = (Messenger(), Messenger())
    let clock = ManualClock()
    var heard: [Int] = []
    let handle = ann.observe(one!).merge(with: two!).debounce(for: .seconds(1), clock: clock) {
      heard.append($0)
    }
    one = nil
    two?.send(2)
    two = nil
    await clock.advance(by: .seconds(1))
    #expect(heard == [2] && !handle.isActive)
  }

  @Test func switchFollowsOnlyTheNewestSourceWithItsAuthors() {
    let (selected, cards) = (Var<Card?>(), [Card(0), Card(1)])
    let shared = Recorder(selected.new().switchMap { $0?.title }.new())
    var heard: [String] = []
    ann.observe(selected).new().switchMap { $0?.title }.new { heard.append($0 + name(of: $1)) }
    for (choice, text) in [(cards[0], "a"), (cards[1], "b"), (nil, "c")] {
      selected.set(choice, as: ann)
      for card in cards { card.title.set("\(text)\(card.id)", as: bob) }
    }
    #expect(shared.messages == ["a0", "b1"] && shared.names == ["bob", "bob"])
    #expect(heard == ["a0bob", "b1bob"] && !cards[1].title.channel.isObserved)
  }

  @Test func choosingTheSameSourceMissesNothing() {
    let heard = Recorder(left.switchMap { [right] _ in right })
    left.send(0)
    withBatch {
      left.send(0)
      right.send(1)
    }
    #expect(heard.messages == [1])
  }

  @Test(arguments: [false, true])
  func chosenSourceIsHeldUntilTheNextOrTheEnd(asSource: Bool) {
    var made: [WeakAuthor] = []
    func make(_: Int) -> Messenger<Int> {
      let source = Messenger<Int>()
      made.append(WeakAuthor(source))
      return source
    }
    var shared = asSource ? left.switchMap(make) : nil
    var handle: ObservationHandle? =
      shared.map { ann.observe($0) { _ in } } ?? ann.observe(left).switchMap(make) { _ in }
    for number in 1...2 { left.send(number) }
    #expect(made.map { $0.object != nil } == [false, true])
    let watched = WeakAuthor(handle)
    handle.take()?.cancel()
    shared = nil
    #expect(made[1].object == nil && watched.object == nil)
  }

  @Test func switchRefusesASourceThatItFeeds() {
    var loop: Mapper<TransformSource<Messenger<Int>, Int>, Int>?
    loop = left.switchMap { _ in loop as Messenger<Int>? }.map { $0 }
    #expect(diagnostics { left.send(1) } == [.cycle])
    let watched = WeakAuthor(loop)
    loop = nil
    #expect(watched.object == nil)
  }

  @Test func assignSetsAVarAsTheMessagesAuthor() {
    let (number, optional, copy) = (Var(0), Var<Int?>(), Var(0))
    let heard = Recorder(copy.new())
    ann.observe(left).assign(to: number)
    ann.observe(left).assign(to: optional)
    ann.observe(number).assign(to: copy)
    ann.observe(copy).assign(to: number)
    left.send(1, from: bob)
    left.send(2)
    #expect(heard.messages == [1, 2] && optional.value == 2)
    #expect(heard.authors[0] === bob && heard.authors[1] === left)
  }

  @Test func assignEndsAfterItsVarHasDied() {
    let handle = ann.observe(left).assign(to: Var(0))
    left.send(1)
    #expect(!handle.isActive)
  }
}
