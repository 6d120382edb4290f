import Foundation
import SampleModel
import TestSupport
import Testing
import TidingsSync

/// A text that only a replica follows is changed in place, and the log makes no record of that.
struct TypingTests {
  @Test func batchIsOneDeltaForEachAuthorWhateverItMixes() throws {
    let (ann, bob) = try pair { $0.look.notes <- "ac" }
    withBatch {
      ann.type("b", at: 1)
      ann.type("d", at: 3)
      ann[1].title <- "set"
      ann.type("", at: 0, removing: 1)
    }
    #expect(ann.deltas.messages.count == 1)
    let cy = Person("Cy")
    withBatch {
      ann.type("e", at: 3)
      ann.type("f", at: 4, as: cy)
    }
    #expect(ann.deltas.authors.map(name) == ["-", "-", "Cy"])
    let updates = Recorder(bob.look.notes)
    for delta in ann.deltas.messages { try bob.replica.merge(delta.data) }
    #expect(updates.messages.map(\.new) == ["bcd", "bcde", "bcdef"] && bob.json == ann.json)
    #expect(updates.authors.last === bob.replica.collaborator("Cy"))
  }

  @Test func copyOfTheTextAndItsReadersAreNotPassedOver() throws {
    let long = String(repeating: "long ", count: 20)
    let (ann, _) = try pair { $0.look.notes <- long }
    let copy = ann.look.notes.value
    ann.type("a", at: 0)
    let count = Derived { ann.look.notes.value.count }
    #expect(copy == long && count.value == 101)
    ann.type("b", at: 0)
    #expect(count.value == 102)
  }

  @Test func boundInsideAScalarStandsForItsStartAsInAString() {
    let text = "a🙂é"
    let bounds = Array(text.utf8.indices) + Array(text.utf16.indices) + [text.endIndex]
    for start in bounds {
      for end in bounds where start <= end {
        let variable = Var(text)
        var expected = text
        expected.replaceSubrange(start..<end, with: "x")
        variable.replaceSubrange(start..<end, with: "x")
        #expect(variable.value.utf8.elementsEqual(expected.utf8))
      }
    }
  }

  @Test func historyThatComesInTheMiddleOfABatchUndoesWhatFollows() throws {
    let (ann, bob) = try pair()
    ann.cards.move(from: 0, to: 2)
    let history = try withBatch {
      ann.type("a", at: 0)
      let history = try UndoHistory(ann.model)
      ann.type("b", at: 1)
      ann.cards.remove(at: 1)
      return history
    }
    history.undo()
    try sync(ann, bob)
    #expect(bob.look.notes.value == "a" && bob.outline == "2 3 1")
  }

  @Test func nameClosureMayEditTheModel() throws {
    let board = Board()
    let replica = try Replica(board, document: "trip", as: "ann") { _ in
      board.name <- "named"
      return nil
    }
    board.look.notes.replaceSubrange("".startIndex..., with: "typed")
    let bob = try Device("bob", Board(), time: 2e9)
    try bob.replica.merge(replica.data())
    #expect(
      try bob.json == board.json && bob.look.notes.value == "typed"
        && bob.model.name.value == "named")
  }

  @Test func typingInPlaceEqualsTypingUnderObservation() throws {
    let words = ["", "a", "bc", " ", "\r", "\n", "\u{301}", "é", "e", "🙂", "🇩", "\u{200D}", "日本"]
    for seed in 0..<randomProgramCount(or: 40) {
      let texts = try [false, true].map { isObserved in
        try withSeededIdentities(seed) {
          let (ann, bob) = try pair()
          let recorders = isObserved ? [ann, bob].map { Recorder($0.look.notes) } : []
          var random = SeededRandom(seed: seed)
          for _ in 0..<60 {
            let device = random.below(2) == 0 ? ann : bob
            var scalars = Array(device.look.notes.value.unicodeScalars)
            let (start, word) = (random.below(scalars.count + 1), words[random.below(words.count)])
            let count = random.below(3) == 0 ? random.below(min(3, scalars.count - start) + 1) : 0
            device.type(word, at: start, removing: count)
            scalars.replaceSubrange(start..<start + count, with: word.unicodeScalars)
            #expect(Array(device.look.notes.value.unicodeScalars) == scalars, "Seed \(seed)")
            if random.below(3) == 0 { try exchange(ann, bob) }
          }
          try sync(ann, bob)
          extendLifetime(recorders)
          return Array(ann.look.notes.value.utf8)
        }
      }
      #expect(texts[0] == texts[1], "Seed \(seed)")
    }
  }
}
