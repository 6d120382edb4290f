/// The one run that waits under `.newest`. It stands for all the messages since the last run began.
final class NewestRun<Message>: TaskRun, @unchecked Sendable {
  private var held: HeldMessage<Message>?
  private var makeRun: ((Message) -> TaskRun)?

  /// Gives the handler that feeds `runner`. It is used only in the source's domain.
  static func gathering(for runner: TaskRunner, makeRun: @escaping (Message) -> TaskRun) -> (
    Message
  ) -> Void {
    // A message that has to keep its author has that inside it.
    let (kind, nobody) = (HeldMessage<Message>.kind, DepartedAuthor.shared)
    var merging: HeldMessage<Message>?
    return { message in
      if let merging { return merging.add(message, from: nobody) }
      // Merging runs user code, so the run is out of the schedule meanwhile.
      let run: NewestRun = runner.takeWaitingRun().map(knownObject) ?? NewestRun()
      merging = run.held
      merging?.add(message, from: nobody)
      run.held = merging.take() ?? kind.init(message, from: nobody, keeping: nobody)
      run.makeRun = makeRun
      runner.receive(run)
    }
  }

  override nonisolated(nonsending) func perform(on actor: any Actor) async throws {
    try await makeRun.take()!(held.take()!.message).perform(on: actor)
  }
}

/// A message with its author, for a task whose handler takes both.
struct Authored<Message> {
  fileprivate(set) var message: Message
  /// Nil if the message stands for those of several authors.
  fileprivate var soleAuthor: AnyAuthor?
  private let upstream: any Upstream

  init(_ message: Message, by author: AnyAuthor, after upstream: any Upstream) {
    (self.message, soleAuthor, self.upstream) = (message, keepable(author), upstream)
  }

  var author: AnyAuthor { soleAuthor ?? upstream.author }
}

extension Authored: MergingMessage where Message: MergingMessage {
  mutating func merge(_ later: Authored) {
    message.merge(later.message)
    if soleAuthor !== later.soleAuthor { soleAuthor = nil }
  }
}

extension Authored: MergesInPairs where Message: MergesInPairs {}
