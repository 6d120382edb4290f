import Foundation
import SampleModel
import TestSupport
import Testing

private final class Node: Codable {
  let children: Var<[Node]>
}

private struct PlainNode: Codable {
  let children: [PlainNode]
}

private final class Forest: VarContainer {
  let root = Var(PlainNode(children: []))
}

private func nested(_ depth: Int, _ opener: String, _ closer: String) -> String {
  String(repeating: opener, count: depth) + String(repeating: closer, count: depth)
}

private func chainOfCards(_ depth: Int) -> String {
  nested(depth, #"{"id":1,"subtasks":["#, #"],"tags":[],"title":""}"#)
}

/// "done", or the error, of running `body` on a stack of 512 KB.
private func onSmallStack(_ body: @escaping @Sendable () throws -> Void) async -> String {
  await onThread(stackSize: 512 << 10) {
    do {
      try body()
      return "done"
    } catch {
      return "\(error)"
    }
  }
}

/// Deep trees work, or are refused, on the stack that Apple's systems give a secondary thread.
@Suite struct DepthTests {
  @Test(arguments: [20, 127, 128, 250])
  func chainOfContainers(depth: Int) async {
    let outcome = await onSmallStack {
      let (board, replica) = (Board(), Board())
      let feed = try PatchFeed(board)
      let patches = Recorder(feed)
      try board.restore(#"{"cards":[\#(chainOfCards(depth))]}"#)
      let saved = try board.json
      board.allCards.last?.title <- "deepest"
      for patch in patches.messages { try replica.apply(patch: patch.data) }
      #expect(try replica.json == board.json && saved.contains(chainOfCards(depth)))
    }
    #expect(
      outcome == "done" ? depth <= 128 : depth > 20 && outcome.contains("nested"), "\(outcome)")
  }

  @Test(arguments: [20, 150, 250])
  func treeOfVars(depth: Int) async {
    let outcome = await onSmallStack {
      let text = nested(depth, #"{"children":["#, "]}")
      let tree = try JSONDecoder().decode(Node.self, from: Data(text.utf8))
      #expect(try JSONEncoder().encode(tree) == Data(text.utf8))
    }
    #expect(outcome == "done" || depth > 20 && outcome.contains("too deeply"), "\(outcome)")
  }

  @Test(arguments: [20, 100, 195, 100_000])
  func deepValueInAPatch(depth: Int) async {
    let outcome = await onSmallStack {
      let (forest, value) = (Forest(), nested(depth, #"{"children":["#, "]}"))
      let inside = "/root" + String(repeating: "/children/0", count: depth - 1) + "/children/-"
      try forest.patch(
        #"{"op":"replace","path":"/root","value":\#(value)}"#,
        #"{"op":"add","path":"\#(inside)","value":{"children":[]}}"#)
      #expect(try forest.json == #"{"root":\#(nested(depth + 1, #"{"children":["#, "]}"))}"#)
    }
    #expect(outcome == "done" || depth > 20 && outcome.contains("nested"), "\(outcome.prefix(300))")
  }

  @Test func movesCannotBuildADocumentOverTheLimit() async {
    let outcome = await onSmallStack {
      let wrap = [
        #"{"op":"add","path":"/y","value":[]}"#, #"{"op":"move","from":"/x","path":"/y/0"}"#,
        #"{"op":"move","from":"/y","path":"/x"}"#,
      ].joined(separator: ",")
      try Board().patch(
        #"{"op":"add","path":"/x","value":[]}"#,
        Array(repeating: wrap, count: 1000).joined(separator: ","))
    }
    #expect(outcome.contains("nested over 400 deep"), "\(outcome)")
  }
}
