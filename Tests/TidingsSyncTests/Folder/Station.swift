import Foundation
import SampleModel
import TestSupport
import TidingsSync

/// A board, its replica and its folder, with no timer.
final class Station {
  let board: Board
  let replica: Replica
  let folder: ReplicaFolder

  init(
    _ name: String, in scratch: Scratch, _ path: String = "", board: Board = Board(),
    document: String = "trip",
    isolation: isolated (any Actor)? = #isolation
  ) throws {
    let replica = try Replica(board, document: document, as: name)
    (self.board, self.replica) = (board, replica)
    folder = try withoutTimer {
      try ReplicaFolder(replica, at: scratch[path], isolation: isolation)
    }
  }

  var json: String { try! board.json }
}

extension Board {
  /// Large enough that a few edits cause no fold.
  static func large() -> Board {
    let board = Board()
    board.cards <- (0..<100).map { Card($0, String(repeating: "title \($0) ", count: 5)) }
    return board
  }
}

extension Scratch {
  func size(of folder: String = "") -> Int {
    names(in: folder).compactMap { stamp(folder + "/" + $0)?.size }.reduce(0, +)
  }

  /// The files that `body` adds.
  nonisolated(nonsending) func added(by body: () async throws -> Void) async rethrows -> [String] {
    let before = names()
    try await body()
    return names().filter { !before.contains($0) }
  }
}
