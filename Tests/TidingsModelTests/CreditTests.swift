import TestSupport
import Testing
import TidingsBridge
import TidingsModel

/// M3.
@Suite struct CreditTests {
  private let board = Board()
  private let ann = Person("Ann")
  private let bob = Person("Bob")

  @Test func unnamedAnswerBelongsToWhoeverCausedIt() throws {
    let (heard, bell) = (try Transcript(of: board), Messenger<String>())
    bob.observe(bell) { [board] in board.name <- $0 }
    bob.observe(board.name) { [board] _ in board.count.value += 1 }
    board.name.set("set", as: ann)
    bell.send("send", from: ann)
    withBatch(as: ann) { board.name <- "batch" }
    #expect(heard.take() == Array(repeating: "Ann edit: name count", count: 3))
    board.name <- "nobody"
    #expect(heard.take() == ["model edit: name count"])
  }

  @Test func varsOwnObserversStillSeeItAsTheAuthor() throws {
    let (heard, counts) = (try Transcript(of: board), Recorder(board.count))
    bob.observe(board.name) { [board] _ in board.count.value += 1 }
    board.name.set("Trip", as: ann)
    #expect(heard.take() == ["Ann edit: name count"])
    #expect(counts.authors.map(ObjectIdentifier.init) == [ObjectIdentifier(board.count)])
  }

  @Test func sourceThatIsItsOwnAuthorNamesNobody() throws {
    let heard = try Transcript(of: board)
    bob.observe(board.name) { [board] _ in board.count.set(1, as: board.count) }
    board.name.set("Trip", as: ann)
    board.count.set(2, as: board.count)
    #expect(heard.take() == ["Ann edit: name count", "model edit: count"])
  }

  @Test func eachAnswerInABatchGoesToItsOwnCause() throws {
    let heard = try Transcript(of: board)
    for card in board.cards.value {
      bob.observe(card.title) { [unowned card] in card.tags.append($0.new) }
    }
    withBatch {
      board.cards[0].title.set("a", as: ann)
      board.cards[1].title.set("b", as: bob)
    }
    #expect(
      heard.take() == [
        "Ann edit: cards[1].title", "Bob edit: cards[2].title", "Ann edit: cards[1].tags",
        "Bob edit: cards[2].tags",
      ])
  }

  @Test func creditPassesThroughADerivedUnlessSeveralCausedIt() throws {
    let heard = try Transcript(of: board)
    let length = Derived { [board] in board.name.value.count + board.look.theme.count }
    bob.observe(length) { [board] in board.count <- $0.new }
    board.name.set("Trip", as: ann)
    #expect(heard.take() == ["Ann edit: name count"])
    withBatch {
      board.name.set("Journey", as: ann)
      board.look.$theme.set("darkest", as: bob)
    }
    #expect(heard.take() == ["Ann edit: name", "Bob edit: look.theme", "model edit: count"])
  }

  @Test func creditPassesThroughALiveListAndABinding() throws {
    let (heard, field) = (try Transcript(of: board), Var(""))
    let titled = board.cards.filtered { !$0.title.value.isEmpty }
    bob.observe(titled) { [board, unowned titled] _ in board.count <- titled.count }
    field.bind(to: board.cards[0].title)
    field.set("typed", as: ann)
    #expect(heard.take() == ["Ann edit: cards[1].title count"])
  }

  @MainActor @Test func creditPassesThroughATrackedBodyInABatch() throws {
    let heard = try Transcript(of: board)
    bob.track(board.look) { [board] _, look in board.count <- look.zoom }
    _ = heard.take()
    withBatch(as: ann) { board.look.zoom = 5 }
    #expect(heard.take() == ["Ann edit: look.zoom count"])
  }

  @Test func authorThatOnlyTheCallHoldsLivesUntilItsSetIsSent() throws {
    let heard = try Transcript(of: board)
    bob.observe(board.name) { [board] _ in board.count.value += 1 }
    weak var guest: Person?
    withBatch {
      let author = Person("Guest")
      guest = author
      board.name.set("Trip", as: author)
    }
    #expect(heard.take() == ["Guest edit: name count"])
    #expect(guest == nil)
  }

  @Test func authorMayEditAsItDies() throws {
    final class Leaver {
      let name: Var<String>
      init(_ name: Var<String>) { self.name = name }
      deinit { name.set("left", as: self) }
    }
    let heard = try Transcript(of: board)
    withBatch { _ = Leaver(board.name) }
    #expect(heard.take() == ["- edit: name"])
  }

  @Test func feedWorksInAnActor() async throws {
    actor Desk {
      func run() throws -> [String] {
        let (board, ann) = (Board(), Person("Ann"))
        let heard = try Transcript(of: board)
        withBatch(as: ann) { board.cards[0].title <- "a" }
        return heard.take()
      }
    }
    #expect(try await Desk().run() == ["Ann edit: cards[1].title"])
  }
}
