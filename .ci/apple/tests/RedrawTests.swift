import Observation
import SwiftUI
import TestSupport
import Testing
import TidingsSwiftUI

@Observable final class ObservableModel { var count = 0 }
final class TrackedModel { @Tracked var count = 0 }

private struct Plain: View {
  let read: () -> Int
  var body: some View { Text("\(read())") }
}

/// Starts some tracking in its body, and keeps it until the next evaluation.
private struct Starting: View {
  final class Slot { var kept: AnyObject? }

  let read: () -> Int
  let start: () -> AnyObject
  let slot = Slot()

  var body: some View {
    slot.kept = start()
    return Text("\(read())")
  }
}

/// T7 and T8, in a model of SwiftUI's host.
@MainActor @Suite struct RedrawTests {
  enum State: CaseIterable { case observable, tracked, variable, derived, tracker }

  private func make(_ state: State, seenByHost: Bool) -> (read: () -> Int, set: (Int) -> Void) {
    let (observable, tracked, variable) = (ObservableModel(), TrackedModel(), Var(0))
    switch state {
    case .observable: return ({ observable.count }, { observable.count = $0 })
    case .tracked: return ({ tracked.count }, { tracked.count = $0 })
    case .variable:
      return ({ seenByHost ? variable.trackedValue : variable.value }, { variable <- $0 })
    case .derived:
      let derived = Derived { variable.value }
      return ({ seenByHost ? derived.trackedValue : derived.value }, { variable <- $0 })
    case .tracker:
      let tracker = Tracker { observable.count }
      return ({ seenByHost ? observable.count : tracker.value }, { observable.count = $0 })
    }
  }

  /// How many of twenty frames draw. The main queue gets a turn after each.
  private func redraws(of host: Host) async -> Int {
    var count = 0
    for _ in 0..<20 {
      if host.frame() { count += 1 }
      await nextTurn()
    }
    return count
  }

  /// Each change must be shown by the very next frame, and nothing else may draw.
  private func check(_ view: some View, set: (Int) -> Void) async {
    let host = Host(view)
    host.frame()
    for count in 1...3 {
      #expect(await redraws(of: host) == 0)
      set(count)
      #expect(host.frame() && host.shown == "\(count)")
      #expect(await redraws(of: host) == 0)
      host.invalidate()
      host.frame()
    }
  }

  @Test(arguments: State.allCases)
  func plainViewFollowsWhatObservationSees(state: State) async {
    let (read, set) = make(state, seenByHost: true)
    await check(Plain(read: read), set: set)
  }

  @Test(arguments: State.allCases)
  func withTrackingDrawsOncePerChange(state: State) async {
    let (read, set) = make(state, seenByHost: false)
    await check(WithTracking { Text("\(read())") }, set: set)
  }

  @Test(arguments: State.allCases, [false, true])
  func trackingStartedInABodyCausesNoRedraw(state: State, isBody: Bool) async {
    let (read, set) = make(state, seenByHost: true)
    let view = Starting(read: read) {
      guard isBody else { return Tracker(read) }
      let observer = Person()
      observer.track(observer) { _, _ in _ = read() }
      return observer
    }
    await check(view, set: set)
  }

  @Test func withTrackingFollowsModelsItselfWhereTheHostDoesNot() {
    let model = ObservableModel()
    let host = Host(WithTracking { Text("\(model.count)") }, tracksModels: false)
    host.frame()
    model.count = 1
    #expect(host.frame() && host.shown == "1")
  }

  @Test func changeOnAnotherThreadRedrawsAfterAHop() async {
    let count = Confined(Var(0))
    let host = Host(WithTracking { Text("\(count.value.value)") })
    host.frame()
    blockingOnThread { count.value <- 1 }
    #expect(!host.frame())
    #expect(await redraws(of: host) == 1 && host.shown == "1")
  }
}
