extension TextSplice {
  var inverted: TextSplice { TextSplice(offset: offset, removed: inserted, inserted: removed) }

  /// A guess at the splices that lead from `old` to `new`. It keeps the words which both have, and never splits a
  /// character.
  static func all(from old: String, to new: String) -> [TextSplice] {
    let (start, from, to) = trimmed(old[...], new[...], atSpace: true)
    let (first, second) = (words(of: from), words(of: to))
    var (splices, offset, next) = ([TextSplice](), start, (0, 0))
    for kept in commonPairs(first, second) + [(first.count, second.count)] {
      let (gone, come) = (first[next.0..<kept.0].joined(), second[next.1..<kept.1].joined())
      if !gone.isEmpty || !come.isEmpty {
        let (skipped, removed, inserted) = trimmed(gone[...], come[...])
        splices.append(
          TextSplice(
            offset: offset + skipped, removed: .init(removed.utf8), inserted: .init(inserted.utf8)))
      }
      offset += come.utf8.count + (kept.1 < second.count ? second[kept.1].utf8.count : 0)
      next = (kept.0 + 1, kept.1 + 1)
    }
    return splices
  }

  /// The two texts without the characters that both begin and end with, and the bytes of that beginning.
  private static func trimmed(_ old: Substring, _ new: Substring, atSpace: Bool = false) -> (
    Int, Substring, Substring
  ) {
    let (first, second) = (Array(old.utf8), Array(new.utf8))
    var (start, end, most) = (0, 0, min(first.count, second.count))
    while start < most && first[start] == second[start] { start += 1 }
    while atSpace && start > 0 && first[start - 1] > 0x20 { start -= 1 }
    while !old.hasBoundary(at: start) || !new.hasBoundary(at: start) { start -= 1 }
    most -= start
    while end < most && first[first.count - 1 - end] == second[second.count - 1 - end] { end += 1 }
    while !old.hasBoundary(at: first.count - end) || !new.hasBoundary(at: second.count - end) {
      end -= 1
    }
    func middle(_ text: Substring) -> Substring {
      Substring(text.utf8.dropFirst(start).dropLast(end))
    }
    return (start, middle(old), middle(new))
  }

  /// Each run of letters and digits, and each other character.
  private static func words(of text: Substring) -> [Substring] {
    var (words, rest) = ([Substring](), text)
    while let first = rest.first {
      let isInWord = { (character: Character) in character.isLetter || character.isNumber }
      words.append(isInWord(first) ? rest.prefix(while: isInWord) : rest.prefix(1))
      rest = rest[words[words.count - 1].endIndex...]
    }
    return words
  }

  /// The indices of the most words that both have in the same order, by Myers's method. It gives none if over
  /// 1,000 words differ, since its time grows with the square of that.
  private static func commonPairs(_ old: [Substring], _ new: [Substring]) -> [(Int, Int)] {
    // For each number of differences, how far into `old` each diagonal reaches.
    var reaches: [[Int]] = []
    func entry(_ diagonal: Int, _ round: Int) -> (start: Int, from: Int) {
      guard round > 0 else { return (0, 0) }
      let (last, index) = (reaches[round - 1], (diagonal + round) / 2)
      let isInsertion = index == 0 || index < round && last[index - 1] < last[index]
      return isInsertion ? (last[index], diagonal + 1) : (last[index - 1] + 1, diagonal - 1)
    }
    for round in 0...1000 where !old.isEmpty && !new.isEmpty {
      let reach = stride(from: -round, through: round, by: 2).map { diagonal in
        var x = entry(diagonal, round).start
        while x < old.count && x - diagonal < new.count
          && old[x].utf8.elementsEqual(new[x - diagonal].utf8)
        { x += 1 }
        return x
      }
      reaches.append(reach)
      var (diagonal, pairs) = (old.count - new.count, [(Int, Int)]())
      guard abs(diagonal) <= round, (diagonal + round) % 2 == 0,
        reach[(diagonal + round) / 2] >= old.count
      else { continue }
      for round in (0...round).reversed() {
        let (start, from) = entry(diagonal, round)
        pairs += (start..<reaches[round][(diagonal + round) / 2]).reversed().map {
          ($0, $0 - diagonal)
        }
        diagonal = from
      }
      return pairs.reversed()
    }
    return []
  }
}

extension Substring {
  /// Whether a character begins, or the text ends, after this many bytes.
  package func hasBoundary(at offset: Int) -> Bool {
    String.Index(utf8.index(startIndex, offsetBy: offset), within: base) != nil
  }
}
