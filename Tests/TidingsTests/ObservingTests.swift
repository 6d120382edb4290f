import TestSupport
import Testing

@Suite struct ObservingTests {
  let observer = Person()
  let messenger = Messenger<Int>()

  @Test(arguments: 0..<5)
  func everyWayToStopEndsAllOfAnObserversHandlers(way: Int) {
    var calls = 0
    let handles = (0..<2).map { _ in observer.observe(messenger) { _ in calls += 1 } }
    #expect(observer.isObserving(messenger))
    switch way {
    case 0: observer.stopObserving(messenger)
    case 1: observer.stopObserving()
    case 2: messenger.stopBeingObserved()
    case 3: messenger.stopBeingObserved(by: observer)
    default: for handle in handles + handles { handle.cancel() }
    }
    messenger.send(0)
    #expect(calls == 0)
    #expect(!observer.isObserving(messenger))
    #expect(handles.map(\.isActive) == [false, false])
  }

  @Test(arguments: [0, 5])
  func stoppingOnePairLeavesTheOthers(extraSources: Int) {
    let sources = (0...extraSources).map { _ in Messenger<Int>() }
    let crowd = (0..<3).map { _ in Person() }
    let others =
      sources.map { observer.observe($0) { _ in } } + crowd.map { $0.observe(messenger) { _ in } }
    observer.observe(messenger) { _ in }
    observer.stopObserving(messenger)
    observer.stopObserving(nil)
    observer.stopObserving(Messenger<Int>())
    #expect(!observer.isObserving(messenger))
    #expect(others.allSatisfy { $0.isActive })
    withExtendedLifetime((sources, crowd)) {}
  }

  @Test func handleAndReceiverPauseIndependently() {
    var heard: [Int] = []
    observer.receiver.isPaused = true
    let handle = observer.observe(messenger) { heard.append($0) }
    messenger.send(1)
    handle.isPaused = true
    observer.receiver.isPaused = false
    messenger.send(2)
    #expect(handle.isPaused && handle.isActive && !observer.receiver.isPaused)
    handle.isPaused = false
    messenger.send(3)
    observer.receiver.isPaused = true
    messenger.send(4)
    #expect(heard == [3])
  }

  @Test func latestMessageGoesToTheNewHandlerAlone() {
    let name = Var("a")
    let earlier = Recorder(name)
    var log: [String] = []
    observer.observe(name, includingLatest: true) {
      log.append("\($0.old)\($0.new) \($1 is Var<String>)")
    }
    observer.observe(name, includingLatest: false) { log.append($0.new) }
    #expect(log == ["aa true"])
    #expect(earlier.messages.isEmpty)
  }

  @Test func handlerThatReactsToTheLatestMessageIsNotReentered() {
    let level = Var(1)
    var log: [String] = []
    observer.observe(level, includingLatest: true) { [unowned level] in
      log.append("in \($0.new)")
      level <- 2
      log.append("out")
    }
    #expect(log == ["in 1", "out", "in 2", "out"])
  }

  @Test func customCacheSendsItsLatestMessage() {
    final class Thermometer: ObservableCache {
      let messenger = Messenger<Int>()
      var latestMessage = 20
    }
    let thermometer = Thermometer()
    let source: any MessageSource<Int> = thermometer
    var heard: [Int] = []
    observer.observe(source) { heard.append($0) }
    thermometer.send()
    #expect(heard == [20])
  }

  @Test func cacheOfVoidSendsWithoutAmbiguity() {
    final class Pulse: ObservableCache {
      let messenger = Messenger<Void>()
      let latestMessage: Void = ()
    }
    let pulse = Pulse()
    let pulses = Recorder(pulse)
    pulse.send()
    #expect(pulses.messages.count == 1)
  }

  @Test func messageOffTheReceivingActorTraps() async {
    await #expect(processExitsWith: .failure) {
      actor Stranger {}
      let (source, observer, stranger) = (Messenger<Int>(), Receiver(), Stranger())
      observer.observe(source).receive(with: stranger) { _, _ in }
      source.send(1)
    }
  }

  @MainActor @Test func mainActorClassesAreSourcesAndObservers() {
    @MainActor final class Sky: @MainActor MessageSource {
      let messenger = Messenger<String>()
    }
    @MainActor final class Dog: Observer {
      let receiver = Receiver()
      var seen: [String] = []
    }
    let (sky, dog) = (Sky(), Dog())
    dog.observe(sky).receive(with: dog) { dog, weather in dog.seen.append(weather) }
    sky.send("rain")
    #expect(dog.seen == ["rain"])
  }

  @Test func actorReceivesItselfIsolated() async {
    actor Bank: Observer {
      let receiver = Receiver()
      let balance = Var(0)
      var log: [String] = []

      func run() -> [String] {
        observe(balance).new().receive(with: self) { me, new in me.log.append("\(new)") }
        observe(balance).receive(with: self) { me, _, author in me.log.append("\(author === me)") }
        balance.set(5, as: self)
        return log
      }
    }
    #expect(await Bank().run() == ["5", "true"])
  }

  /// With no observation left, a delivery begins by the path that other threads' edits also take.
  @Test func handlerIsReleasedOnlyAfterADeliveryThatBeganWithNoObservers() {
    final class Source: Messenger<Int>, ObservableCache {
      var onAsk: () -> Void = {}
      var latestMessage: Int {
        onAsk()
        return 0
      }
    }
    let (source, observer) = (Source(), Person())
    var log: [String] = []
    let first = observer.observe(source) { _ in }
    first.cancel()
    source.onAsk = { [unowned source] in
      observer.observe(source) { [canary = Canary { log.append("released") }] _ in canary.touch() }
        .cancel()
      log.append("asked")
    }
    source.deliverLatest(to: first)
    #expect(log == ["asked", "released"])
  }
}
