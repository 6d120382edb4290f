import Foundation
import Observation
import Testing
import TidingsBridge

/// T6. CI runs these under Thread Sanitizer.
@MainActor @Suite struct BridgeThreadingTests {
  /// A thread-safe model. `beforeStore` runs after Observation has announced a write.
  @available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
  final class Gauge: Observable, Sendable {
    private let observation = ObservationRegistrar()
    private let backPort = TrackingRegistrar()
    private let stored = Shared(0)
    private let usesBackPort: Bool

    init(usesBackPort: Bool = false) { self.usesBackPort = usesBackPort }

    var level: Int {
      if usesBackPort {
        backPort.access(self, keyPath: \.level)
      } else {
        observation.access(self, keyPath: \.level)
      }
      return stored.value
    }

    func increment(beforeStore: () -> Void = {}) {
      let store = {
        beforeStore()
        self.stored.update { $0 += 1 }
      }
      if usesBackPort {
        backPort.withMutation(self, keyPath: \.level, store)
      } else {
        observation.withMutation(of: self, keyPath: \.level, store)
      }
    }
  }

  @available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
  @Test(arguments: [false, true])
  func lastStateOfContendedWritesArrivesAsTheTrackersOwn(usesBackPort: Bool) async {
    let (gauge, bob) = (Gauge(usesBackPort: usesBackPort), Person("bob"))
    let levels = Recorder(Tracker { gauge.level }.new())
    for _ in 0..<4 {
      Thread.detachNewThread { for _ in 0..<2000 { withBatch(as: bob) { gauge.increment() } } }
    }
    #expect(await levels.wait(timeout: .seconds(600)) { $0.last == 8000 })
    #expect(Set(levels.names) == ["-"])
  }

  @available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
  @Test(arguments: [false, true])
  func runBetweenAnnouncementAndStoreIsRepeated(usesBackPort: Bool) async {
    let gauge = Gauge(usesBackPort: usesBackPort)
    let tracker = Tracker { gauge.level }
    let levels = Recorder(tracker.new())
    let mayStore = DispatchSemaphore(value: 0)
    await withCheckedContinuation { announced in
      Thread.detachNewThread {
        withBatch {
          gauge.increment {
            announced.resume()
            mayStore.wait()
          }
        }
      }
    }
    #expect(tracker.value == 0)
    mayStore.signal()
    #expect(await levels.wait(timeout: .seconds(600)) { $0 == [1] })
  }

  @available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
  @Test func trackingEndsAndResumesOnOtherThreadsWhileTheModelChanges() async {
    let (model, observers) = (Model(), Shared((0..<300).map { _ in Person() }))
    let handles = observers.value.flatMap {
      [$0.track(model) { _ = $1.count }, $0.observe(tracking: { model.count }) { _ in }]
    }
    let isDone = Shared(false)
    Thread.detachNewThread {
      while let observer = observers.update({ $0.popLast() }) {
        observer.receiver.isPaused = true
        observer.receiver.isPaused = false
      }
      isDone.update { $0 = true }
    }
    repeat {
      withBatch { model.count += 1 }
      await nextTurn()
    } while !isDone.value
    #expect(handles.allSatisfy { !$0.isActive })
  }

  /// Starts a body that shows the gauge, and has seen another thread write to it.
  @available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
  private func showing(_ gauge: Gauge, by observer: Person, then after: @escaping () -> Void = {})
    async -> Recorder<Int>
  {
    var level = 0
    let handle = observer.track(gauge) {
      level = $1.level
      after()
    }
    let levels = Recorder(sampling: handle) { level }
    blockingOnThread { withBatch { gauge.increment() } }
    _ = await levels.wait(timeout: .seconds(600)) { $0.last == 1 }
    return levels
  }

  // These two run in a process of their own, since any other test's batch would cost a run too.

  @available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
  @Test func foreignBatchThatOpensAndClosesDuringARunArrives() async {
    await #expect(processExitsWith: .success) { await BridgeThreadingTests().writeDuringARun() }
  }

  @available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
  private func writeDuringARun() async {
    let (gauge, observer, writesDuringRun) = (Gauge(), Person(), Shared(false))
    let levels = await showing(gauge, by: observer) {
      guard writesDuringRun.update({ exchange(&$0, with: false) }) else { return }
      blockingOnThread { withBatch { gauge.increment() } }
    }
    writesDuringRun.update { $0 = true }
    withBatch { gauge.increment() }
    // The run is repeated on the next turn, and not as part of the batch that it ended.
    #expect(levels.latest == 2)
    await nextTurn()
    #expect(levels.latest == 3)
    withExtendedLifetime(observer) {}
  }

  @available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
  @Test func openForeignBatchCostsOneRunAndOwnBatchesNone() async {
    await #expect(processExitsWith: .success) {
      await BridgeThreadingTests().countRunsBesideAnOpenBatch()
    }
  }

  @available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
  private func countRunsBesideAnOpenBatch() async {
    let (gauge, observer) = (Gauge(), Person())
    let levels = await showing(gauge, by: observer) { withBatch {} }
    let (mayClose, hasClosed) = (DispatchSemaphore(value: 0), DispatchSemaphore(value: 0))
    await withCheckedContinuation { opened in
      Thread.detachNewThread {
        withBatch {
          opened.resume()
          mayClose.wait()
        }
        hasClosed.signal()
      }
    }
    withBatch { gauge.increment() }
    for _ in 0..<5 { await nextTurn() }
    #expect(levels.messages == [0, 1, 2])
    mayClose.signal()
    blockingOnThread { hasClosed.wait() }
    blockingOnThread { withBatch {} }
    for _ in 0..<5 { await nextTurn() }
    #expect(levels.messages == [0, 1, 2, 2])
    withExtendedLifetime(observer) {}
  }

  @available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
  @Test func withTrackingFiresOnceUnderTwoWriters() async {
    let gauges = (0..<10).map { _ in Gauge(usesBackPort: true) }
    let (isDone, calls) = (Shared(false), Shared(0))
    Thread.detachNewThread { while !isDone.value { withBatch { gauges[0].increment() } } }
    await onThread {
      for _ in 0..<2000 {
        withTracking {
          for gauge in gauges { _ = gauge.level }
        } onChange: {
          calls.update { $0 += 1 }
        }
        gauges[1].increment()
      }
    }
    isDone.update { $0 = true }
    while calls.value < 2000 { await Task.yield() }
    #expect(calls.value == 2000)
  }

  @Test func threadsMayReadATrackedPropertyAtOnce() async {
    let models = Confined((0..<2000).map { _ in Legacy() })
    let read: @Sendable () -> Int = {
      models.value.count { model in model.count == withTracking({ model.count }, onChange: {}) }
    }
    async let first = onThread(read)
    async let second = onThread(read)
    #expect(await [first, second] == [2000, 2000])
  }
}
