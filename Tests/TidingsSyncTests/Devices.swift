import Foundation
import SampleModel
import TestSupport
import TidingsSync

/// A model and its replica, with a clock that the test sets.
final class Device<Model: VarContainer> {
  let model: Model
  let replica: Replica
  let deltas: Recorder<Replica.Delta>
  private let clock: Shared<Double>

  /// People's edits go by their own names.
  init(_ name: String, _ model: Model, time: Double = 1000) throws {
    let clock = Shared(time)
    (self.model, self.clock) = (model, clock)
    replica = try Replica(
      model, document: "trip", as: name, name: { ($0 as? Person)?.name },
      now: { Date(timeIntervalSince1970: clock.value) })
    deltas = Recorder(replica)
  }

  var time: Double {
    get { clock.value }
    set { clock.update { $0 = newValue } }
  }

  var json: String { try! model.json }
  var conflicts: [Conflict] { replica.conflicts.value }
  var conflictTexts: [String] { conflicts.map(\.description) }
  var lastDelta: Data { deltas.messages.last!.data }

  func pull(from other: Device<some VarContainer>) throws {
    try replica.merge(other.replica.data(since: replica.version))
  }
}

/// Has the replicas that `body` makes take their identities from a seed.
func withSeededIdentities<Result>(_ seed: Int, _ body: () throws -> Result) rethrows -> Result {
  let random = Shared(SeededRandom(seed: ~seed & .max))
  return try IdentitySource.$current.withValue(
    IdentitySource { random.update { $0.next() } }, operation: body)
}

/// Both say what they have before either hears of the other.
func exchange(_ one: Device<some VarContainer>, _ other: Device<some VarContainer>) throws {
  let data = (
    one.replica.data(since: other.replica.version), other.replica.data(since: one.replica.version)
  )
  try other.replica.merge(data.0)
  try one.replica.merge(data.1)
}

/// Ann's device with the cards 1 to 3 and whatever `prepare` adds to its start, and Bob's, which has opened that and
/// whose clock is later.
func pair(_ prepare: (Board) -> Void = { _ in }) throws -> (ann: Device<Board>, bob: Device<Board>)
{
  let board = Board(Card(1, "one"), Card(2, "two"), Card(3, "three"))
  prepare(board)
  let (ann, bob) = (try Device("ann", board), try Device("bob", Board(), time: 2000))
  try bob.replica.merge(ann.replica.data())
  return (ann, bob)
}

extension Device<Board> {
  var cards: VarList<Card> { model.cards }
  var look: Look { model.look }

  subscript(id: Int) -> Card { model.allCards.first { $0.id == id }! }

  /// Such as `1(2 3) 4 | 5`, where 5 is in the archive.
  var outline: String {
    func text(_ list: VarList<Card>) -> String {
      list.value.map { "\($0.id)" + ($0.subtasks.isEmpty ? "" : "(\(text($0.subtasks)))") }.joined(
        separator: " ")
    }
    return text(cards) + (model.archive.isEmpty ? "" : " | " + text(model.archive))
  }

  func move(_ id: Int, to list: VarList<Card>, at offset: Int = 0) {
    try! ModelTree(model).move(self[id], to: list, at: offset)
  }

  func remove(_ id: Int) { try! ModelTree(model).remove(self[id]) }

  func type(_ text: String, at offset: Int, removing count: Int = 0, as author: AnyAuthor? = nil) {
    let scalars = look.notes.value.unicodeScalars
    let start = scalars.index(scalars.startIndex, offsetBy: offset)
    look.notes.replaceSubrange(
      start..<scalars.index(start, offsetBy: count), with: text, as: author)
  }
}

extension Data {
  func contains(_ text: String) -> Bool { range(of: Data(text.utf8)) != nil }
}

/// The board as an earlier version of the app had it: it lacks members and a kind, and can't read every `due`.
final class OldBoard: VarContainer {
  final class Card: IdentifiedContainer {
    let id: Int
    let title = Var("")
    let due = Var<Int8?>()
    let subtasks = VarList<Card>()

    init(id: Int) { self.id = id }

    var tree: [Card] { [self] + subtasks.value.flatMap(\.tree) }
  }

  final class Look: VarContainer {
    let notes = Var("")
    let shapes = VarList<Shape>()

    var varOptions: [VarOption] { [.text(notes), .kinds(shapes, ["circle": Circle.self])] }
  }

  let name = Var("")
  let look = Look()
  let cards = VarList<Card>()
}
