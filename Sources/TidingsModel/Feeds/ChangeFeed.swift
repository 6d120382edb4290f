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
  private var log: EditLog?

  /// Makes a feed of the edits of `model`, in time proportional to the model's size.
  ///
  /// - Throws: A ``VarContainerError`` if the model has a part that no feed could hear.
  public init(_ model: some VarContainer) throws {
    super.init()
    log = try EditLog(
      of: model, for: channel, surveyor: Surveyor(mindsSkipping: true),
      scribe: SetScribe(for: channel))
  }
}

private final class SetScribe: Scribe {
  private let channel: Channel

  init(for channel: Channel) { self.channel = channel }

  func didRecord(_ record: Record, at places: [Place], bringing arrivals: [Seated]) {}

  func actionDidEnd(_ action: EditLog.Action) {
    for run in action.runs {
      let set = ChangeSet(run.records.filter { !$0.isQuiet }, for: run.purpose)
      guard !set.edits.isEmpty else { continue }
      Transaction.current.sendSummary(
        set, on: channel, from: run.author, for: run.purpose, sentAt: run.moment)
    }
    action.reportFault(of: "a ChangeFeed")
  }
}
