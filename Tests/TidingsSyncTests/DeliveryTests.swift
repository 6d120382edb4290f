import Foundation
import SampleModel
import TestSupport
import Testing
import TidingsSync

/// What a merge does in the model, and what is sent.
struct DeliveryTests {
  @Test func eachChangeSetIsOneDeltaWithItsAuthor() throws {
    let ((ann, bob), cy) = (try pair(), Person("cy"))
    withBatch(as: cy) {
      ann[1].title <- "Sea"
      _ = ann.replica.data()
      ann.cards.append(Card(id: 4))
    }
    ann[2].isSelected <- true
    ann[2].title <- "two"
    #expect(ann.deltas.names == ["cy"])
    try bob.replica.merge(ann.lastDelta)
    #expect(bob.json == ann.json && bob.deltas.messages.isEmpty)
  }

  @Test func deltaWaitsForAllThatItsAuthorHadSeenAndIsSavedMeanwhile() throws {
    let (ann, bob) = try pair()
    var cy = try Device("cy", Board())
    try cy.pull(from: ann)
    ann[1].title <- "Question"
    try bob.replica.merge(ann.lastDelta)
    bob[2].title <- "Answer"
    for _ in 0..<2 { try cy.replica.merge(bob.lastDelta) }
    #expect(cy.replica.isWaiting && cy[2].title.value == "two")
    let file = cy.replica.data()
    cy = try Device("cy", Board())
    try cy.replica.merge(file)
    #expect(cy.replica.isWaiting)
    try cy.replica.merge(ann.lastDelta)
    #expect(!cy.replica.isWaiting && cy.json == bob.json)
  }

  @Test func mergeIsOneBatchThatSetsOnlyWhatDiffers() throws {
    let ((ann, bob), watcher) = (try pair(), Person())
    let (feed, cards) = (try ChangeFeed(bob.model), bob.cards.value)
    let sets = Recorder(feed)
    var seen: [String] = []
    watcher.observe(bob[1].title) { _ in seen.append(bob.outline) }
    ann[1].title <- "Sea"
    ann[2].title <- "Hills"
    ann[2].title <- "two"
    ann.cards.move(from: 0, to: 2)
    try bob.pull(from: ann)
    #expect(seen == ["2 3 1"] && bob.cards[2] === cards[0])
    #expect(
      sets.messages.map(\.reason) == [.patch]
        && sets.messages[0].edits.map(\.path) == ["cards[1].title", "cards"])
  }

  @Test func whatAHandlerChangesInAnswerIsALocalEdit() throws {
    let ((ann, bob), watcher) = (try pair(), Person())
    watcher.observe(bob[1].title).new { bob[1].title <- $0.uppercased() }
    ann[1].title <- "Sea"
    try bob.replica.merge(ann.lastDelta)
    #expect(bob.deltas.messages.count == 1)
    try ann.replica.merge(bob.lastDelta)
    #expect(ann[1].title.value == "SEA" && ann.conflicts.isEmpty)
  }

  @Test func mergeInABatchKeepsTheEditsAroundIt() throws {
    let (ann, bob) = try pair { $0.look.notes <- "b" }
    ann.type("a", at: 0)
    ann.cards.remove(at: 0)
    try withBatch {
      bob.type("c", at: 1)
      let card = bob.cards.remove(at: 2)
      try bob.pull(from: ann)
      bob.type("d", at: 3)
      bob.model.archive.append(card)
    }
    for delta in bob.deltas.messages { try ann.replica.merge(delta.data) }
    #expect(ann.look.notes.value == "abcd" && ann.outline == "2 | 3" && bob.json == ann.json)
  }

  @Test func replicasCanBeWiredToEachOtherDirectly() throws {
    let ((ann, bob), wire) = (try pair(), Person())
    wire.observe(ann.replica) { try! bob.replica.merge($0.data) }
    wire.observe(bob.replica) { try! ann.replica.merge($0.data) }
    ann.cards.append(Card(id: 4))
    bob[4].title <- "four"
    #expect(ann[4].title.value == "four" && ann.deltas.messages.count == 1)
  }

  @Test func deltaThatARunawayDropsGoesWithTheNext() throws {
    let ((ann, bob), wire) = (try pair(), Person())
    for (device, other) in [(ann, bob), (bob, ann)] {
      wire.observe(device.replica) { try! other.replica.merge($0.data) }
      wire.observe(device[1].due).from(device.replica.collaborator(other === ann ? "ann" : "bob"))
        .new {
          device[1].due <- $0! + 1
        }
    }
    #expect(diagnostics { Transaction.withBudget(200) { ann[1].due <- 0 } } == [.runaway])
    for device in [ann, bob] { wire.stopObserving(device[1].due) }
    for device in [ann, bob] { device.look.votes <- device.look.votes.value + 1 }
    #expect(ann.json == bob.json && !ann.replica.isWaiting && !bob.replica.isWaiting)
  }

  // MARK: Authors

  @Test func eachVarOfACatchUpHasItsOwnAuthor() throws {
    let ((ann, bob), (cy, di)) = (try pair(), (Person("cy"), Person("di")))
    let feed = try ChangeFeed(bob.model)
    let sets = Recorder(feed)
    for (person, id) in [(cy, 1), (di, 2)] {
      ann[id].title.set("new", as: person)
      ann.type("\(id)", at: 0, as: person)
      ann.look.votes.set(ann.look.votes.value + id, as: person)
      ann.look.labels.modify(as: person) { $0.insert("\(id)") }
      ann[3].tags.append("\(id)", as: person)
    }
    ann.cards.append(Card(id: 4), as: di)
    ann.cards.remove(at: 0, as: cy)
    try bob.pull(from: ann)
    var paths: [String: Set<String>] = [:]
    for (set, author) in zip(sets.messages, sets.authors) {
      paths[(author as! Collaborator).name, default: []].formUnion(set.edits.map(\.path))
    }
    let shared: Set = ["look.notes", "look.votes", "look.labels", "cards[3].tags", "cards"]
    #expect(
      paths == ["cy": shared.union(["cards[1].title"]), "di": shared.union(["cards[2].title"])])
    #expect(bob.json == ann.json)
  }

  @Test func authorFiltersWorkAcrossDevices() throws {
    let ((ann, bob), view) = (try pair(), Person())
    var heard: [String] = []
    view.observe(bob.model.name).from(bob.replica.collaborator("ann")).new {
      heard.append("from " + $0)
    }
    view.observe(bob.model.name).notFrom(bob.replica.collaborator("ann")).new {
      heard.append("other " + $0)
    }
    ann.model.name <- "Sea"
    try bob.pull(from: ann)
    bob.model.name.set("Hills", as: Person("ann"))
    #expect(heard == ["from Sea", "other Hills"])
    #expect(bob.replica.collaborator("ann") !== ann.replica.collaborator("ann"))
  }

  @Test func undoLeavesAColleaguesLaterEditAndIsAnOrdinaryEdit() throws {
    let ((ann, bob), me) = (try pair(), Person("ann"))
    let history = try UndoHistory(ann.model)
    withBatch(as: me) {
      for id in [1, 2] { ann[id].title <- "Ann" }
      ann.type("Hello", at: 0)
    }
    try sync(ann, bob)
    bob[1].title <- "Bob"
    bob.type("!", at: 5)
    try sync(ann, bob)
    #expect(history.undo(by: me).skipped == ["cards[1].title"])
    try bob.replica.merge(ann.lastDelta)
    #expect(
      bob.cards.value.map(\.title.value) == ["Bob", "two", "three"] && bob.look.notes.value == "!")
    history.undo(by: ann.replica.collaborator("bob"))
    try sync(ann, bob)
    #expect(bob[1].title.value == "Ann" && bob.look.notes.value == "")
  }

  @Test func undoneRemovalHasWhatOthersEditedMeanwhile() throws {
    let (ann, bob) = try pair()
    let history = try UndoHistory(ann.model)
    ann.remove(1)
    bob[1].title <- "Sea"
    try sync(ann, bob)
    history.undo()
    try sync(ann, bob)
    #expect(bob.outline == "1 2 3" && ann[1].title.value == "Sea" && ann.conflicts.isEmpty)
  }

  @Test func editsOutsideTheModelCountWhenTheElementComesBack() throws {
    let (ann, bob) = try pair { $0.cards[0].tags <- ["a"] }
    let card = ann.cards.remove(at: 0)
    card.title <- "Sea"
    card.tags.append("b")
    #expect(ann.deltas.messages.count == 1)
    bob[1].tags.insert("z", at: 0)
    try sync(ann, bob)
    ann.model.archive.append(card)
    try sync(ann, bob)
    #expect(bob[1].title.value == "Sea" && bob[1].tags.value == ["z", "a", "b"])
  }

  @Test func liveListsAndPatchFeedsFollowMerges() throws {
    let (ann, bob) = try pair()
    let (mirror, tree) = (Board(), try ModelTree(bob.model))
    try mirror.restore(bob.json)
    let titled = tree.all(Card.self).filtered { !$0.title.value.isEmpty }
    let editor = RandomEditor(of: ann.model, seed: 5, firstID: 10)
    for _ in 0..<randomProgramCount(or: 60) {
      for _ in 0..<3 { editor.act() }
      try mirror.apply(bob.model.patches { try bob.pull(from: ann) })
      #expect(try mirror.json == ann.json)
      #expect(
        titled.value.map(\.id) == ann.cards.value.flatMap(\.tree).filter { !$0.title.value.isEmpty }
          .map(\.id)
          + ann.model.archive.value.flatMap(\.tree).filter { !$0.title.value.isEmpty }.map(\.id))
    }
  }

  // MARK: Lifetimes and actors

  @Test func replicaHoldsItsModelAndLeaksNothing() throws {
    weak var weakBoard: Board?
    weak var weakCard: Card?
    do {
      let (ann, bob) = try pair()
      weakCard = bob[1]
      ann.remove(1)
      bob[1].title <- "Sea"
      try sync(ann, bob)
      #expect(weakCard == nil && bob.conflicts.count == 1)
      let replica = try Replica(Board(), document: "trip", as: "cy")
      try replica.merge(bob.replica.data())
      #expect(replica.revive(replica.conflicts[0]))
      weakBoard = bob.model
    }
    #expect(weakBoard == nil)
  }

  private actor Server {
    private let board = Board()
    private lazy var replica = try! Replica(board, document: "trip", as: "server")

    func take(_ delta: Replica.Delta) throws -> String {
      try replica.merge(delta.data)
      return try board.json
    }
  }

  @MainActor @Test func deltasCrossActors() async throws {
    let (ann, _) = try pair()
    ann[1].title <- "Sea"
    #expect(try await Server().take(ann.deltas.messages[0]) == ann.json)
  }
}
