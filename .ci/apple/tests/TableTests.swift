import Testing
import Tidings

/// `CardTable` is the one in the manual's page on lists.
@MainActor @Suite struct TableTests {
  @Test func tableGetsOnlyTheRowsConcerned() {
    let table = CardTable()
    let cards = ["ant", "bee", "ape"].map { title in
      let card = Card()
      card.title <- title
      return card
    }
    table.cards <- Array(cards.prefix(2))
    table.viewDidLoad()
    table.cards.append(cards[2])
    table.query <- "a"
    cards[0].priority <- 1
    #expect(table.tableView.calls == ["insert 2", "delete 1", "move 0 to 1"])
    #expect(table.rows.map(\.title.value) == ["ape", "ant"])
  }
}
