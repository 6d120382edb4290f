import Foundation
import HeapProbe
import TidingsJSON

private struct PlainBoard: Codable {
  struct Card: Codable {
    let id: Int
    let title: String
    let priority: Int
    let isDone: Bool
    let stage: Stage
    let tags: [String]
  }

  let cards: [Card]
}

func benchmarkSaving() async {
  for size in [5_000, 50_000] {
    let (board, encoder) = (ModelBoard(size: size), JSONEncoder())
    encoder.outputFormatting = .sortedKeys
    let data = try! board.jsonData()
    let plain = try! JSONDecoder().decode(PlainBoard.self, from: data)
    precondition(try! encoder.encode(plain) == data)
    let work: [Work] = [
      { _ in sink.pointee &+= try! encoder.encode(plain).count },
      { _ in sink.pointee &+= try! JSONDecoder().decode(PlainBoard.self, from: data).cards.count },
      { _ in sink.pointee &+= try! board.jsonData().count },
      { _ in try! board.restore(fromJSON: data) },
      { _ in try! ModelBoard(size: 0).restore(fromJSON: data) },
      { _ in
        for card in board.cards.value {
          for child in Mirror(reflecting: card).children {
            sink.pointee &+= child.label!.utf8.count
          }
        }
      },
    ]
    let times = await measure(work.map { ($0, 1) }, rounds: 9)
    row("JSON of \(size) cards", "Tidings", "plain structs", "ratio")
    let rows = [
      ("save", 2, 0), ("restore into the same cards", 3, 1), ("restore into none", 4, 1),
      ("Mirror alone, beside a save", 5, 0),
    ]
    for (name, ours, base) in rows {
      row(
        name, milliseconds(times[ours]), milliseconds(times[base]),
        ratio(times[ours], to: times[base]))
    }
    print()
  }
}

/// A board whose patches are applied to a replica.
private final class Pair {
  let board: ModelBoard
  let replica: ModelBoard
  private let feed: PatchFeed
  private let listener = Listener()
  private var counter: Int

  init(size: Int) {
    (board, replica, counter) = (ModelBoard(size: size), ModelBoard(size: size), size)
    feed = try! PatchFeed(board)
    listener.observe(feed) { [replica] in try! replica.apply(patch: $0.data) }
  }

  func next() -> Int {
    counter += 1
    return counter
  }

  var anyOffset: Int { next() &* 7919 % board.cards.count }
}

func benchmarkPatches() async {
  for size in [5_000, 50_000] {
    let pair = Pair(size: size)
    let cards = pair.board.cards
    let edits: KeyValuePairs<String, () -> Void> = [
      "set a card's title": { cards[pair.anyOffset].title <- "Title \(pair.next())" },
      "add a tag to a card": { cards[pair.anyOffset].tags.append("new") },
      "insert a card": { cards.insert(.sample(pair.next()), at: pair.anyOffset) },
      "move a card": { cards.move(from: pair.anyOffset, to: pair.anyOffset) },
      "remove a card": { cards.remove(at: pair.anyOffset) },
    ]
    let save: Work = { _ in sink.pointee &+= try! pair.board.jsonData().count }
    let contenders = edits.map { _, edit -> (Work, Int) in ({ for _ in 0..<$0 { edit() } }, 200) }
    let times = await measure([(save, 1)] + contenders, rounds: 9)
    precondition(try! pair.board.jsonData() == pair.replica.jsonData())
    row("An edit, patch and replica, \(size) cards", "time", "full save", "share")
    for (edit, cost) in zip(edits, times.dropFirst()) {
      row(edit.key, time(cost), milliseconds(times[0]), "1/\(Int(times[0] / cost))")
    }
    print()
  }
}

func benchmarkFeeds() async {
  row("Models, ten times the work", "5,000", "50,000", "ratio")
  let sizes = [5_000, 50_000]
  await compare("making a ChangeFeed", sizes: sizes) { size in
    let board = ModelBoard(size: size)
    return { _ = try! ChangeFeed(board) }
  }
  await compare("making a PatchFeed", sizes: sizes) { size in
    let board = ModelBoard(size: size)
    return { _ = try! PatchFeed(board) }
  }
  await compare("editing every card under a ChangeFeed", sizes: sizes) { size in
    let (board, listener) = (ModelBoard(size: size), Listener())
    let feed = try! ChangeFeed(board)
    listener.observe(feed) { sink.pointee &+= $0.edits.count }
    return {
      for card in board.cards.value { card.priority.value += 1 }
      withExtendedLifetime((feed, listener)) {}
    }
  }
  await compare("the same in one batch, to a replica", sizes: sizes) { size in
    let pair = Pair(size: size)
    return { withBatch { for card in pair.board.cards.value { card.priority.value += 1 } } }
  }
  await compare("a shuffle, to a replica", sizes: sizes) { size in
    let pair = Pair(size: size)
    return { pair.board.cards <- pair.board.cards.value.shuffled() }
  }
  let board = ModelBoard(size: 50_000)
  let before = heap_bytes_in_use()
  let feed = try! ChangeFeed(board)
  row("a feed, for a card of five members", "\((heap_bytes_in_use() - before) / 50_000) B")
  withExtendedLifetime((board, feed)) {}
}

/// A set that names its author notes that author for feeds, from the time the process has made one.
func benchmarkNamedSets() async {
  let (number, listener) = (Var(0), Listener())
  listener.observe(number) { sink.pointee &+= $0.new }
  let unnamed: Work = { for count in 0..<$0 { number <- count } }
  let named: Work = { for count in 0..<$0 { number.set(count, as: listener) } }
  row("A Var that no feed covers", "set", "set(_:as:)", "ratio")
  for name in ["so far", "once a feed has been made"] {
    let times = await measure([(unnamed, 200_000), (named, 200_000)])
    row(name, time(times[0]), time(times[1]), ratio(times[1], to: times[0]))
    _ = try! ChangeFeed(ModelBoard(size: 1))
  }
}
