import SampleModel
import TestSupport
import Testing

@Suite struct UndoWithJSONTests {
  let board = Board(Card(1, "a"))
  let ann = Person()
  let link = Person()

  @Test func restoreClearsEverything() throws {
    let (history, first) = (try UndoHistory(board), try board.json)
    link.observe(board.name) { [board] in board.cards[0].due <- $0.new.count }
    board.name.set("Trip", as: ann)
    board.look.zoom <- 2
    history.undo()
    try board.restore(first)
    #expect(!history.canUndo(by: ann) && !history.canUndo() && !history.canRedo())
    board.name <- "Later"
    #expect(history.undo().didChange)
  }

  @Test func restoreThatChangesNothingClearsNothing() throws {
    struct Opaque: Codable { var text = "longer than a small string is" }
    final class Page: VarContainer {
      let opaque = Var(Opaque())
      let opaques = VarList([Opaque()])
      let board = Board(Card(1, "a"))
    }
    let page = Page()
    let history = try UndoHistory(page)
    let editor = RandomEditor(of: page.board, seed: 1)
    for _ in 0..<60 { editor.edit(as: ann) }
    history.undo(by: ann)
    try page.restore(page.json)
    #expect(history.canUndo(by: ann) && history.canRedo(by: ann))
  }

  @Test func restoringAnElementThatHasLeftClearsNothing() throws {
    let (history, card) = (try UndoHistory(board), board.cards[0])
    card.title.set("b", as: ann)
    board.cards.removeAll(as: ann)
    try card.restore(#"{"id":1,"title":"c"}"#)
    #expect(history.undo(by: ann).didChange)
  }

  @Test func patchIsAnEditByItsAuthor() throws {
    let (history, card) = (try UndoHistory(board), board.cards[0])
    board.name.set("Trip", as: ann)
    try withBatch(as: link) {
      try board.patch(
        #"{"op":"replace","path":"/name","value":"Sea"}"#, #"{"op":"remove","path":"/cards/0"}"#)
    }
    #expect(history.undo(by: link).skipped.isEmpty && board.cards[0] === card)
    history.redo(by: link)
    #expect(history.undo(by: ann).skipped == ["name"] && board.name.value == "Sea")
  }
}
