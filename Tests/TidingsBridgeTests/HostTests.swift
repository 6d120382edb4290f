import Observation
import Testing
import TidingsBridge

/// Tracking inside someone else's scope of Observation (T7), and `trackedValue`.
@MainActor @Suite struct HostTests {
  let ann = Person("ann")
  let hostCalls = Shared(0)

  @available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
  private func hosted<Result>(_ body: () -> Result) -> Result {
    withObservationTracking(body) { [hostCalls] in hostCalls.update { $0 += 1 } }
  }

  @available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
  @Test func trackingThatRerunsOrEndsLeavesItsHostAlone() {
    let (model, trigger) = (Model(), Var(0))
    var runs = 0
    let read = {
      runs += 1
      return model.count + trigger.value
    }
    hosted {
      ann.observe(tracking: read) { _ in }
      ann.track(model) { _, _ in _ = read() }
      _ = withTracking(read) {}
    }
    withBatch { trigger <- 1 }
    ann.stopObserving()
    #expect(runs == 5 && hostCalls.value == 0)
    model.count = 1
    #expect(hostCalls.value == 1)
  }

  @available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
  @Test func trackerMadeInAHostSendsAsAnyOther() {
    let model = Model()
    let updates = Recorder(hosted { Tracker { model.count } })
    for count in 1...2 { withBatch(as: ann) { model.count = count } }
    #expect(updates.names == ["ann", "ann"])
  }

  @available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
  @Test func endedTrackerLeavesNothingOnceItsHostHasGone() async {
    let (idle, other) = (Model(), Model())
    let (deaths, death) = AsyncStream.makeStream(of: Void.self)
    hosted {
      let probe = Probe(holding: Canary { @Sendable in death.finish() })
      _ = other.count
      ann.observe(tracking: { idle[probe] }) { _ in }
    }
    ann.stopObserving()
    other.count = 1
    for await _ in deaths {}
    #expect(hostCalls.value == 1)
    withExtendedLifetime(idle) {}
  }

  @available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
  @Test func trackerThatRerunsWithTheSameResultCostsItsReaderNoRun() {
    let (model, number) = (Model(), Var(0))
    let parity = Tracker { model.count + number.value % 2 }
    var runs = 0
    number <- 2
    ann.track(model) { _, _ in runs += 1 + parity.value }
    withBatch { number <- 4 }
    #expect(runs == 1)
  }

  @available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
  @Test func observationSeesEachChangeOfATrackedValue() {
    let list = Var([1])
    let count = Derived { list.value.count }
    for read in [{ list.trackedValue.count }, { count.trackedValue }] {
      for change in [{ list <- list.value + [0] }, { list.value.append(0) }] {
        hostCalls.update { $0 = 0 }
        #expect(hosted(read) == list.value.count && hosted(read) == list.value.count)
        list <- list.value
        #expect(hostCalls.value == 0)
        change()
        #expect(hostCalls.value == 2)
      }
    }
  }

  @available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
  @Test func trackedValueFollowsTheBranchThatADerivedTakes() {
    let (showsOther, other) = (Var(false), Var(0))
    let shown = Derived { showsOther.value ? other.value : -1 }
    _ = hosted { shown.trackedValue }
    other <- 1
    showsOther <- true
    _ = hosted { shown.trackedValue }
    other <- 2
    #expect(hostCalls.value == 2)
  }

  @Test(arguments: [true, false])
  func trackedValueIsAnOrdinaryReadElsewhere(usesObservation: Bool) {
    ObservationSupport.$isEnabled.withValue(usesObservation) {
      let number = Var(0)
      let double = Derived { number.trackedValue * 2 }
      let reports = diagnostics {
        let sums = Recorder(Tracker { number.trackedValue + double.trackedValue })
        withBatch(as: ann) { number <- 1 }
        #expect(sums.messages == [Update(0, 3)] && sums.names == ["ann"])
      }
      #expect(reports.isEmpty && double.trackedValue == 2)
    }
  }

  @available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
  @Test func trackedValueKeepsNothingAlive() {
    let number = Var(0)
    var derived: Derived<Int>? = Derived { number.value }
    weak let weakDerived = derived
    _ = hosted { derived?.trackedValue }
    derived = nil
    number <- 1
    #expect(weakDerived == nil && hostCalls.value == 0)
  }
}
