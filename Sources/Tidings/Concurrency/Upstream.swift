/// The source of a step that keeps messages for later, as that step sees it (S5).
protocol Upstream {
  /// The author of a message that stands for those of several authors.
  var author: AnyAuthor { get }

  /// Makes an object, and as long as that lives, the source's death ends no observation that waits for
  /// the step. It also holds the model of a feed. It may be released on any thread.
  func keep() -> AnyObject
}

/// The source of one observation.
struct WeakSource: Upstream {
  private final class Kept {
    let source: AnyObject?
    /// A source that sends as it dies can't be kept, but its observations can (D7).
    let channel: Channel?
    let subject: AnyObject?

    init(_ source: AnyObject?, _ channel: Channel?) {
      (self.source, self.channel) = (source, channel)
      // A feed would be the farthest origin that the source holds. Only a living source knows those.
      let start =
        source == nil ? channel : channel?.withOrigins.first { $0.conduit?.holdsOrigin != true }
      subject = start?.subject?.object
    }
  }

  private let source: WeakAuthor
  private weak var channel: Channel?
  private let standIn: WeakAuthor

  /// If the observation owns its source, there is nothing to keep, and its handle is the author.
  init(_ source: (any MessageSource)?, observedBy handle: ObservationHandle) {
    self.source = WeakAuthor(source)
    channel = source?.erasedChannel
    standIn = WeakAuthor(source == nil ? handle : nil)
  }

  var author: AnyAuthor { source.object ?? standIn.object ?? DepartedAuthor.shared }

  func keep() -> AnyObject { Kept(source.object, channel) }
}

extension MessageSource {
  fileprivate var erasedChannel: Channel { messenger.channel }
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
