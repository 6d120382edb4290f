import Observation
import TestSupport
import Testing
import TidingsBridge

@MainActor @Suite(.enabled(if: Inspector.isEnabled)) struct TrackingTraceTests {
  let ann = Person().named("Ann")
  let number = Var(0).named("number")
  let places = Places()

  @Test func bodiesAndTrackersSayWhenTheyRun() async {
    let manual = Tracker.manual { [number] in number.value }.named("manual")
    ann.observe(manual) { _ in }
    places.next("body")
    let body = ann.track(number) { _, number in _ = number.value }
    let trace = await Inspector.trace {
      number <- 1
      await nextTurn()
      body.isPaused = true
      withBatch { number <- 2 }
    }
    #expect(
      places(trace) == """
        number: 0 → 1
        ├─ manual waits for flush()
        ├─ @body waits for its actor's next turn
        └─ @body ran
        number: 1 → 2
        ├─ manual waits for flush()
        └─ @body skipped, since it is paused
        """)
    #expect(places(Inspector.graph(around: number).mermaid).contains(#"{{"@body"}}"#))
    extendLifetime(manual)
  }

  @available(macOS 14, iOS 17, tvOS 17, watchOS 10, *)
  @Observable final class Model { var count = 0 }

  @available(macOS 14, iOS 17, tvOS 17, watchOS 10, *)
  @Test func observablePropertyIsACause() {
    let model = Model()
    var cause = ""
    places.next("view")
    ann.observe(tracking: { model.count }) { [places] _ in cause = places(Inspector.cause) }
    withBatch(as: ann) { model.count = 1 }
    #expect(
      cause == """
        an @Observable property: changed
        └─ Tracker<Int>: 0 → 1, by Ann
           └─ @view ran
        """)
  }

  @Test func runawayBodyShowsItsLoop() {
    places.next("body")
    let reports = diagnosticTexts { ann.track(number) { _, number in number <- number.value + 1 } }
    #expect(reports.map { places($0).hasSuffix("The loop is number → @body → number.") } == [true])
  }
}
