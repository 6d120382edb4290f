import HeapProbe
import TidingsModel

private final class Desk {
  let board: ModelBoard
  let history: UndoHistory
  let (ann, bob) = (Listener(), Listener())
  private var counter: Int

  init(size: Int, limit: Int = 1_000) {
    (board, counter) = (ModelBoard(size: size), size)
    history = try! UndoHistory(board, limit: limit)
  }

  func next() -> Int {
    counter += 1
    return counter
  }

  var anyOffset: Int { next() &* 7919 % board.cards.count }

  func edits(as author: Listener) -> KeyValuePairs<String, () -> Void> {
    let cards = board.cards
    return [
      "set a card's title": { cards[self.anyOffset].title.set("Title \(self.next())", as: author) },
      "add a tag to a card": { cards[self.anyOffset].tags.append("new", as: author) },
      "insert a card": { cards.insert(.sample(self.next()), at: self.anyOffset, as: author) },
      "move a card": { cards.move(from: self.anyOffset, to: self.anyOffset, as: author) },
      "remove a card": { cards.remove(at: self.anyOffset, as: author) },
      "append a card": { cards.append(.sample(self.next()), as: author) },
      "remove the last card": { cards.remove(at: cards.count - 1, as: author) },
    ]
  }
}

func benchmarkUndo() async {
  for size in [5_000, 50_000] {
    let desk = Desk(size: size)
    row("Undo, \(size) cards", "edit", "undo", "ratio")
    for (name, edit) in desk.edits(as: desk.ann) {
      let editing: Work = { for _ in 0..<$0 { edit() } }
      let undoing: Work = {
        for _ in 0..<$0 { precondition(desk.history.undo(by: desk.ann).didChange) }
      }
      let times = await measure([(editing, 200), (undoing, 200)])
      row(name, time(times[0]), time(times[1]), ratio(times[1], to: times[0]))
    }
    print()
  }

  row("Undo, ten times the work", "5,000", "50,000", "ratio")
  let sizes = [5_000, 50_000]
  await compare("making an UndoHistory", sizes: sizes) { size in
    let board = ModelBoard(size: size)
    return { _ = try! UndoHistory(board) }
  }
  let steps: KeyValuePairs<String, (VarList<ModelCard>) -> Void> = [
    "a batch that edits every card, undone": { for card in $0.value { card.priority.value += 1 } },
    "a shuffle, undone": { $0 <- $0.value.shuffled() },
    "removing every card, undone": { $0.removeAll() },
  ]
  for (name, step) in steps {
    await compare(name, sizes: sizes) { size in
      let desk = Desk(size: size)
      return {
        withBatch { step(desk.board.cards) }
        precondition(desk.history.undo().didChange)
      }
    }
  }
}

func benchmarkUndoMemory() async {
  row("Heap growth, 500 cards, limit 100", "20,000 edits", "200,000", "ratio")
  let desk = Desk(size: 500, limit: 100)
  let before = heap_bytes_in_use()
  // Ann's one step stays while Bob goes on, and every card comes to be edited or replaced.
  desk.board.cards.remove(at: 250, as: desk.ann)
  let edits = desk.edits(as: desk.bob).filter { !$0.key.contains("tag") }.map(\.value)
  let growth = [20_000, 180_000].map { count in
    for index in 0..<count { edits[index % edits.count]() }
    return Double(heap_bytes_in_use() - before)
  }
  row(
    "one author idle, and one editing", "\(Int(growth[0]) / 1024) KB",
    "\(Int(growth[1]) / 1024) KB", ratio(growth[1], to: growth[0]))
  extendLifetime(desk)
}
