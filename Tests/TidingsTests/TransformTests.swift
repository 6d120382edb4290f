import TestSupport
import Testing

@Suite struct TransformTests {
  let ann = Person("ann")
  let bob = Person("bob")
  let source = Messenger<Int?>()

  /// Sends a fixed script, and checks that the source form, the chain form and both of the chain's
  /// handler forms hear `expected`.
  private func check<Output>(
    _ expected: String, _ transformed: some MessageSource<Output>,
    _ chain: (ObservationTransformer<Int?>) -> ObservationTransformer<Output>,
    _ plain: (ObservationTransformer<Int?>, @escaping (Output) -> Void) -> ObservationHandle,
    _ authored: (ObservationTransformer<Int?>, @escaping (Output, AnyAuthor) -> Void) ->
      ObservationHandle,
    sourceLocation: SourceLocation = #_sourceLocation
  ) {
    let observer = Person()
    var logs: [[String]] = [[], [], [], []]
    func text(_ output: Output) -> String { (output as Any as? Int).map(String.init) ?? "_" }
    func log(_ index: Int) -> (Output, AnyAuthor) -> Void {
      { logs[index].append(text($0) + name(of: $1).prefix(1)) }
    }
    observer.observe(transformed, receive: log(0))
    chain(observer.observe(source)).receive(log(1))
    _ = authored(observer.observe(source), log(2))
    _ = plain(observer.observe(source)) { logs[3].append(text($0)) }
    for (message, author) in [(1, ann), (1, bob), (nil, ann), (2, bob)] {
      source.send(message, from: author)
    }
    let words = expected.split(separator: " ").map(String.init)
    #expect(
      logs == [words, words, words, words.map { String($0.dropLast()) }],
      sourceLocation: sourceLocation)
    withExtendedLifetime(transformed) {}
  }

  @Test func mapping() {
    let tenfold = { (number: Int?) in (number ?? 0) * 10 }
    check(
      "10a 10b 0a 20b", source.map(tenfold), { $0.map(tenfold) }, { $0.map(tenfold, $1) },
      { $0.map(tenfold, $1) })
    let even = { (number: Int?) in number == 2 ? 4 : nil }
    check(
      "4b", source.compactMap(even), { $0.compactMap(even) }, { $0.compactMap(even, $1) },
      { $0.compactMap(even, $1) })
  }

  @Test func unwrapping() {
    check("1a 1b 2b", source.unwrap(), { $0.unwrap() }, { $0.unwrap($1) }, { $0.unwrap($1) })
    check(
      "1a 1b 9a 2b", source.unwrap(9), { $0.unwrap(9) }, { $0.unwrap(9, $1) }, { $0.unwrap(9, $1) })
  }

  @Test func filtering() {
    let notOne = { (number: Int?) in number != 1 }
    check(
      "_a 2b", source.filter(notOne), { $0.filter(notOne) }, { $0.filter(notOne, $1) },
      { $0.filter(notOne, $1) })
    check(
      "1a _a 2b", source.removeDuplicates(), { $0.removeDuplicates() }, { $0.removeDuplicates($1) },
      { $0.removeDuplicates($1) })
  }

  @Test func counting() {
    check("1a", source.first(), { $0.first() }, { $0.first($1) }, { $0.first($1) })
    let isTwo = { (number: Int?) in number == 2 }
    check(
      "2b", source.first(where: isTwo), { $0.first(where: isTwo) }, { $0.first(where: isTwo, $1) },
      { $0.first(where: isTwo, $1) })
    check("1a 1b", source.prefix(2), { $0.prefix(2) }, { $0.prefix(2, $1) }, { $0.prefix(2, $1) })
    check(
      "1b _a 2b", source.dropFirst(), { $0.dropFirst() }, { $0.dropFirst(1, $1) },
      { $0.dropFirst(1, $1) })
  }

  @Test func remembering() {
    let add = { (total: Int, number: Int?) in total + (number ?? 10) }
    check(
      "1a 2b 12a 14b", source.scan(0, add), { $0.scan(0, add) }, { $0.scan(0, add, $1) },
      { $0.scan(0, add, $1) })
    let isNotMore = { (last: Int?, next: Int?) in next ?? 0 <= last ?? 0 }
    check(
      "1a 2b", source.removeDuplicates(by: isNotMore), { $0.removeDuplicates(by: isNotMore) },
      { $0.removeDuplicates(by: isNotMore, $1) }, { $0.removeDuplicates(by: isNotMore, $1) })
  }

  @Test func scanStepsOnceHoweverManyObserveOrRead() {
    let count = Var(0)
    let total = count.new().scan(100, +)
    let recorders = [Recorder(total), Recorder(total)]
    count <- 1
    #expect(total.latestMessage == 101 && total.map { -$0 }.latestMessage == -101)
    var heard: [Int] = []
    withBatch {
      count <- 2
      ann.observe(total, includingLatest: true) { heard.append($0) }
    }
    #expect(recorders.allSatisfy { $0.messages == [101, 103] } && heard == [101, 103])
  }

  @Test func chainThatIsBegunTwiceCountsTwice() {
    let chain = ann.observe(source).unwrap().dropFirst().scan(0, +).prefix(2)
    var heard: [Int] = []
    for _ in 0..<2 {
      chain.receive { heard.append($0) }
      for number in 1...4 { source.send(number) }
    }
    #expect(heard == [2, 5, 2, 5])
  }

  @Test func trailingClosureIsAHandlerUnlessItGivesABool() {
    var heard: [String] = []
    ann.observe(source).removeDuplicates { _, author in
      heard.append("duplicates")
      heard.append(name(of: author))
    }
    ann.observe(source).removeDuplicates { $0 == $1 }.first { $0 == 1 }.receive { _ in
      heard.append("where")
    }
    ann.observe(source).first { heard.append("first \($0!)") }
    source.send(1, from: bob)
    #expect(heard == ["duplicates", "bob", "where", "first 1"])
  }

  @Test func filteringByAuthor() {
    let isBob = { (author: AnyAuthor) in author === bob }
    check(
      "1b 2b", source.filterAuthor(isBob), { $0.filterAuthor(isBob) },
      { $0.filterAuthor(isBob, $1) }, { $0.filterAuthor(isBob, $1) })
    for (author, from, notFrom) in [(ann, "1a _a", "1b 2b"), (nil, "", "1a 1b _a 2b")] {
      check(
        from, source.from(author), { $0.from(author) }, { $0.from(author, $1) },
        { $0.from(author, $1) })
      check(
        notFrom, source.notFrom(author), { $0.notFrom(author) }, { $0.notFrom(author, $1) },
        { $0.notFrom(author, $1) })
    }
  }

  @Test func selectHandlersTakeNothingOrTheAuthor() {
    var log: [String] = []
    let selected = source.select(2)
    ann.observe(selected) { log.append("source") }
    ann.observe(source).select(2) { log.append("plain") }
    ann.observe(source).select(2) { author in log.append(name(of: author)) }
    ann.observe(source).select(2).receive { log.append("receive") }
    ann.observe(source).select(2).receive { author in log.append(name(of: author)) }
    ann.observe(source).select(2).receive { _ in log.append("ignored") }
    ann.observe(source).select(2).notFrom(ann) { log.append("filtered") }
    source.send(1, from: ann)
    source.send(2, from: bob)
    #expect(log == ["source", "plain", "bob", "receive", "bob", "ignored", "filtered"])
  }

  @Test func handlerThatAcceptsAnythingGetsTheMessage() {
    var log: [String] = []
    ann.observe(source).unwrap().map { $0 + 1 }.receive { log.append("\($0)") }
    let cache = source.unwrap().map { $0 + 1 }.cache()
    source.send(1)
    #expect(log == ["2"] && cache.latestMessage == 2)
  }

  @Test func mapperOfACacheIsACacheWhoseOriginCanBeReplaced() {
    let (first, second) = (Var("a"), Var("bbb"))
    let length = first.new().map { $0.count }
    let lengths = Recorder(length)
    #expect(length.latestMessage == 1)
    length.origin.origin = second
    first <- "aa"
    second <- "bbbb"
    #expect(lengths.messages == [4])
    #expect(length.latestMessage == 4)
  }

  @Test func cacheIsNeverADoubleOptional() {
    let plain = Messenger<Int>()
    let (plainCache, optionalCache) = (plain.cache(), source.cache())
    #expect(type(of: optionalCache.latestMessage) == Int?.self)
    #expect(plainCache.latestMessage == nil)
    plain.send(1)
    source.send(2)
    #expect(plainCache.latestMessage == 1 && optionalCache.latestMessage == 2)
    source.send(nil)
    #expect(optionalCache.latestMessage == nil)
  }

  @Test func observerOfACacheEndsOnItsLatestMessage() {
    let cache = source.cache()
    var heard: [Int?] = []
    withBatch {
      source.send(1)
      ann.observe(cache, includingLatest: true) { heard.append($0) }
    }
    #expect(heard == [nil, 1])
  }

  @Test func transformHoldsItsOriginAndWeakDoesNot() {
    var origin: Messenger<Int>? = Messenger()
    let weak = origin!.weak()
    var filter: Filter? = Filter(origin!) { $0 > 0 }
    let heard = Recorder(weak)
    origin = nil
    filter?.origin.send(1)
    filter = nil
    #expect(weak.origin == nil)
    let replacement = Messenger<Int>()
    weak.origin = replacement
    replacement.send(2)
    #expect(heard.messages == [1, 2])
  }

  @Test func weakCanBeObservedWhileItsDeadOriginsMessageWaits() {
    var origin: Mapper? = source.unwrap(0)
    let weak = origin!.weak()
    let early = Recorder(weak)
    let late = withBatch {
      origin?.send(1)
      origin = nil
      return Recorder(weak)
    }
    #expect(early.messages == [1] && late.messages.isEmpty)
  }

  @Test func longChainOfSourcesRunsAndDiesOnASmallStack() async {
    let heard = await onThread(stackSize: 256 << 10) {
      let root = Messenger<Int>()
      var last = root
      for _ in 0..<2000 { last = last.map { $0 + 1 } }
      let recorder = Recorder(last)
      root.send(0)
      return recorder.messages
    }
    #expect(heard == [2000])
  }

  @Test func assignAndReceiveHoldTheirTargetWeakly() {
    final class Label {
      var text = ""
      var hint: String?
    }
    let name = Var("a")
    var label: Label? = Label()
    let handle = ann.observe(name, includingLatest: true).new().assign(to: \.text, on: label!)
    ann.observe(name).new().assign(to: \.hint, on: label!)
    #expect(label?.text == "a")
    name <- "b"
    #expect(label?.text == "b" && label?.hint == "b")
    label = nil
    name <- "c"
    #expect(!handle.isActive)
  }

  @Test func reusedChainKeepsStateForEachObservation() {
    let level = Var(0)
    let chain = ann.observe(level).new().map { $0 / 10 }.removeDuplicates()
    var heard: [Int] = []
    for _ in 0..<2 { chain.receive { heard.append($0) } }
    ann.observe(level).new { value, _ in heard.append(-value) }
    level <- 11
    level <- 12
    #expect(heard == [1, 1, -11, -12])
  }
}
