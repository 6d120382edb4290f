/// A `.text`, in UTF-8.
final class TextState: PlainSequenceState {
  /// The bytes of the pieces, as they came. Those that are deleted are never written out.
  @exclusivity(unchecked) private var bytes: [UInt8] = []
  /// The newest edits, with no values. They tell whether a removal has seen all of them.
  @exclusivity(unchecked) private var edits = Register()

  override var json: JSON? { .string(String(decoding: text, as: UTF8.self)) }

  var text: [UInt8] {
    guard let order else { return shownBases.flatMap { json(ofBase: $0)?.string?.utf8 ?? "".utf8 } }
    var (text, bases) = ([UInt8](), shownBases)
    for piece in order.inOrder where counts(order[piece], bases) { text += bytes(of: order[piece]) }
    return text
  }

  override func json(ofBase index: Int) -> JSON? {
    if case .text(let text?, _) = bases[index].content { .string(text) } else { nil }
  }

  private func bytes(of piece: Order.Piece) -> ArraySlice<UInt8> {
    bytes[piece.content..<piece.content + piece.length]
  }

  /// Whether the piece is part of the text.
  private func counts(_ piece: Order.Piece, _ shownBases: Few<Int>) -> Bool {
    piece.content >= 0 && piece.deletion == .none && piece.id.base.map(shownBases.contains) != false
  }

  private func store(_ new: some Collection<UInt8>) -> Int {
    if new.isEmpty { return -1 }
    bytes += new
    return bytes.count - new.count
  }

  override func seed(_ json: JSON, wasSet: Bool, by birth: Birth) {
    seed(.text(json.string, length: json.string!.utf8.count), wasSet: wasSet, by: birth)
  }

  override func buildOrder() {
    let new = Order(sites)
    for index in orderedBases {
      let content = store(json(ofBase: index)?.string?.utf8 ?? "".utf8)
      _ = new.addBase(Dot(base: index, offset: 0), length: bases[index].count, content: content)
    }
    if let old = order {
      new.adopt(old)
      for piece in old.all.lazy.map({ old[$0] }) {
        for part in new.isolate(piece.id, length: piece.length) {
          let inside = Int(new[part].id.counter - piece.id.counter)
          new[part].content = piece.content < 0 ? -1 : piece.content + inside
          new[part].deletion = piece.deletion
        }
      }
    }
    order = new
    showAll()
  }

  /// Notes that the model shows the whole text.
  func showAll() {
    let bases = shownBases
    for piece in order?.all ?? 0..<0 { order!.show(piece, counts(order![piece], bases)) }
  }

  // MARK: Local edits

  func apply(_ splices: some Sequence<TextSplice>, in change: Change) {
    beginEdit(in: change)
    edits.overwrite(in: change) { _ in true }
    for splice in splices {
      let deletion = splice.removed.isEmpty ? .none : change.nextDot()
      var rest = splice.removed.count
      while rest > 0 {
        let (piece, inside) = order!.tree.node(at: splice.offset)
        let length = min(rest, order![piece].length - inside)
        for part in order!.isolate(order![piece].id + inside, length: length) {
          delete(part, by: deletion)
          order!.show(part, false)
        }
        rest -= length
      }
      guard case let length = splice.inserted.count, length > 0 else { continue }
      let (anchor, id) = (order!.anchor(at: splice.offset), change.nextDot(length))
      let content = store(splice.inserted)
      if order!.extend(at: anchor, by: id, length: length, content: content) { continue }
      let piece = order!.insert(id, length: length, at: anchor, content: content)
      order!.show(piece, true)
    }
    // It takes no dot of its own, so that steady typing has dots that follow each other.
    edits.entries.append(
      .init(kind: .edit, stamp: Stamp(dot: sites.last(of: change.site), time: 0)))
  }

  private func delete(_ piece: Int32, by dot: Dot) {
    guard order![piece].deletion == .none else { return }
    order![piece].deletion = dot
    order!.noteChange(of: piece)
    if let base = order![piece].id.base {
      bases[base].content = .text(nil, length: bases[base].count)
    }
  }

  // MARK: Merging

  override func join(_ record: MemberRecord, _ join: Join) -> Bool {
    joinBases(of: record)
    let runs = record.runs
    if !record.register.isEmpty { edits.join(record.register, join) }
    guard order != nil else { return needsWholeValue }
    order!.insert(runs) { store(runs[$0].bytes.dropFirst($1)) }
    for index in runs.indices where runs[index].deletion != .none || runs[index].id.base != nil {
      let run = runs[index]
      for piece in order!.isolate(run.id, length: run.length) {
        if run.deletion != .none {
          delete(piece, by: run.deletion)
        } else if case let known = order![piece], known.content < 0 && known.deletion == .none {
          let start = Int(known.id.counter - run.id.counter)
          order![piece].content = store(run.bytes.dropFirst(start).prefix(known.length))
          needsWholeValue = true
        }
      }
    }
    return needsWholeValue || !runs.isEmpty
  }

  /// The pieces that the model must show or hide after the merges since `tick`, each with the site that has caused that.
  func duePieces(since tick: Int) -> Few<(site: Int, piece: Int32)> {
    guard order != nil else { return Few() }
    var (due, bases) = (Few<(site: Int, piece: Int32)>(), shownBases)
    for number in order!.log.keys(since: tick) {
      let (piece, isShown) = (order![number], order!.isShown(number))
      if counts(piece, bases) != isShown {
        due.append(((isShown ? piece.deletion : piece.id).site, number))
      }
    }
    return due
  }

  /// Shows a piece that is not shown, or hides one that is. Returns the splice that does the same in the model.
  func flip(_ piece: Int32) -> TextSplice {
    let (wasShown, content) = (order!.isShown(piece), Array(bytes(of: order![piece])))
    order!.show(piece, !wasShown)
    return TextSplice(
      offset: order!.tree.offset(of: piece), removed: wasShown ? content : [],
      inserted: wasShown ? [] : content)
  }

  /// The same for several, with splices that go from front to back.
  func flip(_ pieces: [Int32]) -> [TextSplice] {
    // While all of them have weight, their offsets give their order.
    let hidden = pieces.filter { !order!.isShown($0) }
    for piece in hidden { order!.show(piece, true) }
    let sorted = pieces.map { ($0, order!.tree.offset(of: $0)) }.sorted { $0.1 < $1.1 }
    for piece in hidden { order!.show(piece, false) }
    var splices: [TextSplice] = []
    for (piece, _) in sorted {
      let next = flip(piece)
      guard splices.last.map({ $0.offset + $0.inserted.count }) == next.offset else {
        splices.append(next)
        continue
      }
      splices[splices.count - 1].removed += next.removed
      splices[splices.count - 1].inserted += next.inserted
    }
    return splices
  }

  override func export(to record: MemberRecord, _ cut: Cut) -> Bool {
    if cut.lacks(edits) { record.register = edits }
    if order != nil {
      let isBaseNew = bases.contains { !cut.covers($0.stamp.dot) }
      for piece in order!.sorted(isBaseNew ? Few(order!.all) : order!.log.keys(since: cut.tick)) {
        guard let run = run(of: order![piece], cut) else { continue }
        if record.runs.isEmpty || !record.runs[record.runs.count - 1].absorb(run) {
          record.runs.append(run)
        }
      }
    }
    exportBases(to: record, cut)
    return !record.register.isEmpty || !record.runs.isEmpty || !record.bases.isEmpty
  }

  /// What the other side lacks of a piece.
  private func run(of piece: Order.Piece, _ cut: Cut) -> Run? {
    var run = Run(id: piece.id, length: piece.length, deletion: piece.deletion)
    let isDeleted = piece.deletion != .none
    if let base = piece.id.base {
      let isNew = !cut.covers(bases[base].stamp.dot)
      if isDeleted { return isNew || !cut.covers(piece.deletion) ? run : nil }
      guard isNew, json(ofBase: base) == nil, piece.content >= 0 else { return nil }
      run.bytes = bytes(of: piece)
      return run
    }
    let skipped = cut.coveredCount(from: piece.id, length: piece.length)
    if skipped < piece.length { run.anchor = piece.anchor }
    if isDeleted { return skipped < piece.length || !cut.covers(piece.deletion) ? run : nil }
    guard skipped < piece.length else { return nil }
    if skipped > 0 { run.anchor = Anchor(parent: piece.id + (skipped - 1)) }
    (run.id, run.length) = (piece.id + skipped, piece.length - skipped)
    run.bytes = bytes(of: piece).dropFirst(skipped)
    return run
  }

  override func forEachEdit(_ visit: (Dot) -> Void) {
    super.forEachEdit(visit)
    edits.forEachEdit(visit)
  }
}

extension Run {
  /// Takes in the run that follows, if one can stand for both. A deletion may be given a later dot of its site.
  fileprivate mutating func absorb(_ next: Run) -> Bool {
    guard next.id == id + length, (next.anchor == nil) == (anchor == nil),
      anchor == nil || next.anchor == Anchor(parent: id + (length - 1)),
      (next.deletion == .none) == (deletion == .none), next.deletion.site == deletion.site
    else { return false }
    length += next.length
    bytes += next.bytes
    if next.deletion.counter > deletion.counter { deletion = next.deletion }
    return true
  }
}
