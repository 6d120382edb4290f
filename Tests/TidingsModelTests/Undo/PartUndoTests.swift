import TestSupport
import Testing
import TidingsModel

private final class Page: VarContainer {
  let (text, votes) = (Var(""), Var(0))
  let (scores, labels) = (Var([Int: Int]()), Var(Set<Int>()))
  let look = Var<Look?>()

  var varOptions: [VarOption] { [.text(text), .counter(votes), .child(look) { Look() }] }

  func type(_ typed: String, at start: Int, over length: Int = 0, as author: Person) {
    let from = text.value.index(text.value.startIndex, offsetBy: start)
    text.replaceSubrange(from..<text.value.index(from, offsetBy: length), with: typed, as: author)
  }
}

/// U2 and M5, for members that have parts.
@Suite struct PartUndoTests {
  private let page = Page()
  private let ann = Person("Ann")
  private let bob = Person("Bob")
  private let history: UndoHistory

  init() throws { history = try UndoHistory(page) }

  @Test func textIsUndoneAroundWhatOthersTyped() {
    page.type("to the sea", at: 0, as: bob)
    page.type("a lake", at: 3, over: 7, as: ann)
    page.type("blue ", at: 5, as: bob)
    page.type("Go ", at: 0, as: bob)
    #expect(history.undo(by: ann).skipped.isEmpty && page.text.value == "Go to the seablue ")
    #expect(history.redo(by: ann).skipped.isEmpty && page.text.value == "Go to a blue lake")
  }

  @Test func replaceSubrangeSaysWhichOfTwoEqualCharactersIsWhose() {
    page.type("a", at: 0, as: bob)
    page.type("a", at: 0, as: ann)
    page.type("-", at: 1, as: bob)
    history.undo(by: ann)
    #expect(page.text.value == "-a")
  }

  @Test func assignmentLeavesTheWordsBetweenItsChangesToTheirAuthor() {
    page.text.set("one three", as: ann)
    page.text.set("one two three", as: bob)
    page.text.set("1 two 3", as: ann)
    history.undo(by: bob)
    #expect(page.text.value == "1 3")
  }

  @Test(arguments: [("👍", "👍🏽"), ("🇩🇪🇫🇷", "🇩🇰🇫🇷"), ("e", "e\u{301}"), ("a\r", "a\r\n")])
  func assignmentNeverSplitsACharacter(old: String, new: String) {
    page.text.set(old, as: ann)
    page.text.set(new, as: bob)
    history.undo(by: ann)
    #expect(!page.text.value.isEmpty && page.text.value.allSatisfy(new.contains))
  }

  @Test func textThatOthersHaveDeletedIsSkipped() {
    page.type("gone", at: 0, as: ann)
    page.text.set("", as: bob)
    #expect(history.undo(by: ann).skipped == ["text"] && !history.canRedo(by: ann))
  }

  @Test func boundTextsAndCountersAreUndoneOnce() throws {
    final class Book: VarContainer { let (one, other) = (Page(), Page()) }
    let book = Book()
    book.one.text <- "abc"
    book.other.text.bind(to: book.one.text)
    book.other.votes.bind(to: book.one.votes)
    let history = try UndoHistory(book)
    withBatch(as: ann) {
      book.one.type("", at: 1, over: 1, as: ann)
      book.one.votes <- 3
    }
    history.undo(by: ann)
    #expect(book.other.text.value == "abc" && book.other.votes.value == 0)
    history.redo(by: ann)
    #expect(book.other.text.value == "ac" && book.other.votes.value == 3)
  }

  @Test func smallEditKeepsNoCopyOfTheWhole() throws {
    final class Shelf: VarContainer { let things = Var([Int: Canary]()) }
    let shelf = Shelf()
    var hasDied = false
    shelf.things.value[0] = Canary { hasDied = true }
    let history = try UndoHistory(shelf) { [ann] in $0 === ann ? ann : nil }
    shelf.things.modify(as: ann) { $0[1] = Canary() }
    shelf.things.value[0] = nil
    #expect(hasDied && history.undo(by: ann).didChange && shelf.things.value.isEmpty)
  }

  @Test func childIsHeardAndComesBackAsTheSameObject() throws {
    let (heard, first) = (try Transcript(of: page), Look())
    page.look.set(first, as: ann)
    first.$theme.set("dark", as: ann)
    page.look.set(Look(), as: ann)
    first.theme = "unheard"
    #expect(heard.take() == ["Ann edit: look", "Ann edit: look.theme", "Ann edit: look"])
    #expect(history.undo(by: ann).skipped.isEmpty && page.look.value === first)
    page.look.set(nil, as: ann)
    page.look.set(Look(), as: bob)
    #expect(history.undo(by: ann).skipped == ["look"] && page.look.value !== first)
  }

  @Test func textAgreesWithOneListOfAllCharacters() throws {
    for seed in 0..<randomProgramCount(or: 20) {
      let (page, authors) = (Page(), [ann, bob, Person()])
      let history = try UndoHistory(page, limit: 5)
      var (random, all, shown) = (SeededRandom(seed: seed), [Character](), Set<Character>())
      // For each author, the steps to undo and to redo, as the characters that each showed and hid.
      var steps = authors.map { _ in
        [[(shown: Set<Character>, hidden: Set<Character>)]](repeating: [], count: 2)
      }
      for _ in 0..<150 {
        let (author, kind) = (random.below(3), random.below(5))
        if kind < 2 {
          _ = kind == 0 ? history.undo(by: authors[author]) : history.redo(by: authors[author])
          guard let step = steps[author][kind].popLast() else { continue }
          let back = (shown: step.hidden.subtracting(shown), hidden: step.shown.intersection(shown))
          if back != ([], []) { steps[author][1 - kind].append(back) }
          shown = shown.union(back.shown).subtracting(back.hidden)
        } else {
          let text = all.filter(shown.contains)
          let start = random.below(text.count + 1)
          let gone = text[start...].prefix(random.below(3))
          let typed = (0..<random.below(3) + (gone.isEmpty ? 1 : 0)).map {
            Character(Unicode.Scalar(0x4E00 + all.count + $0)!)
          }
          page.type(String(typed), at: start, over: gone.count, as: authors[author])
          all.insert(
            contentsOf: typed,
            at: text[..<gone.endIndex].last.map { all.firstIndex(of: $0)! + 1 } ?? 0)
          shown = shown.union(typed).subtracting(gone)
          steps[author] = [(steps[author][0] + [(Set(typed), Set(gone))]).suffix(5), []]
        }
        try #require(page.text.value == String(all.filter(shown.contains)), "seed \(seed)")
      }
    }
  }

  @Test func anyAssignmentsOfTextAreUndone() throws {
    var random = SeededRandom(seed: 1)
    let words = ["a", "b", "ab", " ", " ", "\u{301}", "🇩", "\n", "\r"]
    let texts = (0..<randomProgramCount(or: 200)).map { number in
      "\(number % 2)"
        + (0..<random.below(12)).map { _ in words[random.below(words.count)] }.joined()
    }
    for text in texts.prefix(900) { page.text <- text }
    for text in ([""] + texts.prefix(900)).reversed().dropFirst() {
      history.undo()
      try #require(Array(page.text.value.utf8) == Array(text.utf8))
    }
  }

  @Test func keysMembersAndCountsAgreeWithPlainRules() throws {
    for seed in 0..<randomProgramCount(or: 20) {
      let (page, authors) = (Page(), [ann, bob])
      let history = try UndoHistory(page)
      var (random, values, votes) = (SeededRandom(seed: seed), [Int: Int](), 0)
      // Keys from 3 on stand for the set's members. Each key has the authors of its edits that are not undone.
      var editors = [[(author: Int, number: Int)]](repeating: [], count: 6)
      var steps:
        [[(
          key: Int, old: Int?, new: Int?, votes: Int, before: [(author: Int, number: Int)],
          number: Int
        )]] = [[], []]
      for number in 0..<80 {
        let author = random.below(2)
        if random.below(3) == 0, let step = steps[author].popLast() {
          let (then, now) = (step.before + [(author, step.number)], editors[step.key])
          let common = zip(then, now).prefix { $0 == $1 }.count
          let isFree =
            (then[common...] + now[common...]).allSatisfy { $0.author == author }
            || values[step.key] == step.new
          try #require(history.undo(by: authors[author]).skipped.isEmpty == isFree, "seed \(seed)")
          if isFree { (values[step.key], editors[step.key]) = (step.old, step.before) }
          votes -= step.votes
        } else {
          let (key, amount) = (random.below(6), random.below(9) + 1)
          let new = (key < 3 ? [nil, 1, 2] : [nil, 1]).filter { $0 != values[key] }.randomElement(
            using: &random)!
          withBatch(as: authors[author]) {
            if key < 3 {
              page.scores.value[key] = new
            } else {
              page.labels.value.formSymmetricDifference([key])
            }
            page.votes.value += amount
          }
          steps[author].append((key, values[key], new, amount, editors[key], number))
          editors[key].append((author, number))
          (values[key], votes) = (new, votes + amount)
        }
        let actual = page.scores.value.merging(page.labels.value.map { ($0, 1) }) { $1 }
        try #require(actual == values && page.votes.value == votes, "seed \(seed)")
      }
    }
  }
}
