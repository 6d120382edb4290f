/// The source of a step that keeps messages for later, as that step sees it (S5).
protocol Upstream {
  /// The author of a message that stands for those of several authors.
  var author: AnyAuthor { get }

  /// Makes an object, and as long as that lives, the source's death ends no observation that waits for
  /// the step. It also holds the model of a feed. It may be released on any thread.
  func keep() -> AnyObject
}

/// The source of one observation, and those that it has merged in.
struct WeakSource: Upstream {
  private final class Kept {
    let source: AnyObject?
    /// A source that sends as it dies can't be kept, but its observations can (D7).
    let channel: Channel?
    let others: [AnyObject]

    init(_ source: AnyObject?, _ channel: Channel?, merged: [AnyObject]) {
      (self.source, self.channel) = (source, channel)
      // A feed would be among the origins that the source holds. Only a living source knows those.
      let origins = source == nil ? nil : channel?.withOrigins(thatAreHeld: true)
      others = merged + (origins ?? [channel].compactMap { $0 }).compactMap(\.subject?.object)
    }
  }

  private let source: WeakAuthor
  private weak var channel: Channel?
  private let standIn: WeakAuthor
  private var merged: [WeakSource] = []

  /// If the observation owns its source, there is nothing to keep, and its handle is the author.
  init(_ source: (any MessageSource)?, observedBy handle: ObservationHandle) {
    self.source = WeakAuthor(source)
    channel = source?.erasedChannel
    standIn = WeakAuthor(source == nil ? handle : nil)
  }

  init(_ observed: Observed, by handle: ObservationHandle) {
    self.init(observed.source, observedBy: handle)
    merged = observed.merged.map { WeakSource($0, observedBy: handle) }
  }

  var author: AnyAuthor {
    source.object ?? standIn.object ?? merged.lazy.compactMap(\.source.object).first
      ?? DepartedAuthor.shared
  }

  func keep() -> AnyObject { Kept(source.object, channel, merged: merged.map { $0.keep() }) }
}

extension ObservationHandle {
  /// Has `flush()` call `deliver` with `step` on its actor, unless either has died.
  func onFlush<Step: AnyObject & SendableMetatype>(
    of step: Step, on home: Home, _ deliver: @escaping @Sendable (Step) -> Void
  ) {
    let step = ConfinedWeak(step)
    onFlush {
      await home.waitForTurn()
      await home.perform { step.object.map(deliver) }
    }
  }
}
