import Foundation
import TestSupport
import Testing

@Suite(.enabled(if: Inspector.isEnabled)) struct TraceTests {
  let ann = Person().named("Ann")
  let title = Var("Trip").named("title")
  let places = Places()

  private func trace(_ body: () -> Void) -> String { places(Inspector.trace(body)) }

  @Test func traceSaysWhatRanAndWhyTheRestDidNot() {
    let edits = Var(1).named("edits")
    let words = Derived { [title] in title.value.split(separator: " ").count }.named("wordCount")
    places.next("editor")
    ann.observe(title).notFrom(ann).new { _ in }
    places.next("sidebar")
    ann.observe(title) { _ in edits.value += 1 }
    places.next("hidden")
    ann.observe(title) { _, _ in }.isPaused = true
    ann.observe(words) { _ in }
    #expect(
      trace { title.set("Sea", as: ann) } == """
        title: "Trip" → "Sea", by Ann
        ├─ @editor skipped by notFrom
        ├─ @sidebar ran
        │  └─ edits: 1 → 2
        ├─ @hidden skipped, since it is paused
        └─ wordCount recomputed, unchanged
        """)
    #expect(
      trace { title <- "Sea" } == #"title: "Sea" → "Sea", an equal value, so nothing is sent"#)
    #expect(trace {} == "Nothing was sent or changed.")
    extendLifetime(words)
  }

  @Test func eachTransformThatDropsAMessageIsNamedInBothForms() {
    let number = Messenger<Int?>().named("n")
    let chain = ann.observe(number)
    chain.filter { _ in true }.filter({ _ in false }) { _ in }
    chain.filterAuthor({ _ in false }) { _ in }
    chain.from(ann) { _ in }
    chain.notFrom(number) { _ in }
    chain.unwrap { _ in }
    chain.compactMap({ $0 }) { _ in }
    chain.select(1) {}
    chain.removeDuplicates { _ in }
    let sources: [AnyObject] = [
      number.filter { _ in false }, number.filterAuthor { _ in false }, number.from(ann),
      number.notFrom(number), number.unwrap(), number.compactMap { $0 }, number.select(1),
      number.removeDuplicates(),
    ]
    number.send(nil)
    let text = trace { number.send(nil) }
    let reasons = text.split(separator: "\n").compactMap {
      $0.components(separatedBy: " skipped by ").dropFirst().first
    }
    let rest = [
      "filterAuthor", "from", "notFrom", "unwrap", "compactMap", "select", "removeDuplicates",
    ]
    #expect(reasons == ["filter number 2"] + rest + ["filter"] + rest)
    #expect(text.hasPrefix("n: nil\n") && text.contains("n.map.compactMap skipped"))
    extendLifetime(sources)
  }

  @Test func heldAndMergedUpdatesStayWithTheirCause() {
    let other = Var(0).named("other")
    places.next("early")
    ann.observe(title) { _ in }
    ann.observe(other) { _ in }
    let text = trace {
      withBatch(as: ann) {
        title <- "a"
        other <- 1
        title.value += "b"
        other <- 0
        places.next("late")
        ann.observe(title) { _ in }
      }
    }
    #expect(
      text == """
        title: "Trip" → "a", by Ann
        └─ title: "Trip" → "ab", by Ann, as merged
           ├─ @early ran
           └─ @late skipped, since it began after this was sent
        other: 0 → 1, by Ann
        └─ merged with later changes that lead back to an equal value, so nothing is sent
        title: "a" → "ab", by Ann, merged into the update before
        other: 1 → 0, by Ann, merged into the update before
        """)
  }

  @Test func messageThatWaitsItsTurnStandsBelowItsSender() {
    let news = Messenger<Int>().named("news")
    places.next("echo")
    ann.observe(news) { [unowned news] in if $0 == 1 { news.send(2) } }
    places.next("reader")
    ann.observe(news) { _ in }
    #expect(
      trace { news.send(1) } == """
        news: 1
        ├─ @echo ran
        │  └─ news: 2
        │     ├─ @echo ran
        │     └─ @reader ran
        └─ @reader ran
        """)
  }

  @Test func derivedStandsBelowTheInputThatChanged() {
    let unrelated = Var(0).named("unrelated")
    let length = Derived { [title] in title.value.count }.named("length")
    let isLong = Derived { length.value > 5 }.named("isLong")
    places.next("view")
    ann.observe(isLong) { _ in }
    #expect(
      trace {
        withBatch {
          unrelated <- 1
          title <- "Long trip"
        }
      } == """
        unrelated: 0 → 1
        title: "Trip" → "Long trip"
        └─ length recomputed
           └─ isLong: false → true
              └─ @view ran
        """)
    extendLifetime(isLong)
  }

  @Test func boundVarStandsBelowTheOneThatWasSet() {
    let copy = Var("").named("copy")
    copy.bind(to: title)
    places.next("view")
    ann.observe(title) { _ in }
    #expect(
      trace { copy.set("Sea", as: ann) } == """
        copy: "Trip" → "Sea", by Ann
        └─ title: "Trip" → "Sea", by Ann, through a binding
           └─ @view ran
        """)
  }

  @Test func listsSayWhatWasEdited() {
    let (numbers, signal) = (VarList([1, 2]).named("numbers"), Messenger<Void>().named("signal"))
    let even = numbers.filtered { $0 % 2 == 0 }.named("even")
    places.next("table")
    ann.observe(even) { _ in }
    places.next("each")
    let each = ann.observe(eachOf: numbers, source: { $0 == 1 ? signal : Messenger() }) { _, _ in }
    #expect(
      trace {
        numbers.append(3, as: ann)
        numbers <- [2, 1, 4]
        numbers.move(from: 0, to: 0)
        signal.send()
        each.isPaused = true
        signal.send()
      } == """
        numbers: inserted 3 at 2, by Ann
        └─ even recomputed, unchanged
        numbers: removed 3 at 2, moved 2 from 1 to 0, inserted 4 at 2
        └─ even: inserted 4 at 1
           └─ @table ran
        numbers: an edit that changes nothing, so nothing is sent
        signal: sent
        └─ @each ran
        signal: sent
        └─ @each skipped, since it is paused
        """)
    extendLifetime(even)
  }

  @Test func unnamedThingsGoByTheirTypeOrDescription() {
    final class Sky: MessageSource { let messenger = Messenger<Int>() }
    final class Wind: CustomStringConvertible { let description = "the wind" }
    #expect(
      trace {
        Sky().send(1, from: Wind())
        Var([Person()]).set([], as: Person())
      } == "Sky: 1, by the wind\nVar<Array<Person>>: [Person] → [], by Person")
  }

  @Test func longValuesAndTracesAreCutWithANote() {
    let numbers = Var([Int]()).named("a\nb")
    #expect(trace { numbers <- Array(0..<1000) } == #"a\nb: [] → [0, 1, 2, 3, 4, and 995 more]"#)
    #expect(
      trace { title <- String(repeating: "x", count: 178) }.hasSuffix("x… (100 more characters)"))
    let counter = Var(0)
    let wide = trace { for number in 1...600 { counter <- number } }.split(separator: "\n")
    #expect(wide.count == 501 && wide.last == "… 100 more lines were left out")
    ann.observe(counter).new { [unowned counter] in if $0 < 50 { counter <- $0 + 1 } }
    let deep = trace { counter <- 1 }.split(separator: "\n")
    #expect(deep.count == 34 && deep.last == "… 67 more lines were left out")
  }

  @Test func tracesNest() {
    var inner = ""
    let outer = trace {
      title <- "a"
      inner = trace { title <- "b" }
    }
    #expect(inner == #"title: "a" → "b""# && outer == #"title: "Trip" → "a""# + "\n" + inner)
  }
}
