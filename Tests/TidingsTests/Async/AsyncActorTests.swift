import TestSupport
import Testing

/// S4 in an actor, and between actors and threads.
@Suite struct AsyncActorTests {
  let events = Events()
  let gates = Events()

  actor Account: Observer {
    let receiver = Receiver()
    let balance = Var(0)
    private let events: Events
    var log: [Int] = []

    init(_ events: Events) { self.events = events }

    deinit { events.add("died") }

    func run<Result: Sendable>(_ body: @Sendable (isolated Account) -> Result) -> Result {
      body(self)
    }
  }

  @Test(arguments: AsyncTaskTests.policies)
  func handlerStaysOnItsActor(policy: TaskPolicy) async {
    let account = Account(events)
    let handle = await account.run { me in
      me.observe(me.balance).task(policy, with: me) { me, update, author in
        me.preconditionIsolated()
        me.log.append(author === me.balance ? update.new : -1)
        await Task.yield()
        me.preconditionIsolated()
      }
    }
    for _ in 0..<500 { await account.run { $0.balance.value += 1 } }
    await handle.flush()
    let log = await account.log
    #expect(log == log.sorted() && log[0] > 0)
    if policy != .ignoringWhileBusy { #expect(log.last == 500) }
    if policy == .serial || policy == .concurrent { #expect(log.count == 500) }
  }

  @Test func idleActorDies() async {
    let handle = await Account(events).run { me in
      me.observe(me.balance).task(.latest, with: me) { me, update in me.log.append(update.new) }
    }
    await events.wait(for: "died")
    await handle.flush()
  }

  @Test func actorIsHeldOnlyDuringARun() async {
    var account: Account? = Account(events)
    let handle = await account!.run { [events, gates] me in
      let handle = me.observe(me.balance).new().task(.serial, with: me) { _, balance in
        events.add("start \(balance)")
        await gates.wait(for: "go")
        events.add("end \(balance)")
      }
      for balance in 1...1000 { me.balance <- balance }
      return handle
    }
    await events.wait(for: "start 1")
    account = nil
    gates.add("go")
    await handle.flush()
    await events.wait(for: "died")
    // The runtime may itself hold the actor for a moment, and so let a few more runs begin.
    #expect(events.all.prefix(2) == ["start 1", "end 1"] && events.all.count < 2000)
  }

  @MainActor @Test func sendableMessagesReachAnotherActorAndTheSourceDiesOnItsOwn() async {
    final class Sky: MessageSource {
      let messenger = Messenger<Int>()
      let canary: Canary

      init(_ canary: Canary) { self.canary = canary }
    }
    let (ann, account) = (Person(), Account(events))
    var sky: Sky? = Sky(
      Canary { [gates] in
        MainActor.preconditionIsolated()
        gates.add("sky died")
      })
    ann.observe(sky!).task(.serial, with: account) { $0.log.append($1) }
    for message in 0..<1000 { sky?.send(message) }
    sky = nil
    await gates.wait(for: "sky died")
    #expect(await account.log == Array(0..<1000))
    withExtendedLifetime(ann) {}
  }

  @Test func plainCodeFeedsAnActorUntilThatDies() async {
    let (ann, source) = (Person(), Messenger<Int>())
    var account: Account? = Account(events)
    let handle = ann.observe(source).task(.serial, with: account!) { $0.log.append($1) }
    source.send(1)
    await handle.flush()
    #expect(await account?.log == [1])
    account = nil
    await events.wait(for: "died")
    source.send(2)
    #expect(!handle.isActive)
  }

  @Test func messageThatCannotCrossTrapsOffItsActor() async {
    await #expect(processExitsWith: .failure) {
      let (ann, source, account) = (Person(), Messenger<Canary>(), Account(Events()))
      ann.observe(source).task(.serial, with: account) { _, _ in }
      source.send(Canary())
      withExtendedLifetime((ann, account)) {}
    }
  }

  @MainActor @Test(arguments: AsyncTaskTests.policies)
  func observerMayDieOnAnotherThreadWhileMessagesFlow(policy: TaskPolicy) async {
    let source = Messenger<Int>()
    for _ in 0..<50 {
      let (observer, never) = (Shared<Person?>(Person()), Events())
      var running = 0
      let handle = observer.value!.observe(source).task(policy) { _ in
        running += 1
        defer { running -= 1 }
        try await never.waitUnlessCancelled(for: "the end")
      }
      source.send(0)
      await nextTurn()
      #expect(running == 1)
      let death = Task.detached { _ = observer.update { $0.take() } }
      for message in 0..<50 { source.send(message) }
      await handle.flush()
      #expect(running == 0 && !handle.isActive)
      await death.value
    }
  }
}
