/// Marks a tracker's node when an `@Observable` property that its closure read is about to change.
///
/// Invariant for Sendable: the variables are guarded by this object's lock.
final class ModelFollower: @unchecked Sendable {
  /// The first write since the last run: the only one that Observation shows.
  private struct Write {
    var batch: UInt64 = 0
    var author: UInt?
  }

  private let node: Node
  private let memory: AnyObject
  private let home: Home?
  private let watch: any ModelWatch
  private var write: Write?
  private var hasSeenForeignWriter = false
  #if DEBUG
    /// Observation doesn't say which.
    private static let label = Label(ModelFollower.self, name: "an @Observable property")
  #endif

  /// Fails on systems without Observation.
  init?(for node: Node, on home: Home?) {
    guard let watch = ObservationSupport.makeWatch() else { return nil }
    (self.node, memory, self.home, self.watch) = (node, node.memory, home, watch)
  }

  /// Runs the tracking closure, and follows what it reads.
  func follow(_ read: () -> Void) {
    let (write, isExposed) = withLock(self) { (self.write.take(), hasSeenForeignWriter) }
    if let write {
      // Later writes went unseen. They are all one author's only while that author's batch is open.
      let isSole = Transaction.current.soleAuthor(of: write.batch)?.address == write.author
      node.attribute(to: isSole ? write.author : nil)
    }
    guard isExposed else { return watch.watch(read, onChange: modelWillChange) }
    ForeignBatches.watch({ watch.watch(read, onChange: modelWillChange) }, for: self)
  }

  /// Leaves nothing registered on any model (T3).
  func end() {
    watch.cancel()
    if withLock(self, { hasSeenForeignWriter }) { ForeignBatches.forget(self) }
  }

  private func modelWillChange() {
    let transaction = Transaction.current
    let batch = transaction.batchID
    // A manual tracker has no actor to compare with. Its credit still needs a flush in the batch.
    let isForeign =
      batch != 0 && home != nil && Whereabouts(of: transaction, relativeTo: home) != .home
    let author = isForeign ? nil : transaction.soleAuthor
    withLock(self) {
      write = Write(batch: batch, author: author?.address)
      if isForeign { hasSeenForeignWriter = true }
    }
    #if DEBUG
      let frame = Tracer.begin(.message, Self.label, "changed")
      defer { frame.end() }
    #endif
    node.force(after: Change(.hiddenWrites, by: author, in: transaction))
    node.willChange()
  }

  func mayHaveMissedWrites() {
    withLock(self) { write = Write() }
    node.force(after: Change(.hiddenWrites, by: nil, in: .current))
  }
}
