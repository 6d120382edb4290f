import Testing
import TidingsBridge

/// T9 for Deriveds.
@MainActor @Suite struct UntrackedReadTests {
  let quantity = Var(1)

  private func reports(readingThrice compute: @escaping () -> Int) -> [Diagnostic.Kind] {
    diagnostics {
      let derived = Derived { [quantity] in quantity.value + compute() }
      for _ in 0..<3 {
        _ = derived.value
        quantity.value += 1
      }
    }
  }

  @available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
  @Test func derivedThatReadsWhatItCannotFollowIsReportedOnce() {
    let (model, legacy) = (Model(), Legacy())
    let (tracker, inner) = (Tracker { model.count }, Derived { withoutTracking { 0 } })
    let reads: [() -> Int] = [
      { model.count }, { legacy.level }, { tracker.value },
      { [quantity] in quantity.value % 3 == 0 ? model.count : 0 },
      { withoutTracking { legacy.count } + inner.value + model.count },
    ]
    for read in reads { #expect(reports(readingThrice: read) == inDebugBuilds(.untrackedRead)) }
    #expect(diagnostics { _ = Derived { model.count }.value } == inDebugBuilds(.untrackedRead))
  }

  @available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
  @Test func readsThatAreFollowedOrMeantAreNotReported() {
    let (model, legacy, side, observer) = (Model(), Legacy(), Var(0), Person())
    let tracker = Tracker { model.count }
    let meant = Derived { [quantity] in quantity.value + withoutTracking { model.count } }
    observer.observe(side.willChange) { _ in _ = model.count }
    let reads: [() -> Int] = [
      { legacy.count }, { withoutTracking { model.count + legacy.level + tracker.value } },
      { meant.value },
      { [quantity] in
        side <- quantity.value
        return 0
      },
    ]
    for read in reads { #expect(reports(readingThrice: read).isEmpty) }
    withExtendedLifetime(observer) {}
  }
}
