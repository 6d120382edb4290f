#if DEBUG
  /// The lines of one trace, as a tree.
  ///
  /// Invariant for Sendable: all variables are guarded by this object's lock.
  final class TraceLog: @unchecked Sendable {
    struct Line {
      let log: TraceLog
      /// Nil if it was left out, as all below it then are.
      fileprivate let index: Int?
    }

    private struct Entry {
      var text: String
      let depth: Int
      var children: [Int] = []
    }

    private static var mostLines: Int { 500 }
    private static var mostDepth: Int { 32 }

    private var entries: [Entry] = []
    private var roots: [Int] = []
    private var leftOut = 0
    private var isClosed = false

    var isOpen: Bool { withLock(self) { !isClosed } }

    /// Whether a line that is added there would be shown, and so is worth its words.
    func hasRoom(under parent: Line?) -> Bool { withLock(self) { fits(under: parent) } }

    private func fits(under parent: Line?) -> Bool {
      guard !isClosed, entries.count < Self.mostLines else { return false }
      guard let parent else { return true }
      return parent.index.map { entries[$0].depth < Self.mostDepth } ?? false
    }

    func add(_ text: String, under parent: Line?) -> Line {
      withLock(self) {
        guard fits(under: parent) else {
          leftOut += 1
          return Line(log: self, index: nil)
        }
        let (index, above) = (entries.count, parent?.index)
        entries.append(Entry(text: text, depth: above.map { entries[$0].depth + 1 } ?? 0))
        if let above { entries[above].children.append(index) } else { roots.append(index) }
        return Line(log: self, index: index)
      }
    }

    func edit(_ line: Line, _ change: (inout String) -> Void) {
      withLock(self) { if !isClosed, let index = line.index { change(&entries[index].text) } }
    }

    /// Returns the picture of the tree, and takes no more lines.
    func close() -> [String] {
      let (entries, roots, leftOut) = withLock(self) {
        isClosed = true
        return (exchange(&self.entries, with: []), exchange(&self.roots, with: []), self.leftOut)
      }
      func picture(of index: Int) -> [String] {
        let children = entries[index].children
        return [entries[index].text]
          + children.flatMap { child in
            picture(of: child).enumerated().map { row, text in
              let isLast = child == children.last
              return (row == 0 ? (isLast ? "└─ " : "├─ ") : (isLast ? "   " : "│  ")) + text
            }
          }
      }
      return roots.flatMap(picture) + Self.note(leavingOut: leftOut)
    }

    /// The line that stands for `count` others, if there are any.
    static func note(leavingOut count: Int) -> [String] {
      count > 0 ? ["… \(count) more \(count == 1 ? "line was" : "lines were") left out"] : []
    }
  }
#endif
