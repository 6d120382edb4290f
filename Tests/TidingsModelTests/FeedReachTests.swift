import TestSupport
import Testing
import TidingsModel

/// M1.
@Suite struct FeedReachTests {
  private let board = Board()

  @Test func everyKindOfMemberIsHeardUnderItsPath() throws {
    let heard = try Transcript(of: board)
    withBatch {
      board.name <- "Trip"
      board.look.theme = "dark"
      board.look.zoom = 2
      board.cards[1].title <- "Pack"
      board.cards[1].isSelected <- true
      board.cards[0].tags.append("urgent")
      board.cards[0].subtasks.append(Card(id: 7))
      board.cards[0].subtasks[0].title <- "Socks"
    }
    #expect(
      heard.take() == [
        "model edit: name look.theme look.zoom cards[2].title cards[1].tags cards[1].subtasks "
          + "cards[1].subtasks[7].title"
      ])
  }

  @Test func editGivesItsUpdateOrChangeOnlyForItsOwnMember() throws {
    let (feed, card) = (try ChangeFeed(board), board.cards[0])
    let sets = Recorder(feed)
    withBatch {
      card.title <- "Pack"
      board.cards.move(from: 0, to: 1)
    }
    let edits = try #require(sets.latest?.edits)
    #expect(edits.map { $0.update(of: card.title) } == [Update("", "Pack"), nil])
    #expect(edits.map { $0.update(of: board.name) } == [nil, nil])
    #expect(edits.map { $0.change(of: board.cards)?.moves.count } == [nil, 1])
    #expect(edits.allSatisfy { $0.change(of: board.archive) == nil })
  }

  @Test func editNamesItsContainerAndKey() throws {
    let feed = try ChangeFeed(board)
    let sets = Recorder(feed)
    withBatch {
      board.cards[1].title <- "Pack"
      board.look.zoom = 2
    }
    let edits = try #require(sets.latest?.edits)
    #expect(edits.map(\.key) == ["name", "zoom"])
    #expect(edits[0].container === board.cards[1] && edits[1].container === board.look)
  }

  @Test func readersShareOneIndexThatEndsWithTheLast() throws {
    var readers: [AnyObject] = [
      try ChangeFeed(board), try UndoHistory(board), try ModelTree(board),
    ]
    let title = board.cards[0].title
    readers.removeFirst()
    title <- "a"
    #expect(title.journals.count == 1)
    readers = []
    title <- "b"
    #expect(title.journals.isEmpty)
  }

  @Test func varThatTwoContainersShareIsHeardAndUndoneOnce() throws {
    final class Pair: VarContainer {
      let (one, other): (VarList<Int>, VarList<Int>)
      init(_ list: VarList<Int>) { (one, other) = (list, list) }
    }
    let pair = Pair(VarList([1]))
    let (heard, history) = (try Transcript(of: pair), try UndoHistory(pair))
    pair.other.remove(at: 0)
    history.undo()
    #expect(heard.take() == ["model edit: one", "model undo: one"] && pair.one.value == [1])
  }

  @Test func elementIsHeardUntilTheActionThatRemovedItEnds() throws {
    let (heard, card, listener) = (try Transcript(of: board), board.cards[0], Person())
    listener.observe(board.cards) { _ in card.title <- "gone" }
    board.cards.remove(at: 0)
    #expect(heard.take() == ["model edit: cards cards[1].title"])
    card.title <- "silent"
    card.subtasks.append(Card(id: 9))
    card.subtasks[0].title <- "silent"
    #expect(heard.take() == [])
  }

  @Test func elementThatChangesListsIsHeardOnceAtItsNewPlace() throws {
    let (heard, card) = (try Transcript(of: board), board.cards[0])
    withBatch {
      board.archive.append(board.cards.remove(at: 0))
      card.title <- "a"
    }
    card.title <- "b"
    #expect(
      heard.take() == [
        "model edit: cards archive archive[1].title", "model edit: archive[1].title",
      ])
  }

  @Test func elementInTwoListsIsHeardOnceUntilItHasLeftBoth() throws {
    let (heard, card) = (try Transcript(of: board), board.cards[0])
    board.archive.append(card)
    card.title <- "a"
    board.cards.remove(at: 0)
    card.title <- "b"
    board.archive.remove(at: 0)
    card.title <- "c"
    #expect(
      heard.take().map { $0.dropFirst("model edit: ".count) } == [
        "archive", "cards[1].title", "cards", "archive[1].title", "archive",
      ])
  }

  @Test func anotherObjectWithTheSameIDTakesOver() throws {
    let (heard, old, new) = (try Transcript(of: board), board.cards[0], Card(id: 1))
    board.cards[0] = new
    old.title <- "old"
    #expect(heard.take() == ["model edit: cards"])
    new.title <- "new"
    #expect(heard.take() == ["model edit: cards[1].title"])
  }

  @Test func removedElementIsFreed() throws {
    let heard = try Transcript(of: board)
    weak let card = board.cards[0]
    weak let title = card?.title
    card?.title <- "edited"
    board.cards.remove(at: 0)
    #expect(card == nil && title == nil)
    #expect(heard.take().count == 2)
  }

  @Test func modelMayOwnItsFeed() throws {
    final class Owner: VarContainer {
      let number = Var(0)
      var feed: ChangeFeed?
    }
    var owner: Owner? = Owner()
    owner?.feed = try ChangeFeed(owner!)
    weak let (weakOwner, weakFeed) = (owner, owner?.feed)
    let sets = Recorder(owner!.feed!)
    owner?.number <- 1
    #expect(sets.messages.count == 1)
    owner = nil
    #expect(weakOwner == nil && weakFeed == nil)
  }

  @Test func feedIsSilentOnceTheModelIsGone() throws {
    var other: Board? = Board()
    let (heard, card) = (try Transcript(of: other!), other!.cards[0])
    other = nil
    card.title <- "late"
    #expect(heard.take() == [])
  }

  @Test func feedsOfAModelAndOfItsPartAreIndependent() throws {
    var whole: Transcript? = try Transcript(of: board)
    let part = try Transcript(of: board.cards[0])
    board.cards[0].title <- "a"
    #expect(whole?.take() == ["model edit: cards[1].title"])
    whole = nil
    board.cards[0].title <- "b"
    #expect(part.take() == ["model edit: title", "model edit: title"])
  }

  @Test func listIsFollowedWhileNobodyObservesTheFeed() throws {
    let (feed, card) = (try ChangeFeed(board), Card(id: 3))
    board.cards <- [card]
    let paths = Recorder(feed.map { $0.edits.map(\.path) })
    card.title <- "a"
    #expect(paths.messages == [["cards[3].title"]])
  }

  @Test func valueNeedNotBeCodable() throws {
    final class Odd: VarContainer {
      let action = Var<() -> Int>({ 1 })
    }
    let odd = Odd()
    let heard = try Transcript(of: odd)
    odd.action <- { 2 }
    #expect(heard.take() == ["model edit: action"])
  }

  @Test func cycleIsRefusedAtFirstAndSurvivedLater() throws {
    let (heard, card) = (try Transcript(of: board), board.cards[0])
    card.subtasks.append(card)
    card.title <- "loop"
    #expect(heard.take() == ["model edit: cards[1].subtasks", "model edit: cards[1].title"])
    let error = #expect(throws: VarContainerError.self) { try ChangeFeed(board) }
    #expect(error?.keyPath == "cards[0].subtasks[0]")
    card.subtasks <- []
  }

  @Test func elementThatCannotBeHeardIsReported() throws {
    final class Row: IdentifiedContainer {
      let id: Int
      let hidden = [Var(1)]
      init(id: Int) { self.id = id }
    }
    final class Table: VarContainer {
      let rows = VarList<Row>()
    }
    let table = Table()
    let heard = try Transcript(of: table)
    #expect(diagnostics { table.rows.append(Row(id: 1)) } == [.unsavable])
    #expect(heard.take() == ["model edit: rows"])
  }

  @Test func makingAFeedInsideADerivedAddsNoDependency() throws {
    var runs = 0
    let feeds = Derived { [board] in
      runs += 1
      return (try? ChangeFeed(board)) != nil
    }
    let results = Recorder(feeds)
    board.cards.append(Card(id: 3))
    #expect(feeds.value && runs == 1 && results.messages.isEmpty)
  }
}
