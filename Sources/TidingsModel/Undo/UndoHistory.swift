/// What a call to undo or redo did.
public struct UndoResult: Equatable, Sendable {
  /// Whether the model changed.
  public internal(set) var didChange: Bool = false

  /// The paths of the step's edits that were left as they are, because someone else's came after them or
  /// their element has left the model. Each is listed once.
  public internal(set) var skipped: [String] = []
}

/// Lets each author undo their own edits of a model, without overwriting anyone else's.
///
/// ```swift
/// let history = try UndoHistory(board)
/// card.title.set("Sea", as: ann)
/// history.undo(by: ann)
/// ```
///
/// A step is one ``ChangeSet`` with what a feed's handlers change in answer, or a group of those. Without `by:`, each
/// method means the model's own edits, which are those that named no author. The history holds the model
/// and the authors weakly, so the model may own it.
public final class UndoHistory {
  private let recorder: UndoRecorder

  /// Makes an empty history of `model`, in time proportional to the model's size.
  ///
  /// - Parameters:
  ///   - model: The root of what is undone.
  ///   - limit: How many steps are kept for each owner. The oldest go first.
  ///   - owner: Whose step an author's edit is, or nil if nobody can undo it. Pass that owner as `by:`. By
  ///     default each author is an owner.
  /// - Throws: A ``VarContainerError`` if the model has a part that no feed could hear, or the limit is
  ///   negative.
  public init(
    _ model: some VarContainer, limit: Int = 1_000,
    owner: @escaping (AnyAuthor) -> AnyAuthor? = { $0 }
  ) throws {
    if limit < 0 {
      throw VarContainerError(
        at: [], "The limit of an UndoHistory is \(limit). It can't be negative.")
    }
    recorder = try UndoRecorder(of: model, limit: limit, owner: owner)
  }

  /// Takes back the last step of `author`, in one batch by them. With no step, it does nothing.
  ///
  /// In a handler or a batch it works at once, and the edits made there so far are the last step.
  @discardableResult
  public func undo(by author: AnyAuthor? = nil, isolation: isolated (any Actor)? = #isolation)
    -> UndoResult
  {
    reverseStep(by: author, for: .undo, isolation: isolation)
  }

  /// Takes back the last undo of `author`, by the same rules. A new edit by them leaves nothing to redo.
  @discardableResult
  public func redo(by author: AnyAuthor? = nil, isolation: isolated (any Actor)? = #isolation)
    -> UndoResult
  {
    reverseStep(by: author, for: .redo, isolation: isolation)
  }

  /// Whether `author` has a step to undo, in a read that Deriveds and trackers follow.
  ///
  /// An edit counts once its handlers have settled, which is before a feed sends it.
  public func canUndo(by author: AnyAuthor? = nil) -> Bool {
    timeline(by: author)?.canUndo.value ?? false
  }

  /// Whether `author` has a step to redo, in a read that Deriveds and trackers follow.
  public func canRedo(by author: AnyAuthor? = nil) -> Bool {
    timeline(by: author)?.canRedo.value ?? false
  }

  /// Makes all edits of `author` one step, until the matching ``endGroup(by:)``. Groups nest.
  public func beginGroup(by author: AnyAuthor? = nil) { update(by: author) { $0.beginGroup() } }

  /// Ends the innermost group of `author`. With none open, it does nothing.
  public func endGroup(by author: AnyAuthor? = nil) { update(by: author) { $0.endGroup() } }

  /// Forgets the steps of all authors. A group that is open stays so.
  public func clear(isolation: isolated (any Actor)? = #isolation) {
    withBatch(isolation: isolation) { recorder.work(recorder.clear) }
  }

  private func timeline(by author: AnyAuthor?) -> Timeline? {
    var timeline: Timeline?
    Reading.unheeded {
      recorder.tidyUp()
      timeline = recorder.timeline(by: author)
    }
    return timeline
  }

  private func update(by author: AnyAuthor?, _ change: (Timeline) -> Void) {
    recorder.work {
      guard let timeline = recorder.timeline(by: author) else { return }
      recorder.touch(timeline)
      change(timeline)
    }
  }

  private func reverseStep(
    by author: AnyAuthor?, for reason: ChangeSet.Reason, isolation: isolated (any Actor)?
  ) -> UndoResult {
    var result = UndoResult()
    guard let model = recorder.index.model, let timeline = timeline(by: author) else {
      return result
    }
    withBatch(as: timeline.owner.object, for: reason, isolation: isolation) {
      result = recorder.reverseStep(of: timeline, for: reason)
    }
    extendLifetime(model)
    return result
  }
}
