import Foundation
import Observation
import Testing
import TidingsBridge

/// T6. CI runs these under Thread Sanitizer.
@MainActor @Suite struct BridgeThreadingTests {
  /// A thread-safe model. `beforeStore` runs after Observation has announced a write.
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
}
