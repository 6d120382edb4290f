import Foundation
import TidingsSync

/// A card as plain values.
struct CardValues: Decodable, Equatable {
  let id: Int
  let title: String
  let priority: Int
  let isDone: Bool
  let tags: [String]
}

/// One edit of a board. The members that it has say which.
struct BoardEdit: Decodable {
  let at: Int
  let title: String?
  let priority: Int?
  let isDone: Bool?
  let to: Int?
  let card: CardValues?
}

/// What one person typed at once, after seeing so many of the other's keystrokes.
struct Keystroke: Decodable {
  struct Patch: Decodable {
    let at: Int
    let removed: Int
    let inserted: String
  }

  let typist: Int
  let seen: Int
  let patches: [Patch]
}

final class Card: IdentifiedContainer {
  let id: Int
  let title = Var("")
  let priority = Var(0)
  let isDone = Var(false)
  let tags = VarList<String>()

  init(id: Int) { self.id = id }

  convenience init(_ values: CardValues) {
    self.init(id: values.id)
    title <- values.title
    priority <- values.priority
    isDone <- values.isDone
    tags <- values.tags
  }

  var values: CardValues {
    CardValues(
      id: id, title: title.value, priority: priority.value, isDone: isDone.value, tags: tags.value)
  }
}

final class Board: VarContainer {
  let cards = VarList<Card>()
  let text = Var("")

  var varOptions: [VarOption] { [.text(text)] }
}

/// A board and its replica.
final class Device {
  let board = Board()
  let replica: Replica
  private let receiver = Receiver()
  private(set) var deltas: [Data] = []

  init(_ name: String, opening data: Data? = nil) throws {
    replica = try Replica(board, document: "race", as: name)
    if let data { try replica.merge(data) }
  }

  var values: [CardValues] { board.cards.value.map(\.values) }

  func keepDeltas() { receiver.observe(replica) { [unowned self] in deltas.append($0.data) } }

  func make(_ edit: BoardEdit) {
    if let title = edit.title { return board.cards[edit.at].title <- title }
    if let priority = edit.priority { return board.cards[edit.at].priority <- priority }
    if let isDone = edit.isDone { return board.cards[edit.at].isDone <- isDone }
    if let to = edit.to { return board.cards.move(from: edit.at, to: to) }
    if let card = edit.card { return board.cards.insert(Card(card), at: edit.at) }
    board.cards.remove(at: edit.at)
  }

  func type(_ keystroke: Keystroke) {
    guard keystroke.patches.count > 1 else { return keystroke.patches.forEach(make) }
    withBatch { keystroke.patches.forEach(make) }
  }

  private func make(_ patch: Keystroke.Patch) {
    board.text.replaceSubrange(range(of: patch), with: patch.inserted)
  }

  /// The traces are in ASCII, so their offsets count bytes.
  private func range(of patch: Keystroke.Patch) -> Range<String.Index> {
    let bytes = board.text.value.utf8
    let start = bytes.index(bytes.startIndex, offsetBy: patch.at)
    return start..<bytes.index(start, offsetBy: patch.removed)
  }
}
