import TestSupport
import Testing

/// Random chains of the transforms that count, end and branch, in both forms, beside a plain model on arrays.
@Suite struct RandomChainTests {
  /// Messages with the number of the send that led to each, and the send after which no more can come.
  private struct Plain {
    var events: [(time: Int, value: Int, author: String)]
    var end = Int.max

    func prefix(_ count: Int) -> Plain {
      guard count <= events.count else { return self }
      return Plain(events: Array(events[..<count]), end: count == 0 ? -1 : events[count - 1].time)
    }
  }

  private struct Forms {
    var source: Messenger<Int>
    var chain: ObservationTransformer<Int>
    var plain: Plain
  }

  @Test func bothFormsEqualThePlainModel() {
    var (messages, endings) = (0, 0)
    let count = randomProgramCount(or: 400)
    for seed in 0..<count {
      var random = SeededRandom(seed: seed)
      let (observer, people) = (Person(), ["ann", "bob"].map(Person.init))
      // Each step has sources of its own, so that no send reaches a handler twice, in an order that is left open.
      let sources = (0..<11).map { _ in Messenger<Int>() }
      let script = (0..<90).map { _ in
        (source: max(0, random.below(15) - 4), value: random.below(6), by: people[random.below(2)])
      }
      let plains = sources.indices.map { index in
        let sends = script.enumerated().filter { $1.source == index }
        return Plain(events: sends.map { ($0, $1.value, $1.by.name) })
      }
      var forms = Forms(source: sources[0], chain: observer.observe(sources[0]), plain: plains[0])
      for step in 0...random.below(5) {
        let own = (2 * step + 1...2 * step + 2).map { (source: sources[$0], plain: plains[$0]) }
        extend(&forms, with: own, using: &random)
      }
      let shared = Recorder(forms.source)
      var heard: [String] = []
      let handle = forms.chain.receive { heard.append("\($0)\(name(of: $1))") }
      for (time, send) in script.enumerated() {
        sources[send.source].send(send.value, from: send.by)
        let isOpen = time < forms.plain.end
        #expect(handle.isActive == isOpen, "seed \(seed)")
        #expect(shared.isActive == isOpen || forms.plain.end < 0, "seed \(seed)")
      }
      let wanted = forms.plain.events.map { "\($0.value)\($0.author)" }
      #expect(heard == wanted, "seed \(seed)")
      #expect(zip(shared.messages, shared.names).map { "\($0)\($1)" } == wanted, "seed \(seed)")
      (messages, endings) = (messages + wanted.count, endings + (handle.isActive ? 0 : 1))
      withExtendedLifetime((observer, people, forms)) {}
    }
    #expect(messages > count * 3 && endings > count / 10)
  }

  private func extend(
    _ forms: inout Forms, with own: [(source: Messenger<Int>, plain: Plain)],
    using random: inout SeededRandom
  ) {
    let (source, chain, count) = (forms.source, forms.chain, random.below(7))
    var plain = forms.plain
    switch random.below(7) {
    case 0:
      forms = Forms(
        source: source.prefix(count), chain: chain.prefix(count), plain: plain.prefix(count))
    case 1:
      plain.events = Array(plain.events.dropFirst(count))
      forms = Forms(source: source.dropFirst(count), chain: chain.dropFirst(count), plain: plain)
    case 2:
      var total = count
      for index in plain.events.indices {
        total += plain.events[index].value
        plain.events[index].value = total
      }
      forms = Forms(source: source.scan(count, +), chain: chain.scan(count, +), plain: plain)
    case 3:
      let isNear = { (last: Int, next: Int) in abs(last - next) < 2 }
      plain.events = plain.events.reduce(into: []) { kept, event in
        if kept.last.map({ isNear($0.value, event.value) }) != true { kept.append(event) }
      }
      forms = Forms(
        source: source.removeDuplicates(by: isNear), chain: chain.removeDuplicates(by: isNear),
        plain: plain)
    case 4:
      plain.events.removeAll { $0.value < count }
      forms = Forms(
        source: source.first { $0 >= count }, chain: chain.first { $0 >= count },
        plain: plain.prefix(1))
    case 5:
      let other = own[0].plain.prefix(count + 1)
      plain.events = (plain.events + other.events).sorted { $0.time < $1.time }
      plain.end = max(plain.end, other.end)
      forms = Forms(
        source: source.merge(with: own[0].source.prefix(count + 1)),
        chain: chain.merge(with: own[0].source.prefix(count + 1)), plain: plain)
    default:
      let select = { (value: Int) in value % 3 == 2 ? nil : own[value % 3].source.prefix(count) }
      var switched = Plain(events: [], end: plain.end)
      for (index, choice) in plain.events.enumerated() where choice.value % 3 != 2 {
        let until = index + 1 < plain.events.count ? plain.events[index + 1].time : .max
        let events = own[choice.value % 3].plain.events.filter { choice.time..<until ~= $0.time }
        let inner = Plain(events: events).prefix(count)
        switched.events += inner.events
        if until == .max { switched.end = max(plain.end, inner.end) }
      }
      forms = Forms(
        source: source.switchMap(select), chain: chain.switchMap(select), plain: switched)
    }
  }
}
