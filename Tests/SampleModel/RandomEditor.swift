import TestSupport

/// Makes seeded random edits of a board. No card ends up inside itself, or twice in one list.
package final class RandomEditor {
  package let board: Board
  package let authors = ["Ann", "Bob", "Cy"].map(Person.init)
  package var random: SeededRandom
  /// Whether a card may be in several lists at once.
  private let shares: Bool
  /// Whether a card may be replaced by another object that has its id.
  package var copies = true
  private var lastID: Int
  private var removed: [Card] = []

  private static let words = ["", "a", "b", "a/b", "~0", "\"\\\n", "é", "日本 🙂", "-", "0"]

  package init(of board: Board, seed: Int, firstID: Int = 0, shares: Bool = false) {
    (self.board, random, lastID, self.shares) = (board, SeededRandom(seed: seed), firstID, shares)
  }

  /// One outermost call: an edit, or a batch of them, by random authors.
  package func act() {
    guard random.below(3) == 0 else { return edit(as: anyAuthor()) }
    withBatch(as: anyAuthor()) {
      for _ in 0...random.below(8) { edit(as: random.below(4) == 0 ? anyAuthor() : nil) }
    }
  }

  package func edit(as author: AnyAuthor?) {
    let card = board.allCards.randomElement(using: &random)
    switch random.below(16) {
    case 0: board.name.set(word(), as: author)
    case 1:
      board.look.zoom.set([0.1, -2, 1e21, .leastNonzeroMagnitude][random.below(4)], as: author)
    case 2:
      let place = Place(city: word(), rooms: Array(0..<random.below(3)), notes: [word(): word()])
      board.look.place.set(place, as: author)
    case 3, 4: card?.title.set(word(), as: author)
    case 5: card?.due.set([nil, 1, .max, .min][random.below(4)], as: author)
    case 6: if let card { rearrange(card.tags, as: author, making: word) }
    case 7, 8: editParts(as: author)
    case 9: if let card { editReminder(of: card, as: author) }
    default: editCards(as: author)
    }
  }

  private func editParts(as author: AnyAuthor?) {
    let look = board.look
    switch random.below(7) {
    case 0:
      let text = look.notes.value
      let ends = (0..<2).map { _ in
        text.index(text.startIndex, offsetBy: random.below(text.count + 1))
      }
      look.notes.replaceSubrange(ends.min()!..<ends.max()!, with: word() + word(), as: author)
    case 1: look.notes.set([word(), look.notes.value, word()].joined(separator: " "), as: author)
    case 2: look.votes.set(look.votes.value + random.below(5) - 2, as: author)
    case 3:
      let (key, score) = (word(), [nil, 1, 2][random.below(3)])
      look.scores.modify(as: author) { $0[key] = score }
    case 4: look.labels.set(look.labels.value.symmetricDifference([word()]), as: author)
    case 5: look.shapes.value.randomElement(using: &random)?.x.set(random.below(3), as: author)
    default:
      rearrange(look.shapes, as: author) {
        lastID += 1
        return [Shape.self, Circle.self, Square.self][random.below(3)].init(id: lastID)
      }
    }
  }

  private func editReminder(of card: Card, as author: AnyAuthor?) {
    guard let reminder = card.reminder.value, random.below(2) == 0 else {
      return card.reminder.set(random.below(3) == 0 ? nil : Reminder(), as: author)
    }
    reminder.hour.set(random.below(3), as: author)
  }

  private func anyAuthor() -> Person? {
    random.below(5) == 0 ? nil : authors.randomElement(using: &random)
  }

  private func word() -> String { Self.words[random.below(Self.words.count)] }

  private func newCard() -> Card {
    lastID += 1
    let card = Card(lastID, word())
    if random.below(5) == 0 { card.subtasks.append(newCard()) }
    return card
  }

  private func editCards(as author: AnyAuthor?) {
    let lists = board.lists
    let list = lists[random.below(2) == 0 ? 0 : random.below(lists.count)]
    let before = list.value
    switch random.below(7) {
    case 0 where !list.isEmpty:
      let offset = random.below(list.count)
      let (card, target) = (list[offset], lists[random.below(lists.count)])
      guard target !== list, fits(card, into: target) else { return }
      withBatch(as: author) {
        let (leaves, leavesFirst) = (!shares || random.below(2) == 0, random.below(3) > 0)
        if leaves && leavesFirst { list.remove(at: offset) }
        target.insert(card, at: random.below(target.count + 1))
        if leaves && !leavesFirst { list.remove(at: offset) }
      }
      return
    case 1 where !removed.isEmpty:
      let card = removed.remove(at: random.below(removed.count))
      let present = Set(board.allCards.map(\.id))
      guard fits(card, into: list), shares || present.isDisjoint(with: card.tree.map(\.id))
      else { return }
      list.insert(card, at: random.below(list.count + 1), as: author)
    case 2 where !list.isEmpty && !shares && copies:
      let offset = random.below(list.count)
      var cards = list.value
      cards[offset] = Card(cards[offset].id, word())
      list.set(cards, as: author)
    case 3 where !list.isEmpty:
      withBatch(as: author) {
        let (wrapper, offset) = (newCard(), random.below(list.count))
        wrapper.subtasks.append(list.remove(at: offset))
        list.insert(wrapper, at: offset)
      }
      return
    default:
      rearrange(list, as: author, making: newCard)
    }
    removed += before.filter { card in !list.value.contains { $0 === card } }
  }

  private func fits(_ card: Card, into list: VarList<Card>) -> Bool {
    !list.value.contains { $0.id == card.id }
      && !card.tree.flatMap(\.lists).contains { $0 === list }
  }

  private func rearrange<Element>(
    _ list: VarList<Element>, as author: AnyAuthor?, making make: () -> Element
  ) {
    switch list.isEmpty ? 0 : random.below(list.count > 6 ? 4 : 7) + (list.count > 6 ? 3 : 0) {
    case 0...2: list.insert(make(), at: random.below(list.count + 1), as: author)
    case 3: list.remove(at: random.below(list.count), as: author)
    case 4: list.move(from: random.below(list.count), to: random.below(list.count), as: author)
    case 5: list.set(list.value.shuffled(using: &random), as: author)
    default:
      let kept = list.value.filter { _ in random.below(4) > 0 }
      list.set((kept + [make()]).shuffled(using: &random), as: author)
    }
  }
}
