/// Sends every edit of a whole model, as its elements come and go.
///
/// ```swift
/// let feed = try ChangeFeed(board)
/// observer.observe(feed).notFrom(server).receive { set in print(set.edits.map(\.path)) }
/// ```
///
/// It sends one ``ChangeSet`` for each outermost set, send or batch, once the handlers have settled, or
/// several if the author or the reason changes. Store the feed, since observing doesn't keep it alive.
/// It holds the model weakly, so the model may own it.
public final class ChangeFeed: Messenger<ChangeSet> {
  private var reader: Reader?

  /// Makes a feed of the edits of `model`, in time proportional to the model's size.
  ///
  /// - Throws: A ``VarContainerError`` if the model has a part that no feed could hear.
  public init(_ model: some VarContainer) throws {
    super.init()
    reader = try Reader(of: model, for: channel)
  }

  private final class Reader: LogReader {
    let channel: Channel?
    private var index: ModelIndex?

    init(of model: any VarContainer, for channel: Channel) throws {
      self.channel = channel
      index = try ModelIndex.of(model, for: self)
    }

    var needs: CommitLog.Needs { .records }
    var needsRows: Bool { false }

    func actionDidEnd(_ commits: Few<(commit: Commit, moment: UInt64)>, _ replay: Replay) {
      guard let channel, channel.isObserved else { return }
      for (commit, moment) in commits {
        var runs: [[Record]] = []
        for record in commit.records where !record.target.isOutside && !record.isQuiet(replay) {
          if runs.last?[0].member !== record.member { runs.append([]) }
          runs[runs.count - 1].append(record)
        }
        let records = runs.map(Record.merged).filter { !$0.isQuiet(replay) }
        let set = ChangeSet(edits: records.map(ChangeSet.Edit.init), reason: commit.reason)
        if !records.isEmpty { commit.send(set, on: channel, at: moment) }
      }
    }
  }
}
