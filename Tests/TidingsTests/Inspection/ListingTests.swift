import TestSupport
import Testing

@Suite(.enabled(if: Inspector.isEnabled)) struct ListingTests {
  let ann = Person().named("Ann")
  let title = Var("").named("title")
  let places = Places()

  @Test func listingsHaveEachObservationWithItsLine() {
    let (bob, list) = (Person(), VarList([title]).named("list"))
    let line = #line + 1
    ann.observe(title, includingLatest: true) { _ in }
    places.next("chain")
    bob.observe(title, includingLatest: true).new { _ in }
    places.next("each")
    bob.observe(eachOf: list, source: { $0 }) { _, _ in }
    ann.observe(title) { _ in }.cancel()
    places.next("stream")
    let stream = title.messages()
    places.next("recorder")
    let recorder = Recorder(title)
    let lengths = title.map(\.new.count)
    bob.receiver.isPaused = true
    let all = Inspector.observations(of: title)
    #expect(all[0].file == #fileID && all[0].line == line && !all[0].isPaused)
    #expect(
      all.dropFirst().map { places($0) } == [
        "@chain: Person observes title (paused)", "@each: Person observes title (paused)",
        "@stream: something observes title", "@recorder: Recorder<Update<String>> observes title",
        "title.map observes title",
      ])
    #expect(Inspector.observations(by: bob).map(\.source) == ["title", "list"])
    #expect(Inspector.observations(of: Var(0)).description == "No observations.")
    extendLifetime((stream, recorder, lengths, list))
  }

  @Test func pictureHasSourcesDerivedsBindingsAndObservers() {
    let (copy, limit) = (Var("").named("copy"), Var(3).named("limit"))
    copy.bind(to: title)
    let fits = Derived { [title] in title.value.count < limit.value }.named("fits")
    places.next("view")
    ann.observe(fits) { _ in }
    #expect(
      places(Inspector.graph(around: title).mermaid) == """
        flowchart LR
          n0["title"]
          n1["copy"]
          n2(["fits"])
          n3{{"Ann"}}
          n4["limit"]
          n0 <-->|"bound"| n1
          n0 --> n2
          n2 -->|"@view"| n3
          n4 --> n2
        """)
    let dot = places(Inspector.graph(around: ann).dot)
    #expect(
      dot.contains(#"n0 [label="Ann", shape=hexagon];"#)
        && dot.contains(#"n1 -> n0 [label="@view"];"#))
    #expect(dot.contains(#"label="copy""#))
  }

  @Test func pictureLeadsThroughALiveListAndIsCutWithANote() {
    let flags = VarList((0..<200).map { Var($0) }).named("flags")
    let positive = flags.filtered { $0.value > 0 }.named("positive")
    _ = positive.count
    let picture = Inspector.graph(around: positive).mermaid
    #expect(picture.contains(#"n1["flags"]"#) && picture.contains("… 176 more were left out"))
  }

  @Test func namesStayText() {
    let graph = Inspector.graph(around: Var(0).named("a\"]-->b\n<i>&\\"))
    #expect(graph.mermaid.hasSuffix(##"n0["a#34;]--#62;b#92;n#60;i#62;#38;#92;"]"##))
    #expect(graph.dot.contains(#"label="a\"]-->b\\n<i>&amp;\\""#))
  }

  @Test func leakIsAnObservationThatOutlivesTheBody() {
    final class Screen: Observer {
      let receiver = Receiver()
      func refresh() {}
    }
    ann.observe(title) { _ in }
    weak var leaked: Screen?
    let leaks = findLeaks {
      let (tidy, careless) = (Screen(), Screen())
      tidy.observe(title).receive(with: tidy) { me, _ in me.refresh() }
      places.next("careless")
      careless.observe(title) { _ in careless.refresh() }
      leaked = careless
    }
    #expect(places(leaks) == "@careless: Screen observes title")
    leaked?.stopObserving()
    #expect(leaked == nil)
  }
}

@Suite struct InspectorInAnyBuildTests {
  @Test(.enabled(if: !Inspector.isEnabled))
  func releaseBuildsRunTheBodyAndSayThatTheyAreOff() {
    var isNameEvaluated = false
    let (number, ann) = (Var(0).named(("", isNameEvaluated = true).0), Person())
    let texts = [
      Inspector.trace { number <- 1 }.description, Inspector.cause.description,
      findLeaks { ann.observe(number) { _ in } }.description,
      Inspector.observations(of: number).description, Inspector.observations(by: ann).description,
      Inspector.graph(around: number).mermaid, Inspector.graph(around: ann).dot,
    ]
    #expect(texts.allSatisfy { $0.contains("The Inspector is off in release builds.") })
    #expect(number.value == 1 && ann.isObserving(number) && !isNameEvaluated)
  }

  @Test func objectThatIsSourceAndObserverHasOneName() {
    final class Both: Messenger<Int>, Observer { let receiver = Receiver() }
    let both = Both().named("both")
    both.observe(both) { _ in }
    let names = Inspector.observations(of: both).flatMap { [$0.source, $0.observer] }
    #expect(names == (Inspector.isEnabled ? ["both", "both"] : []))
  }
}
