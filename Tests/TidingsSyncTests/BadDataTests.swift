import Foundation
import SampleModel
import TestSupport
import Testing
import TidingsSync

struct BadDataTests {
  private func refusal(of data: Data, by device: Device<Board>) -> ReplicaError? {
    let before = (device.json, device.replica.data())
    defer { #expect(before == (device.json, device.replica.data())) }
    return #expect(throws: ReplicaError.self) { try device.replica.merge(data) }
  }

  @Test func everyTruncationAndEveryChangedByteIsRefused() throws {
    let (ann, bob) = try pair()
    ann[1].title <- "Sea"
    ann.cards.append(Card(4, "four"))
    var both = ann.deltas.messages[0]
    both.merge(ann.deltas.messages[1])
    for offset in both.data.indices {
      var changed = both.data
      changed[offset] ^= 0x10
      #expect(refusal(of: both.data.prefix(offset), by: bob)?.kind == .damaged)
      #expect(refusal(of: changed, by: bob)?.kind == (offset == 2 ? .newerFormat : .damaged))
    }
    #expect(refusal(of: both.data + [0], by: bob)?.kind == .damaged)
    try bob.replica.merge(([0, 0] + both.data).dropFirst(2))
    #expect(bob.json == ann.json)
  }

  @Test func aBadPartKeepsTheGoodOneBeforeItOut() throws {
    let (ann, bob) = try pair()
    ann[1].title <- "Sea"
    #expect(
      refusal(of: Fuzzer.sealed(ann.lastDelta.dropLast(4) + [2, 2, 0]), by: bob)?.kind == .damaged)
  }

  @Test func errorsNameTheirCause() throws {
    let (_, bob) = try pair()
    let other = try Replica(Board(), document: "another", as: "cy").data()
    #expect(refusal(of: other, by: bob)?.kind == .otherDocument)
    #expect(
      refusal(of: Data(), by: bob)?.description == "The data is not a replica's. It is empty.")
    #expect(refusal(of: Data(bob.json.utf8), by: bob)?.description.contains("JSON") == true)
    #expect(refusal(of: Data(count: 256 << 20 + 1), by: bob)?.kind == .tooLarge)
    var newer = [UInt8](bob.replica.data().dropLast(4))
    newer[2] = 2
    #expect(refusal(of: Fuzzer.sealed(newer), by: bob)?.description.contains("format 2") == true)
  }

  @Test func deltasOfTwoDocumentsMergeIntoOneThatIsRefused() throws {
    let ((ann, bob), board) = (try pair(), Board())
    let other = try Replica(board, document: "another", as: "cy")
    let deltas = Recorder(other)
    for board in [board, ann.model] { board.name <- "Sea" }
    var both = ann.deltas.messages[0]
    both.merge(deltas.messages[0])
    #expect(refusal(of: both.data, by: bob)?.kind == .otherDocument)
  }

  @Test func mergeFromInsideAMergeIsRefused() throws {
    let ((ann, bob), watcher) = (try pair(), Person())
    var kinds: [ReplicaError.Kind?] = []
    watcher.observe(bob.model.name.willChange) { _ in
      kinds.append(#expect(throws: ReplicaError.self) { try bob.pull(from: ann) }?.kind)
    }
    ann.model.name <- "Sea"
    try bob.pull(from: ann)
    #expect(kinds == [.busy] && bob.json == ann.json)
  }

  @Test func documentNamesThatSwiftTakesForEqualAreOne() throws {
    let (one, other) = (Board(Card(id: 1)), Board())
    try Replica(other, document: "e\u{301}", as: "bob").merge(
      Replica(one, document: "é", as: "ann").data())
    #expect(other.cards.count == 1)
  }

  @Test(.enabled(if: !isDebugBuild)) func tooMuchWaitingDataIsRefusedUntilACatchUp() throws {
    let (ann, bob) = try pair()
    for letter in ["", "a", "b", "c"] { ann[1].title <- String(repeating: letter, count: 22 << 20) }
    for delta in ann.deltas.messages[1...2] { try bob.replica.merge(delta.data) }
    #expect(refusal(of: ann.lastDelta, by: bob)?.kind == .tooLarge)
    ann[1].title <- "short"
    try sync(ann, bob)
    #expect(!bob.replica.isWaiting)
  }

  @Test func mutatedDataMergesWholeOrChangesNothingOnASmallStack() async {
    let outcome = await onThread(stackSize: 512 << 10) {
      () -> (merged: Int, refused: Int, failure: String?) in
      var (merged, refused) = (0, 0)
      for seed in 0..<randomProgramCount(or: 12) {
        do {
          let fuzzer = try withSeededIdentities(seed) {
            var fuzzer = try Fuzzer(seed: seed)
            _ = try diagnostics { try fuzzer.run(40) }
            return fuzzer
          }
          (merged, refused) = (merged + fuzzer.merged, refused + fuzzer.refused)
        } catch { return (merged, refused, "Seed \(seed): \(error)") }
      }
      return (merged, refused, nil)
    }
    #expect(outcome.failure == nil)
    #expect(outcome.merged > 0 && outcome.refused > 0)
  }

  @Test func movesThatTogetherNestTooDeepAreDisplacedOnASmallStack() async {
    let outcome = await onThread(stackSize: 512 << 10) {
      try! { () -> [String] in
        let (ann, bob) = try pair { board in
          for top in board.cards.value {
            var card = top
            for level in 1..<50 {
              card.subtasks.append(Card(id: top.id * 100 + level))
              card = card.subtasks[0]
            }
          }
        }
        let ends = { (device: Device<Board>, offset: Int) in
          sequence(first: device.cards[offset]) { $0.subtasks.value.first }.reversed()[0].subtasks
        }
        withBatch { ends(ann, 0).append(ann.cards.remove(at: 1)) }
        withBatch { ends(bob, 1).append(bob.cards.remove(at: 2)) }
        try exchange(ann, bob)
        return ["\(ann.cards.value.map(\.id) == bob.cards.value.map(\.id))", "\(ann.cards.count)"]
          + ann.conflicts.map { "\($0.kind)" }
      }()
    }
    #expect(outcome == ["true", "2", "displaced"])
  }

  @Test func versionIsCodedAndABadOneIsRefused() throws {
    let (ann, _) = try pair()
    ann[1].title <- "Sea"
    let version = ann.replica.version
    #expect(
      try JSONDecoder().decode(Replica.Version.self, from: JSONEncoder().encode(version)) == version
    )
    for text in [#"{"x":1}"#, #"{"a":-1}"#, #"{"a":9000000000000000000}"#, "[]"] {
      #expect(throws: DecodingError.self) {
        try JSONDecoder().decode(Replica.Version.self, from: Data(text.utf8))
      }
    }
  }
}
