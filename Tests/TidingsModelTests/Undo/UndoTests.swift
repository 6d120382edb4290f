import TestSupport
import Testing
import TidingsBridge
import TidingsModel

@Suite final class UndoTests: Desk {
  override init() throws { try super.init() }

  @Test func eachAuthorUndoesAndRedoesTheirOwn() {
    board.name.set("Trip", as: ann)
    self[1].title.set("Pack", as: bob)
    board.look.zoom = 2
    let result = history.undo(by: ann)
    #expect(result.didChange && result.skipped.isEmpty)
    #expect(board.name.value == "" && self[1].title.value == "Pack" && board.look.zoom == 2)
    history.undo()
    #expect(board.look.zoom == 1)
    history.redo(by: ann)
    #expect(board.name.value == "Trip" && !history.canRedo(by: ann) && history.canRedo())
  }

  @Test func emptyHistoryDoesNothing() {
    self[1].isSelected.set(true, as: ann)
    for result in [history.undo(by: ann), history.redo(by: ann), history.undo(), history.redo()] {
      #expect(!result.didChange && result.skipped.isEmpty)
    }
    #expect(self[1].isSelected.value)
  }

  @Test func undoIsOneBatchByItsAuthorWithItsReason() throws {
    withBatch(as: ann) {
      board.name <- "Trip"
      board.cards.remove(at: 0)
    }
    let (transcript, names) = (try Transcript(of: board), Recorder(board.name))
    var seen: [Int] = []
    bob.observe(board.name) { [board] _ in seen.append(board.cards.count) }
    history.undo(by: ann)
    history.redo(by: ann)
    #expect(transcript.take() == ["Ann undo: cards name", "Ann redo: cards name"])
    #expect(names.names == ["Ann", "Ann"] && seen == [4, 3])
  }

  @Test func whatHandlersChangeIsPartOfTheStepAndOfItsUndo() {
    bob.observe(board.name) { [board] _ in board.count.value += 1 }
    board.name.set("a", as: ann)
    board.name.set("b", as: ann)
    history.undo(by: ann)
    #expect(board.count.value == 2 && history.canRedo(by: ann))
    #expect(history.undo(by: ann).skipped.isEmpty)
    #expect(board.name.value == "" && board.count.value == 1 && !history.canUndo(by: ann))
    history.redo(by: ann)
    history.redo(by: ann)
    #expect(board.name.value == "b" && !history.canRedo(by: ann) && !history.canUndo())
  }

  @Test func laterEditOfAnotherAuthorIsSkippedAndListed() {
    withBatch(as: ann) {
      self[1].title <- "Pack"
      board.name <- "Trip"
    }
    self[1].title.set("Go", as: bob)
    let result = history.undo(by: ann)
    #expect(result.didChange && result.skipped == ["cards[1].title"])
    #expect(self[1].title.value == "Go" && board.name.value == "")
    #expect(history.redo(by: ann).skipped.isEmpty && self[1].title.value == "Go")
  }

  @Test func whollySkippedStepIsUsedUpAndLeavesNothingToRedo() {
    board.count.set(1, as: ann)
    board.name.set("a", as: ann)
    board.name.set("b", as: bob)
    let result = history.undo(by: ann)
    #expect(!result.didChange && result.skipped == ["name"] && !history.canRedo(by: ann))
    #expect(board.count.value == 1 && history.undo(by: ann).didChange)
  }

  @Test func editIsUndoneIfTheVarAgainHoldsWhatItLeft() {
    board.name.set("a", as: ann)
    for name in ["b", "a"] { board.name.set(name, as: bob) }
    #expect(history.undo(by: ann).skipped.isEmpty && board.name.value == "")
  }

  @Test func batchThatChangesNothingIsNoStepAndKeepsTheRedo() throws {
    let tags = self[1].tags
    tags.set(["a", "a", "b"], as: ann)
    board.count.set(1, as: ann)
    history.undo(by: ann)
    withBatch(as: ann) {
      tags.insert("a", at: 2)
      board.name <- "for a moment"
      tags.remove(at: 0)
      board.name <- ""
    }
    #expect(history.canRedo(by: ann))
    #expect(history.undo(by: ann).skipped.isEmpty && tags.isEmpty && !history.canUndo(by: ann))
  }

  @Test func whatAFeedsHandlerChangesInAnswerToAnUndoKeepsTheRedo() throws {
    let feed = try ChangeFeed(board)
    board.name.set("a", as: ann)
    bob.observe(feed) { [board] in
      if $0.edits.contains(where: { $0.key == "name" }) { board.count.value += 1 }
    }
    history.undo(by: ann)
    #expect(board.count.value == 1 && history.canRedo(by: ann) && !history.canUndo(by: ann))
    history.redo(by: ann)
    #expect(board.name.value == "a" && history.undo(by: ann).didChange && board.name.value == "")
    #expect(!history.canUndo(by: ann))
  }

  @Test func whatAFeedsHandlerChangesJoinsTheStepOfTheEdit() throws {
    let feed = try ChangeFeed(board)
    bob.observe(feed) { [board] in
      if $0.reason == .edit && $0.edits[0].key != "count" { board.count.value += 1 }
    }
    for name in ["a", "b"] { board.name.set(name, as: ann) }
    #expect(
      history.undo(by: ann).skipped.isEmpty && board.name.value == "a" && board.count.value == 1)
    history.undo(by: ann)
    #expect(board.name.value == "" && board.count.value == 0 && !history.canUndo(by: ann))
    history.redo(by: ann)
    #expect(board.name.value == "a" && board.count.value == 1)
  }

  @Test func eachAuthorsStepGetsTheAnswerToTheirOwnEdit() throws {
    let (feed, card) = (try ChangeFeed(board), self[1])
    bob.observe(feed) { [board] set in
      if set.edits[0].key == "name" { board.count.value = 5 }
      if set.edits[0].key == "title" { card.tags.append("edited") }
    }
    withBatch {
      board.name.set("Trip", as: ann)
      card.title.set("Pack", as: bob)
    }
    history.undo(by: ann)
    #expect(board.name.value == "" && !history.canUndo(by: ann) && card.title.value == "Pack")
    history.undo(by: bob)
    #expect(card.title.value != "Pack" && !history.canUndo(by: bob))
  }

  @Test func whatIsAssignedToAVarIsUndoneWithItsCause() {
    let (card, outside) = (self[1], Var(0))
    bob.observe(board.name).assign(to: card.title)
    bob.observe(outside).assign(to: board.count)
    let title = card.title.value
    board.name <- "Trip"
    outside.set(3, as: ann)
    #expect(card.title.value == "Trip" && history.undo(by: ann).didChange && board.count.value == 0)
    history.undo()
    #expect(board.name.value == "" && card.title.value == title && !history.canUndo())
  }

  @Test func editThatWasUndoneNoLongerBlocks() {
    board.name.set("a", as: ann)
    board.name.set("b", as: ann)
    board.name.set("c", as: bob)
    history.undo(by: ann)
    history.undo(by: bob)
    #expect(history.undo(by: ann).skipped.isEmpty && board.name.value == "")
  }

  @Test func redoDoesNotOverwriteAnUndoOrAnEdit() {
    board.name.set("a", as: ann)
    board.name.set("b", as: ann)
    board.name.set("c", as: bob)
    history.undo(by: bob)
    history.undo(by: ann)
    #expect(history.redo(by: bob).skipped == ["name"] && board.name.value == "a")
    board.name.set("d", as: bob)
    #expect(history.redo(by: ann).skipped == ["name"] && board.name.value == "d")
  }

  @Test func newEditClearsOnlyItsOwnAuthorsRedo() {
    board.name.set("a", as: ann)
    board.count.set(1, as: bob)
    history.undo(by: ann)
    history.undo(by: bob)
    self[1].title.set("x", as: ann)
    #expect(!history.canRedo(by: ann) && history.canRedo(by: bob))
  }

  @Test func groupsNestAndAreEachAuthorsOwn() {
    history.beginGroup(by: ann)
    board.name.set("a", as: ann)
    history.beginGroup(by: ann)
    board.count.set(1, as: bob)
    board.count.set(2, as: bob)
    remove(2, as: ann)
    history.endGroup(by: ann)
    board.name.set("ab", as: ann)
    history.endGroup(by: ann)
    board.name.set("abc", as: ann)
    history.undo(by: ann)
    #expect(board.name.value == "ab")
    history.undo(by: ann)
    history.undo(by: bob)
    #expect(board.name.value == "" && outline == "1 2 3 4" && board.count.value == 1)
  }

  @Test func groupIsUndoneOnlyBackToAnotherAuthorsEditInTheMiddleOfIt() {
    history.beginGroup(by: ann)
    board.name.set("a", as: ann)
    board.name.set("b", as: bob)
    board.name.set("c", as: ann)
    history.endGroup(by: ann)
    #expect(history.undo(by: ann).skipped == ["name"] && board.name.value == "b")
    #expect(history.undo(by: bob).skipped.isEmpty && board.name.value == "a")
  }

  @Test func unbalancedEndGroupDoesNothing() {
    history.endGroup(by: ann)
    history.beginGroup(by: ann)
    for number in 1...2 { board.count.set(number, as: ann) }
    for _ in 1...3 { history.endGroup(by: ann) }
    for number in 3...4 { board.count.set(number, as: ann) }
    let counts = (1...3).map { _ in (history.undo(by: ann), board.count.value).1 }
    #expect(counts == [3, 2, 0])
  }

  @Test func undoInAnOpenGroupTakesItBackSoFar() {
    history.beginGroup(by: ann)
    for number in 1...2 { board.count.set(number, as: ann) }
    history.undo(by: ann)
    #expect(board.count.value == 0)
    for number in 3...4 { board.count.set(number, as: ann) }
    history.endGroup(by: ann)
    history.undo(by: ann)
    #expect(board.count.value == 0 && !history.canUndo(by: ann))
  }

  @Test func handlerCanCutTypingIntoWords() {
    history.beginGroup(by: ann)
    bob.observe(board.name).new { [history, ann] text in
      guard text.last == " " else { return }
      history.endGroup(by: ann)
      history.beginGroup(by: ann)
    }
    for letter in "to the sea" { board.name.modify(as: ann) { $0.append(letter) } }
    bob.stopObserving()
    let texts = (1...3).map { _ in (history.undo(by: ann), board.name.value).1 }
    #expect(texts == ["to the ", "to ", ""])
  }

  @Test func undoInAHandlerWorksAtOnce() {
    let button = Messenger<Void>()
    var results: [Bool] = []
    bob.observe(button) { [history, ann] in results.append(history.undo(by: ann).didChange) }
    bob.observe(board.name).new { [history, ann] in if $0 == "bad" { history.undo(by: ann) } }
    board.name.set("good", as: ann)
    board.name.set("bad", as: ann)
    #expect(board.name.value == "good")
    button.send(from: bob)
    #expect(board.name.value == "" && results == [true] && !history.canUndo(by: bob))
  }

  @Test func undoInABatchTakesTheEditsSoFarAsTheLastStep() {
    remove(1, as: ann)
    let changes = Recorder(board.cards)
    withBatch(as: ann) {
      remove(2, as: nil)
      board.name <- "Trip"
      history.undo(by: ann)
      #expect(outline == "2 3 4" && board.name.value == "")
      history.undo(by: ann)
      #expect(!history.canUndo(by: ann))
    }
    #expect(outline == "1 2 3 4" && changes.messages.count == 1)
    history.redo(by: ann)
    history.redo(by: ann)
    #expect(outline == "3 4" && board.name.value == "Trip")
  }

  @Test func undoFromInsideAnUndosOwnEditsDoesNothing() {
    board.count.set(1, as: ann)
    board.name.set("a", as: ann)
    var results: [UndoResult] = []
    bob.observe(board.name.willChange) { [history, ann] _ in results.append(history.undo(by: ann)) }
    history.undo(by: ann)
    #expect(results.map(\.didChange) == [false] && board.count.value == 1)
  }

  @Test func historyMayBeUsedDuringAChangeInPlace() {
    withBatch(as: ann) {
      for letter in "ab" { board.name.modify { $0.append(letter) } }
      board.name.modify {
        history.beginGroup(by: ann)
        $0.append("c")
      }
    }
    history.undo(by: ann)
    #expect(board.name.value == "")
  }

  @Test func derivedsAndTrackersFollowCanUndoAndCanRedo() throws {
    let menu = Derived { [history, ann] in [history.canUndo(by: ann), history.canRedo(by: ann)] }
    let (updates, feed) = (Recorder(menu), try ChangeFeed(board))
    let tracker = Tracker.manual { [history, ann] in history.canRedo(by: ann) }
    var seenByFeed: [Bool] = []
    bob.observe(feed) { [history, ann] _ in seenByFeed.append(history.canUndo(by: ann)) }
    board.count.set(1, as: ann)
    board.count.set(2, as: ann)
    #expect(!tracker.value)
    history.undo(by: ann)
    #expect(tracker.value)
    history.undo(by: ann)
    history.clear()
    #expect(
      updates.messages.map(\.new) == [
        [true, false], [true, true], [false, true], [false, false],
      ])
    #expect(seenByFeed == [true, true, true, false])
  }

  @Test func limitDropsEachAuthorsOldestSteps() throws {
    let (short, none) = (try UndoHistory(board, limit: 3), try UndoHistory(board, limit: 0))
    board.name.set("a", as: bob)
    for number in 1...10 { board.count.set(number, as: ann) }
    #expect(!none.canUndo(by: ann) && !none.undo(by: ann).didChange)
    while short.canUndo(by: ann) { short.undo(by: ann) }
    #expect(board.count.value == 7 && short.undo(by: bob).didChange)
    let error = #expect(throws: VarContainerError.self) { try UndoHistory(self.board, limit: -1) }
    #expect(error?.reason == "The limit of an UndoHistory is -1. It can't be negative.")
  }

  @Test func ownerGathersAuthorsAndLeavesSomeOut() throws {
    let (user, server) = (Person(), Person())
    let history = try UndoHistory(board, owner: { $0 === server || $0 === user ? nil : user })
    board.count.set(1, as: ann)
    board.count <- 2
    board.name.set("a", as: bob)
    board.name.set("b", as: server)
    #expect(!history.canUndo(by: ann) && !history.canUndo(by: server))
    #expect(history.undo(by: user).skipped == ["name"])
    history.undo()
    history.undo(by: user)
    #expect(board.count.value == 0 && board.name.value == "b")
    #expect(history.redo(by: user).didChange && board.count.value == 1)
  }

  @Test func boundVarsAreUndoneTogether() {
    self[2].title.bind(to: self[1].title)
    self[1].title.set("a", as: ann)
    #expect(history.undo(by: ann).skipped.isEmpty && self[2].title.value == "")
    #expect(history.redo(by: ann).skipped.isEmpty && self[2].title.value == "a")
  }
}
