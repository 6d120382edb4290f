import TestSupport
import Testing

/// V7, and `isEqual:`.
@Suite final class EqualityTests {
  @Test func equalTextWithOtherCodePointsIsStoredAndReadAgain() {
    let (word, words) = (Var("caf\u{e9}"), VarList(["caf\u{e9}"]))
    let size = Derived { word.value.utf8.count + words[0].utf8.count }
    let (sizes, changes) = (Recorder(size.new()), Recorder(words))
    word <- "cafe\u{301}"
    words[0] = "cafe\u{301}"
    #expect(sizes.messages == [11, 12] && changes.messages.isEmpty)
  }

  private final class Member: Equatable {
    let id: Int
    let name: Var<String>

    init(_ id: Int, _ name: String) { (self.id, self.name) = (id, Var(name)) }

    static func == (lhs: Member, rhs: Member) -> Bool { lhs.id == rhs.id }
  }

  let ann = Person("ann")
  let bob = Person("bob")

  /// How often a reader of a Var runs again when that takes `new`.
  private func reruns<Value: Equatable>(from old: Value, to new: Value) -> Int {
    var runs = -1
    let variable = Var(old)
    let reader = Derived {
      runs += 1
      _ = variable.value
    }
    reader.value
    variable <- new
    reader.value
    #expect(old == new)
    return runs
  }

  /// Long enough to live on the heap, and made anew by each call.
  private func text() -> String { String(repeating: "tidings", count: 5) }

  @Test func derivedFollowsAnEqualReplacementThatSendsNothing() {
    let selected = Var(Member(1, "Ann"))
    let (selections, names) = (Recorder(selected), Recorder(Derived { selected.value.name.value }))
    let first = selected.value
    selected.set(Member(1, "Anna"), as: ann)
    selected.value.name.set("Annabel", as: bob)
    first.name <- "not followed"
    #expect(selections.messages.isEmpty)
    #expect(names.messages.map(\.new) == ["Anna", "Annabel"] && names.names == ["-", "bob"])
  }

  @Test func derivedFollowsAnEqualResultOfAnother() {
    let (members, index) = ([Member(1, "draft"), Member(1, "saved")], Var(0))
    let selected = Derived { members[index.value] }
    let (selections, names) = (Recorder(selected), Recorder(Derived { selected.value.name.value }))
    index.set(1, as: ann)
    members[1].name <- "renamed"
    #expect(selections.messages.isEmpty)
    #expect(names.messages.map(\.new) == ["saved", "renamed"] && names.names == ["ann", "-"])
  }

  @Test func readersOfABoundVarFollowAnEqualReplacement() {
    let (field, stored) = (Var(Member(1, "a")), Var(Member(1, "b")))
    let names = Recorder(Derived { field.value.name.value }.new())
    field.bind(to: stored)
    stored <- Member(1, "c")
    #expect(names.messages == ["b", "c"])
  }

  @Test func interchangeableValuesRerunNothing() {
    let member = Member(1, "")
    #expect(reruns(from: 1, to: 1) == 0)
    #expect(reruns(from: member, to: member) == 0)
    #expect(reruns(from: text(), to: text()) == 0)
    #expect(reruns(from: [text(), nil], to: [text(), nil]) == 0)
    #expect(reruns(from: [text(): Set([text()])], to: [text(): Set([text()])]) == 0)
    #expect(reruns(from: [[member, nil]], to: [[member, nil]].map { $0.map { $0 } }) == 0)
    #expect(reruns(from: [text(): [0.5]], to: [text(): [0.25].map { $0 * 2 }]) == 0)
    #expect(reruns(from: Set([0.5]), to: Set([0.25].map { $0 * 2 })) == 0)
  }

  @Test func valuesThatCanBeToldApartRerunTheirReaders() {
    #expect(reruns(from: 0.0, to: -0.0) == 1)
    #expect(reruns(from: Set([0.0]), to: [-0.0]) == 1)
    #expect(reruns(from: [0.0: 1], to: [-0.0: 1]) == 1)
    #expect(reruns(from: [Member(1, "")], to: [Member(1, "")]) == 1)
    #expect(reruns(from: ["": Member(1, "")], to: ["": Member(1, "")]) == 1)
    #expect(reruns(from: Member(1, "") as Member?, to: Member(1, "")) == 1)
  }

  @Test func equalValueIsNobodysEdit() {
    let (selected, count) = (Var(Member(1, "a")), Var(0))
    let updates = Recorder(Derived { selected.value.id + count.value })
    withBatch(as: ann) {
      selected.set(Member(1, "b"), as: bob)
      count <- 1
    }
    #expect(updates.names == ["ann"])
  }

  @Test func equalValuesKeepNoLoopGoing() {
    let selected = Var(Member(1, ""))
    let notEquatable = Derived { (selected.value.id, "") }
    let bystander = Recorder(Derived { selected.value.name.value }.new())
    var calls = 0
    ann.observe(notEquatable) { update in
      calls += 1
      selected <- Member(update.new.0, "\(calls)")
    }
    #expect(diagnostics { selected <- Member(2, "") }.isEmpty)
    #expect(calls < 5 && bystander.latest == "\(calls)")
    selected <- Member(3, "")
    #expect(notEquatable.value.0 == 3 && calls > 4)
  }

  @Test func varTakesItsOwnEqualityAtItsWord() {
    let word = Var("a", isEqual: { $0.lowercased() == $1.lowercased() })
    let (updates, copy) = (Recorder(word), Derived { word.value })
    #expect(copy.value == "a")
    word <- "A"
    #expect(word.value == "A" && copy.value == "a")
    withBatch {
      word <- "b"
      word <- "a"
    }
    word <- "c"
    #expect(updates.messages == [Update("a", "c")] && copy.value == "c")
  }

  @Test func identityTellsEqualObjectsApart() {
    let selected = Var(Member(1, "a"), isEqual: { $0 === $1 })
    let names = Recorder(selected.map { $0.new.name.value })
    selected <- selected.value
    selected <- Member(1, "b")
    #expect(names.messages == ["b"])
  }

  @Test func smallStepsOfADerivedAddUp() {
    let level = Var(0)
    let rough = Derived(isEqual: { abs($0 - $1) < 10 }) { level.value }
    let (updates, copies) = (Recorder(rough), Recorder(Derived { rough.value }.new()))
    for step in 1...25 { level <- step }
    #expect(updates.messages == [Update(0, 10), Update(10, 20)] && copies.messages == [10, 20])
    #expect(rough.value == 25)
  }

  @Test func oldValueMayObserveItsDerivedAsItDies() {
    let input = Var(0)
    var onDeath: (() -> Void)?
    var updates = 0
    let derived = Derived { () -> Any in input.value == 0 ? Canary { onDeath?() } : Canary() }
    ann.observe(derived) { _ in }
    onDeath = { [ann, unowned derived] in ann.observe(derived) { _ in updates += 1 } }
    ann.stopObserving()
    withBatch {
      input <- 1
      _ = derived.value
    }
    input <- 2
    #expect(updates == 1)
    withExtendedLifetime(derived) {}
  }
}
