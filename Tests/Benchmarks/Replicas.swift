import Foundation
import HeapProbe
import TidingsSync

private final class SyncCard: IdentifiedContainer {
  let id: Int
  let title = Var("")
  let priority = Var(0)
  let isDone = Var(false)
  let tags = VarList<String>()

  init(id: Int) { self.id = id }
}

private final class SyncBoard: VarContainer { let cards = VarList<SyncCard>() }

private struct PlainBoard: Codable {
  struct Card: Codable {
    let id: Int
    let title: String
    let priority: Int
    let isDone: Bool
    let tags: [String]
  }

  let cards: [Card]
}

/// A board with its replica, and seeded edits for it.
private final class Site {
  private static let words =
    "pack sea hills call plan fix buy read write book send draft check clean order paint".split(
      separator: " ")
  private static let tags = "home work urgent later bug idea trip money".split(separator: " ").map(
    String.init)

  let board = SyncBoard()
  private(set) var replica: Replica!
  let listener = Listener()
  private var state: UInt64
  private var lastID = 0

  init(_ seed: Int, cards: Int = 0, opening data: Data? = nil) {
    state = UInt64(seed)
    if cards > 0 { addCards(cards) }
    lastID += seed * 1_000_000
    replica = try! Replica(board, document: "board", as: "user \(seed)")
    if let data { try! replica.merge(data) }
  }

  func below(_ limit: Int) -> Int {
    state = state &* 6_364_136_223_846_793_005 &+ 1_442_695_040_888_963_407
    return Int(state >> 33) % limit
  }

  var anyOffset: Int { below(board.cards.count) }
  var title: String { "\(Self.words[below(16)]) \(Self.words[below(16)]) \(10 + below(90))" }

  private func card() -> SyncCard {
    let (card, tag) = (SyncCard(id: lastID), below(8))
    lastID += 1
    card.title <- title
    card.priority <- below(5)
    card.isDone <- below(10) < 3
    card.tags <- [Self.tags[tag], Self.tags[(tag + 1 + below(7)) % 8]]
    return card
  }

  func addCards(_ count: Int) { board.cards.append(contentsOf: (0..<count).map { _ in card() }) }

  /// Half are titles, a fifth priorities, and a tenth each flags and moves. The rest insert and remove, or are titles too.
  func edit(_ count: Int, resizing: Bool) {
    for _ in 0..<count {
      switch below(20) {
      case 0..<4: board.cards[anyOffset].priority <- below(5)
      case 4, 5: board.cards[anyOffset].isDone <- below(2) == 0
      case 6, 7: board.cards.move(from: anyOffset, to: anyOffset)
      case 8 where resizing: board.cards.insert(card(), at: anyOffset)
      case 9 where resizing: board.cards.remove(at: anyOffset)
      default: board.cards[anyOffset].title <- title
      }
    }
  }
}

func benchmarkDeltas() async {
  for size in [10_000, 100_000] {
    let ann = Site(1, cards: size)
    let (bob, alone) = (Site(2, opening: ann.replica.data()), Site(1, cards: size).board)
    var sizes: [Int] = []
    for (sender, receiver) in [(ann, bob), (bob, ann)] {
      sender.listener.observe(sender.replica) { [unowned receiver] in
        let data = $0.data
        sizes.append(data.count)
        try! receiver.replica.merge(data)
      }
    }
    let (encoder, decoder) = (JSONEncoder(), JSONDecoder())
    let card = try! decoder.decode(PlainBoard.Card.self, from: ann.board.cards[size - 1].jsonData())
    let plain: Work = {
      for _ in 0..<$0 {
        sink.pointee &+= try! decoder.decode(PlainBoard.Card.self, from: encoder.encode(card)).id
      }
    }
    func setTitle(_ site: Site) { site.board.cards[site.anyOffset].title <- site.title }
    let edits: KeyValuePairs<String, () -> Void> = [
      "set a title": { setTitle(ann) },
      "set a title, taking turns": { setTitle(sizes.count % 2 == 0 ? ann : bob) },
      "move a card": { ann.board.cards.move(from: ann.anyOffset, to: ann.anyOffset) },
      "the same move twice, with no replica": {
        for _ in 0..<2 { alone.cards.move(from: ann.anyOffset, to: ann.anyOffset) }
      },
      "add a tag": { ann.board.cards[ann.anyOffset].tags.append("new") },
      "insert a card": { ann.addCards(1) },
      "remove a card": { ann.board.cards.remove(at: ann.anyOffset) },
    ]
    row("edit, delta and merge, \(size) cards", "time", "plain card", "ratio", "bytes (most)")
    for (name, edit) in edits {
      for _ in 0..<4 { edit() }
      sizes = []
      let times = await measure([({ for _ in 0..<$0 { edit() } }, 200), (plain, 200)])
      let bytes = sizes.isEmpty ? "" : "\(sizes.reduce(0, +) / sizes.count) (\(sizes.max()!))"
      row(name, time(times[0]), time(times[1]), ratio(times[0], to: times[1]), bytes)
    }
    precondition(try! ann.board.jsonData() == bob.board.jsonData())
    print()
  }
}

func benchmarkReplicas() async {
  row("size of data()", "bytes", "JSON", "ratio")
  func sizeRow(_ name: String, _ site: Site) {
    let sizes = [site.replica.data().count, try! site.board.jsonData().count]
    row(name, "\(sizes[0])", "\(sizes[1])", ratio(Double(sizes[0]), to: Double(sizes[1])))
  }
  for size in [10_000, 100_000] {
    let filled = Site(0)
    filled.addCards(size)
    sizeRow("\(size) cards in a start", Site(1, cards: size))
    sizeRow("\(size) cards, inserted", filled)
  }
  let worn = Site(1, cards: 1000)
  for (count, total) in [(100_000, "100,000"), (900_000, "1,000,000")] {
    worn.edit(count, resizing: false)
    sizeRow("1,000 cards after \(total) edits", worn)
  }
  print()
  for size in [10_000, 100_000] {
    let site = Site(1, cards: size)
    let (data, json) = (site.replica.data(), try! site.board.jsonData())
    let before = heap_bytes_in_use()
    let opened = Site(2, opening: data)
    let heap = Int(heap_bytes_in_use() - before) / opened.board.cards.count
    // Releasing is not measured.
    var kept: [Any] = []
    let work: [Work] = [
      { _ in kept.append(try! JSONDecoder().decode(PlainBoard.self, from: json)) },
      { _ in kept.append(Site(2, opening: data)) },
      { _ in sink.pointee &+= site.replica.data().count },
      { _ in kept = [] },
    ]
    let times = await measure(work.map { ($0, 1) }, rounds: 7)
    row("\(size) cards", "Tidings", "decoding JSON", "ratio")
    row("open", milliseconds(times[1]), milliseconds(times[0]), ratio(times[1], to: times[0]))
    row("data()", milliseconds(times[2]), milliseconds(times[0]), ratio(times[2], to: times[0]))
    row("heap for each card, with the card", "\(heap) B", "", "")
    print()
  }
}

func benchmarkCatchingUp() async {
  row("offline edits on each side, to as many cards", "both merges", "for each edit", "bytes")
  for size in [10_000, 100_000] {
    let data = Site(1, cards: size).replica.data()
    var results: [(time: Double, bytes: Int)] = []
    for _ in 0..<3 {
      let sites = [2, 3].map { Site($0, opening: data) }
      for site in sites { site.edit(size, resizing: true) }
      let start = DispatchTime.now().uptimeNanoseconds
      let news = [0, 1].map { sites[$0].replica.data(since: sites[1 - $0].replica.version) }
      for index in [0, 1] { try! sites[index].replica.merge(news[1 - index]) }
      results.append(
        (Double(DispatchTime.now().uptimeNanoseconds - start), news[0].count + news[1].count))
      precondition(try! sites[0].board.jsonData() == sites[1].board.jsonData())
    }
    let median = results.sorted { $0.time < $1.time }[1]
    row(
      "\(size)", milliseconds(median.time), time(median.time / Double(2 * size)), "\(median.bytes)")
  }
}
