import Foundation
import SampleModel
import TestSupport
import Testing
import TidingsSync

/// What a model holds when its replica is made.
struct StartTests {
  private func seeded(_ ids: [Int] = [1, 2, 3]) -> Board {
    let board = Board()
    board.cards <- ids.map { Card($0, "seed") }
    board.cards[0].tags <- ["a", "b"]
    board.look.notes <- "Welcome"
    board.look.votes <- 5
    board.look.labels <- ["new"]
    return board
  }

  @Test func twoDevicesThatSeedTheSameGetItOnce() throws {
    let (ann, bob) = (try Device("ann", seeded()), try Device("bob", seeded(), time: 2000))
    let json = ann.json
    try sync(ann, bob)
    #expect(ann.json == json && ann.conflicts.isEmpty)
  }

  @Test func editsOfSeedsThatWereNeverSharedMerge() throws {
    let (ann, bob) = (
      try Device("ann", seeded()), try Device("bob", seeded([1, 2, 3, 4]), time: 2000)
    )
    ann.remove(3)
    ann[2].title <- "Sea"
    ann.type("!", at: 7)
    bob.cards.insert(Card(id: 5), at: 1)
    bob.type("w", at: 0, removing: 1)
    bob[1].tags.append("c")
    for device in [ann, bob] { device.look.votes <- 6 }
    try sync(ann, bob)
    #expect(
      ann.outline == "1 5 2 4" && bob[2].title.value == "Sea"
        && ann[1].tags.value == ["a", "b", "c"])
    #expect(
      ann.look.notes.value == "welcome!" && ann.look.votes.value == 7 && ann.conflicts.isEmpty)
  }

  @Test(arguments: [false, true]) func deletedSeedStaysDeleted(emptiesTrash: Bool) throws {
    let ann = try Device("ann", seeded())
    ann.remove(2)
    ann.look.labels <- []
    ann[1].tags <- []
    if emptiesTrash { ann.replica.emptyTrash() }
    let (json, bob) = (ann.json, try Device("bob", seeded(), time: 1))
    try sync(ann, bob)
    #expect(bob.json == json && bob.conflicts.isEmpty)
  }

  @Test func setBeatsNeverSetAndOtherwiseTheOlderWins() throws {
    let boards = [Board(), Board()]
    for (board, name) in zip(boards, ["older", "newer"]) {
      board.name <- name
      board.look.notes <- name
    }
    boards[1].look.zoom <- 2
    let (ann, bob) = (try Device("ann", boards[0]), try Device("bob", boards[1], time: 2000))
    try sync(ann, bob)
    #expect(
      bob.model.name.value == "older" && bob.look.notes.value == "older" && ann.look.zoom.value == 2
    )
    #expect(
      ann.conflictTexts == ["look.notes: overwritten edit by bob", "name: overwritten edit by bob"])
    #expect(ann.conflicts[0].value(of: ann.look.notes) == "newer")
    #expect(ann.replica.revive(ann.conflicts[0]))
    try sync(ann, bob)
    #expect(bob.look.notes.value == "newer" && bob.conflicts.count == 1)
  }

  @Test func startLosesToAnEditThatHadNotSeenItAsAConflict() throws {
    let (ann, board) = (try Device("ann", Board()), Board())
    ann.model.name <- "Edited"
    board.name <- "Imported"
    let bob = try Device("bob", board, time: 1)
    try sync(ann, bob)
    #expect(
      board.name.value == "Edited" && bob.conflicts.map { $0.value(of: board.name) } == ["Imported"]
    )
  }

  @Test(arguments: 0..<8) func defaultsOfTheSameAgeKeepTheirOrderOnceTheyAreShared(seed: Int) throws
  {
    try withSeededIdentities(seed) {
      let (ann, bob) = (
        try Device("ann", Board(Card(id: 1))), try Device("bob", Board(Card(id: 2)))
      )
      try bob.pull(from: ann)
      try sync(ann, bob)
    }
  }

  @Test func startTravelsInTheFirstDeltaOnly() throws {
    let (ann, bob) = (try Device("ann", seeded(Array(1...50))), try Device("bob", Board()))
    for title in ["Sea", "Hills"] { ann[1].title <- title }
    try bob.replica.merge(ann.deltas.messages[0].data)
    #expect(bob.cards.count == 50 && ann.lastDelta.count <= 80)
  }

  private final class Defaults: VarContainer {
    final class Part: VarContainer { let size = Var(1) }

    let made = Var(UUID())
    let notes = Var("Untitled")
    let tags = VarList(["default"])
    let labels = Var<Set>(["default"])
    let part = Var<Part?>(Part())
    let cards = VarList([Card(1, "Welcome")])

    var varOptions: [VarOption] { [.text(notes), .child(part) { Part() }] }
  }

  @Test(arguments: [1000.0, 2000], [false, true]) func openingAndSavingAddsNothing(
    time: Double, isCleared: Bool
  ) throws {
    let model = Defaults()
    if isCleared {
      model.notes <- ""
      model.tags <- []
      model.labels <- []
      model.part <- nil
      model.cards.append(Card(id: 2))
    }
    let first = try Device("ann", model)
    model.cards[0].title <- "Mine"
    var file = first.replica.data()
    let size = file.count
    for _ in 0..<3 {
      let launch = try Device("ann", Defaults(), time: time)
      try launch.replica.merge(file)
      file = launch.replica.data()
      #expect(
        launch.json == first.json && launch.conflicts.isEmpty && launch.deltas.messages.isEmpty)
      #expect(launch.replica.version == first.replica.version && file.count <= size + 4)
    }
  }

  @Test func copiesOfOneFileAreDifferentReplicas() throws {
    let (ann, _) = try pair()
    ann[1].title <- "Sea"
    let copies = try [2, 3].map { id in
      let copy = try Device("ann", Board())
      try copy.replica.merge(ann.replica.data())
      copy[id].title <- "copy"
      return copy
    }
    try sync(copies[0], copies[1])
    #expect(copies[0].cards.value.map(\.title.value) == ["Sea", "copy", "copy"])
  }

  // MARK: Size

  @Test func deltasStaySmallAfterManyLaunches() throws {
    var (ann, bob) = try pair()
    for launch in 0..<randomProgramCount(or: 60) {
      let next = try Device("ann", Board())
      try next.replica.merge(ann.replica.data())
      ann = next
      for device in [ann, bob] {
        device[1 + launch % 3].due <- launch
        try exchange(ann, bob)
      }
    }
    for title in ["pack sea 12", "write hills 34"] {
      ann[1].title <- title
      #expect(
        ann.lastDelta.count <= 80 && ann.replica.data(since: bob.replica.version).count <= 100)
      try bob.replica.merge(ann.lastDelta)
      #expect(bob[1].title.value == title)
    }
  }

  @Test func sizeDoesNotGrowWithSets() throws {
    let (ann, _) = try pair()
    let sizes = [10, 1000].map { count in
      for number in 0..<count { ann[1].due <- number % 10 }
      return ann.replica.data().count
    }
    #expect(sizes[1] <= sizes[0] + 4)
  }
}
