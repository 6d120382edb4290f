import Foundation
import SampleModel
import TestSupport
import Testing

/// Models that a file can't hold, from the start or for a while.
@MainActor struct UnfitModelTests {
  let scratch = try! Scratch()

  @Test func modelThatCouldChangeUnheardIsRefused() throws {
    struct Inner: Codable { var count = Var(0) }
    final class Hidden: VarContainer { let inner = Var(Inner()) }
    final class Versioned: VarContainer {
      let version = Var(0)
      var varOptions: [VarOption] { [.key(version, "$version")] }
    }
    let errors = [
      #expect(throws: FileError.self) { try scratch.open(Hidden()) },
      #expect(throws: FileError.self) { try scratch.open(Versioned()) },
    ]
    #expect(errors.allSatisfy { $0?.kind == .unfitModel } && scratch.names().isEmpty)
    #expect(
      errors.map { ($0?.underlyingError as? VarContainerError)?.keyPath } == ["inner", "$version"])
  }

  @Test func memberThatCouldBeReplacedIsRefusedButStillSavesAsJSON() throws {
    final class Address: VarContainer { @ObservableVar var city = "" }
    final class Moving: VarContainer { var address = Address() }
    final class Renaming: VarContainer { private(set) var name = Var("") }
    final class Retagging: VarContainer { var tags = VarList<String>() }
    let models: [String: any VarContainer] = [
      "address": Moving(), "name": Renaming(), "tags": Retagging(),
    ]
    for (name, model) in models {
      let error = #expect(throws: FileError.self) { try scratch.open(model) }
      #expect(
        error?.kind == .unfitModel
          && error?.reason.hasPrefix(name + ": This member is declared with var") == true)
      #expect(#expect(throws: VarContainerError.self) { try PatchFeed(model) }?.keyPath == name)
      #expect(try model.restore(fromJSON: model.jsonData()).unknownKeys.isEmpty)
    }
    #expect(scratch.names().isEmpty)
    _ = try scratch.open(Address())
  }

  @Test func valueThatCannotBeSavedKeepsItsLastOneAndTheRestIsSaved() async throws {
    let board = Board()
    let file = try scratch.open(board)
    board.look.zoom <- .nan
    board.name <- "saved"
    let told = await reports {
      await #expect(throws: FileError.self) { try await file.flush() }
      await file.tick()
    }
    #expect(told.count == 1 && file.status.failure?.reason == "look.a/b~c: JSON can't hold nan.")
    let saved = try JSONValue(jsonData: scratch.data("board.json")!)
    #expect(saved["name"] == "saved" && saved["look"]["a/b~c"] == 1)
    board.look.zoom <- 2
    try await file.flush()
    #expect(try scratch.board == board.json && file.status.value == .saved)
  }

  @Test(arguments: ["more than once", "contains itself", "over 128 deep"])
  func structureThatCannotBeSavedLeavesTheLastDocument(cause: String) async throws {
    let board = Board(Card(1, "one"), Card(2, "two"))
    board.archive.append(Card(2, "twin"))
    let file = try scratch.open(board)
    try await file.flush()
    let (before, card) = (scratch.board, board.cards[0])
    _ = await reports {
      withBatch {
        board.name <- "later"
        switch cause {
        case "more than once": board.cards.append(board.archive.remove(at: 0))
        case "contains itself": card.subtasks.append(card)
        default:
          _ = (3..<140).reduce(card) { outer, id in
            outer.subtasks.append(Card(id: id))
            return outer.subtasks[0]
          }
        }
      }
      await #expect(throws: FileError.self) { try await file.flush() }
    }
    #expect(file.status.failure?.reason.contains(cause) == true && scratch.board == before)
    card.subtasks <- []
    board.cards <- Array(board.cards.value.prefix(2))
    try await file.flush()
    #expect(try scratch.board == board.json && file.status.value == .saved)
  }

  @Test func elementHasTheKindThatItsListGivesItOrIsAFault() async throws {
    final class Sheet: VarContainer {
      let (named, renamed, plain) = (VarList<Shape>(), VarList<Shape>(), VarList<Shape>())
      var varOptions: [VarOption] {
        [.kinds(named, ["circle": Circle.self]), .kinds(renamed, ["ring": Circle.self])]
      }
    }
    try scratch.write(#"{"named":[{"id":1,"radius":1,"type":"circle","x":0}]}"#, to: "board.json")
    let sheet = Sheet()
    let file = try scratch.open(sheet)
    sheet.plain.append(sheet.named.remove(at: 0))
    _ = await reports { await file.tick() }
    #expect(
      file.status.failure?.reason.hasPrefix("plain[0]: This Circle would be restored as a Shape")
        == true)
    sheet.renamed.append(sheet.plain.remove(at: 0))
    try await file.flush()
    #expect(try scratch.board == sheet.json)
  }

  @Test func faultInARemovedElementCountsOnlyOnceThatIsBack() async throws {
    let board = Board(Card(1, "one"))
    let file = try scratch.open(board)
    let card = board.cards.remove(at: 0)
    card.subtasks <- [Card(2, "a"), Card(2, "b")]
    try await file.flush()
    board.cards.append(card)
    _ = await reports { await file.tick() }
    #expect(file.status.failure?.reason.hasPrefix("cards[0].subtasks[1].id") == true)
    card.subtasks.remove(at: 0)
    try await file.flush()
    #expect(try scratch.board == board.json)
  }

  // MARK: Strategies

  private final class Event: VarContainer {
    let startDate = Var(Date(timeIntervalSince1970: 86400))
  }

  @Test(arguments: [false, true]) func oneCoderImpliesTheOther(isEncoder: Bool) async throws {
    let (encoder, decoder) = (JSONEncoder(), JSONDecoder())
    (encoder.keyEncodingStrategy, encoder.dateEncodingStrategy) = (
      .convertToSnakeCase, .secondsSince1970
    )
    (decoder.keyDecodingStrategy, decoder.dateDecodingStrategy) = (
      .convertFromSnakeCase, .secondsSince1970
    )
    try scratch.write(#"{"start_date":5}"#, to: "board.json")
    let event = Event()
    let file = try scratch.open(
      event, encoder: isEncoder ? encoder : nil, decoder: isEncoder ? nil : decoder)
    #expect(event.startDate.value.timeIntervalSince1970 == 5)
    event.startDate <- Date(timeIntervalSince1970: 6)
    try await file.flush()
    #expect(scratch.board == #"{"start_date":6}"#)
  }

  @Test func codersThatWouldSaveWhatDoesNotOpenAreRefused() {
    let (encoder, decoder) = (JSONEncoder(), JSONDecoder())
    encoder.keyEncodingStrategy = .convertToSnakeCase
    decoder.dateDecodingStrategy = .iso8601
    for (encoder, decoder) in [(encoder, JSONDecoder()), (JSONEncoder(), decoder)] {
      let error = #expect(throws: FileError.self) {
        try scratch.open(Event(), encoder: encoder, decoder: decoder)
      }
      #expect(error?.reason.hasPrefix("startDate: ") == true)
    }
  }
}
