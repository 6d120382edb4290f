import Foundation
import HeapProbe
import Tidings

private final class Card: Identifiable {
  let id: Int
  let title: Var<String>
  let priority: Var<Int>

  init(_ id: Int, using random: inout some RandomNumberGenerator) {
    let words = ["fix", "write", "test", "plan", "ship", "read", "call", "draw"]
    self.id = id
    title = Var("\(words.randomElement(using: &random)!) item \(id)")
    priority = Var(Int.random(in: 0..<1000, using: &random))
  }

  func matches(_ query: String, isByPrefix: Bool) -> Bool {
    isByPrefix ? title.value.hasPrefix(query) : title.value.contains(query)
  }
}

/// Cards, and an observed live list of those that match a query, by priority.
private final class Board {
  let cards: VarList<Card>
  let query: Var<String>
  private let visible: LiveList<Card>
  private let isByPrefix: Bool
  private let listener = Listener()
  private var random = Xorshift()
  private var nextID: Int

  init(size: Int, query text: String = "i", isByPrefix: Bool = false) {
    let (query, sink) = (Var(text), sink)
    var random = Xorshift(state: 7)
    (self.query, self.isByPrefix, nextID) = (query, isByPrefix, size)
    cards = VarList((0..<size).map { Card($0, using: &random) })
    visible = cards.filtered { $0.matches(query.value, isByPrefix: isByPrefix) }
      .sorted(on: { $0.priority.value })
    listener.observe(visible) { sink.pointee &+= $0.insertions.count }
  }

  var anyOffset: Int { Int.random(in: 0..<cards.count, using: &random) }

  func makeCard() -> Card {
    nextID += 1
    return Card(nextID, using: &random)
  }

  func edit(_ card: Card) { card.priority <- Int.random(in: 0..<1000, using: &random) }

  func shuffled() -> [Card] { cards.value.shuffled(using: &random) }

  /// What the live list saves.
  func recompute(for query: String) {
    let matches = cards.value.filter { $0.matches(query, isByPrefix: isByPrefix) }
    sink.pointee &+= matches.sorted { $0.priority.value < $1.priority.value }.count
  }
}

func benchmarkListEdits() async {
  await compareSingleEdits(among: 100_000)
  print()
  await compareSingleEdits(among: 1_000_000)
}

private func compareSingleEdits(among size: Int) async {
  let board = Board(size: size)
  let edits: KeyValuePairs<String, () -> Void> = [
    "insert a card": { board.cards.insert(board.makeCard(), at: board.anyOffset) },
    "remove a card": { board.cards.remove(at: board.anyOffset) },
    "move a card": { board.cards.move(from: board.anyOffset, to: board.anyOffset) },
    "change a card's key": { board.edit(board.cards[board.anyOffset]) },
    "change a card's text": {
      let title = board.cards[board.anyOffset].title
      title <- title.value == "none" ? "item" : "none"
    },
  ]
  let recompute: Work = { _ in board.recompute(for: "i") }
  let contenders = edits.map { _, edit -> (Work, Int) in ({ for _ in 0..<$0 { edit() } }, 300) }
  let times = await measure([(recompute, 1)] + contenders, rounds: size > 100_000 ? 3 : 9)
  row("One edit among \(size) cards", "live", "recompute", "share")
  for (edit, cost) in zip(edits, times.dropFirst()) {
    row(edit.key, time(cost), milliseconds(times[0]), "1/\(Int(times[0] / cost))")
  }
}

func benchmarkListQueries() async {
  await compareQueries(among: 10_000, isByPrefix: false)
  print()
  await compareQueries(among: 10_000, isByPrefix: true)
  print()
  await compareQueries(among: 100_000, isByPrefix: false)
  print()
  await compareQueries(among: 100_000, isByPrefix: true)
}

private func compareQueries(among size: Int, isByPrefix: Bool) async {
  row(
    "A new query among \(size), by \(isByPrefix ? "hasPrefix" : "contains")", "live", "recompute",
    "ratio")
  let all = isByPrefix ? "" : "i"
  let kinds: KeyValuePairs<String, [String]> = [
    "typing a word, and deleting it": [all, "t", "te", "tes", "test", "tes", "te", "t"],
    "one eighth, then another": ["fix", "plan"], "all, then an eighth": [all, "fix"],
    "all, then none": [all, "q"],
  ]
  for (name, queries) in kinds {
    let board = Board(size: size, query: queries.last!, isByPrefix: isByPrefix)
    let live: Work = { _ in for query in queries { board.query <- query } }
    let plain: Work = { _ in for query in queries { board.recompute(for: query) } }
    let times = await measure(
      [(live, queries.count), (plain, queries.count)], rounds: size > 10_000 ? 3 : 21)
    row(name, milliseconds(times[0]), milliseconds(times[1]), ratio(times[0], to: times[1]))
  }
}

func benchmarkListScaling() async {
  row("Lists, ten times the work", "10,000", "100,000", "ratio")
  await compare("for scale: a plain filter and sort of a shuffle") { size in
    let board = Board(size: size)
    board.cards <- board.shuffled()
    return { board.recompute(for: "i") }
  }
  await compare("assigning a shuffle") { size in
    let board = Board(size: size)
    var orders = [board.shuffled(), board.shuffled()]
    return {
      orders.reverse()
      board.cards <- orders[0]
    }
  }
  await compare("appends in one batch, then removing all") { size in
    let board = Board(size: 0)
    let cards = (0..<size).map { _ in board.makeCard() }
    return {
      withBatch { for card in cards { board.cards.append(card) } }
      board.cards.removeAll()
    }
  }
  await compare("appends to an observed VarList<Int>, one by one") { size in
    let (numbers, listener) = (VarList<Int>(), Listener())
    listener.observe(numbers) { sink.pointee &+= $0.insertions.count }
    return {
      for number in 0..<size { numbers.append(number) }
      withExtendedLifetime(listener) { numbers.removeAll() }
    }
  }
  await compare("editing every card in one batch") { size in
    let board = Board(size: size)
    return { withBatch { board.cards.value.forEach(board.edit) } }
  }
  await compare("replacing every value in one batch") { size in
    let (numbers, listener) = (VarList(0..<size), Listener())
    let live = numbers.filtered { $0 % 2 == 0 }.sorted(on: { $0 % 1000 })
    listener.observe(live) { sink.pointee &+= $0.insertions.count }
    return {
      withBatch { for offset in 0..<size { numbers[offset] += size + 1 } }
      withExtendedLifetime((live, listener)) {}
    }
  }
  await compare("observing each card, and stopping") { size in
    let (board, listener) = (Board(size: size), Listener())
    return { listener.observe(eachOf: board.cards, source: \.title) { _, _ in }.cancel() }
  }
}

func benchmarkListMemory() {
  let (size, query, listener) = (100_000, Var("i"), Listener())
  var random = Xorshift()
  let cards = (0..<size).map { Card($0, using: &random) }
  var kept: [Any] = []
  func stage<List: ListSource>(_ name: String, _ make: () -> List) -> List {
    let before = heap_bytes_in_use()
    let list = make()
    sink.pointee &+= list.count
    row(name, "\((heap_bytes_in_use() - before) / Int64(size)) B")
    kept.append(list)
    return list
  }
  row("Lists, memory", "per element")
  let list = stage("a VarList") { VarList(cards.lazy.map { $0 }) }
  _ = stage("its rows, and a filter that reads no Var") { list.filtered { $0.id >= 0 } }
  _ = stage("another such filter") { list.filtered { $0.id >= 0 } }
  _ = stage("a filter that reads two Vars") { list.filtered { $0.title.value != query.value } }
  _ = stage("another such filter") { list.filtered { $0.title.value != query.value } }
  _ = stage("a sort that reads one Var") { list.sorted(on: { $0.priority.value }) }
  _ = stage("a map to Int that reads no Var") { list.mapped(\.id) }
  _ = stage("the closure form") { LiveList { list.value.reversed() } }
  _ = stage("observe(eachOf:)") {
    listener.observe(eachOf: list, source: \.title) { _, _ in }
    return list
  }
  withExtendedLifetime((kept, listener, cards)) {}
}
