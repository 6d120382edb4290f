import Foundation
import TidingsSync

final class Card: IdentifiedContainer {
  let id: UUID
  let title = Var("")

  init(id: UUID) { self.id = id }
}

final class Board: VarContainer {
  let cards = VarList<Card>()
  let votes = Var(0)

  var varOptions: [VarOption] { [.counter(votes)] }

  static var commands: String { "add TITLE, rename N TITLE, move N N, remove N, vote, show, json" }

  /// Carries out a line that the user has typed, and says whether it was an edit that can be made.
  func edit(as line: String) -> Bool {
    let words = line.split(maxSplits: 2, whereSeparator: \.isWhitespace).map(String.init)
    let offsets =
      words.map { Int($0).flatMap { 1..<cards.count + 1 ~= $0 ? $0 - 1 : nil } } + [nil, nil]
    switch (words.first, words.count, offsets[1], offsets.dropFirst(2).first ?? nil) {
    case ("add", 2..., _, _):
      let card = Card(id: UUID())
      card.title <- words.dropFirst().joined(separator: " ")
      cards.append(card)
    case ("rename", 3, let offset?, _): cards[offset].title <- words[2]
    case ("move", 3, let offset?, let target?): cards.move(from: offset, to: target)
    case ("remove", 2, let offset?, _): cards.remove(at: offset)
    case ("vote", 1, _, _): votes.value &+= 1
    default: return false
    }
    return true
  }

  /// Titles are quoted, since others' text must not steer the terminal.
  var listing: String {
    let lines = cards.value.enumerated().map { "\($0 + 1). \($1.title.value.debugDescription)" }
    return (lines + ["Votes: \(votes.value)"]).joined(separator: "\n")
  }
}
