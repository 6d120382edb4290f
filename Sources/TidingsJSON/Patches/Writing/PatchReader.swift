/// Sends a patch for each commit, and makes up for those that it couldn't.
final class PatchReader: LogReader {
  /// What the other side lacks, and its one author if there is one.
  private final class Debt {
    /// Patches that a runaway has dropped.
    var unsent: [JSON] = []
    /// Set if the whole document must be replaced, with the digest of what the other side should have by then.
    var replacement: Expectation?
    var author = WeakAuthor(nil)
  }

  let channel: Channel?
  private let coder: Coder
  private var index: ModelIndex!
  private var debt: Debt?

  init(of model: any VarContainer, _ coder: Coder, for channel: Channel) throws {
    (self.coder, self.channel, coder.schemas.refusesUnheardParts) = (coder, channel, true)
    _ = try withoutTracking { try coder.save(model, in: nil, at: ModelPath()) }
    index = try ModelIndex.of(model, for: self)
  }

  var needs: CommitLog.Needs { .places }

  func actionDidEnd(_ commits: Few<(commit: Commit, moment: UInt64)>, _ replay: Replay) {
    guard channel?.isObserved == true, let model = index.model else { return }
    defer { coder.pastValue = nil }
    func document(after time: Int) throws -> JSON {
      coder.pastValue = { replay.value(of: $0, after: time) }
      return try coder.save(model, in: nil, at: ModelPath())
    }
    var last: (commit: Commit, moment: UInt64)?
    for (commit, moment) in commits where !commit.records.isEmpty {
      last = (commit, moment)
      coder.pastValue = { replay.value(of: $0, after: commit.time) }
      guard debt?.replacement == nil,
        let operations = try? PatchWriter(of: commit, in: index, coder).write()
      else {
        owe(commit.author)
        if debt?.replacement != nil { continue }
        debt?.replacement = .init(digest: try? document(after: commit.records[0].time - 1).digest)
        continue
      }
      if !operations.isEmpty { send(operations, for: commit, at: moment, of: model) }
    }
    guard let (commit, moment) = last, let expected = debt?.replacement else { return }
    do {
      let whole = PatchOperation(
        kind: .replace(try document(after: commit.time)), path: Pointer(), expects: expected)
      send([whole.json], for: commit, at: moment, of: model)
    } catch {
      Diagnostics.report(
        .unsavable,
        "a PatchFeed can't send an edit. Its next patch will replace the whole document. \(error)")
    }
  }

  /// A patch for the edits of several is the model's, so that no author filter hides it (V6).
  private func owe(_ author: AnyAuthor) {
    let isSole = debt == nil || debt?.author.object === author
    debt = debt ?? Debt()
    debt?.author = WeakAuthor(isSole ? author : nil)
  }

  private func send(
    _ operations: [JSON], for commit: Commit, at moment: UInt64, of model: AnyObject
  ) {
    if debt != nil { owe(commit.author) }
    let owed = debt.take()
    var patch = PatchFeed.Patch(operations: operations)
    if let owed { patch.operations.insert(contentsOf: owed.unsent, at: 0) }
    let author = owed.map { $0.author.object ?? model } ?? commit.author
    commit.send(patch, on: channel!, at: moment, from: author) { [patch] in
      self.owe(author)
      self.debt?.unsent += patch.operations
    }
  }
}
