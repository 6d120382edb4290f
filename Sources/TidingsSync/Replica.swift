import Foundation

/// Keeps one model equal on many devices, and merges what their authors do at the same time.
///
/// ```swift
/// let replica = try Replica(board, document: "trip", as: "ann")
/// link.observe(replica) { delta in send(delta.data) }
/// try replica.merge(received)
/// ```
///
/// It sends one ``Delta`` for each local change set, with that author. It holds the model, and belongs to the model's
/// actor or task. Each one has an identity of its own, so a copied file or a restored backup is just another replica.
public final class Replica: Messenger<Replica.Delta> {
  /// The edits of one local change set, for other replicas to merge.
  public struct Delta: Sendable, MergingMessage {
    /// What to give to ``Replica/merge(_:isolation:)``.
    public var data: Data { envelope.data(of: parts) }

    private(set) var parts: Few<[UInt8]>
    private(set) var envelope: Envelope

    /// Adds the edits of `later`. If that is of another document, the result is of none, and replicas refuse it.
    public mutating func merge(_ later: Delta) {
      parts += later.parts
      if envelope != later.envelope { envelope = .mixed }
    }
  }

  private(set) var synchronizer: Synchronizer!
  private var conflictList: LiveList<Conflict>?

  /// Makes a replica whose start is what `model` holds now, in time proportional to that.
  ///
  /// - Parameters:
  ///   - model: The root of the document.
  ///   - document: The document's name. Only replicas with the same one merge.
  ///   - author: The name that others see for the edits that are made here.
  ///   - name: Gives another name for a local author, where several people use one device.
  ///   - now: The clock that decides between concurrent edits.
  /// - Throws: A ``ReplicaError`` if the model can't be saved, could change unheard, or has an object in two places.
  public init(
    _ model: some VarContainer, document: String, as author: String,
    name: @escaping (AnyAuthor) -> String? = { _ in nil }, now: @escaping () -> Date = { Date() }
  ) throws {
    super.init()
    do {
      synchronizer = try Synchronizer(
        of: model, document: document, as: author, name: name, now: now, sendingOn: channel)
    } catch {
      throw ReplicaError(.unfitModel, "\(error)")
    }
  }

  /// Takes in a delta or a saved state of the same document, in any order and any number of times.
  ///
  /// The model changes in one batch, whose authors are ``Collaborator``s and whose reason is `.patch`. A delta whose
  /// predecessors have not come waits for them.
  ///
  /// - Throws: A ``ReplicaError`` that names the cause. Nothing has changed.
  public func merge(_ data: Data, isolation: isolated (any Actor)? = #isolation) throws {
    try synchronizer.merge(data, isolation: isolation)
  }

  /// The whole state, to save or to send, with the deltas that wait.
  public func data() -> Data {
    synchronizer.catchUp()
    let data = synchronizer.data(after: Vector(), withWaiting: true)
    if data.count > DocumentLimits.size {
      Diagnostics.report(
        .unsavable,
        "a replica's data is over \(DocumentLimits.size >> 20) MiB, which no replica merges.")
    }
    return data
  }

  /// What a replica with this version lacks.
  public func data(since version: Version) -> Data {
    synchronizer.catchUp()
    return synchronizer.data(
      after: version.vector(in: synchronizer.document.sites), withWaiting: false)
  }

  /// Which edits it has. Those that wait don't count.
  public var version: Version {
    synchronizer.catchUp(endingChange: false)
    return Version(of: synchronizer.document.sites)
  }

  /// Whether it holds a delta whose predecessors have not come. A catch-up with `data(since:)` brings them.
  public var isWaiting: Bool { synchronizer.inbox.isWaiting }

  /// The author of the merged edits that were made under this name. It is always the same object.
  public func collaborator(_ name: String) -> Collaborator {
    synchronizer.authors.collaborator(name)
  }

  // MARK: Conflicts

  /// The edits that have lost to concurrent ones, by path. They are the same on all replicas that have the same deltas.
  public var conflicts: LiveList<Conflict> {
    let list =
      conflictList
      ?? LiveList { [synchronizer = synchronizer!] in
        _ = synchronizer.conflictRevision.value
        return withoutTracking { ConflictFinder(synchronizer).all() }
      }
    conflictList = list
    return list
  }

  /// Has the edit that lost win after all, as a new local edit.
  ///
  /// - Returns: False, with nothing changed, if the conflict is over or there is no room for the element.
  @discardableResult
  public func revive(
    _ conflict: Conflict, as author: AnyAuthor? = nil, isolation: isolated (any Actor)? = #isolation
  ) -> Bool {
    ConflictSettler(synchronizer).revive(conflict, as: author, isolation: isolation)
  }

  /// Ends a conflict on every replica, and leaves the model as it is.
  public func dismiss(
    _ conflict: Conflict, as author: AnyAuthor? = nil, isolation: isolated (any Actor)? = #isolation
  ) {
    ConflictSettler(synchronizer).dismiss(conflict, as: author, isolation: isolation)
  }

  /// Erases the content of all removed elements on every replica, and with it their conflicts.
  public func emptyTrash(as author: AnyAuthor? = nil, isolation: isolated (any Actor)? = #isolation)
  {
    synchronizer.edit(as: author, isolation: isolation) { synchronizer.document.emptyTrash(in: $0) }
  }
}

/// Someone who edits on another replica. Get one from ``Replica/collaborator(_:)``.
public final class Collaborator: Sendable, CustomStringConvertible {
  /// The name that their replica gave. Nothing checks that it is true.
  public let name: String

  /// The name.
  public var description: String { name }

  init(name: String) { self.name = name }
}

#if DEBUG
  extension Replica.Delta: Worded {
    package var wording: String { "a delta of \(data.count) bytes" }
  }
#endif
