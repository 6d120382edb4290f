import TestSupport
import Testing
import TidingsModel

/// M2.
@Suite struct ChangeSetTests {
  private let board = Board()
  private let ann = Person("Ann")
  private let bob = Person("Bob")

  @Test func setComesAfterTheHandlersHaveSettledAndHoldsTheirEdits() throws {
    let feed = try ChangeFeed(board)
    var log: [String] = []
    bob.observe(feed) { log.append($0.edits.map(\.path).joined(separator: " ")) }
    bob.observe(board.name) { [board] _ in board.count.value += 1 }
    let double = Derived { [board] in board.count.value * 2 }
    bob.observe(double) { [board] in board.look.zoom = $0.new }
    bob.observe(board.look.$zoom) { _ in log.append("last handler") }
    board.name <- "Trip"
    #expect(log == ["last handler", "name count look.zoom"])
  }

  @Test func sendIsAnActionToo() throws {
    let (heard, bell) = (try Transcript(of: board), Messenger<Void>())
    ann.observe(bell) { [board] in board.name <- "rung" }
    bob.observe(bell) { [board] in board.count <- 1 }
    bell.send(())
    #expect(heard.take() == ["model edit: name count"])
  }

  @Test func onlyAdjacentEditsMerge() throws {
    let feed = try ChangeFeed(board)
    let sets = Recorder(feed)
    withBatch {
      for number in 1...3 { board.count <- number }
      board.name <- "between"
      board.count <- 4
      for id in 3...5 { board.cards.append(Card(id: id)) }
    }
    let edits = try #require(sets.latest?.edits)
    #expect(edits.map { $0.update(of: board.count) } == [Update(0, 3), nil, Update(3, 4), nil])
    #expect(edits[3].change(of: board.cards)?.insertions.map(\.offset) == [2, 3, 4])
  }

  @Test func whatChangesNothingIsNoEdit() throws {
    let heard = try Transcript(of: board)
    board.count <- 0
    board.cards <- board.cards.value
    withBatch {
      board.count <- 1
      board.count <- 0
    }
    withBatch {
      board.cards.append(Card(id: 3))
      board.cards.remove(at: 2)
    }
    #expect(heard.take() == [])
  }

  @Test func anotherAuthorBeginsANewSet() throws {
    let heard = try Transcript(of: board)
    withBatch(as: ann) {
      board.count <- 1
      board.count.set(2, as: bob)
      board.name <- "Trip"
    }
    #expect(heard.take() == ["Ann edit: count", "Bob edit: count", "Ann edit: name"])
  }

  @Test func whatAFeedsHandlerChangesIsANewAction() throws {
    let (heard, other) = (try Transcript(of: board), try Transcript(of: board))
    bob.observe(heard.feed) { [board] set in
      if set.edits[0].path == "name" { board.count.value += 1 }
    }
    board.name.set("Trip", as: ann)
    #expect(heard.take() == ["Ann edit: name", "Ann edit: count"])
    #expect(other.take() == ["Ann edit: name", "Ann edit: count"])
  }

  @Test func observerHearsOnlyWhatIsEditedAfterItBegan() throws {
    let heard = try Transcript(of: board)
    let late = withBatch {
      board.count <- 1
      let late = Recorder(heard.feed)
      board.count <- 2
      return late
    }
    #expect(late.messages.flatMap(\.edits).map { $0.update(of: board.count) } == [Update(1, 2)])
    #expect(heard.take().count == 2)
  }

  @Test func loopThroughAFeedIsCutOff() throws {
    let heard = try Transcript(of: board)
    let loop = bob.observe(heard.feed) { [board] _ in board.count.value += 1 }
    #expect(diagnostics { Transaction.withBudget(200) { board.count <- 1 } } == [.runaway])
    loop.cancel()
    _ = heard.take()
    board.name <- "after"
    #expect(heard.take() == ["model edit: name"])
  }

  @Test func collectionIsCopiedOncePerBatch() throws {
    final class Sheet: VarContainer {
      let cells = Var([Int]())
    }
    let sheet = Sheet()
    let feed = try ChangeFeed(sheet)
    let sets = Recorder(feed)
    var addresses: Set<UnsafeRawPointer?> = []
    withBatch {
      sheet.cells.value = Array(repeating: 0, count: 100)
      for index in 0..<100 {
        sheet.cells.value[index] = 1
        guard index > 0 else { continue }
        addresses.insert(sheet.cells.value.withUnsafeBytes(\.baseAddress))
      }
    }
    #expect(addresses.count == 1)
    #expect(
      sets.latest?.edits.map { $0.update(of: sheet.cells) }
        == [Update([], Array(repeating: 1, count: 100))])
  }

  @Test func setsMerge() throws {
    let feed = try ChangeFeed(board)
    let sets = Recorder(feed)
    board.count <- 1
    board.count <- 2
    board.cards.append(Card(id: 3))
    board.cards.remove(at: 0)
    var merged = sets.messages[0]
    for set in sets.messages.dropFirst() { merged.merge(set) }
    #expect(merged.edits.map { $0.update(of: board.count) } == [Update(0, 2), nil])
    var ids = [Card(id: 1), Card(id: 2)]
    merged.edits[1].change(of: board.cards)?.apply(to: &ids)
    #expect(ids.map(\.id) == [2, 3])
    #expect(sets.messages[0].edits[0].update(of: board.count) == Update(0, 1))
  }
}
