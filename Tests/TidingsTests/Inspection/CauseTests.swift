import TestSupport
import Testing

@Suite(.enabled(if: Inspector.isEnabled)) struct CauseTests {
  let ann = Person().named("Ann")
  let places = Places()

  @Test func causeLeadsThroughBatchesAndDerivedsWithoutATrace() {
    let (tags, count) = (Var(["a"]).named("tags"), Var(0).named("count"))
    var causes: [String] = []
    let double = Derived { [places] in
      if count.value > 0 { causes.append(places(Inspector.cause)) }
      return count.value * 2
    }.named("double")
    places.next("counter")
    ann.observe(tags).new { tags in withBatch { count <- tags.count } }
    places.next("view")
    ann.observe(double) { [places] _ in causes.append(places(Inspector.cause)) }
    tags.set(["a", "b"], as: ann)
    let start = """
      tags: ["a"] → ["a", "b"], by Ann
      └─ @counter ran
         └─ count: 0 → 2

      """
    #expect(
      causes == [
        start + "      └─ double recomputed",
        start + "      └─ double: 0 → 4\n         └─ @view ran",
      ])
    #expect(Inspector.cause.description == "No message or change led here.")
    ann.stopObserving()
  }

  @Test func longChainKeepsItsStartAndItsEnd() {
    let counter = Var(0).named("counter")
    var lines: [Substring] = []
    ann.observe(counter).new { [unowned counter] in
      if $0 < 500 {
        counter <- $0 + 1
      } else {
        lines = Inspector.cause.description.split(separator: "\n")
      }
    }
    counter <- 1
    #expect(lines.prefix(2) == ["counter: 0 → 1", "└─ … 979 more lines were left out"])
    #expect(lines.count == 22 && lines[20].hasSuffix("counter: 499 → 500"))
  }

  @Test func runawayShowsTheLoop() {
    let (start, x, y) = (Var(0), Var(0).named("x"), Var(0).named("y"))
    ann.observe(start).new { x <- $0 }
    places.next("first")
    ann.observe(x).new { y <- $0 + 1 }
    places.next("second")
    ann.observe(y).new { x <- $0 + 1 }
    let reports = diagnosticTexts { Transaction.withBudget(1_000) { start <- 1 } }
    #expect(
      reports.map { places($0).hasSuffix("The loop is x → @first → y → @second → x.") } == [true])
    ann.stopObserving()
  }

  @Test func diagnosticsNameTheSourcesAndLines() {
    let (trigger, constant) = (Var(0).named("trigger"), Derived { 1 }.named("constant"))
    var selfish: Derived<Int>?
    selfish = Derived { trigger.value > 0 ? selfish!.value : 0 }.named("selfish")
    ann.observe(selfish!) { _ in }
    let reports = diagnosticTexts {
      places.next("temporary")
      ann.observe(Var(1)) { _ in }
      _ = constant.value
      trigger <- 1
    }.map { places($0) }
    selfish = nil
    #expect(reports.count == 3 && reports[0].contains("that @temporary observes"))
    #expect(reports[1].hasSuffix("It happened in constant."))
    #expect(
      reports[2].contains("selfish read itself") && reports[2].hasSuffix("a message of trigger."))
  }

  @Test func lookingComputesNothingAddsNoDependencyAndKeepsNothingAlive() {
    final class Nosy: CustomStringConvertible {
      let secret = Var(0)
      var description: String { "\(secret.value)" }
    }
    let (input, holder) = (Var(0), Var<Nosy?>())
    var (idleRuns, runs) = (0, 0)
    let idle = Derived { (idleRuns += 1, input.value).1 }
    var nosy: Nosy? = Nosy()
    let busy = Derived { [weak nosy] in
      runs += 1
      _ = Inspector.trace { holder <- nosy }
      return input.value
    }
    _ = (idle.value, busy.value)
    nosy?.secret <- 1
    _ = busy.value
    input <- 1
    _ = (
      Inspector.graph(around: input).dot, Inspector.graph(around: idle),
      Inspector.observations(of: idle)
    )
    #expect(idleRuns == 1 && runs == 1)

    weak let value = nosy
    weak let source = nosy?.secret
    let trace = Inspector.trace {
      nosy?.secret.set(2, as: nosy)
      holder <- nil
    }
    nosy = nil
    #expect(value == nil && source == nil && trace.description.contains("2 → nil"))
  }
}
