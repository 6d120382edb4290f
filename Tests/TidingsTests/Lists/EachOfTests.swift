import TestSupport
import Testing

/// C5.
@Suite final class EachOfTests {
  let ann = Person("ann")
  let bob = Person("bob")
  let cards = VarList([Card(0), Card(1)])
  var heard: [String] = []

  @discardableResult
  private func observeTitles(of list: some ListSource<Card>) -> ObservationHandle {
    bob.observe(eachOf: list, source: \.title) { [unowned self] card, update, author in
      heard.append("\(card.id):\(update.old)>\(update.new) \(name(of: author))")
    }
  }

  @Test func hearsWhatIsSentBetweenAnInsertionAndARemovalInOneBatch() {
    observeTitles(of: cards)
    let card = Card(2)
    withBatch(as: ann) {
      card.title <- "a"
      cards.append(card)
      card.title <- "b"
      card.title <- "c"
      cards.remove(at: 2)
      card.title <- "d"
      cards.append(card)
      card.title <- "e"
      cards.remove(at: 2)
    }
    card.title <- "f"
    #expect(heard == ["2:a>c ann", "2:d>e ann"])
  }

  @Test func removalEndsAMergeAndAMoveDoesNot() {
    let card = cards[0]
    let titles = Recorder(card.title.new())
    observeTitles(of: cards)
    withBatch {
      card.title <- "a"
      cards.move(from: 0, to: 1)
      card.title <- "b"
      cards.remove(at: 1)
      card.title <- "c"
    }
    #expect(heard == ["0:>b -"] && titles.messages == ["b", "c"])
  }

  @Test func elementThatIsThereTwiceIsHeardOnceUntilBothHaveLeft() {
    let card = cards[0]
    cards.append(card)
    observeTitles(of: cards)
    for title in ["a", "b", "c"] {
      card.title <- title
      if let offset = cards.value.firstIndex(where: { $0 === card }) { cards.remove(at: offset) }
    }
    #expect(heard == ["0:>a -", "0:a>b -"])
  }

  @Test func handlerOfTheListMayEditANewElementFirst() {
    let open = cards.filtered { !$0.isDone.value }
    ann.observe(cards) { for (_, card) in $0.insertions { card.title <- "a" } }
    ann.observe(open) { for (_, card) in $0.insertions { card.title <- "b" } }
    observeTitles(of: cards)
    observeTitles(of: open)
    cards.append(Card(2))
    #expect(heard == ["2:>a -", "2:a>b -", "2:a>b -"])
  }

  @Test func messageInFlightArrivesThoughAHandlerRemovesItsElement() {
    let card = cards[0]
    ann.observe(card.title) { [cards] _ in cards.removeAll() }
    observeTitles(of: cards)
    card.title <- "a"
    card.title <- "b"
    #expect(heard == ["0:>a -"])
  }

  @Test func membershipOfALiveListFollowsItsMessages() {
    let open = cards.filtered { !$0.isDone.value }
    observeTitles(of: open)
    for isDone in [true, false] {
      withBatch {
        cards[0].isDone <- isDone
        ann.observe(open) { _ in }
        cards[0].title <- "\(isDone)"
      }
    }
    cards[0].title <- "back"
    #expect(heard == ["0:>true -", "0:false>back -"])
  }

  @Test func equalReplacementIsFollowed() {
    let twins = VarList([Twin(1, "a")])
    let (old, live) = (twins[0], twins.filtered { _ in true })
    bob.observe(eachOf: twins, source: \.name) { [unowned self] in heard.append($1.new) }
    bob.observe(eachOf: live, source: \.name) { [unowned self] in heard.append($1.new) }
    twins[0] = Twin(1, "b")
    old.name <- "old"
    twins[0].name <- "new"
    #expect(heard == ["new", "new"])
  }

  @Test func valuesAreHeardWithTheirLatestStateAndMayShareASource() {
    struct Row: Identifiable {
      let id: Int
      var note = ""
      let text: Var<String>
    }
    let text = Var("")
    let rows = VarList([1, 2, 1].map { Row(id: $0, text: text) })
    bob.observe(eachOf: rows, source: { $0.text.new() }) { [unowned self] row, text in
      heard.append("\(row.id)\(row.note):\(text)")
    }
    rows[1].note = "!"
    text <- "a"
    #expect(heard == ["1:a", "2!:a"])
  }

  @Test func computedSourceIsHeardForChangesBeforeTheRemoval() {
    let card = cards[0]
    bob.observe(eachOf: cards, source: { card in Derived { card.rank.value * 2 } }) {
      [unowned self] in heard.append("\($1.new)")
    }
    withBatch {
      card.rank <- 1
      cards.remove(at: 0)
      card.rank <- 2
    }
    #expect(heard == ["2"])
  }

  @Test(arguments: [false, true])
  func pauseMissesMessagesButNoElements(isLive: Bool) {
    let list: any ListSource<Card> = isLive ? cards.filtered { _ in true } : cards
    observeTitles(of: list)
    bob.receiver.isPaused = true
    cards.append(Card(2))
    cards[2].title <- "a"
    bob.receiver.isPaused = false
    cards[2].title <- "b"
    #expect(heard == ["2:a>b -"] && bob.isObserving(list))
  }

  @Test(arguments: 0..<4)
  func endsAndLetsGoAsAnObservationOfTheList(way: Int) {
    var (list, observer): (VarList<Card>?, Person?) = (VarList([Card(0)]), Person())
    let title = list![0].title
    weak let card = list![0]
    var isReleased = false
    let handle = observer!.observe(eachOf: list!, source: \.title) {
      [unowned self, canary = Canary { isReleased = true }] _, update in
      canary.touch()
      heard.append(update.new)
    }
    switch way {
    case 0: handle.cancel()
    case 1: observer?.stopObserving(list)
    case 2: observer = nil
    default: list = nil
    }
    title <- "a"
    #expect(heard.isEmpty && isReleased && !handle.isActive)
    list?.removeAll()
    #expect(card == nil)
  }

  @Test func sourceClosureMayEditTheList() {
    let source = { [cards] (card: Card) in
      if card.id == 2 { cards.remove(at: 0) }
      return card.pings
    }
    let first = cards[0]
    for _ in 0..<2 {
      bob.observe(eachOf: cards, source: source) { [unowned self] card, _ in heard.append("\(card)")
      }
    }
    let follower = Follower(cards, seed: 0, areEqual: ===)
    cards.append(Card(2))
    for card in [first] + cards.value { card.pings.send(0) }
    #expect(heard == ["c2", "c2"] && follower.matches(cards.value))
  }

  @Test func chainGetsElementsWithTheirMessages() {
    let handle = bob.observe(eachOf: cards, source: \.title).notFrom(bob)
      .receive(with: self) { me, edit in me.heard.append("\(edit.element) \(edit.message.new)") }
    cards[0].title.set("own", as: bob)
    cards.append(Card(2))
    cards[2].title.set("other", as: ann)
    handle.cancel()
    cards[1].title <- "late"
    #expect(heard == ["c2 other"])
  }

  @Test func temporaryListIsReported() {
    let reports = diagnostics {
      bob.observe(eachOf: cards.mapped { $0 }, source: \.title) { _, _ in }
    }
    #expect(reports == inDebugBuilds(.temporarySource))
  }
}
