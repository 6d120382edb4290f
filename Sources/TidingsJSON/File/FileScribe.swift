import Foundation

/// The model side of a `ModelFile`. It hears the edits, stages them in the store's outline, and restores the model.
final class FileScribe: LogReader, ModelSide {
  /// A version of the file that fits the model.
  struct Reading {
    fileprivate let content: FileContent
    fileprivate let json: JSON
    fileprivate let style: TextStyle
    fileprivate let plan: RestorePlan
    let formerVersion: Int?
  }

  /// It holds this scribe until it is closed.
  var saver: Autosaver?
  /// The author of what comes from the disk.
  weak var file: ModelFile?

  private let store: FileStore
  private let coder: Coder
  private let migrator: Migrator
  private var index: ModelIndex!
  private var transcript: Transcript!
  /// The model, while it has edits that are not staged.
  private var heldModel: (any VarContainer)?
  /// The containers that have come, gone or moved in the action that is under way.
  private var rearranged: [ModelNode] = []
  private var isRestoring = false

  init(
    of model: any VarContainer, for store: FileStore,
    migrations: [(inout JSONValue) throws -> Void], encoder: JSONEncoder?, decoder: JSONDecoder?
  ) throws(FileError) {
    (self.store, migrator) = (store, Migrator(migrations: migrations))
    coder = Coder(
      encoder: encoder.map(JSONEncoder.init(copying:))
        ?? JSONEncoder(matching: decoder ?? JSONDecoder()),
      decoder: decoder ?? JSONDecoder(matching: encoder ?? JSONEncoder()), mindsSkipping: false)
    coder.schemas.refusesUnheardParts = true
    do {
      index = try ModelIndex.of(model, for: self)
      if try coder.schemas.enter(model, at: ModelPath()).schema.field(for: Migrator.key) != nil {
        throw ModelPath()[Migrator.key].error("The file needs this key. Give the member another.")
      }
      let speller = Speller(coder, hasStrategies: encoder != nil || decoder != nil)
      let editor = OutlineEditor(for: index, speller) { number in
        store.shared { $0.outline.entries[number] }
      }
      transcript = Transcript(of: index, editor)
      transcript.begin(from: migrator.blank)
      try withoutTracking(transcript.catchUp)
      if let fault = transcript.valueFault { throw fault }
    } catch {
      throw FileError(.unfitModel, at: store.path.description, error)
    }
    let (root, style) = (index.root.number, TextStyle(coder.encoder.outputFormatting))
    commit { ($0.outline.root, $0.style, $0.isBlank) = (root, style, true) }
  }

  // MARK: Hearing edits

  var channel: Channel? { nil }
  var needs: CommitLog.Needs { .records }

  func didRearrange(_ nodes: [ModelNode], by author: AnyAuthor?) {
    if !isRestoring { rearranged += nodes }
  }

  func actionDidEnd(_ commits: Few<(commit: Commit, moment: UInt64)>, _ replay: Replay) {
    if !rearranged.isEmpty { transcript.note(rearranged: exchange(&rearranged, with: [])) }
    var isEdited = false
    for (commit, _) in commits where commit.reason != .restore || commit.author !== file {
      for record in commit.records {
        transcript.note(record.member)
        isEdited = true
      }
    }
    guard isEdited, let saver else { return }
    if heldModel == nil { heldModel = index.model }
    Transaction.current.atEndOfAction(saver.noteEdit)
  }

  func stage() throws(FileError) {
    // The model may own the file, whose end stages again.
    let model = heldModel.take() ?? index.model
    defer { extendLifetime(model) }
    guard model != nil, transcript.isBehind else { return }
    do {
      try withoutTracking(transcript.catchUp)
      commit { _ in }
      if let fault = transcript.valueFault { throw fault }
    } catch {
      throw FileError(.unfitModel, at: store.path.description, error)
    }
  }

  /// Hands the transcript's changes to the store, in one step with `more`.
  private func commit(_ more: (inout FileStore.Shared) -> Void) {
    let change = transcript.commit()
    store.shared { shared in
      shared.outline.apply(change)
      more(&shared)
      if change.isNews { (shared.revision, shared.isBlank) = (shared.revision + 1, false) }
    }
  }

  // MARK: Reading the file

  /// Throws unless the model could be restored from `content`. Nothing changes.
  func read(_ content: FileContent, for model: any VarContainer) throws(FileError) -> Reading {
    do {
      let document = try JSON(document: content.data, for: coder.decoder)
      let (json, version) = try withoutTracking { try migrator.migrate(document, at: store.path) }
      let plan = try RestorePlan.restoring(model, from: Migrator.withoutVersion(json), coder)
      var style = TextStyle(coder.encoder.outputFormatting)
      style.follow(document)
      return Reading(content: content, json: json, style: style, plan: plan, formerVersion: version)
    } catch let refusal as Refusal {
      throw FileError(.unreadable, at: store.path, refusal.reason)
    } catch {
      throw FileError(.unreadable, at: store.path.description, error)
    }
  }

  func restore(from reading: Reading, isolation: isolated (any Actor)?) {
    // Handlers wait until the batch ends, so the model is still what the file says when that is noted.
    withBatch(as: file, for: .restore, isolation: isolation) {
      isRestoring = true
      reading.plan.apply()
      isRestoring = false
      transcript.begin(from: reading.json)
      // A fault is met again, and reported, when this is staged.
      try? withoutTracking(transcript.catchUp)
      commit {
        $0.begin(from: reading.content, in: reading.style, formerVersion: reading.formerVersion)
      }
    }
  }

  func takeNews(isolation: isolated (any Actor)?) -> Bool {
    guard let (content, isUnsaved) = store.openQuestion else { return true }
    guard let model = index.model else {
      store.answer(.unasked, about: content)
      return true
    }
    do {
      let reading = try read(content, for: model)
      if isUnsaved || transcript.isBehind {
        store.answer(.overruled, about: content)
      } else {
        restore(from: reading, isolation: isolation)
      }
    } catch {
      store.answer(.refused(error), about: content)
    }
    return true
  }
}
