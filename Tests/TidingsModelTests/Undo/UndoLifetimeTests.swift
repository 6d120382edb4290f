import TestSupport
import Testing
import TidingsModel

@Suite struct UndoLifetimeTests {
  @Test func modelMayOwnItsHistory() throws {
    final class Document: VarContainer {
      let cards = VarList<Card>()
      var history: UndoHistory?
    }
    var document: Document? = Document()
    document?.history = try UndoHistory(document!)
    document?.cards.append(Card(id: 1))
    weak let card = document?.cards.remove(at: 0)
    #expect(card != nil)
    document = nil
    #expect(card == nil)
  }

  @Test func historyOfADeadModelDoesNothing() throws {
    var board: Board? = Board()
    let (history, name, ann) = (try UndoHistory(board!), board!.name, Person())
    name.set("a", as: ann)
    board = nil
    #expect(!history.undo(by: ann).didChange && !history.canUndo() && name.value == "a")
  }

  @Test func deadAuthorsStepsAreDroppedAtTheNextUse() throws {
    let board = Board()
    let history = try UndoHistory(board)
    var authors = (0..<200).map { _ in Person() }
    weak let card = board.cards.remove(at: 0, as: authors[100])
    for (number, author) in authors.enumerated() { board.count.set(number, as: author) }
    authors = []
    #expect(card != nil)
    #expect(!history.canUndo(by: Person()))
    #expect(card == nil)
  }

  @Test func elementsGoWithTheLastStepThatCouldBringThemBack() throws {
    let (board, ann, bob) = (Board(), Person(), Person())
    let history = try UndoHistory(board, limit: 2)
    weak let first = board.cards.remove(at: 1, as: ann)
    weak let second = board.cards.remove(at: 0, as: bob)
    for number in 1...2 { board.count.set(number, as: bob) }
    #expect(first != nil && second == nil)
    history.clear()
    #expect(first == nil && !history.canUndo(by: ann) && !history.canUndo(by: bob))
  }

  @Test func groupKeepsOnlyTheFirstValueOfAVar() throws {
    final class Holder: VarContainer { let value = Var<Canary?>() }
    let holder = Holder()
    let history = try UndoHistory(holder)
    var deaths = 0
    history.beginGroup()
    for _ in 1...100 { holder.value <- Canary { deaths += 1 } }
    #expect(deaths == 99)
  }

  @Test func elementsDeinitMayUseTheHistory() throws {
    final class Shelf: VarContainer {
      let things = VarList<Canary>()
      let count = Var(0)
    }
    let shelf = Shelf()
    let history = try UndoHistory(shelf, limit: 1)
    shelf.things.append(
      Canary { [weak history] in
        shelf.count <- 7
        history?.undo()
      })
    shelf.things.remove(at: 0)
    shelf.count <- 1
    #expect(shelf.count.value == 1 && history.canRedo())
  }

  @Test func historyFollowsAMainActorModelAndOneInAnActor() async throws {
    @MainActor final class Page: VarContainer { let text = Var("") }
    actor Room {
      let board = Board()
      func rename() throws -> String {
        let history = try UndoHistory(board)
        board.name.set("a", as: self)
        board.name.set("b", as: self)
        history.undo(by: self)
        return board.name.value
      }
    }
    #expect(try await Room().rename() == "a")
    try await MainActor.run {
      let page = Page()
      let history = try UndoHistory(page)
      page.text <- "a"
      #expect(history.undo().didChange && page.text.value == "")
    }
  }
}
