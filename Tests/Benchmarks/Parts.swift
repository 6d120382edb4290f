import HeapProbe
import TidingsJSON

private final class Sheet: VarContainer {
  let (text, scores, labels) = (Var(""), Var([String: Int]()), Var(Set<Int>()))
  let values = VarList<Int>()

  init(size: Int) {
    text <- String(repeating: "some text ", count: size / 10)
    scores <- Dictionary(uniqueKeysWithValues: (0..<size).map { ("key \($0)", $0) })
    labels <- Set(0..<size)
    values <- Array(0..<size)
  }

  var varOptions: [VarOption] { [.text(text)] }
}

/// Small edits of a large text, dictionary, set and list of values.
func benchmarkParts() async {
  var count = 0
  let edits: KeyValuePairs<String, (Sheet) -> Void> = [
    "a character of a .text": { $0.text.replaceSubrange(..<$0.text.value.startIndex, with: "x") },
    "a key of a dictionary": { $0.scores.value["key \(count % 5_000)"] = -count },
    "a member of a set": { $0.labels.value.insert(-count) },
    "a value of a list": { $0.values.insert(-count, at: count * 7919 % 5_000) },
  ]
  row("One part, with a history", "5,000", "50,000", "ratio")
  func repeating(_ edit: @escaping (Sheet) -> Void, in sheet: Sheet, keeping readers: Any) -> () ->
    Void
  {
    {
      count += 1
      edit(sheet)
      extendLifetime(readers)
    }
  }
  for (name, edit) in edits {
    await compare(name, sizes: [5_000, 50_000]) { size in
      let sheet = Sheet(size: size)
      return repeating(edit, in: sheet, keeping: try! UndoHistory(sheet))
    }
  }
  print()
  row("One part, patched to a replica", "5,000", "50,000", "ratio")
  for (name, edit) in edits {
    await compare(name, sizes: [5_000, 50_000]) { size in
      let (sheet, replica, listener) = (Sheet(size: size), Sheet(size: size), Listener())
      let feed = try! PatchFeed(sheet)
      listener.observe(feed) { try! replica.apply(patch: $0.data) }
      return repeating(edit, in: sheet, keeping: (feed, listener))
    }
  }
  print()
  row("A history's heap for each of 200 edits", "5,000", "50,000")
  for (name, edit) in edits {
    let growth = [5_000, 50_000].map { size in
      let sheet = Sheet(size: size)
      let run = repeating(edit, in: sheet, keeping: try! UndoHistory(sheet))
      run()
      let before = Int(heap_bytes_in_use())
      for _ in 0..<200 { run() }
      return withExtendedLifetime(run) { "\((Int(heap_bytes_in_use()) - before) / 200) B" }
    }
    row(name, growth[0], growth[1])
  }
}
