import Foundation
import TidingsJSON

/// A replica of the board, with everything that observes it.
@MainActor
final class Device: Observer, CustomStringConvertible {
  let receiver = Receiver()
  nonisolated let description: String
  let board: Board
  let history: UndoHistory
  private let patches: PatchFeed
  private var agenda: LiveList<Card>?
  /// While it is offline, its edits reach nobody.
  var isOnline = true
  private(set) var patchesSent = 0

  init(_ name: String, board: Board) throws {
    (description, self.board) = (name, board)
    history = try UndoHistory(board)
    patches = try PatchFeed(board)
  }

  /// Prints the open cards, the most urgent first, and then each change of that view.
  func showAgenda() {
    let open = LiveList { [board] in board.cards }.filtered { !$0.isDone.value }
    agenda = open.sorted(on: { $0.priority.value }, by: >)
    observe(agenda!, includingLatest: true) { print(change: $0) }
  }

  /// Sends `peer` every edit that didn't come from there.
  func sync(to peer: Device) {
    observe(patches).notFrom(peer).receive(with: self) { [weak peer] me, patch in
      guard me.isOnline else { return }
      me.patchesSent += 1
      peer?.receive(patch.data, from: me)
    }
  }

  private func receive(_ patch: Data, from peer: Device) {
    do {
      try board.apply(patch: patch, as: peer)
    } catch {
      print("  \(self) refuses the patch. \(error)")
      do { try board.restore(fromJSON: peer.board.jsonData(), as: peer) } catch {
        quit("Can't recover. \(error)")
      }
      print("  \(self) restores the board from \(peer).")
    }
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
