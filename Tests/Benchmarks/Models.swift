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
    let indexed = ModelBoard(size: size)
    let history = try! UndoHistory(indexed)
    let work: [Work] = [
      { _ in sink.pointee &+= try! encoder.encode(plain).count },
      { _ in sink.pointee &+= try! JSONDecoder().decode(PlainBoard.self, from: data).cards.count },
      { _ in sink.pointee &+= try! board.jsonData().count },
      { _ in try! board.restore(fromJSON: data) },
      { _ in try! ModelBoard(size: 0).restore(fromJSON: data) },
      { _ in sink.pointee &+= try! indexed.jsonData().count },
      { _ in try! indexed.restore(fromJSON: data) },
    ]
    let times = await measure(work.map { ($0, 1) }, rounds: 9)
    row("JSON of \(size) cards", "Tidings", "plain structs", "ratio")
    let rows = [
      ("save", 2, 0), ("restore into the same cards", 3, 1), ("restore into none", 4, 1),
      ("save, with an index", 5, 0), ("restore, with an index", 6, 1),
    ]
    for (name, ours, base) in rows {
      row(
        name, milliseconds(times[ours]), milliseconds(times[base]),
        ratio(times[ours], to: times[base]))
    }
    extendLifetime(history)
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
    let (encoder, decoder) = (JSONEncoder(), JSONDecoder())
    let card = try! decoder.decode(PlainBoard.Card.self, from: cards[size - 1].jsonData())
    let plain: Work = {
      for _ in 0..<$0 {
        sink.pointee &+= try! decoder.decode(PlainBoard.Card.self, from: encoder.encode(card)).id
      }
    }
    let contenders = edits.map { _, edit -> (Work, Int) in ({ for _ in 0..<$0 { edit() } }, 200) }
    let times = await measure([(plain, 200)] + contenders)
    precondition(try! pair.board.jsonData() == pair.replica.jsonData())
    row("An edit, patch and replica, \(size) cards", "time", "plain card", "ratio")
    for (edit, cost) in zip(edits, times.dropFirst()) {
      row(edit.key, time(cost), time(times[0]), ratio(cost, to: times[0]))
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
}

func benchmarkReaders() async {
  row("Heap for each card", "a ChangeFeed", "a PatchFeed", "an UndoHistory", "a ModelTree")
  for size in [5_000, 50_000] {
    let board = ModelBoard(size: size)
    let makers: [() throws -> AnyObject] = [
      { try ChangeFeed(board) }, { try PatchFeed(board) }, { try UndoHistory(board) },
      { try ModelTree(board) },
    ]
    let readers = makers.map { make in
      let before = Int(heap_bytes_in_use())
      return (reader: try! make(), bytes: "\((Int(heap_bytes_in_use()) - before) / size) B")
    }
    row(
      "\(size) cards, each in addition", readers[0].bytes, readers[1].bytes, readers[2].bytes,
      readers[3].bytes)
    extendLifetime((board, readers))
  }
}

func benchmarkTree() async {
  row("A ModelTree, 1,000 times", "5,000", "50,000", "ratio")
  let operations: KeyValuePairs<String, (ModelTree, ModelBoard, ModelCard) -> Void> = [
    "lookup by id": { tree, _, card in
      precondition(tree.element(ModelCard.self, id: card.id) === card)
    },
    "parent(of:)": { tree, board, card in precondition(tree.parent(of: card) === board) },
    "move, and read all": { tree, board, card in
      try! tree.move(card, to: board.cards, at: (card.id + sink.pointee & 0xFFFF) % 5_000)
      sink.pointee &+= tree.all(ModelCard.self).count + 1
    },
  ]
  for (name, operation) in operations {
    await compare(name, sizes: [5_000, 50_000]) { size in
      let board = ModelBoard(size: size)
      let (tree, cards) = (try! ModelTree(board), (0..<1000).map { board.cards[$0 * 7919 % size] })
      return { for card in cards { operation(tree, board, card) } }
    }
  }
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
