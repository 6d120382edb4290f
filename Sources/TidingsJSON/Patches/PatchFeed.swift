import Foundation

/// Sends every edit of a model as an RFC 6902 JSON Patch.
///
/// ```swift
/// let patches = try PatchFeed(board)
/// observer.observe(patches).notFrom(peer).receive { patch in connection.send(patch.data) }
/// ```
///
/// Each set of edits that a `ChangeFeed` would send becomes one patch, with that author. Applied in order
/// to the model's earlier `jsonData()`, they give the later one. Store the feed, since observing doesn't
/// keep it alive. It holds the model weakly, so the model may own it.
public final class PatchFeed: Messenger<PatchFeed.Patch> {
  /// The operations for one set of edits.
  public struct Patch: Sendable, MergingMessage {
    /// An RFC 6902 document, in UTF-8.
    public var data: Data { Data(JSON.array(operations).text()) }

    fileprivate var operations: [JSON]

    /// Adds the operations of `later`.
    public mutating func merge(_ later: Patch) { operations += later.operations }
  }

  private var reader: PatchReader?

  /// Makes a feed of the edits of `model`, in time proportional to the model's size.
  ///
  /// - Parameters:
  ///   - model: The root of the document.
  ///   - encoder: Supplies strategies and `userInfo`, as they are now. Patches are never pretty-printed.
  /// - Throws: A `VarContainerError` if the model can't be saved as it is now, or could change unheard.
  public init(_ model: some VarContainer, encoder: JSONEncoder = JSONEncoder()) throws {
    super.init()
    let copy = JSONEncoder()
    (copy.dateEncodingStrategy, copy.dataEncodingStrategy) = (
      encoder.dateEncodingStrategy, encoder.dataEncodingStrategy
    )
    (copy.keyEncodingStrategy, copy.userInfo) = (encoder.keyEncodingStrategy, encoder.userInfo)
    copy.nonConformingFloatEncodingStrategy = encoder.nonConformingFloatEncodingStrategy
    reader = try PatchReader(of: model, Coder(encoder: copy, mindsSkipping: false), for: channel)
  }
}

/// Sends a patch for each commit, and makes up for those that it couldn't.
private final class PatchReader: LogReader {
  /// What the other side lacks, and its one author if there is one.
  private struct Debt {
    /// Patches that a runaway has dropped.
    var unsent: [JSON] = []
    /// Set if the whole document must be replaced, with the digest of what the other side should have by then.
    var replacement: PatchOperation.Expectation?
    var author: WeakAuthor
  }

  let channel: Channel?
  private let coder: Coder
  private var index: ModelIndex!
  private var debt: Debt?

  init(of model: any VarContainer, _ coder: Coder, for channel: Channel) throws {
    (self.coder, self.channel, coder.refusesHiddenVars) = (coder, channel, true)
    _ = try withoutTracking { try coder.save(model, at: ModelPath()) }
    index = try ModelIndex.of(model, for: self)
  }

  var needs: EditLog.Needs { .places }

  func actionDidEnd(_ commits: [(commit: Commit, moment: UInt64)], _ replay: Replay) {
    guard channel?.isObserved == true, let model = index.model else { return }
    defer { coder.pastValue = nil }
    func document(after time: Int) throws -> JSON {
      coder.pastValue = { replay.value(of: $0, after: time) }
      return try coder.save(model, at: ModelPath())
    }
    var last: (commit: Commit, moment: UInt64)?
    for (commit, moment) in commits where !commit.records.isEmpty {
      last = (commit, moment)
      coder.pastValue = { replay.value(of: $0, after: commit.time) }
      guard debt?.replacement == nil,
        let operations = try? PatchWriter(of: commit, replay, in: index, coder).write()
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
      send([whole], for: commit, at: moment, of: model)
    } catch {
      Diagnostics.report(
        .unsavable,
        "a PatchFeed can't send an edit. Its next patch will replace the whole document. \(error)")
    }
  }

  /// A patch for the edits of several is the model's, so that no author filter hides it (V6).
  private func owe(_ author: AnyAuthor) {
    debt = debt ?? Debt(author: WeakAuthor(author))
    if debt?.author.object !== author { debt?.author = WeakAuthor(nil) }
  }

  private func send(
    _ operations: [PatchOperation], for commit: Commit, at moment: UInt64, of model: AnyObject
  ) {
    if debt != nil { owe(commit.author) }
    let owed = debt.take()
    let patch = PatchFeed.Patch(operations: (owed?.unsent ?? []) + operations.map(\.json))
    let author = owed.map { $0.author.object ?? model } ?? commit.author
    commit.send(patch, on: channel!, at: moment, from: author) {
      self.owe(author)
      self.debt?.unsent += patch.operations
    }
  }
}

#if DEBUG
  extension PatchFeed.Patch: Worded {
    package var wording: String { Wording.cut(String(decoding: data, as: UTF8.self)) }
  }
#endif
