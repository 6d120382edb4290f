import TestSupport
import Testing
import TidingsModel

@Suite final class ListUndoTests: Desk {
  override init() throws { try super.init() }

  @Test func removedElementReturnsAfterItsNearestFormerPredecessor() {
    remove(4, as: ann)
    board.cards.insert(Card(id: 5), at: 2, as: bob)
    remove(3, as: bob)
    board.cards.move(from: 1, to: 0, as: bob)
    history.undo(by: ann)
    #expect(outline == "2 4 1 5" && board.cards[1] === self[4])
  }

  @Test func elementWithNoFormerPredecessorLeftGoesFirst() {
    remove(2, as: ann)
    board.cards.set([Card(id: 5), self[3]], as: bob)
    history.undo(by: ann)
    #expect(outline == "2 5 3")
  }

  @Test func predecessorThatLeftAndCameBackCounts() throws {
    let history = try UndoHistory(board, owner: { [bob] in $0 === bob ? nil : $0 })
    remove(3, as: ann)
    remove(2, as: bob)
    for id in 10..<300 { board.cards.set([self[1], Card(id: id), self[4]], as: bob) }
    board.cards.append(self[2], as: bob)
    history.undo(by: ann)
    #expect(outline == "1 299 4 2 3")
  }

  @Test func undoingAMoveIsOneMove() {
    board.cards.move(from: 0, to: 3, as: ann)
    let changes = Recorder(board.cards)
    history.undo(by: ann)
    #expect(changes.messages.map { $0.moves.map { [$0.from, $0.to] } } == [[[3, 0]]])
  }

  @Test func undoingAnInsertionKeepsOthersEditsForTheRedo() {
    let card = Card(id: 5)
    board.cards.append(card, as: ann)
    card.title.set("Bob's", as: bob)
    #expect(history.undo(by: ann).skipped.isEmpty && outline == "1 2 3 4")
    history.redo(by: ann)
    #expect(board.cards[4] === card && card.title.value == "Bob's")
    #expect(history.undo(by: bob).didChange)
  }

  @Test(arguments: [false, true])
  func insertionIsSkippedWhileItHoldsWhatAnotherPutThere(isTakenBack: Bool) {
    let card = Card(id: 5)
    card.subtasks.append(Card(id: 6))
    board.cards.append(card, as: ann)
    move(1, to: card.subtasks[0].subtasks, as: bob)
    if isTakenBack { history.undo(by: bob) }
    #expect(history.undo(by: ann).skipped == (isTakenBack ? [] : ["cards"]))
    #expect(outline == (isTakenBack ? "1 2 3 4" : "2 3 4 5(6(1))"))
  }

  @Test func whatAnAuthorWithNoStepsPutThereCountsLongAfter() throws {
    let (history, card) = (try UndoHistory(board) { [bob] in $0 === bob ? nil : $0 }, Card(id: 5))
    board.cards.append(card, as: ann)
    card.subtasks.append(Card(id: 6), as: bob)
    for id in 10..<300 { board.archive.set([Card(id: id)], as: bob) }
    #expect(history.undo(by: ann).skipped == ["cards"])
  }

  @Test func structDoesNotReturnBesideOneWithItsID() throws {
    struct Item: Identifiable { var id = 0, text = "" }
    final class Shelf: VarContainer { let items = VarList([Item()]) }
    let shelf = Shelf()
    let history = try UndoHistory(shelf)
    shelf.items.remove(at: 0, as: ann)
    shelf.items.append(Item(text: "Bob's"), as: bob)
    #expect(history.undo(by: ann).skipped == ["items"] && shelf.items.count == 1)
  }

  @Test func editOfAnElementThatHasLeftIsSkipped() {
    self[1].title.set("a", as: ann)
    self[1].tags.append("b", as: ann)
    remove(1, as: bob)
    #expect(history.undo(by: ann).skipped == ["cards[1].tags"])
    history.undo(by: bob)
    #expect(history.undo(by: ann).didChange && self[1].tags.value == ["b"])
  }

  @Test func editOutsideTheModelIsNoStepAndIsNotOverwritten() {
    withBatch(as: ann) {
      self[1].title <- "a"
      self[1].tags <- ["x", "y"]
    }
    remove(1, as: ann)
    self[1].title.set("b", as: bob)
    self[1].tags.remove(at: 0, as: bob)
    #expect(!history.canUndo(by: bob))
    history.undo(by: ann)
    #expect(history.undo(by: ann).skipped == ["cards[1].title", "cards[1].tags"])
    #expect(self[1].title.value == "b" && self[1].tags.isEmpty)
  }

  @Test func editsOfAnElementThatTheStepRemovedComeBackWithIt() {
    move(2, to: self[1].subtasks, as: ann)
    withBatch(as: ann) {
      remove(1, as: nil)
      self[1].subtasks.removeAll()
      self[2].title <- "gone"
    }
    #expect(history.undo(by: ann).skipped.isEmpty && outline == "1(2) 3 4")
    #expect(self[2].title.value == "")
    #expect(history.redo(by: ann).skipped.isEmpty && self[2].title.value == "gone")
  }

  @Test func moveBetweenListsIsSkippedAsAWhole() {
    move(1, to: board.archive, as: ann)
    move(1, from: board.archive, to: self[2].subtasks, as: bob)
    #expect(history.undo(by: ann).skipped == ["cards", "archive"] && outline == "2(1) 3 4")
  }

  @Test func elementIsNotLostToAListThatHasLeft() {
    move(1, to: self[2].subtasks, as: bob)
    history.beginGroup(by: ann)
    remove(1, from: self[2].subtasks, as: ann)
    board.archive.append(self[1], as: ann)
    history.endGroup(by: ann)
    remove(2, as: bob)
    #expect(!history.undo(by: ann).didChange && outline == "3 4 | 1")
  }

  @Test func undoThatWouldMakeACycleIsSkipped() {
    move(1, to: self[2].subtasks, as: bob)
    move(1, from: self[2].subtasks, to: board.archive, as: ann)
    move(2, to: self[1].subtasks, as: bob)
    #expect(!history.undo(by: ann).didChange && outline == "3 4 | 1(2)")
  }

  @Test func parentAndChildThatChangedPlacesAreUndone() {
    move(1, to: self[2].subtasks, as: bob)
    withBatch(as: ann) {
      move(1, from: self[2].subtasks, to: board.cards, as: ann)
      move(2, to: self[1].subtasks, as: ann)
    }
    #expect(history.undo(by: ann).skipped.isEmpty && outline == "2(1) 3 4")
  }

  @Test func elementThatAnotherBroughtBackIsNotDoubled() {
    move(4, to: self[3].subtasks, as: bob)
    for id in 1...3 { remove(id, as: ann) }
    board.archive.append(self[4], as: bob)
    let wrapper = Card(id: 5)
    wrapper.subtasks.append(self[2])
    board.cards.append(contentsOf: [wrapper, Card(id: 1)], as: bob)
    for _ in 1...3 { #expect(history.undo(by: ann).skipped == ["cards"]) }
    #expect(outline == "5(2) 1 | 4")
  }

  @Test func twoElementsWithOneIDDoNotBothReturn() {
    history.beginGroup(by: ann)
    remove(1, as: ann)
    board.cards.append(Card(id: 1), as: bob)
    remove(1, as: ann)
    #expect(history.undo(by: ann).skipped == ["cards"] && outline == "1 2 3 4")
  }

  @Test func wrappingAnElementInANewOneIsUndone() {
    withBatch(as: ann) {
      let wrapper = Card(id: 5)
      wrapper.subtasks.append(board.cards.remove(at: 1))
      board.cards.append(wrapper)
    }
    #expect(history.undo(by: ann).skipped.isEmpty && outline == "1 2 3 4")
    #expect(history.redo(by: ann).skipped.isEmpty && outline == "1 3 4 5(2)")
  }

  @Test func replacedObjectComesBack() {
    withBatch(as: ann) { board.cards[1] = Card(id: 2) }
    history.undo(by: ann)
    #expect(board.cards[1] === self[2])
  }

  @Test func equalValuesAreToldApartByTheirRows() {
    let tags = self[1].tags
    tags <- ["x", "a"]
    tags.append("x", as: ann)
    tags.insert("x", at: 1, as: bob)
    history.undo(by: ann)
    #expect(tags.value == ["x", "x", "a"])
    tags.remove(at: 2, as: ann)
    tags.append("a", as: bob)
    #expect(history.undo(by: ann).skipped.isEmpty && tags.value == ["x", "x", "a", "a"])
  }

  @Test func valueThatChangedListsIsSkippedAsAWhole() {
    self[1].tags <- ["x"]
    withBatch(as: ann) {
      self[2].tags.append(self[1].tags.remove(at: 0))
      self[3].tags.append("x")
    }
    withBatch(as: bob) { self[4].tags.append(self[2].tags.remove(at: 0)) }
    history.undo(by: ann)
    #expect((1...4).map { self[$0].tags.count } == [0, 0, 0, 1])
  }

  @Test func placeAndValueOfAStructAreUndoneApart() throws {
    struct Item: Identifiable, Equatable { var id = 0, text = "" }
    final class Shelf: VarContainer { let items = VarList((1...3).map { Item(id: $0) }) }
    let shelf = Shelf()
    let (items, history) = (shelf.items, try UndoHistory(shelf))
    var text: String { items.value.map { "\($0.id)\($0.text)" }.joined(separator: " ") }
    items.move(from: 0, to: 2, as: ann)
    withBatch(as: bob) { items[2].text = "b" }
    #expect(history.undo(by: ann).skipped.isEmpty && text == "1b 2 3")
    #expect(history.undo(by: bob).skipped.isEmpty && text == "1 2 3")
    withBatch(as: ann) {
      items[0].text = "a"
      items[1].text = "a"
      items.move(from: 0, to: 2)
    }
    items.move(from: 2, to: 1, as: bob)
    withBatch(as: bob) { items[0].text = "b" }
    #expect(history.undo(by: ann).skipped == ["items"] && text == "2b 1 3")
  }
}
