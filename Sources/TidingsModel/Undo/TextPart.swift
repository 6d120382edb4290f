/// What a step typed and deleted in a `.text`. That itself is in the runs of the ledger, which know this part.
final class TextPart: Part {
  private var runs: TextRuns { ledgers[0].runs! }

  func add(_ splices: [TextSplice], to old: Any) {
    let length = (old as! String).utf8.count
    if ledgers[0].runs?.length != length { ledgers[0].runs = TextRuns(length: length) }
    for splice in splices { runs.apply(splice, by: self) }
  }

  override func isBlocked(in step: UndoStep) -> Bool { runs.isOvertaken(self) }

  /// The edit that takes this part back. The runs have it already, as a part of `step`.
  func reverse(into step: UndoStep) -> Edit {
    let text = target.source.anyValue as! String
    return .spliceText(runs.reverse(self, in: text, as: step.part(subject, of: target)))
  }
}

/// A text as runs of bytes, each with the steps that typed or deleted it. A deleted run stays in its place
/// for as long as a step could bring it back. Only those have their bytes here.
final class TextRuns {
  /// A part that has touched a run, and whether the run was in the text before that.
  private struct Mark {
    weak var part: TextPart?
    let wasShown: Bool
  }

  private struct Run {
    var length: Int
    /// Nil while it is in the text.
    var hidden: [UInt8]?
    var marks: [Mark] = []

    func wasShown(before part: TextPart) -> Bool? { marks.first { $0.part === part }?.wasShown }

    mutating func mark(for part: TextPart) {
      guard wasShown(before: part) == nil else { return }
      marks = marks.filter { $0.part != nil } + [Mark(part: part, wasShown: hidden == nil)]
    }
  }

  private var runs: [Run]
  private var limit = 16
  private(set) var length: Int

  init(length: Int) { (runs, self.length) = ([Run(length: length)], length) }

  func apply(_ splice: TextSplice, by part: TextPart) {
    let (start, end) = (split(at: splice.offset), split(at: splice.offset + splice.removed.count))
    var removed = splice.removed[...]
    for index in start..<end where runs[index].hidden == nil {
      runs[index].mark(for: part)
      runs[index].hidden = Array(removed.prefix(runs[index].length))
      removed.removeFirst(runs[index].length)
    }
    if !splice.inserted.isEmpty {
      let run = Run(length: splice.inserted.count, marks: [Mark(part: part, wasShown: false)])
      runs.insert(run, at: end)
    }
    length += splice.inserted.count - splice.removed.count
    if runs.count > limit { tidyUp() }
  }

  /// Makes a run end after `offset` bytes of the text, and returns the index of the next.
  private func split(at offset: Int) -> Int {
    var (index, rest) = (0, offset)
    while rest > 0 {
      let shown = runs[index].hidden == nil ? runs[index].length : 0
      if shown > rest {
        runs.insert(runs[index], at: index)
        (runs[index].length, runs[index + 1].length) = (rest, shown - rest)
      }
      (index, rest) = (index + 1, rest - shown)
    }
    return index
  }

  /// Drops what no step can bring back, and joins runs that no step tells apart.
  private func tidyUp() {
    for var run in exchange(&runs, with: []) {
      run.marks.removeAll { $0.part == nil }
      // Without a part that deleted it, nothing will show it again.
      if run.hidden != nil && !run.marks.contains(where: \.wasShown) { continue }
      guard let last = runs.last, last.hidden == nil, run.hidden == nil,
        last.marks.elementsEqual(
          run.marks, by: { $0.part === $1.part && $0.wasShown == $1.wasShown })
      else {
        runs.append(run)
        continue
      }
      runs[runs.count - 1].length += run.length
    }
    limit = 2 * runs.count + 16
  }

  /// Whether others have already taken back all that `part` did.
  func isOvertaken(_ part: TextPart) -> Bool {
    !runs.contains { $0.wasShown(before: part) == ($0.hidden != nil) }
  }

  /// Takes back what `part` did, as edits of `reverse`, and returns the splices that do the same to `text`.
  func reverse(_ part: TextPart, in text: String, as reverse: TextPart) -> [TextSplice] {
    let bytes = Array(text.utf8)
    guard bytes.count == length else { return [] }
    var (splices, old, new) = ([TextSplice](), 0, 0)
    for (index, run) in runs.enumerated() {
      if run.wasShown(before: part) == (run.hidden != nil) {
        runs[index].mark(for: reverse)
        runs[index].hidden = run.hidden == nil ? Array(bytes[old..<old + run.length]) : nil
        splices.append(
          TextSplice(offset: new, removed: runs[index].hidden ?? [], inserted: run.hidden ?? []))
      }
      if run.hidden == nil { old += run.length }
      if runs[index].hidden == nil { new += run.length }
    }
    length = new
    return splices
  }
}
