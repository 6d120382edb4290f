import Observation
import Testing
import TidingsBridge

/// Each test that takes `usesObservation` runs as on a new system, and as on an old one.
@MainActor @Suite struct BackPortTests {
  private static let changes: [(Legacy) -> Void] = [
    { $0.count = 1 }, { $0.$count <- 1 }, { $0.list.append(1) }, { $0.level = 1 },
    { $0.$count.bind(to: Var(1)) },
  ]

  private static func read(_ model: Legacy) -> Int { model.count + model.list.count + model.level }

  @Test(arguments: [true, false], 0..<5)
  func trackerFollowsEveryKindOfWrite(usesObservation: Bool, way: Int) {
    ObservationSupport.$isEnabled.withValue(usesObservation) {
      let (model, ann) = (Legacy(), Person("ann"))
      let updates = Recorder(Tracker { Self.read(model) })
      withBatch(as: ann) { Self.changes[way](model) }
      #expect(updates.messages == [Update(0, 1)] && updates.names == ["ann"])
    }
  }

  @Test(arguments: [true, false], 0..<5)
  func withTrackingFiresOnceBeforeTheChange(usesObservation: Bool, way: Int) {
    ObservationSupport.$isEnabled.withValue(usesObservation) {
      let (model, seen) = (Legacy(), Shared<[Int]>([]))
      let result = withTracking {
        Self.read(model)
      } onChange: { [model = Shared(model)] in
        let value = MainActor.assumeIsolated { Self.read(model.value) }
        seen.update { $0.append(value) }
      }
      Self.changes[way](model)
      model.count = 9
      #expect(result == 0 && seen.value == [0])
    }
  }

  @available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
  @Test(arguments: [true, false], 0..<5)
  func observationSeesEveryKindOfWriteWhereItExists(usesObservation: Bool, way: Int) {
    ObservationSupport.$isEnabled.withValue(usesObservation) {
      let (model, calls) = (Legacy(), Shared(0))
      withObservationTracking {
        _ = Self.read(model)
      } onChange: {
        calls.update { $0 += 1 }
      }
      Self.changes[way](model)
      #expect(calls.value == (usesObservation ? 1 : 0))
    }
  }

  @available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
  @Test func withTrackingFollowsObservableModelsDerivedsAndTrackers() {
    let (model, other, variable, calls) = (Model(), Model(), Var(0), Shared(0))
    let (derived, tracker) = (Derived { variable.value }, Tracker { other.count })
    let changes = [{ model.count += 1 }, { variable.value += 1 }, { other.count += 1 }]
    for (index, change) in changes.enumerated() {
      withTracking {
        _ = model.count + derived.value + tracker.value
      } onChange: {
        calls.update { $0 += 1 }
      }
      change()
      #expect(calls.value == index + 1)
    }
    #expect(derived.value == 1 && tracker.value == 1)
  }

  @Test(arguments: [true, false])
  func withTrackingThatRenewsItselfFiresOncePerChange(usesObservation: Bool) {
    @MainActor final class Loop {
      let model = Legacy()
      var calls = 0
      func arm() {
        withTracking {
          _ = model.count
        } onChange: { [weak self] in
          MainActor.assumeIsolated {
            self?.calls += 1
            self?.arm()
          }
        }
      }
    }
    ObservationSupport.$isEnabled.withValue(usesObservation) {
      let loop = Loop()
      loop.arm()
      for count in 1...3 { loop.model.count = count }
      #expect(loop.calls == 3)
    }
  }

  /// `WithTracking` cancels the last drawing's tracking this way.
  @available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
  @Test func cancelledOneShotNeitherFiresNorStaysRegistered() {
    let (model, variable) = (Model(), Var(0))
    weak var probe: Probe?
    let tracking = OneShotTracking { Issue.record("Fired.") }
    tracking.run {
      let new = Probe()
      probe = new
      _ = model[new] + variable.value
    }
    #expect(probe != nil)
    tracking.cancel()
    variable <- 1
    #expect(probe == nil)
  }

  @Test(arguments: [true, false])
  func unfiredTrackingDiesWithItsModel(usesObservation: Bool) {
    ObservationSupport.$isEnabled.withValue(usesObservation) {
      var model: Legacy? = Legacy()
      weak var captured: Person?
      do {
        let person = Person()
        captured = person
        withTracking {
          _ = Self.read(model!)
        } onChange: {
          _ = person
        }
      }
      #expect(captured != nil)
      model = nil
      #expect(captured == nil)
    }
  }

  @Test(arguments: [true, false])
  func requireTrackingReportsEachUntrackedRead(usesObservation: Bool) {
    ObservationSupport.$isEnabled.withValue(usesObservation) {
      let model = Legacy()
      let reports = diagnostics {
        _ = model.count
        requireTracking {
          _ = model.count + model.level
          withTracking {
            _ = Self.read(model)
          } onChange: {
          }
          model.count = 1
        }
      }
      #expect(reports == inDebugBuilds(.untrackedRead, .untrackedRead))
    }
  }

  @available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
  @Test func observerThatBeginsAsAChangeInPlaceIsAnnouncedGetsIt() {
    let (model, updates) = (Legacy(), Shared<Recorder<Update<[Int]>>?>(nil))
    withObservationTracking {
      _ = model.list
    } onChange: { [model = Confined(model)] in
      updates.update { $0 = Recorder(model.value.$list) }
    }
    model.list.append(1)
    #expect(updates.value?.messages == [Update([], [1])])
  }

  @Test func registrarKeepsManyPropertiesApart() {
    final class Table {
      let registrar = TrackingRegistrar()
      subscript(index: Int) -> Int {
        registrar.access(self, keyPath: \.[index])
        return index
      }
    }
    let table = Table()
    var runs: [Int] = []
    let trackers = (0..<500).map { index in
      Recorder(Tracker { runs.append(table[index]) })
    }
    runs = []
    withBatch {
      for index in [400, 7] { table.registrar.withMutation(table, keyPath: \.[index]) {} }
    }
    #expect(runs == [7, 400])
    withExtendedLifetime(trackers) {}
  }

  @Test func namedBindingsAreFoundWhileOthersComeAndGo() {
    let screen = Person()
    let first = screen.addTrackedBinding(named: "title", in: "kept") { _ in }
    for round in 0..<50 {
      let later = screen.addTrackedBinding(named: "title") { _ in }
      screen.addTrackedBinding(named: "row \(round)") { _ in }
      #expect(screen.trackedBinding(named: "title") === later)
      screen.cancelTrackedBindings()
      #expect(screen.trackedBinding(named: "row \(round)") == nil && !later.isActive)
      #expect(screen.trackedBinding(named: "title") === first)
    }
  }
}
