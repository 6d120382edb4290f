import Foundation
import TidingsSync

/// One person's copy of the board, with everything that observes it.
@MainActor
final class Device: Observer {
  let receiver = Receiver()
  let board: Board
  let replica: Replica
  let history: UndoHistory
  private let name: String
  private let feed: ChangeFeed
  private var agenda: LiveList<Card>?
  private var link: Replica.Link?

  init(_ name: String, of owner: String, board: Board) throws {
    (self.name, self.board) = (name, board)
    replica = try Replica(board, document: "board", as: owner)
    history = try UndoHistory(board)
    feed = try ChangeFeed(board)
  }

  /// Prints the open cards, the most urgent first, and then each change of that view.
  func showAgenda() {
    let open = LiveList { [board] in board.cards }.filtered { !$0.isDone.value }
    agenda = open.sorted(on: { $0.priority.value }, by: >)
    observe(agenda!, includingLatest: true) { print(change: $0) }
  }

  /// Prints what this person does on another device.
  func follow(_ person: String) {
    observe(feed).from(replica.collaborator(person)).receive(with: self) { me, set in
      print("  \(me.name) hears \(person) edit", set.edits.map(\.path).joined(separator: ", "))
    }
  }

  /// An app would send the messages over a socket. Here each link hands them to the other.
  func connect(to other: Device) {
    link = replica.link { [weak other] in other?.receive($0) }
    other.link = other.replica.link { [weak self] in self?.receive($0) }
    link?.start()
  }

  func disconnect() { link?.close() }

  private func receive(_ message: Data) {
    do { try link?.receive(message) } catch { quit("\(name) can't read a message. \(error)") }
  }
}

private func print(change: ListChange<Card>) {
  for (offset, card) in change.removals { print("  agenda: - \(offset) \(card.title.value)") }
  for (offset, card) in change.insertions { print("  agenda: + \(offset) \(card.title.value)") }
  for (from, to, card) in change.moves { print("  agenda: \(from) to \(to) \(card.title.value)") }
}

/// Ends the program with a reason, and status 1.
func quit(_ reason: String) -> Never {
  FileHandle.standardError.write(Data((reason + "\n").utf8))
  exit(1)
}
