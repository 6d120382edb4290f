import Foundation
import SampleModel
import TestSupport
import TidingsSync

/// Three to five devices that edit at random, on a network that does all that a network can, or over links.
final class Simulation {
  /// One launch of the app.
  final class Launch {
    let board: Board?
    let oldBoard: OldBoard?
    let replica: Replica
    let history: UndoHistory
    let feed: ChangeFeed
    let editor: RandomEditor?
    let watcher = Person()
    let number: Int
    /// The ids of the sites that its deltas have had edits of.
    var ownSites: Set<UInt64> = []

    init(_ model: some VarContainer, seed: Int, number: Int, clock: @escaping () -> Date) throws {
      (board, oldBoard, self.number) = (model as? Board, model as? OldBoard, number)
      replica = try Replica(
        model, document: "trip", as: "device", name: { ($0 as? Person)?.name }, now: clock)
      (history, feed) = (try UndoHistory(model), try ChangeFeed(model))
      editor = board.map { RandomEditor(of: $0, seed: seed, firstID: number * 1000) }
    }
  }

  struct Failure: Error, CustomStringConvertible { let description: String }

  private var random: SeededRandom
  private var launches: [Launch] = []
  private var launchCount = 0
  private var (now, skews) = (0.0, [Double]())
  /// What is on its way to each device.
  private var mail: [[Data]] = []
  private var allDeltas: [Data] = []
  private var backups: [Data] = []
  /// In some runs an id stands for one object, and nothing is erased, so that each edit can be followed.
  private let isAudited: Bool
  private let audit = Audit()
  private let hasOldVersion: Bool
  /// If there is one, it takes the place of the mail.
  private var network: Network?

  static func run(seed: Int, isLinked: Bool) throws {
    try withSeededIdentities(seed) { try Simulation(seed: seed, isLinked: isLinked).run() }
  }

  private init(seed: Int, isLinked: Bool) throws {
    random = SeededRandom(seed: seed)
    (isAudited, hasOldVersion) = (random.below(3) > 0, random.below(3) == 0)
    let count = 3 + random.below(3)
    skews = (0..<count).map { _ in [0, 0, 3, -1e8, 1e8][random.below(5)] }
    mail = skews.map { _ in [] }
    for device in 0..<count {
      launches.append(try launch(device, isSeeded: device == 0 || random.below(2) == 0))
    }
    if isLinked { network = try Network(seed: seed, count: count) { [unowned self] in launches } }
  }

  private func launch(_ device: Int, isSeeded: Bool) throws -> Launch {
    launchCount += 1
    // Some lists of seeds were set, and some never were.
    let board = isSeeded ? Board(Card(1, "seed"), Card(2 + random.below(2), "seed")) : Board()
    if isSeeded {
      if random.below(2) == 0 { board.cards <- (1...2 + random.below(3)).map { Card($0, "seed") } }
      board.cards[0].subtasks <- [Card(9, "seed")]
      board.cards[1].tags <- ["x", "y", "z"].dropLast(isAudited ? 0 : random.below(2))
      board.look.notes <- ["Pack the bag", "Pack"][isAudited ? 0 : random.below(2)]
      board.look.scores <- ["a": isAudited ? 1 : random.below(2)]
      if random.below(3) == 0 { board.name <- "Trip \(random.below(2))" }
    }
    let clock = { [unowned self] in Date(timeIntervalSince1970: 1e9 + now + skews[device]) }
    let launch =
      hasOldVersion && device == 2
      ? try Launch(OldBoard(), seed: 0, number: launchCount, clock: clock)
      : try Launch(board, seed: random.below(.max), number: launchCount, clock: clock)
    launch.editor?.copies = !isAudited
    launch.watcher.observe(launch.replica) { [unowned self, unowned launch] delta in
      allDeltas.append(delta.data)
      launch.ownSites.formUnion(delta.data.edits.flatMap(\.keys))
      for other in mail.indices where network == nil && other != device && random.below(6) > 0 {
        mail[other].append(delta.data)
      }
    }
    if isAudited { audit.follow(launch) }
    guard !isAudited, let board = launch.board else { return launch }
    launch.watcher.observe(board.cards) { [unowned board] _ in
      board.cards.value.first?.due <- board.cards.count
    }
    return launch
  }

  private func run() throws {
    // Devices on different sides of a partition don't hear each other.
    var isCutOff = skews.map { _ in false }
    for _ in 0..<20 + random.below(80) {
      now += Double(random.below(3))
      for _ in 0..<3 { try network?.step() }
      let (device, other) = (random.below(launches.count), random.below(launches.count))
      switch random.below(20) {
      case 0..<9: edit(launches[device])
      case 9..<14 where !isCutOff[device]:
        for _ in 0..<random.below(8) where !mail[device].isEmpty {
          let index = random.below(3) == 0 ? random.below(mail[device].count) : 0
          try launches[device].replica.merge(
            random.below(8) == 0 ? mail[device][index] : mail[device].remove(at: index))
        }
      case 14, 15:
        if isCutOff[device] == isCutOff[other] { try pull(launches[device], from: launches[other]) }
      case 16: isCutOff[device].toggle()
      case 17:
        backups.append(launches[device].replica.data())
        guard let board = launches[device].board else { continue }
        let copy = try Device("copy", Board(), time: 2e9)
        try copy.replica.merge(backups.last!)
        if try copy.json != board.json {
          throw Failure(description: "A model differs from its own data.")
        }
      case 18:
        // A restart from its own file, from a copy of another's, or from a backup.
        backups.append(launches[device].replica.data())
        let file = [
          backups.last!, launches[other].replica.data(), backups.randomElement(using: &random)!,
        ][max(0, random.below(5) - 2)]
        try network?.disconnect(device: device)
        launches[device] = try launch(device, isSeeded: random.below(3) == 0)
        try launches[device].replica.merge(file)
      default: settleConflict(on: launches[device])
      }
    }
    try finish()
  }

  private func pull(_ launch: Launch, from other: Launch) throws {
    try launch.replica.merge(other.replica.data(since: launch.replica.version))
  }

  private func edit(_ launch: Launch) {
    if isAudited { audit.willEdit(launch) }
    guard let editor = launch.editor else { return edit(launch.oldBoard!, of: launch) }
    let author = editor.authors.randomElement(using: &random)
    switch random.below(10) {
    case 0: launch.history.undo(by: author)
    case 1 where random.below(2) == 0: launch.history.redo(by: author)
    case 2:
      editor.board.allCards.randomElement(using: &random)?.title.set(
        "t\(random.below(1000))", as: author)
    case 3...5 where !isAudited: editFreely(launch, editor, as: author)
    default: editor.act()
    }
  }

  /// Edits that the audit couldn't follow: ids that devices share, restores, and merges in the middle of a batch.
  private func editFreely(_ launch: Launch, _ editor: RandomEditor, as author: AnyAuthor?) {
    let (board, id) = (editor.board, 20 + random.below(3))
    let list = board.lists[
      random.below(2) == 0
        ? random.below(2) * (board.lists.count - 1) : random.below(board.lists.count)]
    switch random.below(7) {
    case 0...2:
      guard !list.value.contains(where: { $0.id == id }) else { return }
      list.insert(Card(id, "t\(random.below(3))"), at: random.below(list.count + 1), as: author)
    case 3, 4:
      guard let card = board.allCards.filter({ $0.id == id }).randomElement(using: &random) else {
        return
      }
      try? ModelTree(board).move(card, to: list, at: 0, as: author)
    case 5:
      guard let other = launches.randomElement(using: &random)?.board else { return }
      try! board.restore(fromJSON: other.jsonData(), as: author)
    default:
      withBatch(as: author) {
        editor.act()
        try! pull(launch, from: launches.randomElement(using: &random)!)
        editor.act()
      }
    }
  }

  private func edit(_ board: OldBoard, of launch: Launch) {
    let card = board.cards.value.flatMap(\.tree).randomElement(using: &random)
    switch random.below(7) {
    case 0: card?.title <- "old \(random.below(1000))"
    case 1: card?.due <- 5
    case 2: board.look.notes <- "old " + board.look.notes.value
    case 3: board.look.shapes <- board.look.shapes.value.shuffled(using: &random)
    case 4: if !board.cards.isEmpty { board.cards.remove(at: random.below(board.cards.count)) }
    case 5: launch.history.undo()
    default:
      launchCount += 1
      (card?.subtasks ?? board.cards).append(.init(id: launchCount * 1000))
    }
  }

  private func settleConflict(on launch: Launch) {
    if isAudited { audit.willEdit(launch) }
    if !isAudited && random.below(3) == 0 { return launch.replica.emptyTrash() }
    guard let conflict = launch.replica.conflicts.value.randomElement(using: &random) else {
      return
    }
    if isAudited || random.below(2) == 0 {
      launch.replica.revive(conflict)
    } else {
      launch.replica.dismiss(conflict)
    }
  }

  private func finish() throws {
    let first = launches[0]
    for launch in launches {
      if let board = launch.board { launch.watcher.stopObserving(board.cards) }
    }
    for backup in backups { try first.replica.merge(backup) }
    if let viewer = try network?.settle() {
      try compare(viewer.model, viewer.replica, with: first)
    } else {
      for launch in launches.dropFirst() { try pull(first, from: launch) }
      for launch in launches.dropFirst() { try pull(launch, from: first) }
    }
    // One more gets the saved state, and one the starts and then each delta by itself, in any order.
    let latecomers = try (0..<2).map { _ in try Device("late", Board(), time: 2e9) }
    try latecomers[0].replica.merge(first.replica.data())
    for data in (allDeltas + backups).shuffled(using: &random) {
      try latecomers[1].replica.merge(data)
    }
    try latecomers[1].replica.merge(first.replica.data(since: latecomers[1].replica.version))
    if let old = launches.first(where: { $0.oldBoard != nil }) {
      let relayed = try Device("late", Board(), time: 2e9)
      try relayed.replica.merge(old.replica.data())
      try compare(relayed.model, relayed.replica, with: first)
    }
    for device in latecomers { try compare(device.model, device.replica, with: first) }
    for launch in launches { try compare(launch.board, launch.replica, with: first) }
    if isAudited { try audit.check(first) }
  }

  private func compare(_ board: Board?, _ replica: Replica, with first: Launch) throws {
    if let board, try board.json != first.board!.json {
      throw Failure(description: "The models differ:\n\(try board.json)\n\(try first.board!.json)")
    }
    let conflicts = [replica, first.replica].map(\.conflicts.value)
    if Set(conflicts[0].map(\.id)) != Set(conflicts[1].map(\.id))
      || board != nil && conflicts[0] != conflicts[1]
    {
      throw Failure(description: "The conflicts differ:\n\(conflicts[0])\n\(conflicts[1])")
    }
    if replica.isWaiting { throw Failure(description: "A replica still waits.") }
  }
}
