import Tidings

private final class Card {
  let (lane, cost) = (Var(0), Var(0))
}

private final class Lane {
  let cards = VarList<Card>()
}

/// One edit through each view, against recomputing it: as plain arrays, and in an observed closure form.
func benchmarkListViews() async {
  for size in [10_000, 100_000] {
    row("One edit among \(size)", "live", "plain", "share", "closure form", "share")
    await compareGroups(10, among: size)
    await compareGroups(1000, among: size)
    await compareFlattened(among: size)
    await compareLimited(among: size)
    await compareSummed(among: size)
    print()
  }
}

private func makeCards(_ size: Int, lanes: Int = 1) -> VarList<Card> {
  var random = Xorshift()
  return VarList(
    (0..<size).map { _ in
      let card = Card()
      card.lane <- random.below(lanes)
      card.cost <- random.below(1_000_000)
      return card
    })
}

/// `make` gives a model and its edit, with either the view or the closure form observed.
private func compare(
  _ name: String,
  _ make: (_ isLive: Bool, Listener) -> (kept: AnyObject, edit: (Int) -> Void, plain: () -> Int)
) async {
  let listener = Listener()
  let (live, closure) = (make(true, listener), make(false, listener))
  var random = Xorshift()
  let times = await measure(
    [
      ({ for _ in 0..<$0 { live.edit(random.below(1 << 30)) } }, 2000),
      ({ _ in sink.pointee &+= live.plain() }, 1),
      ({ _ in closure.edit(random.below(1 << 30)) }, 1),
    ], rounds: 9)
  row(
    name, time(times[0]), milliseconds(times[1]), "1/\(Int(times[1] / times[0]))",
    milliseconds(times[2]), "1/\(Int(times[2] / times[0]))")
  withExtendedLifetime((listener, live.kept, closure.kept)) {}
}

extension Listener {
  fileprivate func keepUp<Source: MessageSource>(with source: Source) -> AnyObject {
    observe(source) { [sink] _ in sink.pointee &+= 1 }
    return source
  }
}

private func compareGroups(_ count: Int, among size: Int) async {
  await compare("grouped, \(count) observed groups: a new key") { isLive, listener in
    let cards = makeCards(size, lanes: count)
    let plain = { Dictionary(grouping: cards.value, by: \.lane.value).sorted { $0.key < $1.key } }
    let edit = { (number: Int) in
      let lane = cards[number % size].lane
      lane <- (lane.value + 1 + number % (count - 1)) % count
    }
    guard isLive else { return (listener.keepUp(with: Derived(plain)), edit, { 0 }) }
    let groups = cards.grouped(by: { $0.lane.value })
    listener.observe(eachOf: groups, source: \.elements) { sink.pointee &+= $1.insertions.count }
    return (groups, edit, { plain().count })
  }
}

private func compareFlattened(among size: Int) async {
  await compare("flattened, 1,000 lists: a card comes or goes") { isLive, listener in
    let lanes = VarList((0..<1000).map { _ in Lane() })
    for lane in lanes.value { lane.cards <- makeCards(size / 1000).value }
    let plain = { lanes.value.flatMap(\.cards.value) }
    var spare: Card?
    let edit = { (number: Int) in
      let cards = lanes[number % 1000].cards
      guard spare != nil || cards.isEmpty else { return spare = cards.remove(at: cards.count / 2) }
      cards.insert(spare.take() ?? Card(), at: cards.count / 2)
    }
    let view = isLive ? lanes.flattened { $0.cards } : LiveList(plain)
    return (listener.keepUp(with: view), edit, { plain().count })
  }
}

private func compareLimited(among size: Int) async {
  await compare("sorted and limited to 20: a new first card") { isLive, listener in
    let cards = makeCards(size)
    let plain = { Array(cards.value.sorted { $0.cost.value < $1.cost.value }.prefix(20)) }
    var lowest = 0
    let edit = { (number: Int) in
      lowest -= 1
      cards[number % size].cost <- lowest
    }
    let view = isLive ? cards.sorted(on: { $0.cost.value }).limited(to: 20) : LiveList(plain)
    return (listener.keepUp(with: view), edit, { plain().count })
  }
}

private func compareSummed(among size: Int) async {
  await compare("summed: a new amount") { isLive, listener in
    let cards = makeCards(size)
    let plain = { cards.value.reduce(0) { $0 + $1.cost.value } }
    let view = isLive ? cards.summed { $0.cost.value } : Derived(plain)
    return (listener.keepUp(with: view), { cards[$0 % size].cost.value += 1 }, plain)
  }
}

@inline(never)
private func append(_ number: Int, to list: VarList<Int>) { list.append(number) }

func benchmarkAppending() async {
  row("Appending to an observed list", "append", "set a Var", "ratio")
  for size in [10_000, 100_000] {
    let appends: Work = { count in
      let (numbers, listener) = (VarList<Int>(), Listener())
      listener.observe(numbers) { [sink] in sink.pointee &+= $0.insertions.count }
      for number in 0..<count { append(number, to: numbers) }
      withExtendedLifetime(listener) {}
    }
    let times = await measure([(appends, size), (variableSets(), size)])
    row("up to \(size) elements", time(times[0]), time(times[1]), ratio(times[0], to: times[1]))
  }
}
