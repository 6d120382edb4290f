// A board that another implementation of JSON Patch can check: see .ci/patches/check.py.
//
// It answers each line of its input with one line of JSON, which holds the document afterwards.
// "new SEED" makes a board, "edit" makes random edits and gives their patches, and any other line is a
// patch to apply, which may give an error.

import Foundation
import SampleModel
import TestSupport

final class Peer: Observer {
  let receiver = Receiver()
  private let editor: RandomEditor
  private let feed: PatchFeed
  private var patches: [String] = []

  init(seed: Int) throws {
    editor = RandomEditor(of: Board(), seed: seed)
    feed = try PatchFeed(editor.board)
    observe(feed).receive(with: self) { $0.patches.append($1.text) }
  }

  func answer(_ line: String) throws -> String {
    var error: String?
    patches = []
    if line == "edit" {
      editor.act()
    } else if !line.hasPrefix("new ") {
      do {
        try editor.board.apply(patch: Data(line.utf8))
      } catch let refusal as VarContainerError {
        error = refusal.description
      }
    }
    let quoted = String(decoding: try JSONEncoder().encode(error), as: UTF8.self)
    return #"{"document":\#(try editor.board.json),"error":\#(quoted),"#
      + #""patches":[\#(patches.joined(separator: ","))]}"#
  }
}

var peer = try Peer(seed: 0)
while let line = readLine() {
  if line.hasPrefix("new "), let seed = Int(line.dropFirst(4)) { peer = try Peer(seed: seed) }
  FileHandle.standardOutput.write(Data((try peer.answer(line) + "\n").utf8))
}
