import Foundation
import SampleModel
import TestSupport
import Testing

@Suite struct RandomPatchTests {
  @Test(arguments: [false, true])
  func replicaThatIsFedThePatchesStaysEqual(sharesCards: Bool) throws {
    for seed in 0..<randomProgramCount(or: 8) {
      let editor = RandomEditor(of: Board(), seed: seed, shares: sharesCards)
      let (board, replica, third, listener) = (editor.board, Board(), Board(), Person())
      let (feed, onward, changes) = (
        try PatchFeed(board), try PatchFeed(replica), try ChangeFeed(board)
      )
      let (patches, sets) = (Recorder(feed), Recorder(changes))
      for (source, target) in [(feed, replica), (onward, third)] {
        listener.observe(source) { patch in
          #expect(throws: Never.self, "seed \(seed)") { try target.apply(patch: patch.data) }
        }
      }
      // Handlers edit too, so that offsets shift in the middle of an action.
      listener.observe(board.name) { _ in if editor.random.below(2) == 0 { editor.act() } }
      listener.observe(board.archive) { _ in editor.edit(as: nil) }
      let reports = try diagnostics {
        for _ in 0..<30 {
          editor.act()
          let document = try board.json
          try #require([replica.json, third.json] == [document, document], "seed \(seed)")
        }
      }
      #expect(reports.isEmpty, "seed \(seed)")
      #expect(!patches.messages.contains { $0.text.contains(#""path":"","#) }, "seed \(seed)")
      #expect(Set(patches.names).isSubset(of: sets.names), "seed \(seed)")
    }
  }

  @Test func damagedPatchAppliesOrChangesNothing() throws {
    let pieces = [
      "/", "~", "-", "0", "1", "\"", "\\", "[", "]", "{", "}", ",", ":", "null", "1e999", "\\ud800",
      "/id", "/subtasks/0", "/tags/-", "move", "copy", "add", "remove", #""from":"","#,
      #""from":"/cards/0","#,
    ].map { Array($0.utf8) }
    var (applied, refused) = (0, 0)
    for seed in 0..<randomProgramCount(or: 5) {
      let editor = RandomEditor(of: Board(), seed: seed)
      let (feed, victim) = (try PatchFeed(editor.board), Board())
      let patches = Recorder(feed)
      var random = SeededRandom(seed: seed)
      for _ in 0..<15 {
        let (before, count) = (try editor.board.json, patches.messages.count)
        editor.act()
        guard count < patches.messages.count else { continue }
        try victim.restore(before)
        for _ in 0..<15 {
          var bytes = Array(patches.messages[count].data)
          for _ in 0...random.below(2) {
            let start = random.below(bytes.count + 1)
            let word = bytes[start...].prefix { $0 >= 0x30 && $0 != 0x7D }.count
            let length = min([0, 1, word, random.below(30)][random.below(4)], bytes.count - start)
            let noise = [UInt8(random.below(256))]
            bytes[start..<start + length] =
              (pieces + [[], noise]).randomElement(using: &random)![...]
          }
          do {
            try victim.apply(patch: Data(bytes))
            applied += 1
            try Board().restore(victim.json)
            try victim.restore(before)
          } catch let error as VarContainerError
            where error.reason.contains("patch") || error.operation != nil
          {
            refused += 1
            try #require(victim.json == before, "seed \(seed): \(error)")
          }
        }
      }
    }
    #expect(applied > 0 && refused > 0)
  }
}
