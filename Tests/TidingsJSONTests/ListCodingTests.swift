import Foundation
import TestSupport
import Testing
import TidingsJSON

/// A model of one member.
final class Holder<Content>: VarContainer {
  let content: Content

  init(_ content: Content) { self.content = content }
}

@Suite struct ListCodingTests {
  @Test func listCodesAsAnArray() throws {
    let data = try JSONEncoder().encode(["days": VarList([Date(timeIntervalSinceReferenceDate: 1)])]
    )
    #expect(String(decoding: data, as: UTF8.self) == #"{"days":[1]}"#)
    #expect(try JSONDecoder().decode([String: VarList<Int>].self, from: data)["days"]?.value == [1])
  }

  @Test func restoringSendsTheDifference() throws {
    let (holder, ann) = (Holder(VarList(["a", "b", "c"])), Person("ann"))
    let changes = Recorder(holder.content)
    #expect(try holder.jsonData() == Data(#"{"content":["a","b","c"]}"#.utf8))
    try holder.restore(fromJSON: Data(#"{"content":["b","c","a"]}"#.utf8), as: ann)
    #expect(changes.messages.map(\.moves.count) == [1] && changes.names == ["ann"])
    let error = #expect(throws: VarContainerError.self) {
      try holder.restore(fromJSON: Data(#"{"content":["x",2]}"#.utf8))
    }
    #expect(error?.keyPath == "content[1]" && holder.content.value == ["b", "c", "a"])
  }

  @Test func listThatCannotBeSavedIsAnError() {
    let holders: [any VarContainer] = [Holder(VarList<Canary>()), Holder([VarList<Int>]())]
    for holder in holders {
      #expect(
        #expect(throws: VarContainerError.self) { try holder.jsonData() }?.keyPath == "content")
    }
  }
}
