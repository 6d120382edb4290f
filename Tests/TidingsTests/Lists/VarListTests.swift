import TestSupport
import Testing

/// What a list sends for each edit (C1, C2).
@Suite struct VarListTests {
  let ann = Person("ann")
  let bob = Person("bob")

  @Test func methodsReportWhatTheyDid() {
    let list = VarList(["a", "b"])
    let changes = Recorder(list)
    list.append("c", as: ann)
    list.append(contentsOf: ["d", "e"], as: bob)
    list.insert("f", at: 0, as: ann)
    #expect(list.remove(at: 1, as: bob) == "a")
    list.move(from: 0, to: 1, as: ann)
    list.move(from: 1, to: 0, as: ann)
    list.removeAll(as: bob) { $0 == "b" || $0 == "e" }
    list.sort(as: ann, by: <)
    list[1] = "x"
    #expect(list.value == ["c", "x", "f"] && list.count == 3 && list[2] == "f" && !list.isEmpty)
    list.removeAll(as: bob)
    #expect(
      changes.summaries() == [
        "+2:c", "+3:d +4:e", "+0:f", "-1:a", "0>1:f", "1>0:f", "-1:b -4:e",
        "0>2:f", "-1:d +1:x", "-0:c -1:x -2:f",
      ])
    #expect(changes.names == ["ann", "bob", "ann", "bob", "ann", "ann", "bob", "ann", "-", "bob"])
    #expect(changes.authors.firstIndex { $0 === list } == 8)
  }

  @Test func changeThatChangesNothingIsNotSent() {
    let list = VarList([1, 1, 2])
    let changes = Recorder(list)
    list <- [1, 1, 2]
    list[2] = 2
    list.move(from: 2, to: 2)
    list.move(from: 0, to: 1)
    list.append(contentsOf: [])
    list.removeAll { $0 > 2 }
    list.sort(by: <)
    withBatch { list.insert(list.remove(at: 0), at: 1) }
    #expect(changes.messages.isEmpty)
  }

  @Test func identityIsTheIDThenTheObjectThenTheValueThenTheOffset() {
    func change<Element>(_ old: [Element], _ new: [Element]) -> String {
      let list = VarList(old)
      let changes = Recorder(list)
      list <- new
      return changes.summaries().joined(separator: "|")
    }
    let (one, two) = (Item(id: 1), Item(id: 2))
    #expect(change([one, two], [Item(id: 2, text: "x")]) == "-0:1 ~0:2>2x")
    #expect(change([Card(1)], [Card(1)]) == "~0:c1>c1")
    let (first, second) = (Named("a"), Named("a"))
    #expect(change([first], [second, first]) == "+0:a")
    #expect(change([first], [second]) == "-0:a +0:a")
    #expect(change(["a", "b", "c"], ["b", "c", "a"]) == "0>2:a")
    #expect(change([Point(x: 1), Point(x: 2)], [Point(x: 2)]) == "-1:p2 ~0:p1>p2")
    #expect(change([Double.nan, 1], [.nan, 1]) == "")
    #expect(change([0, Double.nan], [1, .nan]) == "-0:0.0 +0:1.0")
    let mixed: [any CustomStringConvertible] = [5, one, first, Point(x: 1)]
    let edited: [any CustomStringConvertible] = [Item(id: 1, text: "x"), 6, first, Point(x: 1), 5]
    #expect(change(mixed, edited) == "+1:6 0>4:5 ~0:1>1x")
  }

  private final class Named: CustomStringConvertible {
    let description: String

    init(_ name: String) { description = name }
  }

  @Test func valueThatIsNotEquatableIsUpdatedOnlyIfAFieldDiffers() {
    struct Note: Identifiable {
      let id: Int
      var isPinned = false
      var lines: [String]
    }
    let list = VarList([Note(id: 1, lines: ["a"]), Note(id: 2, lines: ["b"])])
    let changes = Recorder(list)
    list <- [Note(id: 1, lines: ["a"]), Note(id: 2, lines: ["c"])]
    list[0].isPinned = true
    #expect(changes.messages.map { $0.updates.map(\.offset) } == [[1], [0]])
  }

  @Test func movedElementThatChangedIsUpdatedAfterItsMove() throws {
    let list = VarList((1...3).map { Item(id: $0) })
    let changes = Recorder(list)
    list <- [Item(id: 2), Item(id: 3), Item(id: 1, text: "x")]
    list.move(from: 0, to: 1)
    #expect(changes.summaries() == ["0>2:1 ~2:1>1x", "0>1:2"])
    let associated = changes.messages.map { change in
      change.difference.map { step -> Int? in
        switch step {
        case .insert(_, _, let other), .remove(_, _, let other): other
        }
      }
    }
    #expect(associated == [[nil, nil], [1, 0]])
  }

  @Test func batchMergesEachAuthorsRunOfEdits() {
    let list = VarList([1, 2, 3])
    let changes = Recorder(list)
    withBatch(as: ann) {
      list.append(list.remove(at: 0))
      list.append(4)
      list.append(5, as: bob)
      list.remove(at: 0)
      #expect(changes.messages.isEmpty && list.value == [3, 1, 4, 5])
    }
    #expect(changes.summaries() == ["+3:4 0>2:1", "+4:5", "-0:2"])
    #expect(changes.names == ["ann", "bob", "ann"])
  }

  @Test func observerMayLeaveInTheMiddleOfABatch() {
    let list = VarList([1, 2, 3])
    let first = Recorder(list)
    let second = withBatch {
      list[2] = 4
      first.cancel()
      list.removeAll { $0 > 1 }
      return Recorder(list)
    }
    #expect(first.messages.isEmpty && second.messages.isEmpty && list.value == [1])
  }

  @Test func resetReplacesAndMerges() {
    let list = VarList([1, 2])
    let changes = Recorder(list)
    var (reset, copy) = (list.latestMessage, [9])
    list.remove(at: 0)
    reset.merge(changes.messages[0])
    reset.apply(to: &copy)
    #expect(reset.summary == "reset +0:2" && copy == [2])
    var change = changes.messages[0]
    change.merge(VarList([7]).latestMessage)
    #expect(change.summary == "reset +0:7")
  }

  @Test func updatesMerge() {
    var update = Update(1, 2)
    update.merge(Update(2, 3))
    #expect(update == Update(1, 3))
  }

  @Test func closureThatThrowsChangesNothing() {
    struct Failure: Error {}
    let list = VarList([2, 1, 3])
    let changes = Recorder(list)
    #expect(throws: Failure.self) {
      try list.removeAll { if $0 == list[2] { throw Failure() } else { true } }
    }
    #expect(throws: Failure.self) { try list.sort { _, _ in throw Failure() } }
    #expect(list.value == [2, 1, 3] && changes.messages.isEmpty)
  }

  @Test func derivedFollowsEveryReadAndAnEqualReplacement() {
    let list = VarList([Twin(1, "old")])
    let (changes, name) = (Recorder(list), Derived { list[0].name.value })
    let (names, counts) = (Recorder(name.new()), Recorder(Derived { list.count }.new()))
    list[0] = Twin(1, "new")
    list[0].name.set("newer", as: ann)
    list.append(Twin(2, ""), as: bob)
    #expect(changes.messages.count == 1 && names.messages == ["new", "newer"])
    #expect(names.names == ["-", "ann"] && counts.messages == [2] && counts.names == ["bob"])
  }

  @Test func pausesTransformsAndStreamsWork() async {
    let list = VarList<Int>()
    let stream = list.messages(includingLatest: true)
    var counts: [Int] = []
    let handle = bob.observe(list).notFrom(bob).map({ $0.insertions.count }) { counts.append($0) }
    list.append(contentsOf: [1, 2], as: ann)
    list.append(3, as: bob)
    handle.isPaused = true
    list.append(4)
    list.stopBeingObserved()
    let copy = await Task.detached { await stream.reduce(into: []) { $1.apply(to: &$0) } }.value
    #expect(counts == [2] && copy == [1, 2, 3, 4])
  }

  @Test func handlerThatKeepsEditingIsCutOffAndLiveListsStayRight() {
    let list = VarList([0])
    let doubled = list.mapped { $0 * 2 }
    let follower = Follower(doubled, seed: 0, areEqual: ==)
    let handle = ann.observe(list) { _ in list[0] += 1 }
    let reports = diagnostics { Transaction.withBudget(200) { list[0] = 1 } }
    handle.cancel()
    list.append(1)
    #expect(reports == [.runaway] && list[0] > 100 && follower.copy == [list[0] * 2, 2])
  }

  @Test func removedElementsAndAuthorsAreFreed() {
    var deaths = 0
    let list = VarList((0..<3).map { _ in Canary { deaths += 1 } })
    ann.observe(list) { _ in }
    list.remove(at: 0, as: Canary { deaths += 10 })
    #expect(deaths == 11)
    withBatch {
      list.append(Canary { deaths += 1 })
      list <- []
    }
    #expect(deaths == 14)
  }

  @Test func dyingElementMayEditTheList() {
    let list = VarList<Canary>()
    let live = list.filtered { _ in true }
    let followers = [
      Follower(list, seed: 0, areEqual: ===), Follower(live, seed: 0, areEqual: ===),
    ]
    withBatch {
      for _ in 0..<9 {
        list.append(Canary { list.insert(Canary(), at: live.count / 2) })
        list.remove(at: list.count - 1)
      }
    }
    #expect(list.count == 9 && followers.allSatisfy { $0.matches(list.value) })
  }

  @Test(arguments: 0..<4)
  func misuseTrapsAndNamesTheCause(_ kind: Int) async throws {
    let result = await #expect(processExitsWith: .failure, observing: [\.standardErrorContent]) {
      [kind = kind as Int] in
      let list = VarList([1, 2])
      switch kind {
      case 0: list.move(from: 0, to: 2)
      case 1: _ = list.mapped { $0 }[-1]
      case 2: list.removeAll { list.remove(at: 0) == $0 }
      default:
        let changes = Recorder(list)
        var other: [Int] = []
        list.remove(at: 1)
        changes.latest?.apply(to: &other)
      }
    }
    let text = String(decoding: try #require(result).standardErrorContent, as: UTF8.self)
    let causes = ["offset 2 is out of range", "offset -1 is out", "was edited by", "doesn't fit"]
    #expect(text.contains(causes[kind]))
  }
}
