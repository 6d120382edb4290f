import Observation
import Testing
import TidingsBridge

/// Lists under trackers, `withTracking` and Observation.
@MainActor @Suite struct ListTrackingTests {
  let ann = Person("ann")
  let scores = VarList((0..<40).map { Var($0) })
  let calls = Shared(0)

  private var evens: LiveList<Var<Int>> { scores.filtered { $0.value % 2 == 0 } }

  @Test func trackerFollowsALiveListWithTheAuthor() {
    let evens = evens
    let counts = Recorder(Tracker { evens.count + scores.count * 100 }.new())
    withBatch(as: ann) { scores[39] <- 0 }
    withBatch(as: ann) { scores.append(Var(2)) }
    withBatch(as: ann) { scores[40] <- 3 }
    #expect(counts.messages == [4021, 4122, 4121] && counts.names == ["ann", "ann", "ann"])
  }

  @Test func withTrackingIsCalledBeforeEachKindOfChange() {
    let evens = evens
    let changes: [() -> Void] = [
      { scores[33] <- 0 }, { scores.append(Var(1)) }, { scores[40] <- 2 }, { scores[33] <- 1 },
    ]
    for change in changes {
      let (list, before) = (Confined(evens), evens.count)
      _ = withTracking({ evens.count }) { [calls] in
        calls.update { $0 += list.value.count == before ? 1 : 100 }
      }
      change()
    }
    #expect(calls.value == 4 && evens.checkInvariants() == nil)
  }

  @Test func editGoesOnFromWhatAnEarlyListenerLeft() {
    let list = Confined(VarList([1, 2, 3]))
    _ = withTracking({ list.value.count }) { list.value.remove(at: 0) }
    list.value.append(4)
    #expect(list.value.value == [2, 3, 4])
  }

  @Test func earlyListenerMayEndAMerge() {
    let list = Confined(VarList([1, 2, 3]))
    let changes = Recorder(list.value)
    withBatch {
      list.value[2] = 4
      _ = withTracking({ list.value.count }) { [ann] in ann.observe(list.value) { _ in } }
      list.value.remove(at: 2)
    }
    #expect(changes.messages.map(\.removals.first?.element) == [3, 4])
  }

  @available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
  @Test func trackedValueIsSeenByObservation() {
    let evens = evens
    let steps: [(any ListSource<Var<Int>>, () -> Void)] = [
      (scores, { scores.remove(at: 0) }), (evens, { scores.remove(at: 0) }),
      (evens, { scores[30] <- 1 }),
    ]
    for (index, (list, change)) in steps.enumerated() {
      let shown = withObservationTracking({ list.trackedValue }) { [calls] in
        calls.update { $0 += 1 }
      }
      scores <- scores.value
      #expect(shown == list.value && calls.value == index)
      change()
      #expect(calls.value == index + 1)
    }
  }

  @available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
  @Test func closureThatReadsAModelIsReportedOnceUnlessItIsMeant() {
    let (model, legacy) = (Model(), Legacy())
    let lists = [
      scores.filtered { $0.value > model.count }, scores.filtered { $0.value > legacy.level },
      scores.sorted(on: \.value) { $0 + model.count < $1 }, LiveList { [scores[model.count]] },
    ]
    for list in lists { #expect(diagnostics { _ = list.count } == inDebugBuilds(.untrackedRead)) }
    let meant = scores.mapped { _ in withoutTracking { model.count } }
    #expect(diagnostics { _ = meant.count }.isEmpty)
  }

  @Test func idThatBelongsToTheMainActorIsUsed() {
    @MainActor final class Row: @MainActor Identifiable {
      var id = 1
    }
    let rows = VarList([Row()])
    let changes = Recorder(rows)
    rows <- [Row()]
    #expect(changes.latest?.updates.count == 1)
  }
}
